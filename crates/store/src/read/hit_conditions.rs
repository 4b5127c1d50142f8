//! What a filter asks of a hit. For a tenant, no condition matches on anything that it is not shown.

use headroom_model::cause::Kind;
use headroom_model::findings::{Hit, SearchTerm};
use headroom_model::request_id;
use headroom_model::time::Period;

use super::hit_parts::Sought;
use crate::filter::{Filter, Group};

pub(super) struct Conditions<'a> {
    pub filter: &'a Filter,
    /// The tenant that is asked for, or the one that is asking.
    pub tenant: Option<&'a str>,
    /// Set if a tenant is asking.
    pub viewer: Option<&'a str>,
    /// Whether the viewer has used the API key in the filter.
    pub is_own_key: bool,
}

impl<'a> Conditions<'a> {
    /// Which parts may hold hits that meet them.
    pub fn sought(&self, mut period: Period) -> Sought<'a> {
        let filter = self.filter;
        if let Some(cursor) = filter.cursor {
            period.to = period.to.min(cursor.ts + 1);
        }
        if let Some(hit) = filter.hit {
            period = Period { from: period.from.max(hit.ts), to: period.to.min(hit.ts + 1) };
        }
        let texts = [&filter.key, &filter.limit, &filter.route, &filter.subject].map(Option::as_deref);
        let words = [
            filter.scope.map(Into::into),
            filter.kind.map(Into::into),
            filter.basis.map(Into::into),
            filter.cause.map(Into::into),
        ];
        // One term is enough to find the parts, so the likeliest to be rare is taken.
        let id = filter.id.as_deref().map(SearchTerm::id);
        let text = filter.idempotency_key.as_deref().or(filter.journey.as_deref()).map(SearchTerm::text);
        let network = filter.ip.and_then(|network| SearchTerm::network(network.0));
        let asks_for_429s = filter.kind.map(|kind| kind == Kind::RateLimited);
        Sought {
            period,
            party: self.tenant.or(filter.claimed.as_deref()),
            is_rate_limited: asks_for_429s.or(filter.group.map(|group| group == Group::Undecided)),
            names: texts.into_iter().chain(words).flatten().collect(),
            terms: id.or(text).or(network).into_iter().collect(),
        }
    }

    /// The hit must have the reference that the viewer knows it by.
    pub fn are_met_by(&self, hit: &Hit) -> bool {
        self.is_at_place(hit) && self.is_of_caller(hit) && self.is_of_request(hit) && self.has_verdict(hit)
    }

    fn is_at_place(&self, hit: &Hit) -> bool {
        allows(self.filter.hit, Some(hit.reference()))
            && self.filter.cursor.is_none_or(|cursor| hit.reference() < cursor)
    }

    fn is_of_caller(&self, hit: &Hit) -> bool {
        let filter = self.filter;
        let only_claimed = hit.party().filter(|_| hit.tenant.is_none() && hit.affected_tenant.is_none());
        // A request that someone else made on a tenant's journey is not that tenant's to see.
        let may_be_seen = hit.claimed_tenant.is_none() || allows(self.viewer, hit.claimed_tenant.as_deref());
        let shown_key = hit.key.as_deref().filter(|_| self.is_own_key || self.is_charged_to_viewer(hit));
        may_be_seen
            && allows(self.tenant, hit.party())
            && allows(filter.claimed.as_deref(), only_claimed)
            && allows(filter.key.as_deref(), shown_key)
            && filter.ip.is_none_or(|network| hit.ip.is_some_and(|ip| network.0.contains(&ip)))
    }

    fn is_of_request(&self, hit: &Hit) -> bool {
        let filter = self.filter;
        let has_id = |sought| hit.id.as_deref().map(request_id::plain) == Some(request_id::plain(sought));
        let shown_journey = hit.journey.as_deref().filter(|_| allows(self.viewer, hit.journey_tenant.as_deref()));
        let shown_idempotency_key = hit.idempotency_key.as_deref().filter(|_| self.is_charged_to_viewer(hit));
        filter.id.as_deref().is_none_or(has_id)
            && allows(filter.journey.as_deref(), shown_journey)
            && allows(filter.idempotency_key.as_deref(), shown_idempotency_key)
            && allows(filter.route.as_deref(), hit.route.as_deref())
    }

    fn has_verdict(&self, hit: &Hit) -> bool {
        let filter = self.filter;
        let group = match (hit.kind, hit.scope) {
            (_, Some(_)) => None,
            (Kind::RateLimited, None) => Some(Group::Undecided),
            (_, None) => Some(Group::Idempotency),
        };
        allows(filter.limit.as_deref(), hit.limit.as_deref())
            && allows(filter.subject.as_deref(), hit.subject.as_deref())
            && allows(filter.scope, hit.scope)
            && allows(filter.kind, Some(hit.kind))
            && allows(filter.basis, Some(hit.basis))
            && allows(filter.cause, hit.cause)
            && allows(filter.group, group)
    }

    /// Always so for staff.
    fn is_charged_to_viewer(&self, hit: &Hit) -> bool {
        allows(self.viewer, hit.tenant.as_deref())
    }
}

/// Whether nothing is asked for, or the hit has what is.
pub(super) fn allows<T: PartialEq>(asked: Option<T>, actual: Option<T>) -> bool {
    asked.is_none() || asked == actual
}
