//! The log, on standard error: text for people, or a JSON object a line.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};
use tracing_subscriber::EnvFilter;

use crate::cli::setting;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Log {
    Text,
    Json,
}

impl Log {
    pub fn start() -> Result<Self> {
        let filter = EnvFilter::try_from_env("HEADROOM_LOG").unwrap_or_else(|_| "warn,headroom=info".into());
        let subscriber = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
        match setting("HEADROOM_LOG_FORMAT").as_deref() {
            None | Some("text") => {
                subscriber.with_ansi(io::stderr().is_terminal()).init();
                Ok(Self::Text)
            }
            Some("json") => {
                subscriber.json().flatten_event(true).with_span_list(false).init();
                std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "a thread panicked")));
                Ok(Self::Json)
            }
            Some(other) => bail!("HEADROOM_LOG_FORMAT must be `text` or `json`, not `{other}`"),
        }
    }

    /// Says why a command failed.
    pub fn last_words(self, cause: &str) {
        match self {
            Self::Text => eprintln!("headroom: {cause}"),
            Self::Json => tracing::error!(cause, "the command failed"),
        }
    }
}
