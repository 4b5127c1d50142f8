//! What an event without an id is known by.

use headroom_formats::chunks::Chunks;
use headroom_model::event::Place;

use crate::common::{collect, fixture, preset};

const HEADING: &str = "ts,path,status\n";

fn places(chunks: Chunks<&[u8]>) -> Vec<Place> {
    collect(chunks, |event| event.place.unwrap()).0
}

fn posted(format: &str, body: &str, nonce: u64) -> Vec<Place> {
    places(Chunks::of_batch(body.as_bytes(), &preset(format), nonce))
}

#[test]
fn a_table_is_known_by_its_first_row_and_not_by_its_heading() {
    let file =
        |title: &str, rows: &str| places(Chunks::of_file(format!("{title}{HEADING}{rows}").as_bytes(), &preset("csv")));
    let first = file("", "1801397099,/a,200\n");
    assert_eq!(first, file("Exported on Monday\n\n", "1801397099,/a,200\n1801397100,/a,200\n")[..1]);
    assert_ne!(first, file("", "1801397100,/a,200\n"));
}

#[test]
fn a_batch_sent_again_repeats_but_a_lone_event_does_not() {
    let (otlp, _) = fixture("otlp");
    let logs = otlp.lines().nth(1).unwrap();
    let row = "1801397099,/a,200\n";
    let lone_log = logs[..logs.find(r#",{"timeUnixNano""#).unwrap()].to_owned() + "]}]}]}";
    for (format, lone, several) in
        [("csv", [HEADING, row].concat(), &*[HEADING, row, row].concat()), ("otlp", lone_log, logs)]
    {
        assert_ne!(posted(format, &lone, 1), posted(format, &lone, 2));
        let first = posted(format, several, 1);
        assert_eq!(first, posted(format, several, 2));
        assert_ne!(first[0], first[1]);
    }
}

#[test]
fn a_batch_of_several_chunks_keeps_its_places() {
    let line = |path| {
        format!("{{\"ts\":1801397099,\"path\":\"{path}\",\"status\":200,\"padding\":\"{}\"}}\n", "x".repeat(900_000))
    };
    let body = line("/a").repeat(10);
    let first = posted("native", &body, 1);
    assert_eq!(Vec::from_iter(first.iter().map(|place| place.line)), Vec::from_iter(0..10));
    assert_eq!(first, posted("native", &body, 2));
    assert_ne!(first[0], posted("native", &[line("/a"), line("/b"), body].concat(), 1)[0]);
}
