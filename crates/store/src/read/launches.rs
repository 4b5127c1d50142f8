//! Stored launches.

use headroom_model::time::{DAY, Period, Time};

use super::Reader;
use crate::error::{Error, Result};

/// Each one listed is simulated.
const MOST_LISTED: i64 = 100;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredLaunch {
    pub id: i64,
    pub tenant: String,
    pub tenant_name: Option<String>,
    pub name: String,
    pub note: String,
    pub starts_at: Time,
    pub ends_at: Time,
    /// JSON. It may hold other tenants' load, so a tenant is never shown it whole.
    pub inputs: String,
    pub deploy_by: Option<Time>,
    pub announced_at: Time,
    pub reviewed_at: Option<Time>,
    pub deployed_at: Option<Time>,
}

impl StoredLaunch {
    /// A day ahead, unless ops chose a time or the launch was announced later than that.
    pub fn deadline(&self) -> Time {
        self.deploy_by
            .or(Some(self.starts_at - DAY).filter(|&day_before| day_before > self.announced_at))
            .unwrap_or(self.starts_at)
    }
}

impl Reader {
    /// The launches that have yet to end, soonest first, and then the past ones, latest first.
    pub async fn launches(&self, tenant: Option<&str>) -> Result<Vec<StoredLaunch>> {
        self.find_launches(tenant, None).await
    }

    pub async fn launch(&self, id: i64) -> Result<StoredLaunch> {
        self.find_launches(None, Some(id)).await?.pop().ok_or_else(Error::no_launch)
    }

    /// Every tenant's launches that overlap the period. A tenant's launch is judged beside them, but it is shown none.
    pub async fn launches_of_anyone(&self, period: Period) -> Result<Vec<StoredLaunch>> {
        let found = sqlx::query_as!(
            StoredLaunch,
            r#"SELECT id, tenant, NULL AS tenant_name, name, note, starts_at, ends_at, inputs::text AS "inputs!",
                      deploy_by, announced_at, reviewed_at, deployed_at
               FROM launches WHERE api = $1 AND ends_at > $2 AND starts_at < $3 ORDER BY id"#,
            self.api(),
            period.from,
            period.to,
        );
        Ok(found.fetch_all(&self.pool).await?)
    }

    async fn find_launches(&self, tenant: Option<&str>, id: Option<i64>) -> Result<Vec<StoredLaunch>> {
        let found = sqlx::query_as!(
            StoredLaunch,
            r#"SELECT id, tenant, names.name AS "tenant_name?", launches.name, note, starts_at, ends_at, inputs::text AS "inputs!",
                      deploy_by, announced_at, reviewed_at, deployed_at
               FROM launches LEFT JOIN tenant_names names USING (api, tenant)
               WHERE api = $1 AND ($2::text IS NULL OR tenant = $2) AND ($3::bigint IS NULL OR id = $3)
               ORDER BY CASE WHEN ends_at > now() THEN starts_at END NULLS LAST, starts_at DESC, id LIMIT $4"#,
            self.api(),
            self.tenant(tenant)?,
            id,
            MOST_LISTED,
        );
        Ok(found.fetch_all(&self.pool).await?)
    }
}
