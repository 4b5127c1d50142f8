//! Finds the requests that two logs without ids both hold, as overlapping exports do.
//!
//! Equal lines prove nothing: two servers can each be sent the same request in the same second. Two logs
//! overlap only if they agree throughout a stretch, with nothing in it that just one of them has.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};
use headroom_model::event::Event;
use headroom_model::pseudonym;
use headroom_model::request::Request;
use headroom_model::time::{Minute, Time};
use itertools::{Itertools, iproduct};

/// What two exports say alike of one request: its time, address, method, path, status, tenant and key.
type Content<'a> = (Time, Option<IpAddr>, Option<&'a str>, &'a str, u16, Option<&'a str>, Option<&'a str>);

/// A stream, a line of it, and that line's time. Every stored copy of a line has the same.
type LineId = (u64, u64, Time);

/// One minute of an imported file, or of all that was posted.
struct Log<'a> {
    lines: HashMap<Content<'a>, Vec<Line>>,
}

struct Line {
    id: LineId,
    /// Rises from the log's older end to its newer end.
    position: i64,
}

/// Keeps one log's copy of each request of `minute` that several logs hold. `files` are the imported files to compare.
pub fn drop_repeats(requests: &mut Vec<Request>, minute: Minute, files: &[u64]) {
    if files.is_empty() {
        return;
    }
    let logs = logs_of(requests, minute, files);
    let mut repeats = HashSet::default();
    for (position, log) in logs.iter().enumerate() {
        for earlier in logs[..position].iter().filter(|earlier| overlap(earlier, log)) {
            for (content, lines) in &log.lines {
                repeats.extend(lines.iter().take(earlier.count(content)).map(|line| line.id));
            }
        }
    }
    if !repeats.is_empty() {
        requests.retain(|request| line_id(&request.event()).is_none_or(|id| !repeats.contains(&id)));
    }
}

fn line_id(event: &Event) -> Option<LineId> {
    event.place.map(|place| (place.stream, place.line, event.ts))
}

/// In an order that does not depend on which arrived first. Those with pseudonyms lead, so that their copies are kept.
fn logs_of<'a>(requests: &[Request<'a>], minute: Minute, files: &[u64]) -> Vec<Log<'a>> {
    let without_ids = requests.iter().filter(|request| !request.has_id && request.ts.minute() == minute);
    let events = without_ids.map(Request::event).filter_map(|event| Some((line_id(&event)?, event)));
    let file_of = |(stream, ..): LineId| files.contains(&stream).then_some(stream);
    let erased = events.clone().filter(|(_, event)| pseudonym::stands_in_for_caller(event));
    let erased_files = HashSet::from_iter(erased.map(|(id, _)| file_of(id)));

    let mut by_file = BTreeMap::<Option<u64>, BTreeMap<LineId, Content>>::new();
    for (id, mut event) in events {
        // After an erasure, two logs no longer agree on who called.
        if !erased_files.is_empty() {
            (event.ip, event.tenant, event.key) = (None, None, None);
        }
        let content = (event.ts, event.ip, event.method, event.path, event.status, event.tenant, event.key);
        let kept = by_file.entry(file_of(id)).or_default().entry(id).or_insert(content);
        *kept = content.max(*kept);
    }
    let in_order = by_file.into_iter().sorted_by_key(|(file, _)| !erased_files.contains(file));
    in_order.map(|(file, lines)| Log::new(lines, file.is_some())).collect()
}

/// Whether the two agree throughout a stretch. Only one of them may go on before it, and only one after it.
fn overlap<'a>(one: &Log<'a>, other: &Log<'a>) -> bool {
    let Some((in_one, in_other)) = one.stretch_shared_with(other).zip(other.stretch_shared_with(one)) else {
        return false;
    };
    iproduct!([true, false], [true, false]).any(|(one_starts_first, one_ends_last)| {
        one.has_extras_only_outside(&in_one, other, one_starts_first, one_ends_last)
            && other.has_extras_only_outside(&in_other, one, !one_starts_first, !one_ends_last)
    })
}

impl<'a> Log<'a> {
    fn new(contents: BTreeMap<LineId, Content<'a>>, is_file: bool) -> Self {
        let times = contents.keys().map(|(.., ts)| ts);
        let is_newest_first = times.clone().next() > times.clone().next_back();
        let mut lines = HashMap::<_, Vec<_>>::default();
        for (id @ (_, line, ts), content) in contents {
            // Posts come in many batches, so only time puts their lines in order.
            let position = match (is_file, is_newest_first) {
                (false, _) => ts.micros(),
                (true, false) => line.cast_signed(),
                (true, true) => -line.cast_signed(),
            };
            lines.entry(content).or_default().push(Line { id, position });
        }
        Self { lines }
    }

    fn count(&self, content: &Content<'a>) -> usize {
        self.lines.get(content).map_or(0, Vec::len)
    }

    /// From the first to the last of its lines that `other` has just as many times.
    fn stretch_shared_with(&self, other: &Self) -> Option<RangeInclusive<i64>> {
        let shared = self.lines.iter().filter(|(content, lines)| other.count(content) == lines.len());
        let positions = shared.flat_map(|(_, lines)| lines).map(|line| line.position);
        positions.minmax().into_option().map(|(first, last)| first..=last)
    }

    /// Whether every line that `other` lacks can lie before or after `stretch`, on a side where that is allowed.
    fn has_extras_only_outside(&self, stretch: &RangeInclusive<i64>, other: &Self, before: bool, after: bool) -> bool {
        let is_outside =
            |line: &&Line| (before && line.position <= *stretch.start()) || (after && line.position >= *stretch.end());
        self.lines.iter().all(|(content, lines)| {
            let extras = lines.len().saturating_sub(other.count(content));
            lines.iter().filter(is_outside).count() >= extras
        })
    }
}
