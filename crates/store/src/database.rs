//! Connects, and brings the schema up to date.

use std::sync::Arc;
use std::time::Duration;

use quick_cache::sync::Cache;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgPool};

use crate::shared::Shared;
use crate::{Error, Inlet, Result, Scope};

/// In each of the three pools.
const MAX_CONNECTIONS: u32 = 8;
/// A connection is tested as it is put back, so one that is taken again at once needs no second test.
const TRUSTED_FOR: Duration = Duration::from_millis(20);
const LONGEST_READ: &str = "15s";
/// Past this a request is told to try again, well within any sender's timeout.
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(5);
const MOST_INLETS: usize = 1_024;
const SCRATCH_MARK: &str = "Headroom empties this database whenever it starts on it";

/// A Postgres server and one database on it, not yet connected to.
#[derive(Clone)]
pub struct Server(PgConnectOptions);

#[derive(Debug, Clone)]
pub struct Store {
    pub(crate) pool: PgPool,
    /// For pages and the API, so that slow ones cannot hold up ingest.
    pub(crate) reads: PgPool,
    /// For the few statements that every post runs. They would take longer to plan each time than to run.
    pub(crate) posts: PgPool,
    /// By API and name.
    pub(crate) inlets: Arc<Cache<(String, String), Arc<Inlet>>>,
    /// By the hash of a secret.
    pub(crate) scopes: Shared<Vec<u8>, Option<Scope>>,
}

impl Server {
    pub fn at(url: &str) -> Result<Self> {
        let options: PgConnectOptions =
            url.parse().map_err(|error| Error::Invalid(format!("bad database URL: {error}")))?;
        // Filters are written as `$1 IS NULL OR …`, which only a plan for the actual values can index.
        // Compiling a plan takes longer than running any of these queries.
        // An import outruns the statistics, and no query here is meant to read a large table whole.
        // A day's roll-up would otherwise spill to disk.
        let settings =
            [("plan_cache_mode", "force_custom_plan"), ("jit", "off"), ("enable_seqscan", "off"), ("work_mem", "32MB")];
        Ok(Self(options.options(settings).application_name("headroom").disable_statement_logging()))
    }

    /// Another database on the same server, created if need be. `name` must need no quoting.
    pub async fn database(&self, name: &'static str) -> Result<Self> {
        let mut connection = self.0.connect().await?;
        // Two commands may start at once on a new server. The lock ends with the connection.
        sqlx::query!("SELECT FROM pg_advisory_lock(hashtext($1))", name).execute(&mut connection).await?;
        let existing = sqlx::query_scalar!("SELECT 1 FROM pg_database WHERE datname = $1", name);
        if existing.fetch_optional(&mut connection).await?.is_none() {
            sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut connection).await?;
        }
        Ok(Self(self.0.clone().database(name)))
    }

    /// An empty database. One that has the name already is dropped only if this function made it.
    pub async fn scratch_database(&self, name: &'static str) -> Result<Self> {
        let mut connection = self.0.connect().await?;
        let comment = sqlx::query_scalar!(
            "SELECT shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = $1",
            name
        );
        if comment
            .fetch_optional(&mut connection)
            .await?
            .is_some_and(|comment| comment.as_deref() != Some(SCRATCH_MARK))
        {
            return Err(Error::Invalid(format!("the database `{name}` exists, and Headroom did not make it")));
        }
        for statement in [
            format!("DROP DATABASE IF EXISTS {name}"),
            format!("CREATE DATABASE {name}"),
            format!("COMMENT ON DATABASE {name} IS '{SCRATCH_MARK}'"),
        ] {
            sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?;
        }
        Ok(Self(self.0.clone().database(name)))
    }

    /// Whether it has no table yet. Unlike [`Self::open`], this leaves it so.
    pub async fn is_empty(&self) -> Result<bool> {
        let table = sqlx::query_scalar!("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() LIMIT 1");
        Ok(table.fetch_optional(&mut self.0.connect().await?).await?.is_none())
    }

    pub async fn open(self) -> Result<Store> {
        // A pool would retry until its timeout, and then hide the cause.
        sqlx::migrate!("../../migrations").run(&mut self.0.connect().await?).await?;
        let pool = PgPoolOptions::new().max_connections(MAX_CONNECTIONS).acquire_timeout(WAIT_FOR_CONNECTION);
        let pool = pool.test_before_acquire(false).before_acquire(|connection, state| {
            Box::pin(async move { Ok(state.idle_for < TRUSTED_FOR || connection.ping().await.is_ok()) })
        });
        // A bitmap loses the index's order, so a list would sort all of a tenant's hits to show the newest.
        let for_reads = [("statement_timeout", LONGEST_READ), ("enable_bitmapscan", "off")];
        Ok(Store {
            reads: pool.clone().connect_lazy_with(self.0.clone().options(for_reads)),
            posts: pool.clone().connect_lazy_with(self.0.clone().options([("plan_cache_mode", "force_generic_plan")])),
            pool: pool.connect_lazy_with(self.0),
            inlets: Arc::new(Cache::new(MOST_INLETS)),
            scopes: Shared::default(),
        })
    }
}

impl Store {
    pub async fn ping(&self) -> Result<()> {
        sqlx::query!("SELECT 1 AS alive").fetch_one(&self.pool).await?;
        Ok(())
    }

    pub async fn close(&self) {
        tokio::join!(self.pool.close(), self.reads.close(), self.posts.close());
    }
}
