//! Decodes each preset's fixture, repeated, on one core, and prints the best of several runs.
//!
//! `cargo run --release -p headroom-formats --example speed`

use std::hint::black_box;
use std::time::Instant;

use headroom_formats::chunks::Chunks;
use headroom_formats::source::Source;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BYTES: usize = 24 << 20;
const RUNS: usize = 9;

fn main() {
    for name in Source::preset_names() {
        let source = Source::preset(name).unwrap();
        let log = std::fs::read_to_string(format!("{}/tests/fixtures/{name}.log", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let (first, rest) = log.split_at(log.find('\n').unwrap() + 1);
        match name {
            "csv" => measure(name, &source, first.as_bytes(), rest.as_bytes()),
            "otlp" => {
                measure("otlp, JSON", &source, b"", first.as_bytes());
                let traces: ExportTraceServiceRequest = serde_json::from_str(first).unwrap();
                measure("otlp, protobuf", &source, b"", &traces.encode_to_vec());
            }
            // A busy log's lines mostly share their second.
            "combined" => measure(
                name,
                &source,
                b"",
                log.lines().flat_map(|line| [line, "\n"].repeat(50)).collect::<String>().as_bytes(),
            ),
            _ => measure(name, &source, b"", log.as_bytes()),
        }
    }
}

fn measure(name: &str, source: &Source, start: &[u8], repeated: &[u8]) {
    let log = [start, &repeated.repeat(BYTES / repeated.len())].concat();
    let run = |_| {
        let started = Instant::now();
        let tallies =
            Chunks::of_file(&log[..], source).map(|chunk| chunk.unwrap().decode(|event| _ = black_box(event)));
        let events: u64 = tallies.map(|tally| tally.accepted).sum();
        (started.elapsed(), events)
    };
    let (took, events) = (0..RUNS).map(run).min().unwrap();
    let millions_a_second = |count: f64| count / took.as_secs_f64() / 1e6;
    println!(
        "{name:20} {:5.0} MB/s {:5.2} M events/s",
        millions_a_second(log.len() as f64),
        millions_a_second(events as f64)
    );
}
