//! How the installation is doing, for `/metrics` and `headroom doctor`. Nothing here names a tenant or an address.

use std::collections::BTreeMap;

use headroom_model::cause::Kind;
use headroom_model::time::{MINUTE, Micros, Period, Time};
use sqlx::PgPool;

use crate::access::{Admin, Scope};
use crate::database::Store;
use crate::error::{Error, Result};
use crate::{now, policies};

/// "Recent" is this many whole minutes, up to the current one.
pub const RECENT_MINUTES: i64 = 5;

#[derive(Debug, Clone)]
pub struct ApiVitals {
    pub api: String,
    pub pending_minutes: i64,
    pub failing_minutes: i64,
    pub recent_events: i64,
    /// Every limit of the policy is here. An event may report any name for its limit, so others count as `None`.
    pub recent_hits: BTreeMap<(Kind, Option<String>), i64>,
    pub sources: Vec<SourceVitals>,
}

#[derive(Debug, Clone)]
pub struct SourceVitals {
    pub name: String,
    pub last_received: Option<Time>,
    pub lag_ms: Option<i64>,
    pub rejected_today: i64,
}

#[derive(Debug, Clone)]
pub struct DatabaseVitals {
    pub version: String,
    pub major_version: i32,
    pub role: String,
    pub is_superuser: bool,
    /// Over a socket or loopback, where there is no network to listen in on.
    pub is_local: bool,
    pub tls: Option<String>,
    pub encoding: String,
    /// Those that are off, of the settings that make a commit last.
    pub unsafe_settings: Vec<String>,
    /// Neon keeps commits in a storage service of its own, and not on the server's disk.
    pub is_neon: bool,
    pub clock_ahead: Micros,
    pub bytes: i64,
}

impl Store {
    /// Of the APIs within the scope.
    pub async fn api_vitals(&self, scope: &Scope) -> Result<Vec<ApiVitals>> {
        if !scope.role().monitors() {
            return Err(Error::Forbidden);
        }
        api_vitals(&self.pool, scope.api()).await
    }

    /// How many connections this process has in use, and how many it may.
    pub fn connections(&self) -> (u32, u32) {
        let pools = [&self.pool, &self.reads, &self.posts];
        let in_use = pools.map(|pool| pool.size().saturating_sub(pool.num_idle() as u32));
        (in_use.iter().sum(), pools.iter().map(|pool| pool.options().get_max_connections()).sum())
    }

    pub async fn database_vitals(&self) -> Result<DatabaseVitals> {
        let row = sqlx::query!(
            r#"SELECT current_setting('server_version') AS "version!",
                      current_setting('server_version_num')::int / 10000 AS "major_version!",
                      current_user::text AS "role!", current_setting('is_superuser')::bool AS "is_superuser!",
                      coalesce(inet_client_addr() <<= ANY('{127.0.0.0/8,::1}'), true) AS "is_local!",
                      (SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()) AS tls,
                      current_setting('server_encoding') AS "encoding!",
                      ARRAY(SELECT name FROM unnest('{fsync,synchronous_commit,full_page_writes}'::text[]) AS name
                            WHERE current_setting(name) = 'off') AS "unsafe_settings!",
                      coalesce(current_setting('neon.timeline_id', true), '') <> '' AS "is_neon!",
                      pg_database_size(current_database()) AS "bytes!", clock_timestamp() AS "now!""#
        );
        let row = row.fetch_one(&self.pool).await?;
        Ok(DatabaseVitals {
            version: row.version,
            major_version: row.major_version,
            role: row.role,
            is_superuser: row.is_superuser,
            is_local: row.is_local,
            tls: row.tls,
            encoding: row.encoding,
            unsafe_settings: row.unsafe_settings,
            is_neon: row.is_neon,
            clock_ahead: row.now - now(),
            bytes: row.bytes,
        })
    }
}

impl Admin {
    pub async fn api_vitals(&self) -> Result<Vec<ApiVitals>> {
        api_vitals(&self.pool, None).await
    }
}

async fn api_vitals(pool: &PgPool, only: Option<&str>) -> Result<Vec<ApiVitals>> {
    let recent = Period::starting(now().floor(MINUTE) - RECENT_MINUTES * MINUTE, RECENT_MINUTES * MINUTE);
    let apis = sqlx::query!(
        r#"SELECT name, pending AS "pending!", failing AS "failing!",
                  (SELECT coalesce(sum(events), 0)::bigint FROM volume
                   WHERE api = name AND grain = 'minute' AND start >= $2 AND start < $3) AS "events!"
           FROM apis, LATERAL (
               SELECT count(DISTINCT minute) AS pending, count(DISTINCT minute) FILTER (WHERE failures > 0 OR attempts > 1) AS failing
               FROM pending_minutes WHERE api = name AND stage < 'sum'
           ) queue
           WHERE $1::text IS NULL OR name = $1 ORDER BY name"#,
        only,
        recent.from,
        recent.to,
    );
    let mut vitals = Vec::new();
    for row in apis.fetch_all(pool).await? {
        let sources = sqlx::query_as!(
            SourceVitals,
            r#"SELECT name, last_received, lag_ms,
                      (SELECT coalesce(sum(lines), 0)::bigint FROM rejections
                       WHERE api = $1 AND source = name AND day = current_date AND NOT is_field_only) AS "rejected_today!"
               FROM sources WHERE api = $1 ORDER BY name"#,
            row.name,
        );
        vitals.push(ApiVitals {
            pending_minutes: row.pending,
            failing_minutes: row.failing,
            recent_events: row.events,
            recent_hits: hits_by_limit(pool, &row.name, recent).await?,
            sources: sources.fetch_all(pool).await?,
            api: row.name,
        });
    }
    Ok(vitals)
}

async fn hits_by_limit(pool: &PgPool, api: &str, period: Period) -> Result<BTreeMap<(Kind, Option<String>), i64>> {
    let versions = policies::versions(pool, api).await?;
    let limits = Vec::from_iter(versions.at(period.to.minute()).limits.iter().map(|limit| limit.name.clone()));
    let rows = sqlx::query!(
        r#"SELECT kind, CASE WHEN limit_name = ANY($4) THEN limit_name END AS limit_name, sum(hits)::bigint AS "hits!"
           FROM hit_counts WHERE api = $1 AND grain = 'minute' AND start >= $2 AND start < $3 GROUP BY 1, 2"#,
        api,
        period.from,
        period.to,
        &limits,
    );
    let counted = rows.fetch_all(pool).await?.into_iter().map(|row| ((row.kind, row.limit_name), row.hits));
    let mut hits = BTreeMap::from_iter(limits.into_iter().map(|limit| ((Kind::RateLimited, Some(limit)), 0)));
    hits.extend(counted);
    Ok(hits)
}
