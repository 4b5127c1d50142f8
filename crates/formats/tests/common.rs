use headroom_formats::chunks::Chunks;
use headroom_formats::source::Source;
use headroom_formats::tally::{Reason, Tally};
use headroom_model::event::Event;
use serde_json::{Value, json};

/// The API key in every fixture.
pub const SECRET: &str = "s3cr3tKEYq7Zp4Lm9Xw2Rt6Yv";

pub fn preset(name: &str) -> Source {
    Source::preset(name).unwrap()
}

/// A source that starts from `format`, with more settings.
pub fn source(format: &str, more: &str) -> Source {
    format!("name = 'test'\nformat = '{format}'\n{more}").parse().unwrap()
}

/// A preset's invented log, and the events that it must give.
pub fn fixture(preset: &str) -> (String, Vec<Value>) {
    let read = |extension| std::fs::read_to_string(format!("tests/fixtures/{preset}.{extension}")).unwrap();
    (read("log"), read("expected").lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

pub fn collect<T>(chunks: Chunks<&[u8]>, keep: impl Fn(&Event) -> T) -> (Vec<T>, Tally) {
    let (mut kept, mut tally) = (Vec::new(), Tally::default());
    for chunk in chunks {
        tally.merge(chunk.unwrap().decode(|event| kept.push(keep(event))));
    }
    (kept, tally)
}

/// The events as `inspect` prints them.
pub fn read(source: &Source, log: impl AsRef<[u8]>) -> (Vec<Value>, Tally) {
    collect(Chunks::of_file(log.as_ref(), source), |event| json!(event))
}

/// The events, and the lines rejected.
pub fn decode(source: &Source, log: impl AsRef<[u8]>) -> (Vec<Value>, Vec<(u64, Reason)>) {
    let (events, tally) = read(source, log);
    (events, tally.first_rejections())
}

/// One field of the one event in a log, or why there is none.
pub fn field(source: &Source, log: impl AsRef<[u8]>, name: &str) -> Result<Value, Reason> {
    match decode(source, log) {
        (events, rejected) if events.len() == 1 && rejected.is_empty() => Ok(events[0][name].clone()),
        (_, rejected) => Err(rejected[0].1),
    }
}
