//! Tells idempotency errors from business conflicts, and finds what each collided with.

use std::collections::BTreeMap;
use std::sync::Arc;

use headroom_model::cause::{Basis, Kind};
use headroom_model::findings::{Difference, Hit};
use headroom_model::policy::{Idempotency, Policy};
use headroom_model::request::Request;
use headroom_model::time::{MINUTE, Micros, Minute};

use super::first_uses::{FirstUse, STAMP_ERROR};
use super::key_index::Mention;
use crate::around::Around;
use crate::link::first_uses::FirstUses;
use crate::link::key_index::KeyIndex;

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
    /// A success, or a call that was still running.
    first_use: Option<FirstUse>,
    /// The earliest failure that may have been kept. A success shows that it was not, so it is the second choice.
    kept_failure: Option<FirstUse>,
}

/// The minute's suspects, each with the first use of its key if that is close by.
pub(crate) fn suspects(around: &Around) -> Vec<Suspect> {
    let Some(rules) = &around.policy.idempotency else { return Vec::new() };
    let failed = around.current.iter().filter(|request| request.status >= 400 && !request.is_rate_limited());
    let mut suspects = Vec::from_iter(failed.filter_map(|request| Suspect::new(around.policy, rules, request)));
    let mut uses = FirstUses::default();
    uses.learn(suspects.iter().filter_map(|suspect| suspect.key.clone()), rules, around.requests());
    suspects.iter_mut().for_each(|suspect| suspect.find_first_use(&uses));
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
            kept_failure: None,
        })
    }

    /// The earliest minute after `tried` that may hold an earlier first use than any found so far.
    /// The earliest, because a log that does not mark replays shows each as another success.
    pub fn minute_to_search(&self, indexes: &BTreeMap<Minute, Arc<KeyIndex>>, tried: Option<Minute>) -> Option<Minute> {
        let sought = self.sought()?;
        let oldest = (self.hit.ts - self.kept).minute();
        let found = self.first_use.as_ref().map(|first| first.ts.minute());
        let end = self.hit.ts.minute().plus(-1);
        let end = found.map_or(end, |found| found.min(end));
        let from = tried.map_or(oldest, |tried| oldest.max(tried.plus(1)));
        let mut earlier = indexes.range(from..).take_while(|(minute, _)| **minute < end);
        earlier.find(|(_, index)| index.contains(&sought)).map(|(minute, _)| *minute)
    }

    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// Takes the first use of its key among `uses`, if there is one.
    pub fn find_first_use(&mut self, uses: &FirstUses) {
        let Some(key) = &self.key else { return };
        if let Some(first) = uses.met(key, &self.owner, self.hit.ts, self.kept) {
            self.first_use = Some(first.clone());
        }
        if let Some(failure) = uses.kept_failure(key, &self.owner, self.hit.ts, self.kept)
            && self.kept_failure.as_ref().is_none_or(|known| failure.ts < known.ts)
        {
            self.kept_failure = Some(failure.clone());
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
        let Self { hit, kinds, first_use, kept_failure, .. } = self;
        let has_ended_in_failure = first_use.is_none();
        let Some(first) = first_use.or(kept_failure) else {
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
        let may_have_ended = hit.ts > first.ts + first.duration + STAMP_ERROR;
        let is_known_to_have_ended =
            has_ended_in_failure || (may_have_ended && first.duration > 0 && body_differs.is_some());
        // Once the first call has ended, the same call is replayed or runs again. Only an error code can say otherwise.
        if is_known_to_have_ended && hit.basis != Basis::Reported && differs.is_empty() {
            return None;
        }
        let was_running = body_differs.is_some() || !may_have_ended;
        let likeliest =
            if differs.is_empty() && was_running { Kind::IdempotencyInProgress } else { Kind::IdempotencyConflict };
        let kind = if kinds.contains(&likeliest) { likeliest } else { hit.kind };
        if differs.is_empty() && body_differs.is_none() {
            differs.push(Difference::Body);
        }
        let differs = (kind == Kind::IdempotencyConflict).then_some(differs);
        let original_status = Some(first.status.into());
        Some(Hit { kind, differs, original_id: first.id, original_ts: Some(first.ts), original_status, ..hit })
    }
}

fn kinds_by_status(rules: &Idempotency, request: &Request) -> Vec<Kind> {
    let fitting = rules.answers().filter(|(_, answer)| answer.status == request.status).map(|(kind, _)| kind);
    let (unsupported, others): (Vec<_>, Vec<_>) = fitting.partition(|&kind| kind == Kind::IdempotencyUnsupported);
    if request.event().is_multipart() && !unsupported.is_empty() { unsupported } else { others }
}
