//! Registers APIs and the versions of their policies.

use std::sync::{Arc, LazyLock};

use headroom_formats::source::Source;
use headroom_model::policy::{Policy, Versions};
use headroom_model::time::{Minute, Period, Time};
use quick_cache::sync::Cache;
use sqlx::{PgConnection, PgExecutor};

use crate::access::{Action, Admin, NewAuditEntry};
use crate::database::Store;
use crate::error::{Error, Result};
use crate::{now, pending, sources};

const MOST_POLICIES_KEPT: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Applied {
    NewApi,
    /// `until` is when a later version takes over, if there is one.
    NewVersion {
        effective: Minute,
        until: Option<Minute>,
    },
    Unchanged {
        until: Option<Minute>,
    },
}

impl Admin {
    /// Makes `policy` the API's from the minute of `effective`, or from this one, until any later
    /// version. The minutes from then on are analysed again.
    pub async fn apply_policy(&self, policy: &Policy, effective: Option<Time>) -> Result<Applied> {
        let api = &policy.api;
        let mut tx = self.pool.begin().await?;
        pending::wait_for_turn(&mut tx, api).await?;
        let added = sqlx::query!("INSERT INTO apis (name) VALUES ($1) ON CONFLICT DO NOTHING", api);
        let effective = match added.execute(&mut *tx).await?.rows_affected() {
            0 => Some(effective.unwrap_or_else(now).minute()),
            _ => None,
        };
        let mut until = None;
        if let Some(minute) = effective {
            let versions = versions(&mut *tx, api).await?;
            until = versions.changes().find(|&change| change > minute && versions.at(change).text != policy.text);
            if versions.at(minute).text == policy.text {
                return Ok(Applied::Unchanged { until });
            }
        }
        sources::require(&mut tx, api, &Source::native().name).await?;
        let from = effective.map(Minute::start);
        sqlx::query!(
            "INSERT INTO policies (api, effective, toml) VALUES ($1, $2, $3)
             ON CONFLICT (api, effective) DO UPDATE SET toml = $3, applied_at = now()",
            api,
            from,
            policy.text,
        )
        .execute(&mut *tx)
        .await?;
        if let Some(from) = from {
            pending::add_period(&mut tx, api, Period { from, ..Time::PLAUSIBLE }).await?;
        }
        let detail = from.map(|from| from.to_string()).unwrap_or_default();
        NewAuditEntry::new(Action::PolicyApplied, detail).in_api(api).record(&mut *tx, &self.actor).await?;
        tx.commit().await?;
        Ok(effective.map_or(Applied::NewApi, |effective| Applied::NewVersion { effective, until }))
    }
}

impl Store {
    pub async fn api_names(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar!("SELECT name FROM apis ORDER BY name").fetch_all(&self.pool).await?)
    }

    pub async fn require_api(&self, api: &str) -> Result<()> {
        require_api(&self.pool, api).await
    }
}

pub async fn require_api(db: impl PgExecutor<'_>, api: &str) -> Result<()> {
    let found = sqlx::query_scalar!("SELECT 1 FROM apis WHERE name = $1", api).fetch_optional(db).await?;
    found.map(drop).ok_or_else(|| Error::no_api(api))
}

pub async fn versions(db: impl PgExecutor<'_>, api: &str) -> Result<Versions> {
    let rows = sqlx::query!("SELECT effective, toml FROM policies WHERE api = $1 ORDER BY effective NULLS FIRST", api);
    let mut rows = rows.fetch_all(db).await?.into_iter();
    let first = parsed(rows.next().ok_or_else(|| Error::no_api(api))?.toml)?;
    let later = rows.map(|row| Ok((row.effective.unwrap_or_default().minute(), parsed(row.toml)?)));
    Ok(Versions::new(first, later.collect::<Result<Vec<_>>>()?))
}

/// Every page and every pass asks, and a pass reuses a minute only under the very policy that routed it.
fn parsed(toml: String) -> Result<Arc<Policy>> {
    static PARSED: LazyLock<Cache<String, Arc<Policy>>> = LazyLock::new(|| Cache::new(MOST_POLICIES_KEPT));
    PARSED.get_or_insert_with(&toml, || Ok(Arc::new(toml.parse()?)))
}

/// The TOML of every version of the API's policy, and of every what-if's.
pub async fn texts(db: &mut PgConnection, api: &str) -> Result<Vec<String>> {
    let texts = sqlx::query_scalar!(
        r#"SELECT toml AS "toml!" FROM policies WHERE api = $1 UNION SELECT toml FROM what_ifs WHERE api = $1"#,
        api,
    );
    Ok(texts.fetch_all(db).await?)
}

/// Replaces a text wherever a policy, a what-if or a source has it. The new one must mean the same.
pub async fn replace_text(tx: &mut PgConnection, api: &str, old: &str, new: &str) -> Result<()> {
    sqlx::query!(
        "WITH policies AS (UPDATE policies SET toml = $3 WHERE api = $1 AND toml = $2 AND toml <> $3),
              what_ifs AS (UPDATE what_ifs SET toml = $3 WHERE api = $1 AND toml = $2 AND toml <> $3)
         UPDATE sources SET toml = $3 WHERE api = $1 AND toml = $2 AND toml <> $3",
        api,
        old,
        new,
    )
    .execute(tx)
    .await?;
    Ok(())
}
