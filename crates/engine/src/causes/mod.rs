//! Why a window filled, and what made it worse.

mod figures;

use std::net::IpAddr;

pub(crate) use figures::Census;
pub use figures::Figures;

use crate::subject::Subject;
use crate::{Counts, Limit, Per, Policy};

/// Fewer repeats than this are accidents and not a client's habit.
const HABIT: i64 = 3;
/// Fewer journeys than this say nothing about how many are abandoned.
const ENOUGH_STARTS: i64 = 10;

word! {
    /// Why one limit's window filled for one subject.
    pub enum Cause as "cause" { AuthLockout, BadKey, Polling, SharedIp, SharedKey, Volume }
}

word! {
    /// Something that made a window worse.
    pub enum Factor as "factor" { EarlyRetries, FutileRetries, SpeculativeInit, BoundaryBurst, ProxyAddress }
}

/// The first cause that fits, or none if the feed does not show what spent the window.
pub(crate) fn cause(limit: &Limit, subject: Subject, figures: &Figures, is_complete: bool) -> Option<Cause> {
    let mostly = |part: i64, whole: i64| 2 * part > whole;
    let named_scope = (subject != Subject::Unknown).then_some(limit.per);
    Some(match named_scope {
        _ if limit.counts == Counts::AuthFailures => Cause::AuthLockout,
        _ if figures.admitted == 0 && !(is_complete && limit.is_carried()) => return None,
        Some(Per::Ip) if mostly(figures.auth_failures, figures.admitted) => Cause::BadKey,
        _ if mostly(figures.status_reads, figures.requests) => Cause::Polling,
        Some(Per::Ip) if figures.users > 1 => Cause::SharedIp,
        Some(Per::Key) if !mostly(figures.busiest_caller, figures.requests) => Cause::SharedKey,
        _ => Cause::Volume,
    })
}

pub(crate) fn factors(policy: &Policy, subject: Subject, figures: &Figures) -> Vec<Factor> {
    let is_habit = |repeats: i64, of: i64| repeats >= HABIT && 10 * repeats >= of;
    let is_proxy = matches!(subject, Subject::Network(network)
        if is_private(network.addr()) || policy.proxies.iter().any(|proxy| proxy.contains(&network)));
    let signs = [
        (Factor::EarlyRetries, is_habit(figures.early_retries, figures.refused)),
        (Factor::FutileRetries, is_habit(figures.futile_retries, figures.admitted)),
        (Factor::SpeculativeInit, figures.starts >= ENOUGH_STARTS && 2 * figures.unused_starts > figures.starts),
        (Factor::BoundaryBurst, 4 * figures.across_edge >= 7 * figures.max),
        (Factor::ProxyAddress, is_proxy),
    ];
    signs.into_iter().filter_map(|(factor, is_present)| is_present.then_some(factor)).collect()
}

/// Carrier-grade NAT's 100.64.0.0/10 is left out: it stands for end users, not for a proxy.
fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_private() || ip.is_loopback() || ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_loopback() || ip.is_unicast_link_local(),
    }
}
