//! Connects, and brings the schema up to date.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use quick_cache::sync::Cache;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgSslMode};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection as _, PgConnection, PgPool, Row};
use url::Url;

use crate::access::Scope;
use crate::error::{Error, Result};
use crate::shared::Shared;
use crate::sources::Inlet;

/// In each of the three pools.
const MAX_CONNECTIONS: u32 = 8;
/// A connection is tested as it is put back, so one that is taken again at once needs no second test.
const TRUSTED_FOR: Duration = Duration::from_millis(20);
/// Past this a request is told to try again, well within any sender's timeout.
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(5);
const MOST_INLETS: usize = 1_024;
const SCRATCH_MARK: &str = "Headroom empties this database whenever it starts on it";

/// The value of `sslrootcert` that stands for the operating system's certificate authorities.
const SYSTEM_AUTHORITIES: &str = "system";

/// What the pipeline runs its statements on. A [`Transaction`] is one too.
pub type Connection = PgConnection;
pub type Transaction = sqlx::PgTransaction<'static>;
pub type Pooled = sqlx::pool::PoolConnection<sqlx::Postgres>;

/// Postgres settings, by name.
type Settings = &'static [(&'static str, &'static str)];

const SETTINGS: Settings = &[
    // Filters are written as `$1 IS NULL OR …`, which only a plan for the actual values can index.
    ("plan_cache_mode", "force_custom_plan"),
    // Compiling a plan takes longer than running any of these queries.
    ("jit", "off"),
    // An import outruns the statistics, and no query here is meant to read a large table whole.
    ("enable_seqscan", "off"),
    // A day's roll-up would otherwise spill to disk.
    ("work_mem", "32MB"),
];
const SETTINGS_FOR_READS: Settings = &[
    ("statement_timeout", "15s"),
    // A bitmap loses the index's order, so a list would sort all of a tenant's rows to show the newest.
    ("enable_bitmapscan", "off"),
];
const SETTINGS_FOR_POSTS: Settings = &[("plan_cache_mode", "force_generic_plan")];

/// A Postgres server and one database on it, not yet connected to.
#[derive(Clone)]
pub struct Server {
    options: PgConnectOptions,
    /// Whether `sslrootcert` names a file of certificate authorities.
    has_authority_file: bool,
}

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
        let url = Url::parse(url).map_err(bad_url)?;
        let mut options = PgConnectOptions::from_url(&url).map_err(bad_url)?;

        let in_url = url.query_pairs().find(|(name, _)| name == "sslrootcert").map(|(_, value)| value.into_owned());
        let authorities = in_url.or_else(|| env::var("PGSSLROOTCERT").ok());
        let asks_for_system = authorities.as_deref() == Some(SYSTEM_AUTHORITIES);
        if asks_for_system {
            // sqlx would take the word for a file's name, and always trusts the system's authorities anyway.
            // Those certify anyone's host, so the host's name must be checked too, as libpq does.
            options = options.ssl_root_cert_from_pem(Vec::new()).ssl_mode(PgSslMode::VerifyFull);
        }

        // PgBouncer refuses a connection that sets `extra_float_digits`, which only servers before 12 need.
        let options = options.extra_float_digits(None).application_name("headroom").disable_statement_logging();
        Ok(Self { options, has_authority_file: authorities.is_some() && !asks_for_system })
    }

    /// The `sslmode` in force, if the server's certificate is checked against the system's authorities alone.
    pub fn ssl_mode_with_system_authorities(&self) -> Option<&'static str> {
        match self.options.get_ssl_mode() {
            _ if self.has_authority_file => None,
            PgSslMode::VerifyFull => Some("verify-full"),
            PgSslMode::VerifyCa => Some("verify-ca"),
            _ => None,
        }
    }

    /// Another database on the same server, created if need be. `name` must need no quoting.
    pub async fn database(&self, name: &'static str) -> Result<Self> {
        let mut connection = self.options.connect().await?;
        // Two commands may start at once on a new server. The lock ends with the connection.
        sqlx::query!("SELECT FROM pg_advisory_lock(hashtext($1))", name).execute(&mut connection).await?;
        let existing = sqlx::query_scalar!("SELECT 1 FROM pg_database WHERE datname = $1", name);
        if existing.fetch_optional(&mut connection).await?.is_none() {
            sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut connection).await?;
        }
        Ok(self.with_database(name))
    }

    /// An empty database. One that has the name already is dropped only if this function made it.
    pub async fn scratch_database(&self, name: &'static str) -> Result<Self> {
        let mut connection = self.options.connect().await?;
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
        Ok(self.with_database(name))
    }

    /// Whether it has no table yet. Unlike [`Self::open`], this leaves it so.
    pub async fn is_empty(&self) -> Result<bool> {
        let table = sqlx::query_scalar!("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() LIMIT 1");
        Ok(table.fetch_optional(&mut self.options.connect().await?).await?.is_none())
    }

    /// Brings the tables up to date. What is in them may still need the pipeline's upgrade.
    pub async fn open(self) -> Result<Store> {
        // A pool would retry until its timeout, and then hide the cause.
        let mut connection = self.options.connect().await?;
        self.require_own_session(&mut connection).await?;
        sqlx::migrate!("../../migrations").run(&mut connection).await?;
        Ok(Store {
            pool: self.pool(&[]),
            reads: self.pool(SETTINGS_FOR_READS),
            posts: self.pool(SETTINGS_FOR_POSTS),
            inlets: Arc::new(Cache::new(MOST_INLETS)),
            scopes: Shared::default(),
        })
    }

    fn with_database(&self, name: &str) -> Self {
        Self { options: self.options.clone().database(name), ..*self }
    }

    /// A pooler in transaction mode lends one session to many connections. Each pool's settings would then reach
    /// the others, and the timeout for pages would cut analyses short.
    async fn require_own_session(&self, connection: &mut PgConnection) -> Result<()> {
        let mut other = self.options.connect().await?;
        if backend_pid(connection).await? == backend_pid(&mut other).await? {
            return Err(Error::invalid(
                "DATABASE_URL leads to a pooler in transaction mode; use its session mode, or connect to Postgres itself",
            ));
        }
        Ok(other.close().await?)
    }

    /// Its connections have [`SETTINGS`], and then `own_settings`.
    fn pool(&self, own_settings: Settings) -> PgPool {
        PgPoolOptions::new()
            .max_connections(MAX_CONNECTIONS)
            .acquire_timeout(WAIT_FOR_CONNECTION)
            .after_connect(move |connection, _| Box::pin(apply_settings(connection, own_settings)))
            .test_before_acquire(false)
            .before_acquire(|connection, state| {
                Box::pin(async move { Ok(state.idle_for < TRUSTED_FOR || connection.ping().await.is_ok()) })
            })
            .connect_lazy_with(self.options.clone())
    }
}

fn bad_url(error: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("bad database URL: {error}"))
}

/// Uses `SET`, because a pooler drops or refuses settings that are sent while connecting.
async fn apply_settings(connection: &mut PgConnection, own_settings: Settings) -> sqlx::Result<()> {
    let settings = SETTINGS.iter().chain(own_settings);
    let statements: String = settings.map(|(name, value)| format!("SET {name} = '{value}';")).collect();
    sqlx::raw_sql(AssertSqlSafe(statements)).execute(connection).await?;
    Ok(())
}

/// The id of the server process behind a connection. It prepares no statement, which a pooler may not support.
async fn backend_pid(connection: &mut PgConnection) -> Result<i32> {
    Ok(sqlx::raw_sql("SELECT pg_backend_pid()").fetch_one(connection).await?.try_get(0)?)
}

impl Store {
    pub async fn begin(&self) -> Result<Transaction> {
        Ok(self.pool.begin().await?)
    }

    pub async fn connection(&self) -> Result<Pooled> {
        Ok(self.pool.acquire().await?)
    }

    /// One that is kept for posts, so that no other work can hold them up.
    pub async fn connection_for_posts(&self) -> Result<Pooled> {
        Ok(self.posts.acquire().await?)
    }

    pub async fn ping(&self) -> Result<()> {
        sqlx::query!("SELECT 1 AS alive").fetch_one(&self.pool).await?;
        Ok(())
    }

    pub async fn close(&self) {
        tokio::join!(self.pool.close(), self.reads.close(), self.posts.close());
    }
}
