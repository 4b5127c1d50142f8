//! `pg_dump` and `pg_restore`, pointed at whichever database the other commands use.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use url::Url;

use super::database::{Database, Reached, unless_interrupted};
use super::output::{require_no_terminal, write_whole};

#[derive(clap::Args)]
pub struct Backup {
    /// `-` is standard output
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Restore {
    /// From `headroom backup` or `pg_dump --format custom`; `-` is standard input
    file: PathBuf,
}

impl Backup {
    pub async fn run(self) -> Result<()> {
        require_no_terminal(&self.file)?;
        let database = Database::Main.reach().await?;
        // A mistyped setting must not put an empty backup in place of a good one.
        ensure!(!database.server.is_empty().await?, "the database is empty; check DATABASE_URL or HEADROOM_DATA_DIR");
        let dump = async |file| {
            let mut pg_dump = client(&database, "pg_dump")?;
            pg_dump.args(["--format", "custom"]).stdout(file);
            run(pg_dump).await
        };
        write_whole(&self.file, dump).await
    }
}

impl Restore {
    pub async fn run(self) -> Result<()> {
        let open = || File::open(&self.file).with_context(|| format!("cannot open {}", self.file.display()));
        let dump = if self.file.as_path() == "-" { Stdio::inherit() } else { open()?.into() };
        let database = Database::Main.reach().await?;
        ensure!(
            database.server.is_empty().await?,
            "the database has tables already; point DATABASE_URL at a new database, or HEADROOM_DATA_DIR at a new folder"
        );
        let mut pg_restore = client(&database, "pg_restore")?;
        pg_restore.args(["--single-transaction", "--no-owner", "--no-privileges"]).stdin(dump);
        run(pg_restore).await?;
        database.server.clone().open().await.context("the backup is restored, but this release cannot open it")?;
        println!("Restored.");
        Ok(())
    }
}

fn client(database: &Reached, program: &str) -> Result<Command> {
    let mut command =
        Command::new(database.private.as_ref().map_or(program.into(), |private| private.program(program)));
    let mut url = Url::parse(&database.url())?;
    // Every user of the host can read a command's arguments.
    let in_query = url.query_pairs().find(|(name, _)| name == "password").map(|(_, password)| password);
    if let Some(password) = in_query.or(url.password().map(|text| percent_decode_str(text).decode_utf8_lossy())) {
        command.env("PGPASSWORD", &*password);
    }
    let query = url.query().unwrap_or_default().split('&').filter(|pair| !pair.starts_with("password="));
    let query = Vec::from_iter(query).join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    url.set_password(None).ok();
    command.args(["--no-password", "--dbname", url.as_str()]);
    Ok(command)
}

async fn run(mut command: Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = unless_interrupted(async { Ok(tokio::task::spawn_blocking(move || command.status()).await?) }).await?;
    let status = status.with_context(|| format!("cannot run {program}; install Postgres's client programs"))?;
    ensure!(status.success(), "{program} failed, and nothing was changed");
    Ok(())
}
