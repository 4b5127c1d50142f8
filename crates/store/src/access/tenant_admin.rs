//! What support, and the API's own backend, do for one API's tenants: name them, and let them in.

use headroom_formats::tenant_names::TenantNames;
use headroom_model::time::{HOUR, MINUTE, Micros};
use itertools::Itertools;
use sqlx::{PgConnection, PgPool};

use super::credentials::{self, Draft};
use super::grant::check_name;
use super::scope::Actor;
use super::{
    Action, Admin, Credential, CredentialKind, Grant, Issued, NewAuditEntry, Role, Scope, Session, ValidationError,
    Validity,
};
use crate::database::Store;
use crate::error::{Error, Result};
use crate::policies;

const VIEW_AS_LIFETIME: Micros = HOUR;
/// A backend asks for a link as it sends a browser to it.
pub(super) const MAX_BACKEND_LINK_LIFETIME: Micros = 10 * MINUTE;

#[derive(Debug, Clone)]
pub struct TenantAdmin {
    pool: PgPool,
    api: String,
    actor: Actor,
    is_backend: bool,
}

/// What came of loading a file of display names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LoadedNames {
    pub names: usize,
    /// How many of their tenants have no usage on record. They may be new, or spelt otherwise in the log.
    pub unseen: usize,
}

impl Store {
    pub async fn tenant_admin(&self, scope: &Scope, api: &str) -> Result<TenantAdmin> {
        let is_backend = scope.role() == Role::Portal;
        if !is_backend && !scope.role().helps_tenants() {
            return Err(Error::Forbidden);
        }
        scope.require_api(api)?;
        let admin = Admin { pool: self.pool.clone(), actor: scope.actor.clone() }.tenant_admin(api).await?;
        Ok(TenantAdmin { is_backend, ..admin })
    }

    /// Opens a session with the tenant's own rights. It ends with the one that opened it.
    pub async fn view_as(&self, scope: &Scope, api: &str, tenant: &str) -> Result<Session> {
        let grant = Grant::of_tenant(api, tenant);
        if self.tenant_admin(scope, api).await?.is_backend {
            return Err(Error::Forbidden);
        }
        grant.check()?;
        let draft = Draft {
            lifetime: Some(VIEW_AS_LIFETIME),
            parent: Some(scope.credential),
            account: scope.actor.account,
            ..Draft::new(CredentialKind::ViewAs, &grant)
        };
        let mut tx = self.pool.begin().await?;
        let secret = draft.insert(&mut *tx, &scope.actor).await?.secret;
        NewAuditEntry::new(Action::ViewedAs, "").under(&grant).record(&mut *tx, &scope.actor).await?;
        tx.commit().await?;
        Ok(Session { secret, grant, needs_password: false })
    }
}

impl Admin {
    pub async fn tenant_admin(&self, api: &str) -> Result<TenantAdmin> {
        policies::require_api(&self.pool, api).await?;
        Ok(TenantAdmin { pool: self.pool.clone(), api: api.into(), actor: self.actor.clone(), is_backend: false })
    }
}

impl TenantAdmin {
    /// The link, and any session opened with it, ends with the token or account that asked for it.
    /// The tenant gets `display_name` only if it gets the link.
    pub async fn create_link(
        &self,
        tenant: &str,
        validity: Validity,
        label: Option<&str>,
        display_name: Option<&str>,
    ) -> Result<Issued> {
        let is_brief = !validity.is_reusable && validity.lifetime <= MAX_BACKEND_LINK_LIFETIME;
        ValidationError::LinkLifetime.unless(is_brief || !self.is_backend)?;
        let (grant, Actor { token, account, .. }) = (Grant::of_tenant(&self.api, tenant), &self.actor);
        let link = Draft { label, parent: *token, account: *account, ..Draft::link(&grant, validity)? };

        credentials::forget_expired(&self.pool).await?;
        let mut tx = self.pool.begin().await?;
        if let Some(name) = display_name {
            self.write_names(&mut tx, &[(tenant.into(), name.into())]).await?;
        }
        let issued = link.issue(&mut tx, &self.actor).await?;
        tx.commit().await?;
        Ok(issued)
    }

    /// Newest first.
    pub async fn links(&self, tenant: &str) -> Result<Vec<Credential>> {
        credentials::list(&self.pool, Some(&Grant::of_tenant(&self.api, tenant))).await
    }

    pub async fn revoke_link(&self, tenant: &str, id: i64) -> Result<()> {
        credentials::revoke(&self.pool, &self.actor, id, Some(&Grant::of_tenant(&self.api, tenant))).await
    }

    /// Tenants that are not in the file keep their names.
    pub async fn load_names(&self, file: &TenantNames) -> Result<LoadedNames> {
        let tenants = Vec::from_iter(file.rows.iter().map(|(tenant, _)| tenant.as_str()).unique());
        let usage = sqlx::query!(
            r#"SELECT EXISTS (SELECT FROM usage WHERE api = $1) AS "is_any!", array(
                   SELECT given FROM unnest($2::text[]) AS given
                   WHERE NOT EXISTS (SELECT FROM usage WHERE tenant = given AND api = $1)
               ) AS "unseen!""#,
            self.api,
            tenants as _,
        );
        let usage = usage.fetch_one(&self.pool).await?;
        // A first row that is no heading of ours, and no tenant either, may head some other table.
        if !file.has_heading
            && let Some((tenant, name)) = file.rows.first()
            && usage.unseen.contains(tenant)
            && (usage.is_any || is_like_a_column(name))
        {
            return Err(Error::invalid(
                "the first row is neither a heading nor a known tenant; name the columns in a heading row, `tenant,name`",
            ));
        }
        self.set_names(&file.rows).await?;
        Ok(LoadedNames { names: tenants.len(), unseen: usage.unseen.len() })
    }

    /// Each pair is a tenant and its display name. An empty name removes one; other tenants keep theirs.
    pub async fn set_names(&self, pairs: &[(String, String)]) -> Result<()> {
        let mut tx = self.pool.begin().await?;
        self.write_names(&mut tx, pairs).await?;
        Ok(tx.commit().await?)
    }

    async fn write_names(&self, tx: &mut PgConnection, pairs: &[(String, String)]) -> Result<()> {
        let latest = pairs.iter().rev().unique_by(|(tenant, _)| tenant);
        let (tenants, names): (Vec<_>, Vec<_>) = latest.map(|(tenant, name)| (tenant.as_str(), name.trim())).unzip();
        tenants.iter().chain(names.iter().filter(|name| !name.is_empty())).try_for_each(|text| check_name(text))?;
        let changed = sqlx::query_scalar!(
            r#"WITH given AS (SELECT * FROM unnest($2::text[], $3::text[]) AS given (tenant, name)),
               removed AS (
                   DELETE FROM tenant_names old USING given
                   WHERE api = $1 AND old.tenant = given.tenant AND given.name = '' RETURNING 1
               ),
               named AS (
                   INSERT INTO tenant_names SELECT $1, * FROM given WHERE name <> '' ORDER BY tenant
                   ON CONFLICT (api, tenant) DO UPDATE SET name = excluded.name WHERE tenant_names.name <> excluded.name
                   RETURNING 1
               )
               SELECT (SELECT count(*) FROM removed) + (SELECT count(*) FROM named) AS "changed!""#,
            self.api,
            tenants as _,
            names as _,
        );
        let entry = match (changed.fetch_one(&mut *tx).await?, &tenants[..]) {
            (0, _) => return Ok(()),
            (_, [tenant]) => {
                NewAuditEntry { tenant: Some(tenant), ..NewAuditEntry::new(Action::TenantsNamed, names[0]) }
            }
            (changed, _) => NewAuditEntry::new(Action::TenantsNamed, changed),
        };
        entry.in_api(&self.api).record(tx, &self.actor).await
    }
}

/// Programs name their columns like `billing_plan`, and people seldom write a display name so.
fn is_like_a_column(name: &str) -> bool {
    name.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_')
}
