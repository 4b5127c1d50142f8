//! The spellings of an event's fields that every format shares.

use std::net::{IpAddr, SocketAddr};

use bumpalo::Bump;
use headroom_engine::Time;

use crate::Reason;

/// Names are indexed, and Postgres limits the size of an index entry.
const MAX_NAME_BYTES: usize = 256;
const MAX_TEXT_BYTES: usize = 2_048;

pub(crate) const fn invalid(field: &'static str, expected: &'static str) -> Reason {
    Reason::Invalid { field, expected }
}

/// Logs write an absent value as nothing or as a dash.
#[inline]
pub(crate) fn present(text: &str) -> Option<&str> {
    Some(text.trim_ascii()).filter(|text| !matches!(*text, "" | "-"))
}

pub(crate) fn plausible(ts: Time) -> Result<Time, Reason> {
    Time::PLAUSIBLE.contains(ts).then_some(ts).ok_or(invalid("ts", "in the years 2000 to 2099"))
}

pub(crate) fn status(code: u64) -> Result<u16, Reason> {
    let status = u16::try_from(code).ok().filter(|status| (100..600).contains(status));
    status.ok_or(invalid("status", "an HTTP status"))
}

/// Takes a port or brackets off, and gives an IPv4-mapped address as IPv4.
pub(crate) fn ip(text: &str) -> Option<IpAddr> {
    let with_port = || text.parse().ok().map(|socket: SocketAddr| socket.ip());
    let bare = text.trim_matches(['[', ']']).parse().ok();
    bare.or_else(with_port).map(|ip: IpAddr| ip.to_canonical())
}

pub(crate) fn method<'a>(text: &'a str, arena: &'a Bump) -> &'a str {
    let text = clipped_name(text);
    if !text.bytes().any(|byte| byte.is_ascii_lowercase()) {
        return text;
    }
    let upper = arena.alloc_str(text);
    upper.make_ascii_uppercase();
    upper
}

/// The path alone. A query string, or the user part of a whole URL, may hold a secret.
pub(crate) fn path(target: &str) -> &str {
    let target = &target[..memchr::memchr2(b'?', b'#', target.as_bytes()).unwrap_or(target.len())];
    let after_scheme = if target.starts_with('/') { None } else { target.split_once("://") };
    clipped_text(after_scheme.map_or(target, |(_, rest)| rest.find('/').map_or("/", |start| &rest[start..])))
}

/// For what the API's operator chooses, where cutting it short could merge two.
pub(crate) fn name<'a>(field: &'static str, text: &'a str) -> Result<&'a str, Reason> {
    (text.len() <= MAX_NAME_BYTES).then_some(text).ok_or(invalid(field, "within 256 bytes"))
}

/// For what the caller chooses, where rejecting it would let a request hide.
pub(crate) fn clipped_name(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_NAME_BYTES)]
}

pub(crate) fn clipped_text(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}
