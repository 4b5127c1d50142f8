//! Fills a record from a line that is laid out as a [`LogFormat`] says, in one pass from the left.

use bumpalo::Bump;
use memchr::{memchr, memchr_iter};

use super::LogFormat;
use crate::record::{Names, ROOT, Record, Slot};
use crate::scalar::Scalar;

const PATHS: [&str; 3] = ["request_uri", "uri", "document_uri"];
const HOSTS: [&str; 2] = ["host", "http_host"];

#[derive(Debug)]
pub(crate) struct Template {
    start: String,
    parts: Vec<Part>,
    is_escaped: bool,
}

#[derive(Debug)]
struct Part {
    slot: Option<Slot>,
    reach: Reach,
    /// Whether something such as a host runs into this path.
    has_prefix: bool,
    /// Set if that is the host, as in `$host$uri`.
    host: Option<Slot>,
    then: String,
}

/// Where a variable's value ends.
#[derive(Debug)]
enum Reach {
    /// At a quote that is not escaped.
    Quote,
    /// After so many words. A list such as `a, b` is one.
    Words(usize),
    /// At the word's last colon, as an IPv6 address has others.
    Port,
    /// At the text that follows it.
    Text,
    EndOfLine,
}

impl Template {
    pub fn new(format: &LogFormat, names: &Names) -> Self {
        // Nothing separates `$host$uri$is_args$args`, so such a run is read as its path.
        let runs = format.variables.split_inclusive(|(_, then)| !then.is_empty());
        let parts = runs.map(|run| {
            let path = run.iter().position(|(name, _)| PATHS.contains(&name.as_str()));
            let (name, then) = (&run[path.unwrap_or(0)].0, &run[run.len() - 1].1);
            Part {
                slot: names.find(ROOT, name).filter(|_| run.len() == 1 || path.is_some()),
                reach: Reach::of(name, then, format.is_escaped),
                has_prefix: path.is_some_and(|path| path > 0),
                host: match run {
                    [(first, _), ..] if path == Some(1) && HOSTS.contains(&first.as_str()) => names.find(ROOT, first),
                    _ => None,
                },
                then: then.clone(),
            }
        });
        Self { start: format.start.clone(), parts: parts.collect(), is_escaped: format.is_escaped }
    }

    /// Nothing if the line is laid out otherwise. More fields may follow the last.
    pub(super) fn fill<'a>(&self, record: &mut Record<'a>, line: &'a str) -> Option<()> {
        // An envelope's text must not be taken for the line that it holds.
        let mut rest = without(&self.start, line).filter(|_| line.starts_with('{') == self.start.starts_with('{'))?;
        let has_escapes = self.is_escaped && memchr(b'\\', line.as_bytes()).is_some();
        for part in &self.parts {
            let (mut value, after) = rest.split_at(part.length(rest)?);
            // A line loses its last space when the value after it is empty.
            rest = without(&part.then, after).or_else(|| (after == part.then.trim_ascii_end()).then_some(""))?;
            let Some(slot) = part.slot else { continue };
            if part.has_prefix {
                let (prefix, path) = value.split_at(value.find('/').unwrap_or(value.len()));
                if let Some(host) = part.host {
                    record.push(host, Scalar::of_text(prefix));
                }
                value = path;
            }
            record.push(slot, Scalar::of_text(if has_escapes { unescaped(value, record.arena) } else { value }));
        }
        Some(())
    }
}

impl Reach {
    fn of(name: &str, then: &str, is_escaped: bool) -> Self {
        match (name, then) {
            (_, then) if then.starts_with('"') && is_escaped => Self::Quote,
            (name, ":") if name.ends_with("addr") => Self::Port,
            ("http_user_agent" | "http_authorization" | "http_cookie", "") => Self::EndOfLine,
            ("http_user_agent" | "http_authorization" | "http_cookie", " \"") => Self::Text,
            ("time_local", "" | " " | " \"") => Self::Words(2),
            ("request", "" | " " | " \"") => Self::Words(3),
            (_, "" | " " | " \"") => Self::Words(1),
            _ => Self::Text,
        }
    }
}

impl Part {
    #[inline]
    fn length(&self, rest: &str) -> Option<usize> {
        let bytes = rest.as_bytes();
        match self.reach {
            Reach::Quote => {
                let is_escaped =
                    |end: usize| bytes[..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
                memchr_iter(b'"', bytes).find(|&end| !is_escaped(end))
            }
            Reach::Words(count) => {
                // nginx separates the upstreams that it tried with `, ` and ` : `.
                let is_in_list = |space: usize| {
                    matches!(bytes[..space], [.., b','] | [.., b' ', b':']) || bytes[space..].starts_with(b" : ")
                };
                Some(memchr_iter(b' ', bytes).filter(|&space| !is_in_list(space)).nth(count - 1).unwrap_or(bytes.len()))
            }
            Reach::Port => rest.split([' ', '"', '\t', '|', ',']).next()?.rfind(':'),
            Reach::Text => {
                let then = self.then.as_bytes();
                memchr_iter(*then.first()?, bytes).find(|&end| starts_with(then, &bytes[end..]))
            }
            Reach::EndOfLine => Some(bytes.len()),
        }
    }
}

/// The text between variables is a byte or two, for which a call to `memcmp` costs more than a loop.
#[inline]
fn starts_with(start: &[u8], text: &[u8]) -> bool {
    text.len() >= start.len() && start.iter().zip(text).all(|(a, b)| a == b)
}

#[inline]
fn without<'a>(start: &str, text: &'a str) -> Option<&'a str> {
    starts_with(start.as_bytes(), text.as_bytes()).then(|| &text[start.len()..])
}

/// Undoes `\"`, `\\` and `\xHH`. A control character is left as it was written.
fn unescaped<'a>(text: &'a str, arena: &'a Bump) -> &'a str {
    let (mut plain, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    while let [first, after @ ..] = rest {
        let mut coded = [0];
        let (byte, after) = match rest {
            [b'\\', byte @ (b'"' | b'\\'), after @ ..] => (*byte, after),
            [b'\\', b'x', high, low, after @ ..]
                if hex::decode_to_slice([*high, *low], &mut coded).is_ok() && !coded[0].is_ascii_control() =>
            {
                (coded[0], after)
            }
            _ => (*first, after),
        };
        plain.push(byte);
        rest = after;
    }
    arena.alloc_str(&String::from_utf8_lossy(&plain))
}
