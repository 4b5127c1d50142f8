//! Thins a minute that is flooded with 429s, so that its analysis takes bounded memory and leaves bounded rows.
//!
//! Refusals that are alike make a swarm. The largest swarms keep their first refusals, which show how the
//! counters filled, and a few from each second. The rest of each second is folded into one stand-in, which
//! is judged once and counted in full.

use std::cmp::Reverse;
use std::net::IpAddr;

use foldhash::{HashMap, HashSet};
use headroom_model::event::{Event, Place};
use headroom_model::findings::IdHash;
use headroom_model::origin::SourceId;
use headroom_model::policy::Policy;
use headroom_model::time::{MINUTE, Micros, SECOND};
use itertools::Itertools;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::dedupe::pairing::likeness;

/// The most 429s in a minute that are all analysed one by one.
pub const FLOOD_REFUSALS: usize = 100_000;
const FIRST_KEPT: usize = 1_000;
const KEPT_EACH_SECOND: usize = 32;
/// An address, tenant or key sets a swarm apart if it has one part in this many of the minute's refusals.
const HEAVY_SHARE: usize = 100;

/// Hashes of a refusal's address, tenant and key, each zero if it has none.
type Caller = [u32; 3];

/// All that is remembered of one refusal while a minute is read through once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Trace {
    /// The same in every source's report of one request.
    likeness: u64,
    source: SourceId,
    identity: u64,
    /// Microseconds into the minute.
    offset: u32,
    /// A hash of its route and of the limit that it names.
    sort: u32,
    caller: Caller,
    has_id: bool,
    id: IdHash,
}

#[derive(Debug)]
pub struct Survey(Vec<Trace>);

/// Which of a flooded minute's refusals are analysed, by identity.
#[derive(Debug, Default)]
pub struct Thinning {
    kept: HashSet<u64>,
    stand_ins: HashMap<u64, StandIn>,
}

/// The refusals that one is analysed in place of, itself among them.
#[derive(Debug)]
struct StandIn {
    count: u32,
    /// The parts of their callers that they all share.
    caller: Caller,
    ids: Vec<IdHash>,
}

impl Survey {
    pub fn of_up_to(events: usize) -> Self {
        Self(Vec::with_capacity(events))
    }

    pub fn add(&mut self, policy: &Policy, event: &Event) {
        if !event.is_rate_limited() {
            return;
        }
        let (request, identity) = (policy.route(event), identity(event));
        let hash = |text: Option<&str>| text.map_or(0, |text| xxh3_64(text.as_bytes()) as u32 | 1);
        let (id, route, _) = likeness(&request);
        self.0.push(Trace {
            likeness: event.id.map_or(identity, |_| xxh3_64_with_seed(id.as_bytes(), hash(Some(route)).into())),
            source: event.origin.source,
            identity,
            offset: (event.ts.micros() % MINUTE) as u32,
            sort: hash(request.route_name())
                ^ hash(event.limit.filter(|name| policy.limit(name).is_some())).rotate_left(16),
            caller: [event.ip.map_or(0, address_hash), hash(event.tenant), hash(event.key)],
            has_id: event.id.is_some(),
            id: IdHash::of(event.id.unwrap_or_default()),
        });
    }

    /// Nothing, unless the minute is flooded. It does not depend on the order or repeats of the events.
    pub fn thinning(self) -> Option<Thinning> {
        let Self(mut traces) = self;
        traces.sort_unstable();
        traces.dedup_by_key(|trace| trace.identity);
        let echoes = take_echoes(&mut traces);
        if traces.len() <= FLOOD_REFUSALS {
            return None;
        }
        keep_only_heavy_callers(&mut traces);
        traces.sort_unstable_by_key(|trace| (trace.sort, trace.caller, trace.offset, trace.identity));
        let swarms = traces.chunk_by(|a, b| (a.sort, a.caller) == (b.sort, b.caller));

        let (mut thinning, mut remaining) = (Thinning::default(), traces.len());
        for swarm in swarms.sorted_by_key(|swarm| Reverse(swarm.len())) {
            let whole = if remaining > FLOOD_REFUSALS { FIRST_KEPT.min(swarm.len()) } else { swarm.len() };
            let (first, later) = swarm.split_at(whole);
            thinning.keep(first);
            for second in later.chunk_by(|a, b| a.second() == b.second()) {
                let (kept, folded) = second.split_at(KEPT_EACH_SECOND.min(second.len()));
                thinning.keep(kept);
                thinning.fold(folded);
                remaining -= folded.len();
            }
        }
        let of_kept = echoes.into_iter().filter(|(original, _)| thinning.kept.contains(original));
        let of_kept = of_kept.map(|(_, echo)| echo).collect_vec();
        thinning.kept.extend(of_kept);
        Some(thinning)
    }
}

impl Trace {
    const fn second(&self) -> Micros {
        self.offset as Micros / SECOND
    }
}

impl Thinning {
    /// What is analysed in the event's place, if anything.
    pub fn apply<'a>(&self, event: Event<'a>) -> Option<Event<'a>> {
        if !event.is_rate_limited() || self.kept.contains(&identity(&event)) {
            return Some(event);
        }
        let identity = identity(&event);
        let &StandIn { count: folded, caller: [ip, tenant, key], .. } = self.stand_ins.get(&identity)?;
        let Event { ts, status, origin, method, path, retry_after, limit, .. } = event;
        Some(Event {
            ts,
            status,
            origin,
            method,
            path,
            retry_after,
            limit,
            folded,
            place: Some(Place { stream: identity, line: 0 }),
            ip: event.ip.filter(|_| ip != 0),
            tenant: event.tenant.filter(|_| tenant != 0),
            key: event.key.filter(|_| key != 0),
            ..Event::default()
        })
    }

    /// The ids of the refusals that a stand-in, as [`Self::apply`] gave it, stands for. It gives them only once.
    pub fn take_ids(&mut self, stand_in: &Event) -> Vec<IdHash> {
        let folded = stand_in.place.and_then(|place| self.stand_ins.get_mut(&place.stream));
        folded.map(|folded| std::mem::take(&mut folded.ids)).unwrap_or_default()
    }

    /// The last of them stands in for all.
    fn fold(&mut self, traces: &[Trace]) {
        let Some(last) = traces.last() else { return };
        let ids = traces.iter().filter(|trace| trace.has_id).map(|trace| trace.id).collect();
        self.stand_ins.insert(last.identity, StandIn { count: traces.len() as u32, caller: last.caller, ids });
    }

    fn keep(&mut self, traces: &[Trace]) {
        self.kept.extend(traces.iter().map(|trace| trace.identity));
    }
}

/// Takes out other sources' reports of a request, and gives each with the identity of the one left in.
fn take_echoes(traces: &mut Vec<Trace>) -> Vec<(u64, u64)> {
    let mut echoes = Vec::new();
    traces.dedup_by(|next, first| {
        let is_echo = next.likeness == first.likeness && next.source != first.source;
        echoes.extend(is_echo.then_some((first.identity, next.identity)));
        is_echo
    });
    echoes
}

/// A flood may make up a new address or tenant for each request, and must still be one swarm.
fn keep_only_heavy_callers(traces: &mut [Trace]) {
    let enough = traces.len() / HEAVY_SHARE;
    for part in 0..3 {
        let counts = traces.iter().map(|trace| trace.caller[part]).sorted_unstable().dedup_with_count();
        let heavy = HashSet::from_iter(counts.filter(|(count, _)| *count >= enough).map(|(_, hash)| hash));
        traces.iter_mut().filter(|trace| !heavy.contains(&trace.caller[part])).for_each(|trace| trace.caller[part] = 0);
    }
}

fn identity(event: &Event) -> u64 {
    xxh3_64([event.fingerprint(), event.ts.micros(), event.origin.source.0.into()].map(i64::to_le_bytes).as_flattened())
}

fn address_hash(ip: IpAddr) -> u32 {
    headroom_model::subject::Subject::Network(ip.into()).digest() as u32 | 1
}
