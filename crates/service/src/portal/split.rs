//! A tenant's hits by what refused them. Every page counts them this way, so that the parts always add up.

use headroom_model::cause::{Cause, Kind};
use headroom_model::subject::Per;
use headroom_store::read::HitTotal;

use crate::text::Locale;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct HitSplit {
    /// 429s from limits that count by tenant or key.
    pub own_limits: i64,
    /// 429s from limits that count by address.
    pub by_address: i64,
    /// 429s from the service behind the gateway.
    pub upstream: i64,
    /// 429s in an outage of the limiter.
    pub outage: i64,
    /// 429s that nothing explains.
    pub unknown: i64,
    pub idempotency_errors: i64,
}

impl HitSplit {
    pub fn of(totals: &[HitTotal]) -> Self {
        let mut split = Self::default();
        for total in totals {
            let part = match (total.scope, total.cause) {
                _ if total.kind != Kind::RateLimited => &mut split.idempotency_errors,
                (Some(Per::Tenant | Per::Key), _) => &mut split.own_limits,
                (Some(Per::Ip), _) => &mut split.by_address,
                (None, Some(Cause::Upstream)) => &mut split.upstream,
                (None, Some(Cause::LimiterOutage)) => &mut split.outage,
                (None, _) => &mut split.unknown,
            };
            *part += total.hits;
        }
        split
    }

    /// The 429s that no known limit explains.
    pub const fn other_429s(self) -> i64 {
        self.upstream + self.outage + self.unknown
    }

    pub const fn all_429s(self) -> i64 {
        self.own_limits + self.by_address + self.other_429s()
    }

    /// A sentence for each part that is not empty.
    pub fn sentences(self, locale: Locale) -> Vec<String> {
        let parts = [
            ("own-summary-refused", self.own_limits),
            ("own-summary-by-address", self.by_address),
            ("own-summary-upstream", self.upstream),
            ("own-summary-outage", self.outage),
            ("own-summary-unknown", self.unknown),
            ("own-summary-idempotency", self.idempotency_errors),
        ];
        parts.into_iter().filter(|&(_, hits)| hits > 0).map(|(id, hits)| say!(locale, id, hits = hits)).collect()
    }
}
