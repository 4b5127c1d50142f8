//! What the tests are built from.

mod installation;
mod log;
mod peer;
mod server;

use std::path::{Path, PathBuf};

pub use installation::{Installation, Output, headroom};
pub use log::{Log, at, blocks, findings, phone, simulated};
pub use peer::Peer;
use serde_json::Value;
pub use server::{Client, Server, cookie_of, free_address, path_of};

pub const LONG_LIMITS: &str = include_str!("long_limits.toml");

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn case_path(name: &str) -> String {
    project_file(&format!("tests/cases/{name}.ndjson.gz")).display().to_string()
}

pub fn case(name: &str) -> String {
    std::io::read_to_string(
        headroom_formats::compression::inflated(std::fs::File::open(case_path(name)).unwrap()).unwrap(),
    )
    .unwrap()
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn ndjson<'a>(events: impl IntoIterator<Item = &'a Value>) -> String {
    events.into_iter().map(|event| format!("{event}\n")).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

/// Waits for something that happens in the background. The deadline is generous: it times nothing.
pub async fn eventually<T>(what: &str, mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    for _ in 0..2_400 {
        if let Some(value) = attempt().await {
            return value;
        }
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    panic!("gave up waiting for {what}");
}
