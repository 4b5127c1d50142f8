//! Writes results to standard output.

use std::io::{self, BufWriter, StdoutLock, Write};

use serde::Serialize;

/// Takes values where no error can be returned, and reports the first error when it is flushed.
pub struct JsonLines {
    stdout: BufWriter<StdoutLock<'static>>,
    error: Option<io::Error>,
}

impl JsonLines {
    pub fn stdout() -> Self {
        Self { stdout: BufWriter::with_capacity(1 << 16, io::stdout().lock()), error: None }
    }

    pub fn write(&mut self, value: &impl Serialize) {
        if self.error.is_none() {
            let written = serde_json::to_writer(&mut self.stdout, value).map_err(io::Error::from);
            self.error = written.and_then(|()| self.stdout.write_all(b"\n")).err();
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.error.take().map_or_else(|| self.stdout.flush(), Err)
    }
}
