//! Notices that a limit does not behave as the policy says, and measures what it does instead.

mod excess;
mod shortfall;

use headroom_model::findings::{Drift, UsagePart};
use headroom_model::policy::Limit;
use headroom_model::subject::Subject;

use crate::summary::addresses::Addresses;
use crate::verdict::Judgement;

pub(crate) use excess::allowed;

/// Fewer passes than this do not show the pace of a bucket's refill.
const ENOUGH_TOKENS: usize = 15;

struct Sighting<'a> {
    limit: &'a Limit,
    subject: Subject<'a>,
    observed: i64,
    was_reached: bool,
}

/// `usage` and `addresses` are the minute's, and point to the limits that are worth a closer look.
pub(crate) fn find(judgement: &Judgement, usage: &[UsagePart], addresses: &Addresses) -> Vec<Drift> {
    let minute = judgement.around.minute.start();
    let sightings = excess::find(judgement, usage, addresses).into_iter().chain(shortfall::find(judgement));
    let all = sightings.map(|Sighting { limit, subject, observed, was_reached }| Drift {
        api: judgement.around.policy.api.clone(),
        since: minute,
        last_seen: minute,
        limit: limit.name.clone(),
        max: limit.max,
        observed,
        was_reached,
        is_steady: was_reached,
        subject: subject.to_string(),
    });
    let mut all = Vec::from_iter(all);
    all.sort_by(|a, b| (a.kind(), b.weight(), &a.subject).cmp(&(b.kind(), a.weight(), &b.subject)));
    all.dedup_by(|lesser, kept| lesser.kind() == kept.kind());
    all
}
