//! Headroom's own event: one JSON object.

use bumpalo::Bump;
use chrono::{DateTime, FixedOffset};
use headroom_engine::{Event, Time};
use serde::Deserialize;

use crate::Reason;
use crate::fields::{self, clipped_name, clipped_text, invalid};
use crate::scalar::Scalar;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Object<'a> {
    ts: Scalar<'a>,
    id: Scalar<'a>,
    ip: Scalar<'a>,
    method: Scalar<'a>,
    path: Scalar<'a>,
    status: Scalar<'a>,
    tenant: Scalar<'a>,
    key: Scalar<'a>,
    journey: Scalar<'a>,
    error: Scalar<'a>,
    retry_after: Scalar<'a>,
    limit: Scalar<'a>,
    idempotency_key: Scalar<'a>,
    body_hash: Scalar<'a>,
    replayed: Scalar<'a>,
    content_type: Scalar<'a>,
    duration_ms: Scalar<'a>,
    request_bytes: Scalar<'a>,
    user_agent: Scalar<'a>,
    asn: Scalar<'a>,
    country: Scalar<'a>,
}

pub(crate) fn decode<'a>(line: &'a str, arena: &'a Bump) -> Result<Event<'a>, Reason> {
    // Lines cut out of an array keep their commas.
    let line = Some(line.trim_end_matches(',')).filter(|line| line.starts_with('{')).ok_or(Reason::NotJson)?;
    let object: Object = serde_json::from_str(line).map_err(|_| Reason::NotJson)?;
    macro_rules! text {
        ($field:ident) => {
            object.$field.text(stringify!($field), arena)?
        };
    }
    let name = |field, text: Option<&'a str>| text.map(|text| fields::name(field, text)).transpose();
    Ok(Event {
        ts: fields::plausible(time(&object.ts)?)?,
        id: name("id", text!(id))?,
        ip: text!(ip).map(|ip| fields::ip(ip).ok_or(invalid("ip", "one IP address"))).transpose()?,
        method: text!(method).map(|method| fields::method(method, arena)),
        path: fields::path(text!(path).ok_or(Reason::Missing("path"))?),
        status: fields::status(object.status.amount("status")?.ok_or(Reason::Missing("status"))?)?,
        place: None,
        tenant: name("tenant", text!(tenant))?,
        key: name("key", text!(key))?,
        journey: text!(journey).map(clipped_name),
        error: text!(error).map(clipped_name),
        retry_after: object.retry_after.amount("retry_after")?,
        limit: name("limit", text!(limit))?,
        idempotency_key: text!(idempotency_key).map(clipped_name),
        body_hash: text!(body_hash).map(clipped_name),
        replayed: object.replayed.flag("replayed")?,
        content_type: text!(content_type).map(clipped_name),
        duration_ms: object.duration_ms.amount("duration_ms")?,
        request_bytes: object.request_bytes.amount("request_bytes")?,
        user_agent: text!(user_agent).map(clipped_text),
        asn: object.asn.amount("asn")?,
        country: text!(country).map(clipped_name),
    })
}

/// Plausible times in seconds, milliseconds, microseconds and nanoseconds do not overlap, so size
/// tells the unit.
fn time(value: &Scalar) -> Result<Time, Reason> {
    let not_a_time = invalid("ts", "an RFC 3339 time with a zone, or a Unix time");
    let nanos_per_unit = |count: f64| match count {
        ..1e11 => 1_000_000_000,
        ..1e14 => 1_000_000,
        ..1e17 => 1_000,
        _ => 1,
    };
    let micros = match value {
        Scalar::Null => return Err(Reason::Missing("ts")),
        Scalar::Whole(count) => (count.saturating_mul(nanos_per_unit(*count as f64)) / 1_000) as i64,
        Scalar::Real(count) => (count * (nanos_per_unit(*count) as f64 / 1e3)).round() as i64,
        Scalar::Text(text) => {
            let relaxed = |_| text.trim().parse::<DateTime<FixedOffset>>();
            return match DateTime::parse_from_rfc3339(text).or_else(relaxed) {
                Ok(written) => Ok(written.into()),
                Err(_) => time(&value.unquoted().ok_or(not_a_time)?),
            };
        }
        Scalar::Flag(_) | Scalar::Compound => return Err(not_a_time),
    };
    Ok(Time::from_micros(micros))
}
