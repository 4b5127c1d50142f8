//! Tells idempotency errors from business conflicts, and finds what each collided with.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::key_index::Mention;
use crate::{
    Around, Basis, Difference, Hit, Idempotency, KeyIndex, Kind, MILLISECOND, MINUTE, Micros, Minute, Policy, Request,
    SECOND, Time,
};

/// Whole seconds and jitter can stamp a call up to this much after the retry that met it.
const STAMP_ERROR: Micros = SECOND;
/// How many calls back to look for one still running. It keeps a flood on one key linear.
const RECENT_USES: usize = 16;

/// The call that an idempotency hit collided with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FirstUse {
    ts: Time,
    id: Option<String>,
    method: Option<String>,
    path: String,
    body_hash: Option<String>,
    duration: Micros,
}

impl FirstUse {
    fn new(request: &Request) -> Self {
        let event = request.event();
        Self {
            ts: event.ts,
            id: event.id.map(String::from),
            method: event.method.map(String::from),
            path: event.path.into(),
            body_hash: event.body_hash.map(String::from),
            duration: duration(request),
        }
    }
}

/// An answer that is, or may turn out to be, an idempotency error.
#[derive(Debug, Clone)]
pub struct Suspect {
    hit: Hit,
    /// The kinds that its error code, or else its status, allows.
    kinds: Vec<Kind>,
    owner: String,
    /// Set if a first use is worth looking for.
    key: Option<String>,
    kept: Micros,
    first_use: Option<FirstUse>,
}

/// The minute's suspects, each with the first use of its key if that is close by.
pub(crate) fn suspects(around: &Around) -> Vec<Suspect> {
    let Some(rules) = &around.policy.idempotency else { return Vec::new() };
    let failed = around.current.iter().filter(|request| request.status >= 400 && !request.is_rate_limited());
    let mut suspects = Vec::from_iter(failed.filter_map(|request| Suspect::new(around.policy, rules, request)));
    Suspect::find_first_uses(&mut Vec::from_iter(&mut suspects), rules, around.requests());
    suspects
}

impl Suspect {
    fn new(policy: &Policy, rules: &Idempotency, request: &Request) -> Option<Self> {
        let (key, event) = (rules.key_of(request), request.event());
        let (kinds, basis) = match (rules.reported_kind(&event), event.error) {
            (Some(kind), _) => (vec![kind], Basis::Reported),
            (None, None) if key.is_some() => (kinds_by_status(rules, request), Basis::Deduced),
            _ => return None,
        };
        let hit = Hit::new(policy, request, *kinds.first()?, basis);
        Some(Self {
            key: key.filter(|_| hit.kind != Kind::IdempotencyUnsupported).map(String::from),
            hit: Hit { tenant: hit.claimed_tenant.clone(), ..hit },
            kinds,
            owner: rules.owner_of(request).into(),
            kept: rules.kept,
            first_use: None,
        })
    }

    /// The earliest minute after `tried` that may hold an earlier first use than any found so far.
    /// The earliest, because a log that does not mark replays shows each as another success.
    pub fn minute_to_search(&self, indexes: &BTreeMap<Minute, KeyIndex>, tried: Option<Minute>) -> Option<Minute> {
        let sought = self.sought()?;
        let oldest = (self.hit.ts - self.kept).minute();
        let found = self.first_use.as_ref().map(|first| first.ts.minute());
        let end = self.hit.ts.minute().plus(-1);
        let end = found.map_or(end, |found| found.min(end));
        let from = tried.map_or(oldest, |tried| oldest.max(tried.plus(1)));
        let mut earlier = indexes.range(from..).take_while(|(minute, _)| **minute < end);
        earlier.find(|(_, index)| index.contains(&sought)).map(|(minute, _)| *minute)
    }

    /// Gives each suspect the first use of its key among `requests`, if there is one.
    pub fn find_first_uses<'a>(
        suspects: &mut [&mut Self],
        rules: &Idempotency,
        requests: impl Iterator<Item = &'a Request<'a>>,
    ) {
        let keys = suspects.iter().filter_map(|suspect| suspect.key.clone());
        let mut uses = HashMap::<String, HashMap<&str, Uses>>::from_iter(keys.map(|key| (key, HashMap::default())));
        if uses.is_empty() {
            return;
        }
        for request in requests.filter(|request| ran(rules, request)) {
            let by_owner = request.idempotency_key().and_then(|key| uses.get_mut(key));
            if let Some(by_owner) = by_owner.filter(|_| rules.key_of(request).is_some()) {
                by_owner.entry(rules.owner_of(request)).or_default().add(request);
            }
        }
        for suspect in suspects {
            let uses = suspect.key.as_ref().and_then(|key| uses[key].get(suspect.owner.as_str()));
            if let Some(first) = uses.and_then(|uses| uses.met_at(suspect.hit.ts, suspect.kept)) {
                suspect.first_use = Some(FirstUse::new(first));
            }
        }
    }

    pub(super) fn sought(&self) -> Option<Mention> {
        self.key.as_ref().map(|key| Mention::new(&self.owner, key, true))
    }

    pub(super) const fn reach_minutes(&self) -> i64 {
        self.kept / MINUTE + 1
    }

    /// Nothing, if it was a business conflict: no error code, and no earlier use of its key.
    pub(crate) fn into_hit(self) -> Option<Hit> {
        let Self { hit, kinds, first_use, .. } = self;
        let Some(first) = first_use else {
            return (hit.basis == Basis::Reported || hit.kind == Kind::IdempotencyUnsupported).then_some(hit);
        };
        let differ = |a: &Option<String>, b: &Option<String>| Some(a.as_ref()? != b.as_ref()?);
        let body_differs = differ(&hit.body_hash, &first.body_hash);
        let parts = [
            (Difference::Method, differ(&hit.method, &first.method)),
            (Difference::Path, differ(&hit.path, &Some(first.path))),
            (Difference::Body, body_differs),
        ];
        let mut differs =
            Vec::from_iter(parts.iter().filter(|(_, differs)| *differs == Some(true)).map(|(part, _)| *part));
        // An unchanged call is replayed once the first has ended, so it can only have met it running.
        let was_running = body_differs.is_some() || hit.ts <= first.ts + first.duration + STAMP_ERROR;
        let likeliest =
            if differs.is_empty() && was_running { Kind::IdempotencyInProgress } else { Kind::IdempotencyConflict };
        let kind = if kinds.contains(&likeliest) { likeliest } else { hit.kind };
        if differs.is_empty() && body_differs.is_none() {
            differs.push(Difference::Body);
        }
        let differs = (kind == Kind::IdempotencyConflict).then_some(differs);
        Some(Hit { kind, differs, original_id: first.id, original_ts: Some(first.ts), ..hit })
    }
}

fn kinds_by_status(rules: &Idempotency, request: &Request) -> Vec<Kind> {
    let fitting = rules.answers().filter(|(_, answer)| answer.status == request.status).map(|(kind, _)| kind);
    let (unsupported, others): (Vec<_>, Vec<_>) = fitting.partition(|&kind| kind == Kind::IdempotencyUnsupported);
    if request.event().is_multipart() && !unsupported.is_empty() { unsupported } else { others }
}

/// Whether the API ran the call, so that it held its key at least for a while.
fn ran(rules: &Idempotency, request: &Request) -> bool {
    let collided = [&rules.conflict, &rules.in_progress].iter().any(|answer| answer.status == request.status);
    !(collided || request.is_rate_limited() || request.failed_authentication() || request.is_replay)
}

fn duration(request: &Request) -> Micros {
    request.event().duration_ms.map_or(0, |ms| Micros::from(ms) * MILLISECOND)
}

/// The calls that one owner ran under one key, in order of time.
#[derive(Default)]
struct Uses<'a> {
    successes: Vec<&'a Request<'a>>,
    failures: Vec<&'a Request<'a>>,
}

impl<'a> Uses<'a> {
    fn add(&mut self, request: &'a Request<'a>) {
        if request.is_success() { &mut self.successes } else { &mut self.failures }.push(request);
    }

    /// The call that a request at `ts` met: a kept success, or a failure that was still running.
    /// The times as logged are tried before any error in them is allowed for.
    fn met_at(&self, ts: Time, kept: Micros) -> Option<&'a Request<'a>> {
        [0, STAMP_ERROR].into_iter().find_map(|error| {
            let success = self.successes.get(self.successes.partition_point(|call| call.ts < ts - kept));
            let started = &self.failures[..self.failures.partition_point(|call| call.ts <= ts + error)];
            let running = || started.iter().rev().take(RECENT_USES).find(|call| ts < call.ts + duration(call) + error);
            success.filter(|call| call.ts <= ts + error).or_else(running).copied()
        })
    }
}
