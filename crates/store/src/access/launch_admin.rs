//! Changes to launches. A tenant announces its own, and ops and admins do the rest.

use headroom_model::time::{Period, Time};
use sqlx::{PgConnection, PgPool};

use super::grant::check_name;
use super::scope::Actor;
use super::{Action, Admin, NewAuditEntry, Scope, ValidationError};
use crate::database::Store;
use crate::error::{Error, Result};
use crate::now;

const MAX_NOTE_CHARS: usize = 2_000;
/// Of one tenant, waiting for ops.
const MAX_UNREVIEWED: i64 = 10;

#[derive(Debug, Clone)]
pub struct LaunchAdmin {
    pool: PgPool,
    api: String,
    actor: Actor,
    /// Set if the caller is a tenant.
    own_tenant: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LaunchDraft {
    pub tenant: String,
    pub name: String,
    pub note: String,
    pub period: Period,
    /// JSON.
    pub inputs: String,
    pub deploy_by: Option<Time>,
}

impl Store {
    pub async fn launch_admin(&self, scope: &Scope, api: &str) -> Result<LaunchAdmin> {
        if !scope.role().plans() && !scope.announces_launches() {
            return Err(Error::Forbidden);
        }
        scope.require_api(api)?;
        let admin = Admin { pool: self.pool.clone(), actor: scope.actor.clone() }.launch_admin(api).await?;
        Ok(LaunchAdmin { own_tenant: scope.tenant().map(String::from), ..admin })
    }
}

impl Admin {
    pub async fn launch_admin(&self, api: &str) -> Result<LaunchAdmin> {
        crate::policies::require_api(&self.pool, api).await?;
        Ok(LaunchAdmin { pool: self.pool.clone(), api: api.into(), actor: self.actor.clone(), own_tenant: None })
    }
}

impl LaunchDraft {
    fn check(&self) -> Result<()> {
        [&self.tenant, &self.name].into_iter().try_for_each(|name| check_name(name))?;
        ValidationError::NoteLength.unless(self.note.chars().count() <= MAX_NOTE_CHARS && !self.note.contains('\0'))?;
        ValidationError::NotATime
            .unless(self.deploy_by.iter().chain([&self.period.from]).all(|&time| Time::PLAUSIBLE.contains(time)))?;
        ValidationError::LateDeploy.unless(self.deploy_by.is_none_or(|time| time <= self.period.from))
    }
}

impl LaunchAdmin {
    /// It waits for ops to review it.
    pub async fn announce(&self, draft: &LaunchDraft) -> Result<i64> {
        if self.own_tenant.as_ref().is_some_and(|own| *own != draft.tenant) {
            return Err(Error::NotFound("no such tenant".into()));
        }
        draft.check()?;
        ValidationError::PastLaunch.unless(draft.period.from >= now().minute().start())?;
        let mut tx = self.pool.begin().await?;
        // The lock keeps announcements that come together from all finding room.
        sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtext('launches'), hashtext($1))", draft.tenant)
            .execute(&mut *tx)
            .await?;
        let waiting = sqlx::query_scalar!(
            r#"SELECT count(*) AS "waiting!" FROM launches WHERE api = $1 AND tenant = $2 AND reviewed_at IS NULL AND ends_at > now()"#,
            self.api,
            draft.tenant,
        );
        ValidationError::TooManyLaunches.unless(waiting.fetch_one(&mut *tx).await? < MAX_UNREVIEWED)?;
        let id = self.insert(&mut tx, draft, None).await?;
        tx.commit().await?;
        Ok(id)
    }

    /// Enters a launch, or replaces the one with this id. Either way it counts as reviewed.
    pub async fn save(&self, id: Option<i64>, draft: &LaunchDraft) -> Result<i64> {
        self.require_staff()?;
        draft.check()?;
        let mut tx = self.pool.begin().await?;
        let id = match id {
            None => self.insert(&mut tx, draft, Some(now())).await?,
            Some(id) => {
                let LaunchDraft { tenant, name, note, period, inputs, deploy_by } = draft;
                // A deploy made for other figures says nothing about these.
                let changed = sqlx::query_as!(
                    Touched,
                    "UPDATE launches SET tenant = $3, name = $4, note = $5, starts_at = $6, ends_at = $7, inputs = $8::text::jsonb,
                         deploy_by = $9, reviewed_at = now(), deployed_at = CASE WHEN inputs = $8::text::jsonb THEN deployed_at END
                     WHERE api = $1 AND id = $2 RETURNING id, tenant, name",
                    self.api, id, tenant, name, note, period.from, period.to, inputs, *deploy_by,
                );
                let changed = changed.fetch_optional(&mut *tx).await?;
                self.record(&mut tx, Action::LaunchChanged, changed).await?
            }
        };
        tx.commit().await?;
        Ok(id)
    }

    /// Accepts its inputs as they are, and says whether the limits that it needs are deployed.
    pub async fn review(&self, id: i64, is_deployed: bool) -> Result<()> {
        self.require_staff()?;
        let mut tx = self.pool.begin().await?;
        let changed =
            sqlx::query_as!(
            Touched,
            "UPDATE launches SET reviewed_at = now(), deployed_at = CASE WHEN $3 THEN coalesce(deployed_at, now()) END
             WHERE api = $1 AND id = $2 RETURNING id, tenant, name",
            self.api, id, is_deployed,
        );
        let changed = changed.fetch_optional(&mut *tx).await?;
        self.record(&mut tx, if is_deployed { Action::LaunchDeployed } else { Action::LaunchChanged }, changed).await?;
        Ok(tx.commit().await?)
    }

    pub async fn remove(&self, id: i64) -> Result<()> {
        self.require_staff()?;
        let mut tx = self.pool.begin().await?;
        let removed = sqlx::query_as!(
            Touched,
            "DELETE FROM launches WHERE api = $1 AND id = $2 RETURNING id, tenant, name",
            self.api,
            id
        );
        let removed = removed.fetch_optional(&mut *tx).await?;
        self.record(&mut tx, Action::LaunchRemoved, removed).await?;
        Ok(tx.commit().await?)
    }

    fn require_staff(&self) -> Result<()> {
        if self.own_tenant.is_some() { Err(Error::Forbidden) } else { Ok(()) }
    }

    async fn insert(&self, tx: &mut PgConnection, draft: &LaunchDraft, reviewed_at: Option<Time>) -> Result<i64> {
        let LaunchDraft { tenant, name, note, period, inputs, deploy_by } = draft;
        let added = sqlx::query_as!(
            Touched,
            "INSERT INTO launches (api, tenant, name, note, starts_at, ends_at, inputs, deploy_by, reviewed_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7::text::jsonb, $8, $9) RETURNING id, tenant, name",
            self.api,
            tenant,
            name,
            note,
            period.from,
            period.to,
            inputs,
            *deploy_by,
            reviewed_at,
        );
        let added = added.fetch_optional(&mut *tx).await?;
        self.record(tx, Action::LaunchAdded, added).await
    }

    async fn record(&self, tx: &mut PgConnection, action: Action, launch: Option<Touched>) -> Result<i64> {
        let Touched { id, tenant, name } = launch.ok_or_else(Error::no_launch)?;
        NewAuditEntry { tenant: Some(&tenant), ..NewAuditEntry::new(action, name) }
            .in_api(&self.api)
            .record(tx, &self.actor)
            .await?;
        Ok(id)
    }
}

struct Touched {
    id: i64,
    tenant: String,
    name: String,
}
