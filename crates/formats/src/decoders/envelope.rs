//! Takes a line out of the JSON that a log shipper has put around it.

use std::borrow::Cow;

use bumpalo::Bump;
use serde::Deserialize;
use serde_json::value::RawValue;

/// The line that Vector has put in `message`, or Fluent Bit or Docker in `log`. The time beside it
/// is only when they read it.
pub(super) fn unwrap_envelope<'a>(line: &'a str, arena: &'a Bump) -> Option<&'a str> {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        #[serde(borrow)]
        message: Option<&'a RawValue>,
        #[serde(borrow)]
        log: Option<&'a RawValue>,
    }
    let Envelope { message, log } = line.starts_with('{').then(|| serde_json::from_str(line).ok())??;
    let inner = message.or(log)?.get();
    if inner.starts_with('{') {
        return Some(inner);
    }
    let text: Cow<str> = serde_json::from_str(inner).ok()?;
    (!text.contains('\0')).then(|| &*arena.alloc_str(text.trim_ascii_end().trim_start_matches('\u{feff}')))
}
