//! Why a window filled, and what made it worse.

mod callers;
mod figures;
pub(crate) mod hits;
mod proxies;
mod retries;

pub(crate) use figures::Census;

use headroom_model::cause::{Cause, Factor};
use headroom_model::findings::Figures;
use headroom_model::policy::{Counts, Limit, Policy};
use headroom_model::subject::{Per, Subject};

/// Fewer repeats than this are accidents and not a client's habit.
const HABIT: i64 = 3;
/// Fewer journeys than this say nothing about how many are abandoned.
const ENOUGH_STARTS: i64 = 10;
/// Fewer requests than this say nothing about the rest of a long window.
const ENOUGH_REQUESTS: i64 = 10;

/// Why a window filled: the first cause that fits, or none if the feed does not show what spent it.
pub(crate) fn cause(limit: &Limit, subject: Subject, figures: &Figures, is_complete: bool) -> Option<Cause> {
    let mostly = |part: i64, whole: i64| 2 * part > whole;
    let named_scope = (subject != Subject::Unknown).then_some(limit.per);
    let is_workers_address = matches!(subject, Subject::Network(network) if proxies::is_shared_by_workers(network));
    Some(match named_scope {
        _ if limit.counts == Counts::AuthFailures => Cause::AuthLockout,
        _ if figures.admitted == 0 && !(is_complete && limit.needs_state()) => return None,
        _ if figures.earlier > figures.requests && figures.requests < ENOUGH_REQUESTS => Cause::Volume,
        Some(Per::Ip) if mostly(figures.auth_failures, figures.admitted) => Cause::BadKey,
        _ if mostly(figures.status_reads, figures.requests) => Cause::Polling,
        Some(Per::Ip) if figures.has_several_callers() || is_workers_address => Cause::SharedIp,
        Some(Per::Key) if figures.has_several_callers() => Cause::SharedKey,
        _ => Cause::Volume,
    })
}

pub(crate) fn factors(policy: &Policy, subject: Subject, figures: &Figures) -> Vec<Factor> {
    let is_habit = |repeats: i64, of: i64| repeats >= HABIT && 10 * repeats >= of;
    let is_proxy = matches!(subject, Subject::Network(network) if proxies::is_proxy(policy, network));
    let signs = [
        (Factor::EarlyRetries, is_habit(figures.early_retries, figures.refused)),
        (Factor::FutileRetries, is_habit(figures.futile_retries, figures.admitted)),
        (Factor::SpeculativeInit, figures.starts >= ENOUGH_STARTS && 2 * figures.unused_starts > figures.starts),
        (Factor::BoundaryBurst, 4 * figures.across_edge >= 7 * figures.max),
        (Factor::ProxyAddress, is_proxy),
        (Factor::Preflights, figures.preflights >= HABIT && 5 * figures.preflights >= figures.admitted),
    ];
    signs.into_iter().filter_map(|(factor, is_present)| is_present.then_some(factor)).collect()
}
