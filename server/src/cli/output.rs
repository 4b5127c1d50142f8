//! Writes results to standard output.

use std::io::{self, BufWriter, StdoutLock, Write};

use serde::Serialize;

pub struct JsonLines(BufWriter<StdoutLock<'static>>);

impl JsonLines {
    pub fn stdout() -> Self {
        Self(BufWriter::with_capacity(1 << 16, io::stdout().lock()))
    }

    pub fn write(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.0, value)?;
        self.0.write_all(b"\n")
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}
