use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use headroom_formats::key_table::KeyTable;
use headroom_formats::source::Source;
use itertools::Itertools;

use super::database::Database;
use super::input::read_whole;

#[derive(clap::Subcommand)]
pub enum SourceCommand {
    /// Register a source, or change it for the events that arrive from now on
    Apply {
        #[arg(long)]
        api: String,
        /// A source file (TOML), an nginx log_format string, or a preset's name
        file: String,
    },
    /// Replace the table that gives each key's tenant. Only fingerprints are kept
    Keys {
        #[arg(long)]
        api: String,
        #[arg(long)]
        source: String,
        /// CSV of `key,tenant`; `-` is standard input
        #[arg(required_unless_present = "clear")]
        file: Option<PathBuf>,
        /// Remove every key
        #[arg(long, conflicts_with = "file")]
        clear: bool,
    },
    /// Check a source and print it; a preset's text lists all that it reads. Needs no database
    Show {
        /// A source file (TOML), or a preset's name
        file: String,
    },
}

impl SourceCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Apply { api, file } => {
                let source = load(&file)?;
                Database::administer(async |admin| admin.apply_source(&api, &source).await).await?;
                println!(
                    "Applied {0}. Its token: headroom token create --role ingest --api {api} --source {0}",
                    source.name
                );
            }
            Self::Keys { api, source, file, clear: _ } => {
                let table = file.as_deref().map(key_table).transpose()?.unwrap_or_default();
                Database::administer(async |admin| admin.set_key_table(&api, &source, &table).await).await?;
                println!("Keys loaded for {source}: {}.", table.iter().len());
            }
            Self::Show { file } => print!("{}", load(&file)?.text),
        }
        Ok(())
    }
}

/// A preset by its name, a source file with the key table that it names, or an nginx `log_format`.
pub fn load(format: &str) -> Result<Source> {
    if let Some(preset) = Source::preset(format) {
        return Ok(preset);
    }
    let path = Path::new(format);
    if format.contains('$') && !path.exists() {
        return Source::of_log_format(format).map_err(|error| anyhow!(error.message));
    }
    let text = fs::read_to_string(path)
        .with_context(|| format!("`{format}` is neither a preset ({}) nor a readable file", presets()))?;
    let source: Source = text.parse().context(format.to_owned())?;
    match source.key_table_file.as_ref().map(|table| path.with_file_name("").join(table)) {
        Some(table) => Ok(source.with_key_table(key_table(&table)?)),
        None => Ok(source),
    }
}

pub fn presets() -> String {
    Source::preset_names().join(", ")
}

fn key_table(path: &Path) -> Result<KeyTable> {
    KeyTable::from_csv(&read_whole(path)?).with_context(|| format!("the key table {}", path.display()))
}
