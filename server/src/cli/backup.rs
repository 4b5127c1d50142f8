//! `pg_dump` and `pg_restore`, pointed at whichever database the other commands use.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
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
            in_background(move || wait_for(start(&mut pg_dump)?, "pg_dump")).await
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
        let pg_restore = program(&database, "pg_restore");
        let psql = client(&database, "psql")?;
        in_background(move || restore(dump, pg_restore, psql)).await?;
        super::database::open(database.server.clone())
            .await
            .context("the backup is restored, but this release cannot open it")?;
        println!("Restored.");
        Ok(())
    }
}

/// Has `pg_restore` turn the dump into a script, which `psql` runs.
///
/// The script is one transaction. If either program stops early, its `COMMIT` is never reached.
fn restore(dump: Stdio, mut pg_restore: Command, mut psql: Command) -> Result<()> {
    pg_restore.args(["--single-transaction", "--no-owner", "--no-privileges", "--file", "-"]);
    psql.args(["--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1"]);
    let mut writer = start(pg_restore.stdin(dump).stdout(Stdio::piped()))?;
    let mut runner = start(psql.stdin(Stdio::piped()).stdout(Stdio::null()))?;

    let script = BufReader::new(writer.stdout.take().expect("it is piped"));
    let copied = copy_portable_script(script, runner.stdin.take().expect("it is piped"));
    let written = wait_for(writer, "pg_restore");
    let ran = wait_for(runner, "psql");
    // If psql stopped, pg_restore and the copy fail too, but only for want of a reader.
    ran.and(written)?;
    Ok(copied?)
}

/// Leaves out `SET transaction_timeout`. From version 17, `pg_restore` begins with it, and older servers refuse it.
fn copy_portable_script(mut script: impl BufRead, mut to: impl Write) -> io::Result<()> {
    let mut line = Vec::new();
    // Only the lines before the first object are looked at, so that data is never changed.
    while !line.starts_with(b"-- Name:") {
        line.clear();
        if script.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if !line.starts_with(b"SET transaction_timeout ") {
            to.write_all(&line)?;
        }
    }
    io::copy(&mut script, &mut to).map(drop)
}

/// One of Postgres's programs: of the private server's version, or else from the `PATH`.
fn program(database: &Reached, name: &str) -> Command {
    Command::new(database.private.as_ref().map_or(name.into(), |private| private.program(name)))
}

/// A program that connects to the database, and checks its certificate as Headroom does.
fn client(database: &Reached, name: &str) -> Result<Command> {
    let mut command = program(database, name);
    let mut url = Url::parse(&database.url())?;

    // Every user of the host can read a command's arguments.
    let in_query = url.query_pairs().find(|(name, _)| name == "password").map(|(_, password)| password);
    if let Some(password) = in_query.or(url.password().map(|text| percent_decode_str(text).decode_utf8_lossy())) {
        command.env("PGPASSWORD", &*password);
    }
    url.set_password(None).ok();
    remove_parameters(&mut url, &["password"]);

    // libpq trusts the system's authorities only if it is told to, and before version 16 only as a file.
    if let Some(ssl_mode) = database.server.ssl_mode_with_system_authorities() {
        let authorities = openssl_probe::probe()
            .cert_file
            .context("cannot find this system's certificate authorities; name their file in `sslrootcert`")?;
        command.env("PGSSLMODE", ssl_mode).env("PGSSLROOTCERT", authorities);
        remove_parameters(&mut url, &["sslmode", "sslrootcert"]);
    }

    command.args(["--no-password", "--dbname", url.as_str()]);
    Ok(command)
}

/// The others stay as they were written, since libpq does not read `+` as a space.
fn remove_parameters(url: &mut Url, names: &[&str]) {
    let is_kept = |pair: &&str| !pair.split_once('=').is_some_and(|(name, _)| names.contains(&name));
    let query = url.query().unwrap_or_default().split('&').filter(is_kept).join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
}

fn start(command: &mut Command) -> Result<Child> {
    let child = command.spawn();
    child.with_context(|| format!("cannot run {}; install Postgres's client programs", command.get_program().display()))
}

fn wait_for(mut child: Child, name: &str) -> Result<()> {
    ensure!(child.wait()?.success(), "{name} failed, and nothing was changed");
    Ok(())
}

/// Runs blocking work on another thread, so that Ctrl-C is still heard.
async fn in_background(work: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    unless_interrupted(async { tokio::task::spawn_blocking(work).await? }).await
}
