//! Makes a rejected line safe to keep.
//!
//! The line could not be read, so a secret may be anywhere in it and look like anything. Every word
//! is therefore blanked, unless it is plainly a field's name, a time, an address or the like.

use std::sync::LazyLock;

use headroom_model::secrets::is_plainly_secret;
use regex::Regex;

use crate::secrets::is_secret_name;

const LONGEST_BYTES: usize = 600;
const BLANK: &str = "***";

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[^ \t"',;|\\{}\[\]()]+"#));
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^( [-:] | true | false | null | GET | HEAD | POST | PUT | PATCH | DELETE | OPTIONS | HTTP/\d(\.\d)?
           | [-+]?\d{1,4}(\.\d{1,6})? | \d\.\d{1,5}E\+\d\d | 1\d{9}(\d{3}){0,3}(\.\d{1,9})?
           | \d{1,3}(\.\d{1,3}){2,3}(:\d{1,5})?
           | \d{1,4}[-/.](\d{1,2}|[A-Z][a-z]{2})[-/.]\d{1,4}([T:]\d\d:[\d:.]{2,15}(Z|[-+][\d:]{2,5})?)?
           | \d\d?:[\d:.]{2,15}(Z|[-+][\d:]{2,5})? )$",
    )
});
static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(@|[Xx][-_])?([A-Z]{0,4}[a-z]{2,12}[-_.]?){1,6}[A-Z]{0,4}$"));
static SEGMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([a-z]{0,12}|v\d)$"));

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?x){}", text.replace("[^ ", r"[^\ ").replace(r"\d", "[0-9]"))).expect("the pattern is valid")
}

pub(crate) fn scrubbed(line: &[u8]) -> String {
    let is_cut = line.len() > LONGEST_BYTES;
    let line = String::from_utf8_lossy(line[..line.len().min(LONGEST_BYTES)].trim_ascii());
    let (mut sample, mut end, mut follows_secret_name) = (String::new(), 0, false);
    for found in WORD.find_iter(&line) {
        sample.push_str(&line[end..found.start()]);
        end = found.end();
        // In JSON, the colon after a name runs into a bare value.
        let word = found.as_str().strip_prefix(':').inspect(|_| sample.push(':')).unwrap_or(found.as_str());
        if word.is_empty() {
            continue;
        }
        let is_name = line[end..].trim_start_matches('\\').starts_with("\":") && NAME.is_match(word);
        if is_name && word.len() <= 32 && !is_plainly_secret(word) {
            sample.push_str(word);
        } else if follows_secret_name || (is_cut && end == line.len()) {
            sample.push_str(BLANK);
        } else {
            sample.push_str(&outline(word));
        }
        // A query string may run on past a comma or a bracket.
        let runs_on = (follows_secret_name || word.contains('?')) && !line[end..].starts_with([' ', '"', '\\']);
        follows_secret_name = runs_on || is_secret_name(word) || (is_name && word.eq_ignore_ascii_case("key"));
    }
    sample + &line[end..] + if is_cut { "…" } else { "" }
}

fn outline(word: &str) -> String {
    if HARMLESS.is_match(word) {
        return word.into();
    }
    if !word.starts_with('/') {
        return BLANK.into();
    }
    let (path, query) = word.split_once('?').map_or((word, String::new()), |(path, _)| (path, format!("?{BLANK}")));
    let segments = path.split('/').map(|segment| if SEGMENT.is_match(segment) { segment } else { BLANK });
    Vec::from_iter(segments).join("/") + &query
}
