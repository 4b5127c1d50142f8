//! One feed of events: its format, its mapping onto event fields, and what it can be trusted to show.

mod file;
mod one_or_many;

use std::sync::{Arc, OnceLock};

use headroom_model::origin::{Coverage, Identity};

use crate::decoders::Decoder;
use crate::key_table::KeyTable;
use crate::mapping::Mapping;

pub use file::SourceError;

macro_rules! presets {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../presets/", $name, ".toml"))),)*] };
}

const PRESETS: [(&str, &str); 11] =
    presets!("native" "nginx" "combined" "cloudflare" "cloudflare-workers" "otlp" "envoy" "kong" "alb" "caddy" "csv");

/// A checked source, which is cheap to clone. Parse one from TOML with [`str::parse`].
#[derive(Debug, Clone)]
pub struct Source {
    pub name: String,
    /// The preset or decoder that it starts from. A preset has its own name here.
    pub format: String,
    /// The TOML that this was parsed from.
    pub text: Arc<str>,
    /// The file that it names as its key table. Reading that is up to the caller.
    pub key_table_file: Option<String>,
    pub(crate) decoder: Arc<Decoder>,
    pub(crate) mapping: Arc<Mapping>,
    pub(crate) key_table: Arc<KeyTable>,
}

impl Source {
    pub fn preset(name: &str) -> Option<Self> {
        static PARSED: [OnceLock<Source>; PRESETS.len()] = [const { OnceLock::new() }; PRESETS.len()];
        let ((_, text), parsed) = PRESETS.iter().zip(&PARSED).find(|((preset, _), _)| *preset == name)?;
        let parse = || Self { format: name.into(), ..text.parse().expect("presets are valid, as their tests show") };
        Some(parsed.get_or_init(parse).clone())
    }

    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|(name, _)| *name)
    }

    /// The preset that every API starts with.
    pub fn native() -> Self {
        Self::preset("native").expect("it is a preset")
    }

    /// The `nginx` preset, for the lines of one `log_format` string or directive.
    pub fn of_log_format(log_format: &str) -> Result<Self, SourceError> {
        format!("name = \"nginx\"\nformat = \"nginx\"\nlog_format = {}\n", toml::Value::from(log_format)).parse()
    }

    /// Events whose key is in the table get its tenant.
    pub fn with_key_table(self, table: KeyTable) -> Self {
        Self { key_table: Arc::new(table), ..self }
    }

    pub fn key_table(&self) -> &KeyTable {
        &self.key_table
    }

    pub fn identity(&self) -> Identity {
        self.mapping.origin.identity
    }

    /// The least that its events can be trusted to show.
    pub fn coverage(&self) -> Coverage {
        if self.assumes_sampled_spans() { Coverage::Sampled } else { self.mapping.origin.coverage }
    }

    /// Whether it takes traces for a sample, because its file does not say what they cover.
    pub fn assumes_sampled_spans(&self) -> bool {
        self.is_otlp() && self.mapping.declared_coverage.is_none()
    }

    /// Whether its file lists the hosts that count.
    pub fn names_its_hosts(&self) -> bool {
        !self.mapping.hosts.is_empty()
    }

    pub fn is_otlp(&self) -> bool {
        matches!(*self.decoder, Decoder::Otlp(_))
    }
}
