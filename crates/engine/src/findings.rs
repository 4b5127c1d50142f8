//! Everything derived from one minute.

use itertools::Itertools;

use crate::{AddressUse, Cause, Drift, Feed, Grain, Hit, Kind, Linked, Minute, Misfit, Per, Request, Time, Usage};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Findings {
    pub minute: Minute,
    pub volume: Volume,
    pub usage: Vec<Usage>,
    pub addresses: Vec<AddressUse>,
    pub tallies: Vec<Tally>,
    pub feeds: Vec<Feed>,
    pub drift: Vec<Drift>,
    pub misfits: Vec<Misfit>,
    pub linked: Linked,
}

/// How much traffic there was.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "volume"))]
pub struct Volume {
    pub api: String,
    pub grain: Grain,
    pub start: Time,
    pub events: i64,
    pub hits: i64,
    /// Minutes that showed only 429s or a sample, whose usage is therefore a lower bound.
    pub partial_minutes: i64,
    pub last_event: Time,
}

/// How many hits were alike.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "hit_counts"))]
pub struct HitCount {
    pub api: String,
    pub grain: Grain,
    pub start: Time,
    /// See [`Hit::party`].
    pub tenant: Option<String>,
    /// The tenant that they name, if it was neither charged nor affected.
    pub claimed_tenant: Option<String>,
    pub kind: Kind,
    pub limit: Option<String>,
    pub scope: Option<Per>,
    pub cause: Option<Cause>,
    pub hits: i64,
    pub key: Option<String>,
}

impl HitCount {
    pub(crate) fn of(minute: Minute, hits: &[Hit]) -> Vec<Self> {
        let by_traits = hits.iter().map(|hit| {
            let charged_or_affected = hit.tenant.as_deref().or(hit.affected_tenant.as_deref());
            let claimed = hit.claimed_tenant.as_deref().filter(|&claimed| Some(claimed) != charged_or_affected);
            let caller = (hit.api.as_str(), hit.party(), claimed, hit.key.as_deref());
            let refusal = (hit.kind, hit.limit.as_deref(), hit.scope, hit.cause);
            ((caller, refusal), hit.weight)
        });
        let sums = by_traits.into_grouping_map().sum().into_iter().sorted();
        Vec::from_iter(sums.map(|(((api, tenant, claimed, key), (kind, limit, scope, cause)), hits)| Self {
            api: api.into(),
            grain: Grain::Minute,
            start: minute.start(),
            tenant: tenant.map(String::from),
            claimed_tenant: claimed.map(String::from),
            kind,
            limit: limit.map(String::from),
            scope,
            cause,
            hits,
            key: key.map(String::from),
        }))
    }
}

/// A tenant's requests that are worth counting although they are not hits.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "tallies"))]
pub struct Tally {
    pub api: String,
    pub start: Time,
    pub tenant: String,
    pub duplicates_prevented: i64,
    /// Requests over a byte cap.
    pub too_large: i64,
}

impl Tally {
    pub(crate) fn of(api: &str, minute: Minute, requests: &[Request]) -> Vec<Self> {
        let notable = requests.iter().filter(|request| request.is_replay || request.is_too_large());
        let by_tenant = notable.filter_map(|request| Some((request.tenant?, request))).into_group_map();
        let by_tenant = by_tenant.into_iter().sorted_by_key(|(tenant, _)| *tenant);
        Vec::from_iter(by_tenant.map(|(tenant, requests)| Self {
            api: api.into(),
            start: minute.start(),
            tenant: tenant.into(),
            duplicates_prevented: requests.iter().filter(|request| request.is_replay).count() as i64,
            too_large: requests.iter().filter(|request| request.is_too_large()).count() as i64,
        }))
    }
}
