//! An event's fields, and the spellings of them that every format shares.

use std::net::{IpAddr, SocketAddr};
use std::time::UNIX_EPOCH;

use bumpalo::Bump;
use headroom_engine::{SECOND, Time};

use crate::Reason;
use crate::scalar::{Scalar, invalid};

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
    Id,
    Ip,
    Method,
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

/// A reason phrase may follow the code.
#[inline]
pub(super) fn status(value: &Scalar) -> Result<u16, Reason> {
    let code = match value {
        Scalar::Text(text) if text.as_bytes().get(3) == Some(&b' ') => &Scalar::Text(&text[..3]),
        _ => value,
    };
    let status = code.amount("status", 1).ok().flatten().filter(|status| (100..600).contains(status));
    status.ok_or(invalid("status", "an HTTP status"))
}

/// Takes a port or brackets off, and gives an IPv4-mapped address as IPv4.
#[inline]
pub(super) fn ip(text: &str) -> Result<IpAddr, Reason> {
    let bracketed = |_| text.trim_matches(['[', ']']).parse();
    let with_port = |_| text.parse().map(|socket: SocketAddr| socket.ip());
    let ip: IpAddr = text.parse().or_else(with_port).or_else(bracketed).map_err(|_| invalid("ip", "one IP address"))?;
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
