//! The user that the server runs as: ourselves, or someone unprivileged if we are root.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::unistd::{Uid, User};
use tempfile::TempDir;

use crate::Error;

const OTHERS_MAY_ENTER: u32 = 0o001;

#[derive(Debug)]
pub(crate) struct Owner {
    stand_in: Option<User>,
}

impl Owner {
    pub fn choose() -> Result<Self, Error> {
        let unprivileged = || ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok()?);
        let stand_in = Uid::effective().is_root().then(|| unprivileged().ok_or(Error::NoUnprivilegedUser));
        Ok(Self { stand_in: stand_in.transpose()? })
    }

    /// Creates `dir` so that the owner can pass through it, and gives its absolute path.
    pub fn make_reachable(&self, dir: &Path) -> Result<PathBuf, Error> {
        DirBuilder::new().recursive(true).mode(0o711).create(dir)?;
        let dir = dir.canonicalize()?;
        let Some(user) = &self.stand_in else { return Ok(dir) };
        fs::set_permissions(&dir, Permissions::from_mode(dir.metadata()?.mode() | OTHERS_MAY_ENTER))?;
        for folder in dir.ancestors() {
            let metadata = folder.metadata()?;
            if metadata.mode() & OTHERS_MAY_ENTER == 0 && metadata.uid() != user.uid.as_raw() {
                return Err(Error::Unreachable { user: user.name.clone(), folder: folder.into() });
            }
        }
        Ok(dir)
    }

    /// A new folder that only the owner can open.
    pub fn private_dir_in(&self, parent: &Path) -> io::Result<TempDir> {
        let dir = tempfile::Builder::new()
            .prefix("headroom-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        if let Some(user) = &self.stand_in {
            chown(dir.path(), Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
        }
        Ok(dir)
    }

    pub fn run_as(&self, command: &mut Command) {
        if let Some(user) = &self.stand_in {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
    }
}
