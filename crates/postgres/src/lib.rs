//! A private Postgres server, run from the installed binaries, that lives as long as someone uses it.
//!
//! It listens only on a socket in a folder that its owner alone can open. Each process that uses it
//! holds a shared lock on one file, and the last to let go stops it.

mod binaries;
mod owner;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use binaries::Binaries;
use owner::Owner;

pub const USER: &str = "headroom";
/// Only names the socket: no TCP port is opened.
pub const PORT: u16 = 5432;
/// A socket's whole path must fit in about a hundred bytes.
const MAX_SOCKET_DIR_BYTES: usize = 85;

const SETTINGS: &str = "
listen_addresses = ''
shared_buffers = 256MB
work_mem = 32MB
max_wal_size = 2GB
wal_init_zero = off
wal_buffers = 32MB
";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no Postgres {0} is installed; install it, or set DATABASE_URL to use a server of your own")]
    NotInstalled(String),
    #[error("Postgres refuses to run as root, and there is no `postgres` or `nobody` user to run it as")]
    NoUnprivilegedUser,
    #[error(
        "Postgres refuses to run as root, and the user `{user}` cannot enter {}; \
         set HEADROOM_DATA_DIR to a folder that it can reach, such as /var/lib/headroom",
        folder.display()
    )]
    Unreachable { user: String, folder: PathBuf },
    #[error("`{program}` failed:\n{output}")]
    Failed { program: String, output: String },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A share in a running private server.
#[derive(Debug)]
pub struct Postgres {
    server: Server,
    socket_dir: PathBuf,
    share: File,
}

impl Postgres {
    /// Joins the server under `dir`, first creating and starting it if need be.
    pub fn join(dir: &Path) -> Result<Self, Error> {
        let owner = Owner::choose()?;
        let dir = owner.make_reachable(dir)?;
        let _turn = take_turn(&dir)?;
        let data = dir.join("postgres");
        let server = Server { binaries: Binaries::find(&data)?, owner, dir, data };
        server.create()?;
        let socket_dir = server.start(None)?;
        let share = File::create(server.dir.join("users.lock"))?;
        share.lock_shared()?;
        Ok(Self { server, socket_dir, share })
    }

    /// Starts it again where it was, if it has died.
    pub fn revive(&self) -> Result<(), Error> {
        let _turn = take_turn(&self.server.dir)?;
        self.server.start(Some(&self.socket_dir)).map(drop)
    }

    pub fn socket_dir(&self) -> &Path {
        &self.socket_dir
    }

    /// The client program, such as `pg_dump`, that is of the server's own version.
    pub fn program(&self, name: &str) -> PathBuf {
        self.server.binaries.path(name)
    }

    /// The URL of one of its databases, as `psql` and `DATABASE_URL` take it.
    pub fn url(&self, database: &str) -> String {
        format!("postgres://{USER}@localhost:{PORT}/{database}?host={}", self.socket_dir.display())
    }

    fn leave(&self) -> Result<(), Error> {
        let _turn = take_turn(&self.server.dir)?;
        self.share.unlock()?;
        if self.share.try_lock().is_ok() {
            run(self.server.pg_ctl("stop").args(["--mode", "fast"]))?;
            self.share.unlock()?;
            if self.socket_dir != self.server.data {
                fs::remove_dir(&self.socket_dir)?;
            }
        }
        Ok(())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        if let Err(error) = self.leave() {
            eprintln!("could not stop the private Postgres: {error}");
        }
    }
}

#[derive(Debug)]
struct Server {
    binaries: Binaries,
    owner: Owner,
    dir: PathBuf,
    data: PathBuf,
}

impl Server {
    /// Builds the cluster beside its final place, so that an interrupted start leaves no half of one.
    fn create(&self) -> Result<(), Error> {
        if self.data.exists() {
            return Ok(());
        }
        let draft = self.owner.private_dir_in(&self.dir)?;
        let options = ["--username", USER, "--auth", "trust", "--encoding", "UTF8", "--locale", "C"];
        run(self.command("initdb").args(options).arg(draft.path()))?;
        let settings = draft.path().join("postgresql.conf");
        fs::write(&settings, fs::read_to_string(&settings)? + SETTINGS)?;
        Ok(fs::rename(draft.keep(), &self.data)?)
    }

    /// Gives the folder of the server's socket.
    fn start(&self, socket_dir: Option<&Path>) -> Result<PathBuf, Error> {
        if !self.pg_ctl("status").output()?.status.success() {
            let is_plain = |path: &str| path.chars().all(|next| next.is_ascii_alphanumeric() || "/._-".contains(next));
            let socket_dir = match (socket_dir, self.data.to_str()) {
                (Some(known), _) => known.into(),
                (_, Some(path)) if path.len() <= MAX_SOCKET_DIR_BYTES && is_plain(path) => self.data.clone(),
                _ => self.owner.private_dir_in(Path::new("/tmp"))?.keep(),
            };
            let log = self.data.join("server.log");
            let options = format!("-p {PORT} -k {}", socket_dir.display());
            run(self.pg_ctl("start").args(["--timeout", "600", "--options", &options, "--log"]).arg(&log))
                .map_err(|error| with_log(error, &log))?;
        }
        // The layout of this file is documented: its fifth line is the socket's folder.
        let status = fs::read_to_string(self.data.join("postmaster.pid"))?;
        Ok(status.lines().nth(4).ok_or(io::Error::from(io::ErrorKind::InvalidData))?.into())
    }

    fn pg_ctl(&self, action: &str) -> Command {
        let mut command = self.command("pg_ctl");
        command.arg(action).arg("--pgdata").arg(&self.data);
        command
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.binaries.path(program));
        self.owner.run_as(command.current_dir("/"));
        command
    }
}

/// Only one process at a time may join or leave.
fn take_turn(dir: &Path) -> io::Result<File> {
    let turn = File::create(dir.join("turn.lock"))?;
    turn.lock()?;
    Ok(turn)
}

fn run(command: &mut Command) -> Result<(), Error> {
    let output = command.output()?;
    output.status.success().ok_or_else(|| Error::Failed {
        program: command.get_program().display().to_string(),
        output: String::from_utf8_lossy(&output.stderr).into(),
    })
}

fn with_log(mut error: Error, log: &Path) -> Error {
    if let (Error::Failed { output, .. }, Ok(log)) = (&mut error, fs::read_to_string(log)) {
        let lines = Vec::from_iter(log.lines());
        *output += &lines[lines.len().saturating_sub(5)..].join("\n");
    }
    error
}
