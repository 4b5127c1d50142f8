//! A Postgres as a provider would run it.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::harness::{Output, free_address, project_file};

/// It takes only TLS and a password, for a role that owns the databases `headroom` and `copy` and has no other right.
pub struct ManagedPostgres {
    dir: TempDir,
    port: String,
}

fn free_port() -> String {
    free_address().rsplit(':').next().unwrap().into()
}

impl ManagedPostgres {
    pub fn start() -> Self {
        let postgres = Self { dir: tempfile::tempdir_in("/tmp").unwrap(), port: free_port() };
        postgres.script("start", &[]);
        postgres
    }

    /// Starts PgBouncer before the database `headroom`. Add a pool mode, such as `session`, to the URL that this gives.
    pub fn start_pooler(&self) -> String {
        let port = free_port();
        self.script("pool", &[&port]);
        format!("postgres://app@127.0.0.1:{port}/")
    }

    /// It holds the certificates `authority.crt`, which signed the server's, and `stranger.crt`.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    /// The password is `p@ss word`.
    pub fn url_without_tls_settings(&self, database: &str) -> String {
        format!("postgres://app:p%40ss%20word@localhost:{}/{database}", self.port)
    }

    pub fn url(&self, database: &str, authority: &str) -> String {
        let url = self.url_without_tls_settings(database);
        format!("{url}?sslmode=verify-full&sslrootcert={}/{authority}.crt", self.dir().display())
    }

    /// Headroom, with `url` as its database.
    pub fn command(&self, url: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_headroom"));
        command.env("DATABASE_URL", url).env_remove("HEADROOM_PUBLIC_URL").current_dir(self.dir());
        command
    }

    fn script(&self, action: &str, more: &[&str]) {
        let mut bash = Command::new("bash");
        bash.arg(project_file("tests/peers/tls-postgres.bash")).arg(action).arg(self.dir()).arg(&self.port);
        Output::of(bash.args(more), b"").success();
    }
}

impl Drop for ManagedPostgres {
    fn drop(&mut self) {
        self.script("stop", &[]);
    }
}
