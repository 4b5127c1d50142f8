use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use headroom_pipeline::export::{self, ParquetTable};
use headroom_store::access::Admin;
use headroom_store::blocks::damage;

use super::database::Database;
use super::doctor::describe_damage;
use super::output::{require_no_terminal, write_whole};
use super::span::Span;

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    span: Span,
    /// [default: parquet for a file named *.parquet, and otherwise native]
    #[arg(long)]
    format: Option<Format>,
    /// `-` is standard output
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// JSON lines, as `import` reads them
    #[value(aliases = ["json", "jsonl", "ndjson"])]
    Native,
    Parquet,
}

impl Export {
    pub async fn run(self) -> Result<()> {
        let export = async |admin: Admin| {
            write_whole(&self.output, async |file| self.write(&admin, file).await).await?;
            let damaged = damage::minutes(&mut *admin.connection().await?, &self.span.api, self.span.period()?).await?;
            ensure!(damaged.is_empty(), "all else is exported, but {}", describe_damage(&damaged));
            Ok(())
        };
        Database::Main.run_briefly(async |store| export(store.operator()).await).await
    }

    async fn write(&self, admin: &Admin, file: File) -> Result<()> {
        let (api, period) = (&self.span.api, self.span.period()?);
        let is_named_parquet = self.output.extension().is_some_and(|extension| extension == "parquet");
        match self.format.unwrap_or(if is_named_parquet { Format::Parquet } else { Format::Native }) {
            Format::Native => {
                let mut lines = BufWriter::with_capacity(1 << 16, file);
                let written = export::events(admin, api, period, |events| {
                    for event in events {
                        serde_json::to_writer(&mut lines, event).map_err(std::io::Error::from)?;
                        lines.write_all(b"\n")?;
                    }
                    anyhow::Ok(())
                });
                written.await?;
                Ok(lines.flush()?)
            }
            Format::Parquet => {
                require_no_terminal(&self.output)?;
                let mut table = ParquetTable::new(file)?;
                export::events(admin, api, period, |events| table.write(events)).await?;
                Ok(table.finish()?)
            }
        }
    }
}
