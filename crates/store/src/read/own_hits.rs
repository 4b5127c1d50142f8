//! A tenant's own hits, with nothing in them that is a neighbour's or an end user's.

use std::net::IpAddr;

use headroom_model::cause::{Basis, Cause, Factor, Kind};
use headroom_model::findings::{Difference, Hit, HitRef, JourneyOutcome, Pattern};
use headroom_model::subject::Per;
use headroom_model::time::Time;
use ipnet::IpNet;
use serde::Serialize;

use super::hit_context::Found;
use super::hits::only;
use super::own_share::{OwnShare, long_limits};
use super::{Page, TenantReader};
use crate::error::Result;
use crate::filter::{Filter, Network};

/// Its fields are listed here one by one, so that a new field of [`Hit`] stays with staff.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct OwnHit {
    #[serde(rename = "ref")]
    pub reference: HitRef,
    pub ts: Time,
    pub id: Option<String>,
    /// The address of one of the tenant's servers, or else only the range that it is in.
    #[schema(value_type = Option<String>)]
    pub ip: Option<Network>,
    pub is_own_server: bool,
    pub method: Option<String>,
    pub path: Option<String>,
    pub route: Option<String>,
    pub status: i32,
    pub kind: Kind,
    pub limit: Option<String>,
    pub scope: Option<Per>,
    pub basis: Basis,
    pub candidates: Option<Vec<String>>,
    pub reset_at: Option<Time>,
    pub retry_after: Option<i64>,
    pub tenant: Option<String>,
    pub affected_tenant: Option<String>,
    pub key: Option<String>,
    pub journey: Option<String>,
    pub journey_outcome: Option<JourneyOutcome>,
    pub cause: Option<Cause>,
    pub factors: Option<Vec<Factor>>,
    /// For an IP hit: the requests from the address in that minute, the tenant's and everyone else's.
    pub own_requests: Option<i64>,
    pub other_requests: Option<i64>,
    #[serde(skip)]
    pub own_share: OwnShare,
    pub idempotency_key: Option<String>,
    pub original_id: Option<String>,
    pub original_ts: Option<Time>,
    pub original_status: Option<i32>,
    pub differs: Option<Vec<Difference>>,
    /// How many hits it counts as: more than one where it stands in for a second of a flood.
    pub weight: i64,
}

impl OwnHit {
    /// Anyone can claim to be a tenant, and anyone can ask for its journey. So it sees a journey only
    /// if a 2xx ties that to it, and what else the caller chose only if the caller was charged as it.
    /// It also sees a key that is known to be its own.
    fn new(Found { hit, is_own_server, is_own_key, share }: Found, viewer: &str, long_limits: &[String]) -> Self {
        let reference = hit.reference();
        let (is_charged, owns_journey) = (hit.tenant.is_some(), hit.journey_tenant.as_deref() == Some(viewer));
        let shows_path = owns_journey || (is_charged && hit.journey.is_none());
        let own_share = match hit.scope {
            None => OwnShare::Unknown,
            Some(Per::Tenant | Per::Key) => OwnShare::Most,
            Some(Per::Ip) => {
                let has_long_window = hit.limit.as_ref().is_some_and(|limit| long_limits.contains(limit));
                OwnShare::at_address(share.map(|(own, all)| 2 * own > all), has_long_window)
            }
        };
        let Hit { ts, id, method, route, status, kind, limit, scope, basis, candidates, .. } = hit;
        let Hit { reset_at, retry_after, tenant, affected_tenant, cause, factors, .. } = hit;
        let Hit { original_id, original_ts, original_status, differs, .. } = hit;
        Self {
            reference,
            ts,
            id,
            ip: hit.ip.map(|ip| shown(ip.into(), is_own_server)),
            is_own_server,
            method,
            path: hit.path.filter(|_| shows_path),
            route,
            status,
            kind,
            limit,
            scope,
            basis,
            candidates,
            reset_at,
            retry_after,
            tenant,
            affected_tenant,
            key: hit.key.filter(|_| is_charged || is_own_key),
            journey: hit.journey.filter(|_| owns_journey),
            journey_outcome: hit.journey_outcome.filter(|_| owns_journey),
            cause,
            factors,
            own_requests: share.map(|(own, _)| own),
            other_requests: share.map(|(own, all)| all - own),
            own_share,
            idempotency_key: hit.idempotency_key.filter(|_| is_charged),
            original_id,
            original_ts,
            original_status,
            differs,
            weight: hit.weight,
        }
    }
}

impl TenantReader {
    pub async fn hits(&self, filter: &Filter) -> Result<Page<OwnHit>> {
        let long_limits = long_limits(&self.versions);
        Ok(self.find_hits(filter, Some(&self.salt)).await?.map(|found| OwnHit::new(found, self.id(), &long_limits)))
    }

    /// With its pattern, if it is an idempotency error.
    pub async fn hit(&self, reference: HitRef) -> Result<(OwnHit, Option<Pattern>)> {
        let found =
            only(self.find_hits(&Filter { hit: Some(reference), ..Filter::default() }, Some(&self.salt)).await?)?;
        let pattern = match found.hit.kind {
            Kind::RateLimited => None,
            _ => Some(self.pattern(&found.hit).await?),
        };
        Ok((OwnHit::new(found, self.id(), &long_limits(&self.versions)), pattern))
    }
}

/// The most bits of an end user's address that a tenant is shown.
const fn shown_bits(ip: IpAddr) -> u8 {
    if ip.is_ipv4() { 24 } else { 48 }
}

pub(super) fn shown(network: IpNet, is_own_server: bool) -> Network {
    let bits = if is_own_server { network.prefix_len() } else { network.prefix_len().min(shown_bits(network.addr())) };
    Network(IpNet::new_assert(network.addr(), bits).trunc())
}

/// Whether searching by this range would show more of an address than a tenant is shown.
pub(super) fn would_unmask(Network(range): Network) -> bool {
    range.prefix_len() > shown_bits(range.addr())
}
