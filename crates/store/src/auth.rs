//! Credentials, and the [`Scope`] that presenting one gives.

use headroom_engine::{HOUR, Micros, Time};
use sha2::{Digest, Sha256};

use crate::{Error, Result, Store, now};

const SESSION_LIFETIME: Micros = 12 * HOUR;

#[derive(Debug, Clone, Copy, PartialEq, Eq, sqlx::Type, strum::Display, strum::EnumString, strum::VariantNames)]
#[sqlx(type_name = "role", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Sends events, and reads nothing.
    Ingest,
    /// Reads one tenant's own data.
    Tenant,
    Support,
    Ops,
    Admin,
}

impl Role {
    pub const fn is_staff(self) -> bool {
        matches!(self, Self::Support | Self::Ops | Self::Admin)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "credential_kind", rename_all = "snake_case")]
pub(crate) enum CredentialKind {
    Token,
    Link,
    ReusableLink,
    Session,
}

/// What a credential is to allow.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grant {
    pub role: Role,
    /// `None` allows every API.
    pub api: Option<String>,
    pub tenant: Option<String>,
    /// The feed that an ingest token sends.
    pub source: Option<String>,
}

impl Grant {
    pub const fn of(role: Role) -> Self {
        Self { role, api: None, tenant: None, source: None }
    }
}

/// What the caller has proved it may do. Only authentication can make one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scope(Grant);

impl Scope {
    pub const fn role(&self) -> Role {
        self.0.role
    }

    pub fn api(&self) -> Option<&str> {
        self.0.api.as_deref()
    }

    pub fn tenant(&self) -> Option<&str> {
        self.0.tenant.as_deref()
    }

    pub fn source(&self) -> Option<&str> {
        self.0.source.as_deref()
    }

    /// The answer is the same whether or not another API exists.
    pub fn require_api(&self, api: &str) -> Result<()> {
        let is_allowed = self.api().is_none_or(|own| own == api) && !api.contains('\0');
        is_allowed
            .then_some(())
            .ok_or_else(|| Error::NotFound(format!("no API named `{api}` is open to this credential")))
    }
}

/// A credential's secret. It has no `Debug` or `Display`, so that it cannot stray into a log.
#[derive(Clone, serde::Deserialize)]
pub struct Secret(String);

impl Secret {
    fn generate() -> Result<Self> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes)?;
        Ok(Self(format!("hr_{}", hex::encode(bytes))))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// The secret is random and long, so a fast hash without salt is enough.
    fn hash(&self) -> Vec<u8> {
        Sha256::digest(self.0.trim()).to_vec()
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl Store {
    pub async fn create_token(&self, grant: &Grant) -> Result<Secret> {
        self.create(CredentialKind::Token, grant, None, None).await
    }

    /// The secret of a link that signs one browser in, once.
    pub async fn create_link(&self, grant: &Grant, lifetime: Micros) -> Result<Secret> {
        self.create(CredentialKind::Link, grant, Some(now() + lifetime), None).await
    }

    pub async fn create_reusable_link(&self, grant: &Grant, lifetime: Micros) -> Result<Secret> {
        self.create(CredentialKind::ReusableLink, grant, Some(now() + lifetime), None).await
    }

    pub async fn authenticate_token(&self, token: &Secret) -> Result<Option<Scope>> {
        self.authenticate(CredentialKind::Token, token).await
    }

    pub async fn authenticate_session(&self, session: &Secret) -> Result<Option<Scope>> {
        self.authenticate(CredentialKind::Session, session).await
    }

    /// Trades a link's secret, or a token that can read, for a browser session.
    pub async fn sign_in(&self, secret: &Secret) -> Result<Option<Secret>> {
        let presented = sqlx::query!(
            r#"WITH spent AS (
                   DELETE FROM credentials WHERE (secret_hash = $1 AND kind = 'link') OR expires_at <= now() RETURNING *
               ),
               usable AS (SELECT * FROM spent UNION ALL SELECT * FROM credentials WHERE kind IN ('token', 'reusable_link'))
               SELECT CASE WHEN kind = 'token' THEN id END AS parent, role AS "role!", api, tenant FROM usable
               WHERE secret_hash = $1 AND expires_at > now() AND role <> 'ingest'"#,
            secret.hash(),
        );
        let Some(row) = presented.fetch_optional(&self.pool).await? else { return Ok(None) };
        let grant = Grant { api: row.api, tenant: row.tenant, ..Grant::of(row.role) };
        self.create(CredentialKind::Session, &grant, Some(now() + SESSION_LIFETIME), row.parent).await.map(Some)
    }

    /// Ends a token, link or session at once. Gives whether there was one.
    pub async fn revoke(&self, secret: &Secret) -> Result<bool> {
        let deleted = sqlx::query!("DELETE FROM credentials WHERE secret_hash = $1", secret.hash());
        Ok(deleted.execute(&self.pool).await?.rows_affected() > 0)
    }

    async fn authenticate(&self, kind: CredentialKind, secret: &Secret) -> Result<Option<Scope>> {
        let grant = sqlx::query_as!(
            Grant,
            "SELECT role, api, tenant, source FROM credentials WHERE secret_hash = $1 AND kind = $2 AND expires_at > now()",
            secret.hash(),
            kind,
        );
        Ok(grant.fetch_optional(&self.pool).await?.map(Scope))
    }

    async fn create(
        &self,
        kind: CredentialKind,
        grant: &Grant,
        expires_at: Option<Time>,
        parent: Option<i64>,
    ) -> Result<Secret> {
        if let Some(api) = &grant.api {
            self.require_api(api).await?;
        }
        let secret = Secret::generate()?;
        sqlx::query!(
            "INSERT INTO credentials (secret_hash, kind, role, api, tenant, expires_at, parent, source)
             VALUES ($1, $2, $3, $4, $5, coalesce($6::timestamptz, 'infinity'), $7, $8)",
            secret.hash(),
            kind,
            grant.role,
            grant.api,
            grant.tenant,
            expires_at,
            parent,
            grant.source,
        )
        .execute(&self.pool)
        .await?;
        Ok(secret)
    }
}
