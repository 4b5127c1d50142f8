//! An event's fields, and the spellings of them that every format shares.

use std::net::{IpAddr, SocketAddr};
use std::time::UNIX_EPOCH;

use bumpalo::Bump;
use headroom_model::event::Event;
use headroom_model::time::{SECOND, Time};

use crate::scalar::{Scalar, invalid};
use crate::tally::Reason;

/// Names are indexed, and Postgres limits the size of an index entry.
pub(crate) const MAX_NAME_BYTES: usize = 256;
const MAX_TEXT_BYTES: usize = 2_048;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, strum::EnumCount, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Field {
    Ts,
    Path,
    Status,
    UpstreamStatus,
    Id,
    Ip,
    ClientIp,
    Method,
    Host,
    Tenant,
    Key,
    Journey,
    Error,
    RetryAfter,
    Limit,
    IdempotencyKey,
    BodyHash,
    Replayed,
    ContentType,
    DurationMs,
    RequestBytes,
    UserAgent,
    Asn,
    Country,
}

impl Field {
    pub const REQUIRED: [Self; 3] = [Self::Ts, Self::Path, Self::Status];

    #[inline]
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A reason phrase may follow the code. Gateways write 0, 000 or -1 where there was no answer.
#[inline]
pub(super) fn status(field: Field, value: &Scalar) -> Result<u16, Reason> {
    let code = match value {
        Scalar::Text(text) if text.as_bytes().get(3) == Some(&b' ') => &Scalar::Text(&text[..3]),
        _ => value,
    };
    match code.amount(field.name(), 1) {
        Ok(Some(status @ 100..600)) => Ok(status),
        Ok(Some(0)) => Ok(Event::NO_STATUS),
        Ok(None) if matches!(code, Scalar::Real(-1.0) | Scalar::Text("-1")) => Ok(Event::NO_STATUS),
        _ => Err(invalid(field.name(), "an HTTP status")),
    }
}

/// nginx and Kong list every attempt, as in `502, 504 : 200`. The client got the last one's answer.
pub(super) fn upstream_status(value: &Scalar) -> Result<Option<u16>, Reason> {
    let last_attempt = match value {
        Scalar::Text(attempts) => attempts.rsplit([',', ':']).next().and_then(Scalar::of_text),
        _ => Some(*value),
    };
    let Some(last_attempt) = last_attempt else { return Ok(None) };
    let status = status(Field::UpstreamStatus, &last_attempt)?;
    Ok((status != Event::NO_STATUS).then_some(status))
}

/// The host's name in a `Host` header or a whole URL. A path alone has none, and nor has junk.
pub(super) fn host<'a>(text: &'a str, arena: &'a Bump) -> Option<&'a str> {
    let without_query = text.split(['?', '#']).next()?;
    let after_scheme = match without_query.split_once("://") {
        Some((_, rest)) if !text.starts_with('/') => rest,
        _ => without_query,
    };
    let authority = after_scheme.split('/').next()?;
    let without_user = authority.rsplit('@').next()?;
    let without_port = match without_user.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => without_user,
    };
    let name = clipped_name(without_port.trim_end_matches('.'));
    let is_name =
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte));
    let has_capitals = name.bytes().any(|byte| byte.is_ascii_uppercase());
    is_name.then(|| if has_capitals { &*arena.alloc_str(&name.to_ascii_lowercase()) } else { name })
}

/// Takes a port or brackets off, and gives an IPv4-mapped address as IPv4.
#[inline]
pub(super) fn ip(field: Field, text: &str) -> Result<IpAddr, Reason> {
    let bracketed = |_| text.trim_matches(['[', ']']).parse();
    let with_port = |_| text.parse().map(|socket: SocketAddr| socket.ip());
    let ip: IpAddr =
        text.parse().or_else(with_port).or_else(bracketed).map_err(|_| invalid(field.name(), "one IP address"))?;
    Ok(ip.to_canonical())
}

/// Seconds, or an HTTP date, which counts from the request at `ts`.
pub(super) fn retry_after(value: &Scalar, ts: Time) -> Result<Option<u32>, Reason> {
    value.amount("retry_after", 1).or_else(|reason| {
        let Scalar::Text(text) = value else { return Err(reason) };
        let date = httpdate::parse_http_date(text).ok().and_then(|date| date.duration_since(UNIX_EPOCH).ok());
        let seconds = date.ok_or(reason)?.as_secs().saturating_sub((ts.micros() / SECOND).unsigned_abs());
        Ok(seconds.try_into().ok())
    })
}

pub(super) fn upper_case<'a>(text: &'a str, arena: &'a Bump) -> &'a str {
    let text = clipped_name(text);
    if !text.bytes().any(|byte| byte.is_ascii_lowercase()) {
        return text;
    }
    let upper = arena.alloc_str(text);
    upper.make_ascii_uppercase();
    upper
}

/// The path alone. A query string, or the user part of a whole URL, may hold a secret.
pub(super) fn path(target: &str) -> &str {
    let target = &target[..memchr::memchr2(b'?', b'#', target.as_bytes()).unwrap_or(target.len())];
    let after_scheme = if target.starts_with('/') { None } else { target.split_once("://") };
    clipped_text(after_scheme.map_or(target, |(_, rest)| rest.find('/').map_or("/", |start| &rest[start..])))
}

/// For what the API's operator chooses, where cutting it short could merge two.
#[inline]
pub(super) fn name(field: Field, text: &str) -> Result<&str, Reason> {
    (text.len() <= MAX_NAME_BYTES).then_some(text).ok_or_else(|| invalid(field.name(), "within 256 bytes"))
}

/// For what the caller chooses, where rejecting it would let a request hide.
pub(super) fn clipped_name(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_NAME_BYTES)]
}

pub(super) fn clipped_text(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}
