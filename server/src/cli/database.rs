//! Opens the user's Postgres, or the private one.

use std::env;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use headroom_pipeline::upgrade;
use headroom_postgres::Postgres;
use headroom_store::access::Admin;
use headroom_store::database::{Server, Store};

use super::input::progress_bar;

/// The private server's database.
const PROGRESS_LOG_INTERVAL: Duration = Duration::from_secs(10);
const MAIN: &str = "headroom";
const CHECK_ON_POSTGRES: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy)]
pub enum Database {
    Main,
    /// Emptied on every start.
    Demo,
}

/// A database that can be connected to for as long as this is held.
pub struct Reached {
    pub server: Server,
    pub private: Option<Postgres>,
}

impl Reached {
    /// Of the main database.
    pub fn url(&self) -> String {
        self.private.as_ref().map(|private| private.url(MAIN)).or_else(|| setting("DATABASE_URL")).unwrap_or_default()
    }
}

impl Database {
    /// Leaves the schema as it is.
    pub async fn reach(self) -> Result<Reached> {
        let (server, private) = match setting("DATABASE_URL") {
            Some(url) => (Server::at(&url)?, None),
            None => {
                let dir = data_dir()?;
                let private =
                    Postgres::join(&dir).with_context(|| format!("cannot run Postgres in {}", dir.display()))?;
                (Server::at(&private.url("postgres"))?, Some(private))
            }
        };
        let server = match (self, &private) {
            (Self::Demo, _) => {
                server.scratch_database("headroom_demo").await.context("cannot create the demo's database")?
            }
            (Self::Main, Some(_)) => server.database(MAIN).await?,
            (Self::Main, None) => server,
        };
        Ok(Reached { server, private })
    }

    /// Runs `work` on the store, then lets go of the private server however the work ended.
    pub async fn run<T>(self, work: impl AsyncFnOnce(Store) -> Result<T>) -> Result<T> {
        let Reached { server, private } = self.reach().await?;
        let store = open(server).await?;
        let result = tokio::select! {
            result = work(store.clone()) => result,
            never = supervise(private.as_ref(), &store) => never,
        };
        store.close().await;
        result
    }

    /// The same, for a command that has nothing to finish when it is interrupted.
    pub async fn run_briefly<T>(self, work: impl AsyncFnOnce(Store) -> Result<T>) -> Result<T> {
        self.run(async |store| unless_interrupted(work(store)).await).await
    }

    pub async fn administer<T>(work: impl AsyncFnOnce(Admin) -> headroom_store::error::Result<T>) -> Result<T> {
        Self::Main.run_briefly(async |store| Ok(work(store.operator()).await?)).await
    }
}

/// Nothing else would start the private server again if it died.
async fn supervise(private: Option<&Postgres>, store: &Store) -> ! {
    loop {
        tokio::time::sleep(CHECK_ON_POSTGRES).await;
        if let Some(private) = private
            && store.ping().await.is_err()
            && let Err(error) = tokio::task::block_in_place(|| private.revive())
        {
            tracing::error!(%error, "could not start the private Postgres again");
        }
    }
}

/// Turns Ctrl-C into an error, so that the private server is let go of and not left running.
pub async fn unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        result = work => result,
        () = super::serve::stop_signal() => bail!("interrupted"),
    }
}

pub fn setting(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn data_dir() -> Result<PathBuf> {
    // Postgres will not run as root, and no other user can enter root's home.
    let for_root = || nix::unistd::Uid::effective().is_root().then(|| "/var/lib/headroom".into());
    let for_user = || Some(directories::ProjectDirs::from("", "", "headroom")?.data_dir().into());
    let chosen = setting("HEADROOM_DATA_DIR").map(PathBuf::from);
    chosen.or_else(for_root).or_else(for_user).context("there is no home folder; set HEADROOM_DATA_DIR")
}

/// Opens a database, and shows how far an upgrade has got: as a bar on a terminal, and otherwise in the log.
pub async fn open(server: Server) -> Result<Store> {
    let mut bar = None;
    let mut logged_at = None::<Instant>;
    let progress = |done, total| {
        let bar = bar.get_or_insert_with(|| progress_bar("Upgrading", "{human_pos}/{human_len} blocks"));
        bar.set_length(total);
        bar.set_position(done);
        if bar.is_hidden() && logged_at.is_none_or(|at| at.elapsed() >= PROGRESS_LOG_INTERVAL) {
            tracing::warn!(done, total, "converting stored data to the current format");
            logged_at = Some(Instant::now());
        }
    };
    Ok(upgrade::open(server, progress).await?)
}
