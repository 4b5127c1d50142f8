//! A refused request, with all that is known of why.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::cause::{Basis, Cause, Factor, Kind};
use crate::policy::{Limit, Policy};
use crate::request::Request;
use crate::subject::Per;
use crate::time::{Minute, Time};

word! {
    /// A part of a request that differs from the first use of its idempotency key.
    pub enum Difference as "difference" { Method, Path, Body }
}

word! {
    /// What became of a journey that a 429 interrupted.
    pub enum JourneyOutcome as "journey_outcome" {
        /// It finished within an hour.
        Recovered,
        /// It was not seen to finish in that hour.
        Lost,
        /// It has not been seen to finish, but the log does not yet cover that hour.
        Open,
        /// The feed does not show which journeys finish.
        Unknown,
    }
}

/// A refused request: a 429, or an idempotency error.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "hits"))]
pub struct Hit {
    pub api: String,
    pub ts: Time,
    /// Tells the hits of one instant apart.
    #[serde(skip)]
    pub fingerprint: i64,
    pub id: Option<String>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub ip: Option<IpAddr>,
    pub method: Option<String>,
    pub path: Option<String>,
    pub route: Option<String>,
    /// As the client got it. A limiter may refuse with another status than 429.
    pub status: i32,
    pub kind: Kind,
    pub limit: Option<String>,
    pub scope: Option<Per>,
    /// The address, prefix, tenant or key whose counter was full.
    pub subject: Option<String>,
    pub basis: Basis,
    /// The limits that fit, when the basis is ambiguous.
    pub candidates: Option<Vec<String>>,
    /// When the limit really had room again, whatever `retry_after` said.
    pub reset_at: Option<Time>,
    pub retry_after: Option<i64>,
    /// The tenant whose budget the request spent.
    pub tenant: Option<String>,
    /// The tenant that an IP refusal hurt.
    pub affected_tenant: Option<String>,
    /// The tenant that the log names. Anyone can make such a claim.
    pub claimed_tenant: Option<String>,
    pub key: Option<String>,
    pub journey: Option<String>,
    /// The one tenant that a 2xx ties the journey to.
    pub journey_tenant: Option<String>,
    /// Set when the request was a start, step or finish of a journey.
    pub journey_outcome: Option<JourneyOutcome>,
    pub cause: Option<Cause>,
    pub factors: Option<Vec<Factor>>,
    pub idempotency_key: Option<String>,
    pub body_hash: Option<String>,
    /// The first use of the idempotency key.
    pub original_id: Option<String>,
    pub original_ts: Option<Time>,
    pub differs: Option<Vec<Difference>>,
    pub user_agent: Option<String>,
    /// How many hits it counts as: more than one where it stands in for a second of a flood.
    pub weight: i64,
    /// The status that the first use of the idempotency key ended with.
    pub original_status: Option<i32>,
    /// The client's own address, where a proxy stood between it and the limiter, which counted `ip`.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub client_ip: Option<IpAddr>,
}

impl Hit {
    /// What the event says by itself.
    pub fn new(policy: &Policy, request: &Request, kind: Kind, basis: Basis) -> Self {
        let event = request.event();
        let owned = |text: Option<&str>| text.map(String::from);
        Self {
            api: policy.api.clone(),
            ts: request.ts,
            fingerprint: event.fingerprint(),
            id: owned(event.id),
            ip: request.ip,
            client_ip: event.client_ip,
            method: owned(event.method),
            path: Some(event.path.into()),
            route: owned(request.route_name()),
            status: event.refusal_status.unwrap_or(request.status).into(),
            kind,
            limit: None,
            scope: None,
            subject: None,
            basis,
            candidates: None,
            reset_at: None,
            retry_after: event.retry_after.map(i64::from),
            tenant: None,
            affected_tenant: None,
            claimed_tenant: owned(request.tenant),
            key: owned(request.key),
            journey: owned(request.journey),
            journey_tenant: None,
            journey_outcome: None,
            cause: None,
            factors: None,
            idempotency_key: owned(event.idempotency_key),
            body_hash: owned(event.body_hash),
            original_id: None,
            original_ts: None,
            original_status: None,
            differs: None,
            user_agent: owned(event.user_agent),
            weight: request.weight(),
        }
    }

    /// One of the policy's limits, as it is for this hit's caller.
    pub fn limit_in<'a>(&self, policy: &'a Policy, name: &str) -> Option<&'a Limit> {
        Some(policy.limit(name)?.for_caller(self.claimed_tenant.as_deref(), self.key.as_deref()))
    }

    /// The tenant that the log gives it to: the one that was charged, or else hurt, or else named.
    pub fn party(&self) -> Option<&str> {
        [&self.tenant, &self.affected_tenant, &self.claimed_tenant].into_iter().find_map(Option::as_deref)
    }

    /// Takes back `lost` if the hit is so recent that its journey may yet finish.
    pub fn mark_open_from(&mut self, first_open: Minute) {
        if self.journey_outcome == Some(JourneyOutcome::Lost) && self.ts.minute() >= first_open {
            self.journey_outcome = Some(JourneyOutcome::Open);
        }
    }

    /// An order that linking does not change. Hits that it does not tell apart were refused by one window.
    pub fn rank(&self) -> impl Ord + use<> {
        let digest = |text: &Option<String>| text.as_ref().map(|text| xxh3_64(text.as_bytes()));
        (self.reference(), digest(&self.limit), digest(&self.subject), self.reset_at)
    }

    pub const fn reference(&self) -> HitRef {
        HitRef { ts: self.ts, fingerprint: self.fingerprint }
    }
}

/// Names one hit in links and cursors. A request id will not do: it may be missing or shared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct HitRef {
    pub ts: Time,
    pub fingerprint: i64,
}

#[cfg(feature = "openapi")]
impl utoipa::PartialSchema for HitRef {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        String::schema()
    }
}

#[cfg(feature = "openapi")]
impl utoipa::ToSchema for HitRef {}

#[derive(Debug, thiserror::Error)]
#[error("expected a `ref` or `next` value from an earlier answer")]
pub struct NotAHitRef;

impl fmt::Display for HitRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:x}-{:x}", self.ts.micros(), self.fingerprint)
    }
}

impl FromStr for HitRef {
    type Err = NotAHitRef;

    fn from_str(text: &str) -> Result<Self, NotAHitRef> {
        let number = |hex| u64::from_str_radix(hex, 16).map(u64::cast_signed).map_err(|_| NotAHitRef);
        let (ts, fingerprint) = text.split_once('-').ok_or(NotAHitRef)?;
        let (ts, fingerprint) = (Time::from_micros(number(ts)?), number(fingerprint)?);
        Time::PLAUSIBLE.contains(ts).then_some(Self { ts, fingerprint }).ok_or(NotAHitRef)
    }
}

impl From<HitRef> for String {
    fn from(reference: HitRef) -> Self {
        reference.to_string()
    }
}

impl TryFrom<String> for HitRef {
    type Error = NotAHitRef;

    fn try_from(text: String) -> Result<Self, NotAHitRef> {
        text.parse()
    }
}

/// How far either way from a hit its journey is followed.
pub const JOURNEY_REACH_MINUTES: i64 = 60;

impl Minute {
    /// The first minute whose journeys may yet finish, if the log has got as far as this one.
    pub const fn first_with_open_journeys(self) -> Self {
        self.plus(-JOURNEY_REACH_MINUTES)
    }
}
