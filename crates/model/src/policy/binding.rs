//! Finds the limit that stops a tenant before the one that it is watching.

use serde::Serialize;

use crate::policy::Policy;
use crate::policy::limit::{Counts, Limit};
use crate::subject::Per;

/// So many addresses are never what holds a tenant back.
const MANY_ADDRESSES: usize = 32;

/// Another limit on the same routes, which lets less through in one window than this one would.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Binding {
    pub limit: String,
    pub scope: Per,
    /// What really fits in one window.
    pub max: i64,
}

impl Policy {
    /// `addresses` is the most that the tenant's calls came from in one minute, or zero if unknown.
    pub fn binding(&self, limit: &Limit, addresses: i64) -> Option<Binding> {
        let tighter = self.covering(limit).filter_map(|other| {
            let counters = match (other.per, limit.per) {
                (Per::Ip, _) => Some(addresses).filter(|addresses| (1..MANY_ADDRESSES as i64).contains(addresses))?,
                // A tenant may have any number of keys.
                (Per::Key, Per::Tenant) => return None,
                _ => 1,
            };
            let through = match other.algorithm {
                algorithm if algorithm.is_bucket() => other.capacity + other.pace_over(limit.window),
                _ => (limit.window + other.window - 1) / other.window * other.max,
            };
            Some(Binding { limit: other.name.clone(), scope: other.per, max: counters * through })
        });
        // A bucket's peak is in tokens, and no number of requests in a window can be set against it.
        let tighter = tighter.filter(|binding| binding.max < limit.max && !limit.algorithm.is_bucket());
        tighter.min_by_key(|binding| binding.max)
    }

    /// A longer limit that a caller at this one's full pace would run into, and the pace that it allows.
    pub fn sustained_pace<'a>(&'a self, limit: &'a Limit) -> Option<(&'a Limit, i64)> {
        let longer = self.covering(limit).filter(|other| other.per == limit.per && other.window > limit.window);
        let paces = longer.map(|other| (other, other.pace_over(limit.window)));
        paces.filter(|(_, pace)| (1..limit.max).contains(pace)).min_by_key(|(_, pace)| *pace)
    }

    /// The limits that count every valid request which this one does.
    fn covering<'a>(&'a self, limit: &'a Limit) -> impl Iterator<Item = &'a Limit> {
        let covers = |other: &Limit| limit.routes.iter().all(|route| other.routes.contains(route));
        self.limits.iter().filter(move |other| other.counts != Counts::AuthFailures && covers(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polling_servers_are_capped_by_their_addresses_until_there_are_six() {
        let policy = Policy::preset("verify").unwrap();
        let cap = |limit, addresses| policy.binding(policy.limit(limit).unwrap(), addresses).map(|binding| binding.max);
        assert_eq!([0, 1, 5, 6].map(|addresses| cap("tenant-status", addresses)), [None, Some(100), Some(500), None]);
        assert_eq!(cap("tenant-init", 1), None);
    }

    #[test]
    fn a_bucket_in_front_lets_through_its_burst_and_its_refill() {
        let bucket = "max = 100\nburst = 30\nalgorithm = 'token_bucket'";
        let policy: Policy = Policy::preset("verify").unwrap().text.replace("max = 100", bucket).parse().unwrap();
        assert_eq!(policy.binding(policy.limit("tenant-status").unwrap(), 2).unwrap().max, 260);
    }
}
