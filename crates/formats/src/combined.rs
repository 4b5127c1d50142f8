//! The nginx and Apache access log:
//! `address - user [time] "request" status bytes "referer" "user agent"`, then anything.

use bumpalo::Bump;
use chrono::DateTime;
use headroom_engine::{Event, Time};
use xxhash_rust::xxh3::xxh3_64;

use crate::Reason;
use crate::fields::{self, invalid, present};

/// Some APIs take their secret key as the Basic user. A user longer than this may be one.
const LONGEST_PLAIN_USER: usize = 20;

#[derive(Default)]
pub(crate) struct Decoder<'a> {
    /// Neighbouring lines mostly share their second, and reading it is most of a line's cost.
    last_time: Option<(&'a str, Time)>,
}

impl<'a> Decoder<'a> {
    pub fn decode(&mut self, line: &'a str, arena: &'a Bump) -> Result<Event<'a>, Reason> {
        // Whatever follows the user agent is ignored, and that must not be the rest of the file.
        if line.contains('\r') {
            return Err(Reason::BareCarriageReturn);
        }
        let Parts { client, time, request, status, user_agent } = Parts::of(line).ok_or(Reason::NotCombined)?;
        let mut words = request.split(' ');
        let (Some(method), Some(target)) = (words.next(), words.next().and_then(present)) else {
            return Err(invalid("request", "a method and a path"));
        };
        // The address may follow a virtual host, or head a list of proxies.
        let mut client = client.split_ascii_whitespace();
        let user = client.next_back().and_then(present);
        Ok(Event {
            ts: self.time(time)?,
            ip: client.find_map(|word| fields::ip(word.trim_end_matches(','))),
            method: Some(fields::method(method, arena)),
            path: fields::path(target),
            status: fields::status(status.parse().unwrap_or(0))?,
            tenant: user.filter(|user| *user != "\"\"").map(|user| tenant(user, arena)),
            user_agent: user_agent.and_then(present).map(fields::clipped_text),
            ..Event::default()
        })
    }

    fn time(&mut self, text: &'a str) -> Result<Time, Reason> {
        if let Some((_, time)) = self.last_time.filter(|(last, _)| *last == text) {
            return Ok(time);
        }
        let written =
            DateTime::parse_from_str(text, "%d/%b/%Y:%H:%M:%S%.f %z").or_else(|_| DateTime::parse_from_rfc3339(text));
        let time =
            fields::plausible(written.map_err(|_| invalid("ts", "a time like 31/Jan/2027:14:30:00 +0000"))?.into())?;
        self.last_time = Some((text, time));
        Ok(time)
    }
}

struct Parts<'a> {
    client: &'a str,
    time: &'a str,
    request: &'a str,
    status: &'a str,
    user_agent: Option<&'a str>,
}

impl<'a> Parts<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let (head, rest) = line.split_at(line.find("] \"")?);
        let (client, time) = head.rsplit_once('[')?;
        let (request, rest) = quoted(rest)?;
        let status = rest.split_ascii_whitespace().next()?;
        // The common log format stops after the size.
        let user_agent = if rest.contains('"') { quoted(quoted(rest)?.1).map(|(agent, _)| agent) } else { None };
        Some(Self { client, time, request, status, user_agent })
    }
}

/// The next quoted field, and what follows it. Apache writes a quote within one as `\"`.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let (_, rest) = text.split_once('"')?;
    let is_escaped = |end: usize| rest[..end].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
    let end = memchr::memchr_iter(b'"', rest.as_bytes()).find(|&end| !is_escaped(end))?;
    Some((&rest[..end], &rest[end + 1..]))
}

fn tenant<'a>(user: &'a str, arena: &'a Bump) -> &'a str {
    if user.len() <= LONGEST_PLAIN_USER {
        return user;
    }
    arena.alloc_str(&format!("user-{:016x}", xxh3_64(user.as_bytes())))
}
