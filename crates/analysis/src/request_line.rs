//! A request as drill-downs list it.

use std::net::IpAddr;

use headroom_model::findings::HitRef;
use headroom_model::request::Request;
use headroom_model::time::Time;
use serde::Serialize;

/// One request, owning its text so that it outlives the block that it was read from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RequestLine {
    /// If the request was a hit, this is the hit's `ref` too.
    #[serde(rename = "ref")]
    pub reference: HitRef,
    pub ts: Time,
    pub id: Option<String>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub ip: Option<IpAddr>,
    pub method: Option<String>,
    pub path: String,
    pub route: Option<String>,
    /// As the client got it. A limiter may refuse with another status than 429.
    pub status: u16,
    #[serde(skip)]
    pub is_rate_limited: bool,
    pub error: Option<String>,
    pub tenant: Option<String>,
    pub key: Option<String>,
    pub journey: Option<String>,
    pub body_hash: Option<String>,
    pub replayed: bool,
    pub duration_ms: Option<u32>,
}

impl From<&Request<'_>> for RequestLine {
    fn from(request: &Request) -> Self {
        let event = request.event();
        Self {
            reference: HitRef { ts: request.ts, fingerprint: event.fingerprint() },
            ts: request.ts,
            id: event.id.map(String::from),
            ip: request.ip,
            method: event.method.map(String::from),
            path: event.path.into(),
            route: request.route_name().map(String::from),
            status: event.refusal_status.unwrap_or(request.status),
            is_rate_limited: request.is_rate_limited(),
            error: event.error.map(String::from),
            tenant: request.tenant.map(String::from),
            key: request.key.map(String::from),
            journey: request.journey.map(String::from),
            body_hash: event.body_hash.map(String::from),
            replayed: request.is_replay,
            duration_ms: event.duration_ms,
        }
    }
}
