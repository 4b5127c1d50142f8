//! Picks out of a ticket the words that might name something.
//!
//! It does not try to understand the ticket. Any word may be a tenant, key or id, and the database
//! can say which in one query, so this only has to cut words out whole and leave secrets behind.

use std::sync::LazyLock;

use headroom_store::filter::Network;
use itertools::{Itertools, chain};
use regex::Regex;
use serde::Serialize;

use super::moment::without_moment;

const MAX_WORDS: usize = 400;
const MAX_WORD_BYTES: usize = 256;
/// Text this short was typed and not pasted, so it may be one name with spaces in it.
const MAX_TYPED_WORDS: usize = 5;

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)(authorization|api[-_]?key|cookie)"?\s*[:=]\s*"?((bearer|basic)\s+)?[^\s"']+|\bbearer\s+\S+"#)
});
static REQUEST_ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)(?:request[-_ ]?id|cf-ray)\\?["”]?\s*[:=]\s*\\?["“]?([\w.-]+)|\b([0-9a-f]{16}(?:-[a-z]{3})?)\b"#)
});
static BODY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(idempotency_(?:conflict|in_progress|unsupported))|rate_limited|retryAfterSeconds"));

/// The kind of error body that a ticket quotes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorBody {
    RateLimited,
    Idempotency,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Clues {
    /// What is plainly a request id.
    pub request_ids: Vec<String>,
    /// The whole of a short query, less any time in it.
    pub typed: Option<String>,
    /// Everything worth looking up, the likeliest first.
    pub words: Vec<String>,
    pub body: Option<ErrorBody>,
}

impl Clues {
    pub fn of(ticket: &str) -> Self {
        let text = SECRET.replace_all(ticket, " ").replace('\0', " ");
        let ids = REQUEST_ID.captures_iter(&text).filter_map(|found| found.get(1).or(found.get(2)));
        let request_ids = Vec::from_iter(ids.map(|id| id.as_str().to_owned()).unique().take(MAX_WORDS / 10));
        let body = BODY
            .captures(&text)
            .map(|found| if found.get(1).is_some() { ErrorBody::Idempotency } else { ErrorBody::RateLimited });
        let typed = Some(without_moment(&text).trim_matches(is_edge).to_owned())
            .filter(|typed| body.is_none() && (1..=MAX_TYPED_WORDS).contains(&typed.split_whitespace().count()));

        let whole = text.split(|next: char| next.is_whitespace() || "\"'“”‘’`,;{}[]()<>\\|".contains(next));
        let whole = whole.flat_map(|word| [word, word.trim_matches(is_edge)]);
        // A path, a `name=value` or an `address:port` may hold a name too.
        let parts = whole
            .clone()
            .filter(|word| word.trim_matches(is_edge).parse::<Network>().is_err())
            .flat_map(|word| word.split(['/', '=', '?', '&', ':']));
        let words = chain!(request_ids.iter().map(String::as_str), typed.as_deref(), whole, parts);
        let words = words.filter(|word| (1..=MAX_WORD_BYTES).contains(&word.len())).unique().take(MAX_WORDS);
        Self { words: words.map(String::from).collect(), request_ids, typed, body }
    }
}

/// The id in an error body or curl output, or else the text itself if it is short.
pub fn request_id_in(pasted: &str) -> Option<String> {
    let Clues { request_ids, typed, .. } = Clues::of(pasted);
    let whole =
        Some(pasted.trim()).filter(|text| !text.contains(|next: char| next.is_whitespace() || "\0\"{".contains(next)));
    let whole = whole.filter(|text| (1..=MAX_WORD_BYTES).contains(&text.len()) && !text.contains([':', '=']));
    whole.map(String::from).or(request_ids.into_iter().next()).or(typed)
}

fn is_edge(next: char) -> bool {
    next.is_whitespace() || ".,:!?*#\"'“”".contains(next)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curl_output_gives_its_id_and_journey_but_not_its_secret() {
        let clues = Clues::of(
            "> GET /v1/verify/vf_12ab HTTP/2\n> Authorization: Bearer sk_live_123\n< HTTP/2 429\n\
             {\"error\":\"rate_limited\",\"requestId\":\"9A00000000000001-GRU\"}",
        );
        assert_eq!(clues.request_ids, ["9A00000000000001-GRU"]);
        assert_eq!(clues.body, Some(ErrorBody::RateLimited));
        assert!(clues.words.iter().any(|word| word == "vf_12ab"));
        assert!(clues.words.iter().all(|word| !word.contains("sk_live")));
    }

    #[test]
    fn a_typed_name_keeps_its_spaces_and_loses_its_time() {
        assert_eq!(Clues::of("Acme Corp around 14:30 BRT").typed.as_deref(), Some("Acme Corp"));
    }

    #[test]
    fn addresses_and_ranges_survive_whole() {
        let words = Clues::of("from 2001:db8::7, 203.0.113.0/24 and 198.51.100.7:443.").words;
        for address in ["2001:db8::7", "203.0.113.0/24", "198.51.100.7"] {
            assert!(words.iter().any(|word| word == address), "{address} in {words:?}");
        }
    }
}
