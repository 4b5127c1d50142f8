//! How much of what used up a limit was the tenant's own.

use headroom_model::policy::{Limit, Versions};
use headroom_model::time::MINUTE;
use itertools::Itertools;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OwnShare {
    Most,
    HalfOrLess,
    /// An address's traffic is known for the minutes of its refusals, and the limit counts over much longer.
    KnownInPart,
    Unknown,
}

impl OwnShare {
    /// `is_mostly_own` is whether the tenant made most of the address's requests in those minutes, if that is known.
    pub(super) const fn at_address(is_mostly_own: Option<bool>, has_long_window: bool) -> Self {
        match is_mostly_own {
            None => Self::Unknown,
            Some(_) if has_long_window => Self::KnownInPart,
            Some(true) => Self::Most,
            Some(false) => Self::HalfOrLess,
        }
    }
}

/// The names of the limits for which one minute's traffic does not show who used them up.
pub(super) fn long_limits(versions: &Versions) -> Vec<String> {
    let is_long = |limit: &&Limit| limit.with_overrides().any(|limit| limit.memory() > 2 * MINUTE);
    let limits = versions.all().flat_map(|policy| &policy.limits);
    limits.filter(is_long).map(|limit| limit.name.clone()).unique().collect()
}
