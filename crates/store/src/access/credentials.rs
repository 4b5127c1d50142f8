//! Makes, lists and revokes tokens and links.

use headroom_formats::source::Source;
use headroom_model::time::{DAY, HOUR, Micros, Time};
use serde::Serialize;
use sqlx::{PgConnection, PgExecutor, PgPool};

use super::grant::check_name;
use super::scope::Actor;
use super::{Action, Admin, Grant, NewAuditEntry, Role, Secret, ValidationError};
use crate::error::{Error, Result};
use crate::{policies, sources};

pub const LINK_LIFETIME: Micros = 24 * HOUR;
const MAX_LINK_LIFETIME: Micros = 90 * DAY;
const MOST_LISTED: i64 = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, sqlx::Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "credential_kind", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CredentialKind {
    Token,
    /// It signs one browser in, once.
    Link,
    ReusableLink,
    Session,
    /// A session in a tenant's portal, opened by staff.
    ViewAs,
}

/// How long a link works, and whether more than once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Validity {
    pub lifetime: Micros,
    pub is_reusable: bool,
}

/// A new credential. This is the only time that its secret is known.
pub struct Issued {
    pub id: i64,
    pub secret: Secret,
    pub expires_at: Option<Time>,
}

/// A token or link that works, or whose session may still be open.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Credential {
    pub id: i64,
    pub kind: CredentialKind,
    pub role: Role,
    pub api: Option<String>,
    pub tenant: Option<String>,
    pub source: Option<String>,
    pub label: Option<String>,
    pub created_by: String,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    /// To within a minute.
    pub last_used_at: Option<Time>,
}

/// A credential about to be made.
pub(super) struct Draft<'a> {
    pub kind: CredentialKind,
    pub grant: &'a Grant,
    pub label: Option<&'a str>,
    pub lifetime: Option<Micros>,
    pub parent: Option<i64>,
    pub account: Option<i64>,
}

impl Validity {
    pub const fn once(lifetime: Micros) -> Self {
        Self { lifetime, is_reusable: false }
    }
}

impl<'a> Draft<'a> {
    pub const fn new(kind: CredentialKind, grant: &'a Grant) -> Self {
        Self { kind, grant, label: None, lifetime: None, parent: None, account: None }
    }

    pub fn link(grant: &'a Grant, Validity { lifetime, is_reusable }: Validity) -> Result<Self> {
        ValidationError::CannotSignIn.unless(grant.role.reads())?;
        ValidationError::LinkLifetime.unless((1..=MAX_LINK_LIFETIME).contains(&lifetime))?;
        let kind = if is_reusable { CredentialKind::ReusableLink } else { CredentialKind::Link };
        Ok(Self { lifetime: Some(lifetime), ..Self::new(kind, grant) })
    }

    /// Makes a token or link, and audits it.
    pub async fn issue(self, tx: &mut PgConnection, actor: &Actor) -> Result<Issued> {
        self.grant.check()?;
        self.label.map(check_name).transpose()?;
        match (&self.grant.api, &self.grant.source) {
            (Some(api), Some(source)) => sources::require(tx, api, source).await?,
            (Some(api), None) => policies::require_api(&mut *tx, api).await?,
            (None, Some(source)) => ValidationError::SourceNeedsApi.unless(Source::preset(source).is_some())?,
            (None, None) => {}
        }
        let issued = self.insert(&mut *tx, actor).await?;
        let action = if self.kind == CredentialKind::Token { Action::TokenCreated } else { Action::LinkCreated };
        let detail = described(issued.id, self.grant.role, self.label);
        NewAuditEntry::new(action, detail).under(self.grant).record(tx, actor).await?;
        Ok(issued)
    }

    pub async fn issue_alone(self, pool: &PgPool, actor: &Actor) -> Result<Issued> {
        forget_expired(pool).await?;
        let mut tx = pool.begin().await?;
        let issued = self.issue(&mut tx, actor).await?;
        tx.commit().await?;
        Ok(issued)
    }

    /// It never outlives its parent. Times are the database's, so replicas agree on them.
    pub async fn insert(&self, db: impl PgExecutor<'_>, actor: &Actor) -> Result<Issued> {
        let secret = Secret::generate()?;
        let row = sqlx::query!(
            "INSERT INTO credentials
                 (secret_hash, kind, role, api, tenant, source, label, parent, account, created_by, expires_at, made_by)
             VALUES (
                 $1, $2, $3, $4, $5, $6, $7, $8, $9, $10,
                 least(now() + $11::bigint * interval '1 microsecond', (SELECT expires_at FROM credentials WHERE id = $8)),
                 coalesce($12, (SELECT made_by FROM credentials WHERE id = $13))
             )
             RETURNING id, expires_at",
            secret.hash(),
            self.kind,
            self.grant.role,
            self.grant.api,
            self.grant.tenant,
            self.grant.source,
            self.label,
            self.parent,
            self.account,
            actor.name,
            self.lifetime,
            actor.account,
            actor.token,
        );
        let row = row.fetch_one(db).await?;
        Ok(Issued { id: row.id, secret, expires_at: row.expires_at })
    }
}

impl Admin {
    pub async fn create_token(&self, grant: &Grant, label: Option<&str>) -> Result<Issued> {
        Draft { label, ..Draft::new(CredentialKind::Token, grant) }.issue_alone(&self.pool, &self.actor).await
    }

    pub async fn create_link(&self, grant: &Grant, validity: Validity, label: Option<&str>) -> Result<Issued> {
        Draft { label, ..Draft::link(grant, validity)? }.issue_alone(&self.pool, &self.actor).await
    }

    /// Every token, then the newest links.
    pub async fn credentials(&self) -> Result<Vec<Credential>> {
        list(&self.pool, None).await
    }

    /// Ends a token or link, with every session and link that came of it.
    pub async fn revoke(&self, id: i64) -> Result<()> {
        revoke(&self.pool, &self.actor, id, None).await
    }

    pub async fn revoke_secret(&self, secret: &Secret) -> Result<()> {
        let id = sqlx::query_scalar!("SELECT id FROM credentials WHERE secret_hash = $1", secret.hash());
        self.revoke(id.fetch_optional(&self.pool).await?.ok_or_else(no_such_credential)?).await
    }
}

/// With `within`, only the links of that grant's tenant.
pub(super) async fn list(pool: &PgPool, within: Option<&Grant>) -> Result<Vec<Credential>> {
    let credentials = sqlx::query_as!(
        Credential,
        "SELECT id, kind, role, api, tenant, source, label, created_by, created_at, expires_at, last_used_at
         FROM credentials
         WHERE kind IN ('token', 'link', 'reusable_link') AND coalesce(expires_at > now(), true)
           AND ($1::text IS NULL OR api = $1 AND tenant = $2 AND kind <> 'token')
         ORDER BY kind = 'token' DESC, id DESC LIMIT $3 + (SELECT count(*) FROM credentials WHERE expires_at IS NULL)",
        within.and_then(|grant| grant.api.as_deref()),
        within.and_then(|grant| grant.tenant.as_deref()),
        MOST_LISTED,
    );
    Ok(credentials.fetch_all(pool).await?)
}

/// With `within`, only a link of that grant's tenant.
pub(super) async fn revoke(pool: &PgPool, actor: &Actor, id: i64, within: Option<&Grant>) -> Result<()> {
    let mut tx = pool.begin().await?;
    revoke_in(&mut tx, actor, id, within).await?;
    Ok(tx.commit().await?)
}

pub(super) async fn revoke_in(tx: &mut PgConnection, actor: &Actor, id: i64, within: Option<&Grant>) -> Result<()> {
    let revoked = sqlx::query!(
        "DELETE FROM credentials
         WHERE id = $1 AND ($2::text IS NULL OR api = $2 AND tenant = $3 AND kind IN ('link', 'reusable_link'))
         RETURNING role, api, tenant, label",
        id,
        within.and_then(|grant| grant.api.as_deref()),
        within.and_then(|grant| grant.tenant.as_deref()),
    );
    let row = revoked.fetch_optional(&mut *tx).await?.ok_or_else(no_such_credential)?;
    let grant = Grant { api: row.api, tenant: row.tenant, ..Grant::of(row.role) };
    let detail = described(id, row.role, row.label.as_deref());
    NewAuditEntry::new(Action::Revoked, detail).under(&grant).record(tx, actor).await
}

/// They have stopped working already. Rows that another call is deleting are left to it.
pub(super) async fn forget_expired(pool: &PgPool) -> Result<()> {
    sqlx::query!(
        "DELETE FROM credentials
         WHERE id IN (SELECT id FROM credentials WHERE expires_at <= now() LIMIT 100 FOR UPDATE SKIP LOCKED)"
    )
    .execute(pool)
    .await?;
    Ok(())
}

fn described(id: i64, role: Role, label: Option<&str>) -> String {
    label.map_or_else(|| format!("{role} #{id}"), |label| format!("{role} #{id}: {label}"))
}

fn no_such_credential() -> Error {
    Error::NotFound("no such token or link".into())
}
