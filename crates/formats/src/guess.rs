//! Names the preset that some bytes are probably in, by trying each.

use std::cmp::Reverse;

use crate::chunks::Chunks;
use crate::decoders::is_protobuf;
use crate::source::Source;
use crate::tally::{Ignored, Tally};

/// How much of a log [`likely_format`] looks at.
pub const SAMPLE_BYTES: usize = 64 << 10;

/// `sample` is the start of a log, already inflated. It may end in the middle of a line.
pub fn likely_format(sample: &[u8]) -> Option<&'static str> {
    let sample = &sample[..sample.len().min(SAMPLE_BYTES)];
    // One OTLP request can be longer than the sample.
    let opening = String::from_utf8_lossy(&sample[..sample.len().min(64)]);
    if is_protobuf(sample) || opening.contains("\"resourceSpans\"") || opening.contains("\"resourceLogs\"") {
        return Some("otlp");
    }
    let scores = Source::preset_names().filter_map(|name| Some((name, score(sample, &Source::preset(name)?))));
    // A preset reads whatever those that it starts from do, and is listed after them.
    scores.filter(|(_, (lines, _))| *lines > 0).min_by_key(|(_, score)| Reverse(*score)).map(|(name, _)| name)
}

/// How many lines a source understands, then how many of them give an address.
fn score(sample: &[u8], source: &Source) -> (u64, usize) {
    let (mut tally, mut addresses) = (Tally::default(), 0);
    for chunk in Chunks::of_file(sample, source).flatten() {
        tally.merge(chunk.decode(|event| addresses += usize::from(event.ip.is_some())));
    }
    // These show that the line was understood, and that only a setting is missing.
    let needs_a_setting = tally.by_reason().filter(|(reason, ..)| reason.is_ambiguity()).map(|(_, count, _)| count);
    let is_telling = |why| matches!(why, Ignored::Subrequest | Ignored::Validation | Ignored::Blocked);
    let ignored = tally.ignored_by_reason().filter(|(why, _)| is_telling(*why)).map(|(_, count)| count);
    (tally.accepted + needs_a_setting.chain(ignored).sum::<u64>(), addresses)
}
