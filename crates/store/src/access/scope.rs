//! What presenting a credential gives. No answer is older than its question, so a revocation holds at once on every replica.

use std::net::IpAddr;

use sqlx::PgPool;

use super::{CredentialKind, Grant, Role, Secret};
use crate::database::{Pooled, Store, Transaction};
use crate::error::{Error, Result};

/// What the caller has proved it may do. Only authentication can make one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scope {
    grant: Grant,
    kind: CredentialKind,
    pub(super) credential: i64,
    pub(super) actor: Actor,
    /// Rises with any change to any source. It comes with the credential, which saves each post a query.
    pub(crate) sources_revision: i64,
}

/// Who does something, as the audit log names them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Actor {
    pub name: String,
    pub ip: Option<IpAddr>,
    pub account: Option<i64>,
    /// The token that they present, or opened their session with.
    pub token: Option<i64>,
}

/// May change the installation. Each change is audited under the name of whoever holds this.
#[derive(Debug, Clone)]
pub struct Admin {
    pub(crate) pool: PgPool,
    pub(crate) actor: Actor,
}

impl Scope {
    pub const fn role(&self) -> Role {
        self.grant.role
    }

    pub fn api(&self) -> Option<&str> {
        self.grant.api.as_deref()
    }

    pub fn tenant(&self) -> Option<&str> {
        self.grant.tenant.as_deref()
    }

    pub fn source(&self) -> Option<&str> {
        self.grant.source.as_deref()
    }

    /// An admin confined to one API could otherwise make itself a token for all.
    pub fn is_admin(&self) -> bool {
        self.role() == Role::Admin && self.api().is_none()
    }

    /// Whether it is staff looking at the portal as a tenant would.
    pub fn is_view_as(&self) -> bool {
        self.kind == CredentialKind::ViewAs
    }

    /// Staff who view a portal do not speak for its tenant.
    pub fn announces_launches(&self) -> bool {
        self.role() == Role::Tenant && !self.is_view_as()
    }

    pub(crate) fn actor_name(&self) -> &str {
        &self.actor.name
    }

    pub const fn has_account(&self) -> bool {
        self.actor.account.is_some()
    }

    /// The answer is the same whether or not another API exists.
    pub fn require_api(&self, api: &str) -> Result<()> {
        let is_allowed = self.api().is_none_or(|own| own == api) && !api.contains('\0');
        is_allowed.ok_or_else(|| Error::NotFound(format!("no API named `{api}` is open to this credential")))
    }
}

impl Actor {
    /// A person by their account, and anyone else by the token or link that they came with.
    pub(super) fn name_of(grant: &Grant, email: Option<String>, credential: i64, label: Option<String>) -> String {
        let unnamed = || format!("{} #{credential}", label.unwrap_or_else(|| grant.role.to_string()));
        email.filter(|_| grant.role.is_staff()).unwrap_or_else(unnamed)
    }
}

impl Store {
    pub async fn authenticate_token(&self, token: &Secret, ip: IpAddr) -> Result<Option<Scope>> {
        self.authenticate(&[CredentialKind::Token], token, ip).await
    }

    pub async fn authenticate_session(&self, session: &Secret, ip: IpAddr) -> Result<Option<Scope>> {
        self.authenticate(&[CredentialKind::Session, CredentialKind::ViewAs], session, ip).await
    }

    pub fn admin(&self, scope: &Scope) -> Result<Admin> {
        scope.is_admin().then(|| Admin { pool: self.pool.clone(), actor: scope.actor.clone() }).ok_or(Error::Forbidden)
    }

    /// For commands. Whoever runs one holds the database, and so everything.
    pub fn operator(&self) -> Admin {
        Admin { pool: self.pool.clone(), actor: Actor { name: "command line".into(), ..Actor::default() } }
    }

    async fn authenticate(&self, kinds: &[CredentialKind], secret: &Secret, ip: IpAddr) -> Result<Option<Scope>> {
        let hash = secret.hash();
        let found = self.scopes.ask(&hash, self.find_scope(&hash)).await?;
        let scope = found.filter(|scope| kinds.contains(&scope.kind));
        Ok(scope.map(|scope| Scope { actor: Actor { ip: Some(ip), ..scope.actor }, ..scope }))
    }

    async fn find_scope(&self, secret_hash: &[u8]) -> Result<Option<Scope>> {
        let found = sqlx::query!(
            r#"SELECT id, kind, role, api, tenant, source, label, parent, account,
                      (SELECT email FROM accounts WHERE id = account) AS email,
                      (SELECT id FROM credentials WHERE id = own.parent AND kind = 'token') AS parent_token,
                      (SELECT coalesce(sum(revision + 1), 0)::bigint FROM sources) AS "sources_revision!",
                      coalesce(last_used_at < now() - interval '1 minute', true) AS "is_rested!"
               FROM credentials own
               WHERE secret_hash = $1 AND kind IN ('token', 'session', 'view_as') AND coalesce(expires_at > now(), true)"#,
            secret_hash,
        );
        let Some(row) = found.fetch_optional(&self.posts).await? else { return Ok(None) };
        // To the minute, so that a busy sender does not write a row for each request.
        if row.is_rested {
            sqlx::query!("UPDATE credentials SET last_used_at = now() WHERE id = $1", row.id)
                .execute(&self.pool)
                .await?;
        }
        let grant = Grant { role: row.role, api: row.api, tenant: row.tenant, source: row.source };
        let actor = Actor {
            name: Actor::name_of(&grant, row.email, row.parent.unwrap_or(row.id), row.label),
            ip: None,
            account: row.account,
            token: if row.kind == CredentialKind::Token { Some(row.id) } else { row.parent_token },
        };
        Ok(Some(Scope { grant, kind: row.kind, credential: row.id, actor, sources_revision: row.sources_revision }))
    }
}

impl Admin {
    pub async fn begin(&self) -> Result<Transaction> {
        Ok(self.pool.begin().await?)
    }

    pub async fn connection(&self) -> Result<Pooled> {
        Ok(self.pool.acquire().await?)
    }
}
