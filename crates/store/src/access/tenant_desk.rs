//! What support, and the API's own backend, do for one API's tenants: name them, and let them in.

use headroom_engine::{HOUR, MINUTE, Micros};
use itertools::Itertools;
use sqlx::PgPool;

use super::credentials::{self, Draft};
use super::grant::check_name;
use super::scope::Actor;
use super::{
    Action, Admin, Credential, CredentialKind, Deed, Grant, Issued, Objection, Role, Scope, Session, Validity,
};
use crate::{Error, Result, Store, policies};

const VIEW_AS_LIFETIME: Micros = HOUR;
/// A backend asks for a link as it sends a browser to it.
const MAX_BACKEND_LINK_LIFETIME: Micros = 10 * MINUTE;

#[derive(Debug, Clone)]
pub struct TenantDesk {
    pool: PgPool,
    api: String,
    actor: Actor,
    is_backend: bool,
}

impl Store {
    pub async fn tenant_desk(&self, scope: &Scope, api: &str) -> Result<TenantDesk> {
        let is_backend = scope.role() == Role::Portal;
        if !is_backend && !scope.role().helps_tenants() {
            return Err(Error::Forbidden);
        }
        scope.require_api(api)?;
        let desk = Admin { pool: self.pool.clone(), actor: scope.actor.clone() }.tenant_desk(api).await?;
        Ok(TenantDesk { is_backend, ..desk })
    }

    /// Opens a session with the tenant's own rights. It ends with the one that opened it.
    pub async fn view_as(&self, scope: &Scope, api: &str, tenant: &str) -> Result<Session> {
        let grant = Grant::of_tenant(api, tenant);
        if self.tenant_desk(scope, api).await?.is_backend {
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
        Deed::new(Action::ViewedAs, "").under(&grant).record(&mut *tx, &scope.actor).await?;
        tx.commit().await?;
        Ok(Session { secret, grant, needs_password: false })
    }
}

impl Admin {
    pub async fn tenant_desk(&self, api: &str) -> Result<TenantDesk> {
        policies::require_api(&self.pool, api).await?;
        Ok(TenantDesk { pool: self.pool.clone(), api: api.into(), actor: self.actor.clone(), is_backend: false })
    }
}

impl TenantDesk {
    /// The link, and any session opened with it, ends with the token or account that asked for it.
    pub async fn create_link(&self, tenant: &str, validity: Validity, label: Option<&str>) -> Result<Issued> {
        let is_brief = !validity.is_reusable && validity.lifetime <= MAX_BACKEND_LINK_LIFETIME;
        Objection::LinkLifetime.unless(is_brief || !self.is_backend)?;
        let (grant, Actor { token, account, .. }) = (Grant::of_tenant(&self.api, tenant), &self.actor);
        let link = Draft { label, parent: *token, account: *account, ..Draft::link(&grant, validity)? };
        link.issue_alone(&self.pool, &self.actor).await
    }

    /// Newest first.
    pub async fn links(&self, tenant: &str) -> Result<Vec<Credential>> {
        credentials::list(&self.pool, Some(&Grant::of_tenant(&self.api, tenant))).await
    }

    pub async fn revoke_link(&self, tenant: &str, id: i64) -> Result<()> {
        credentials::revoke(&self.pool, &self.actor, id, Some(&Grant::of_tenant(&self.api, tenant))).await
    }

    /// Each pair is a tenant and its display name. An empty name removes one; other tenants keep theirs.
    pub async fn set_names(&self, pairs: &[(String, String)]) -> Result<()> {
        let latest = pairs.iter().rev().unique_by(|(tenant, _)| tenant);
        let (tenants, names): (Vec<_>, Vec<_>) = latest.map(|(tenant, name)| (tenant.as_str(), name.trim())).unzip();
        tenants.iter().chain(names.iter().filter(|name| !name.is_empty())).try_for_each(|text| check_name(text))?;
        let mut tx = self.pool.begin().await?;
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
        let deed = match (changed.fetch_one(&mut *tx).await?, &tenants[..]) {
            (0, _) => return Ok(()),
            (_, [tenant]) => Deed { tenant: Some(tenant), ..Deed::new(Action::TenantsNamed, names[0]) },
            (changed, _) => Deed::new(Action::TenantsNamed, changed),
        };
        deed.in_api(&self.api).record(&mut *tx, &self.actor).await?;
        Ok(tx.commit().await?)
    }
}
