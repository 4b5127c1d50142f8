//! Finds the installed `initdb` and `pg_ctl`, which most systems keep off the `PATH`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Error;

const OLDEST_VERSION: u32 = 15;
/// Where Debian, Red Hat and Homebrew put a folder for each major version.
const VERSIONED_ROOTS: [&str; 4] = ["/usr/lib/postgresql", "/usr", "/opt/homebrew/opt", "/usr/local/opt"];

#[derive(Debug)]
pub(crate) struct Binaries(PathBuf);

impl Binaries {
    /// The version that made the cluster in `data` or, if there is none yet, the newest.
    pub fn find(data: &Path) -> Result<Self, Error> {
        let needed: Option<u32> =
            fs::read_to_string(data.join("PG_VERSION")).ok().and_then(|text| text.trim().parse().ok());
        let on_path = which::which_all("pg_ctl").into_iter().flatten();
        let versioned = VERSIONED_ROOTS.iter().flat_map(fs::read_dir).flatten().flatten();
        let found = on_path.chain(versioned.map(|entry| entry.path().join("bin/pg_ctl")));
        let mut programs = Vec::from_iter(found.flat_map(fs::canonicalize));
        programs.dedup();
        programs
            .into_iter()
            .filter_map(|pg_ctl| Some((major_version(&pg_ctl)?, pg_ctl.parent()?.to_owned())))
            .filter(|(version, _)| needed.map_or(*version >= OLDEST_VERSION, |needed| *version == needed))
            .max()
            .map(|(_, dir)| Self(dir))
            .ok_or_else(|| {
                Error::NotInstalled(needed.map_or(format!("{OLDEST_VERSION} or later"), |needed| needed.to_string()))
            })
    }

    pub fn path(&self, program: &str) -> PathBuf {
        self.0.join(program)
    }
}

/// Reads it from a line such as `pg_ctl (PostgreSQL) 15.4 (Debian 15.4-1)`.
fn major_version(pg_ctl: &Path) -> Option<u32> {
    let line = String::from_utf8(Command::new(pg_ctl).arg("--version").output().ok()?.stdout).ok()?;
    line.split(|next: char| !next.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}
