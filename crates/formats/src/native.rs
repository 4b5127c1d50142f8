//! Headroom's own event: one JSON object.

use std::fmt;

use bumpalo::Bump;
use chrono::{DateTime, FixedOffset};
use headroom_engine::{Event, Time};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::Reason;
use crate::fields::{self, clipped_name, clipped_text, invalid};
use crate::scalar::Scalar;

/// A derived `Deserialize` would build the object and then move it twice. It is large, so this fills
/// it where it stands.
macro_rules! object {
    ($($field:ident)*) => {
        #[derive(Default)]
        struct Object<'a> {
            $($field: Scalar<'a>,)*
        }

        #[derive(Deserialize)]
        #[serde(field_identifier)]
        #[expect(non_camel_case_types, reason = "they are the fields' own names")]
        enum Field {
            $($field,)*
            #[serde(other)]
            Unknown,
        }

        impl<'a> Visitor<'a> for &mut Object<'a> {
            type Value = ();

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<Map: MapAccess<'a>>(self, mut map: Map) -> Result<(), Map::Error> {
                while let Some(field) = map.next_key()? {
                    match field {
                        $(Field::$field => self.$field = map.next_value()?,)*
                        Field::Unknown => drop(map.next_value::<IgnoredAny>()?),
                    }
                }
                Ok(())
            }
        }
    };
}

object! {
    ts id ip method path status tenant key journey error retry_after limit idempotency_key
    body_hash replayed content_type duration_ms request_bytes user_agent asn country
}

pub(crate) fn decode<'a>(line: &'a str, arena: &'a Bump) -> Result<Event<'a>, Reason> {
    // Lines cut out of an array keep their commas.
    let mut json = serde_json::Deserializer::from_str(line.trim_end_matches(','));
    let mut object = Object::default();
    json.deserialize_map(&mut object).and_then(|()| json.end()).map_err(|_| Reason::NotJson)?;
    macro_rules! text {
        ($field:ident) => {
            object.$field.text(stringify!($field), arena)?
        };
    }
    let name = |field, text: Option<&'a str>| text.map(|text| fields::name(field, text)).transpose();
    Ok(Event {
        origin: headroom_engine::Origin::default(),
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
