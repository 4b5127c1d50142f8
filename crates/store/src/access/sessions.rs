//! Opens and closes browser sessions.

use std::net::IpAddr;

use headroom_model::time::{HOUR, Micros};
use sqlx::PgTransaction;

use super::credentials::{Draft, forget_expired};
use super::scope::Actor;
use super::tenant_admin::MAX_BACKEND_LINK_LIFETIME;
use super::{Action, CredentialKind, Grant, NewAuditEntry, Role, Scope, Secret, ValidationError};
use crate::database::Store;
use crate::error::Result;

const SESSION_LIFETIME: Micros = 12 * HOUR;

/// A session that has just been opened.
pub struct Session {
    pub secret: Secret,
    pub grant: Grant,
    /// Whether it is of a local account that has yet to choose a password.
    pub needs_password: bool,
}

/// A single-use link that has yet to be used.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnusedLink {
    pub role: Role,
    /// Whether its holder is to choose a password for a new or reset account.
    pub is_invitation: bool,
    /// Whether it is a tenant's, and too short-lived to be meant for anything but a backend's redirect.
    pub is_for_redirect: bool,
}

impl Store {
    /// Changes nothing.
    pub async fn unused_link(&self, secret: &Secret) -> Result<Option<UnusedLink>> {
        let link = sqlx::query_as!(
            UnusedLink,
            r#"SELECT role, role <> 'tenant' AND account IS NOT NULL AS "is_invitation!",
                      role = 'tenant' AND expires_at <= created_at + $2::bigint * interval '1 microsecond' AS "is_for_redirect!"
               FROM credentials WHERE secret_hash = $1 AND kind = 'link' AND last_used_at IS NULL AND expires_at > now()"#,
            secret.hash(),
            MAX_BACKEND_LINK_LIFETIME,
        );
        Ok(link.fetch_optional(&self.pool).await?)
    }

    /// Trades a link's secret, or a token that can read, for a session.
    pub async fn sign_in(&self, secret: &Secret, ip: IpAddr) -> Result<Session> {
        forget_expired(&self.pool).await?;
        let mut tx = self.pool.begin().await?;
        // A used link is kept for as long as its session, so that revoking it still ends that.
        let presented = sqlx::query!(
            r#"UPDATE credentials SET last_used_at = now(),
                   expires_at = CASE kind WHEN 'link' THEN now() + $2::bigint * interval '1 microsecond' ELSE expires_at END
               WHERE secret_hash = $1 AND coalesce(expires_at > now(), true)
                 AND (kind IN ('token', 'reusable_link') OR kind = 'link' AND last_used_at IS NULL)
               RETURNING id, role, api, tenant, label, account, (SELECT email FROM accounts WHERE id = account),
                   EXISTS (SELECT FROM accounts WHERE id = account AND password_hash IS NULL) AS "has_no_password!""#,
            secret.hash(),
            SESSION_LIFETIME,
        );
        let row = presented.fetch_optional(&mut *tx).await?.ok_or(ValidationError::Spent)?;
        ValidationError::CannotSignIn.unless(row.role.reads())?;
        let grant = Grant { api: row.api, tenant: row.tenant, ..Grant::of(row.role) };
        let name = Actor::name_of(&grant, row.email, row.id, row.label.clone());
        let account = row.account.filter(|_| row.role.is_staff());
        let actor = Actor { name, ip: Some(ip), account, token: None };
        let session = open(tx, &actor, grant, Some((row.id, row.label.as_deref())), format!("#{}", row.id)).await?;
        Ok(Session { needs_password: account.is_some() && row.has_no_password, ..session })
    }

    pub async fn sign_out(&self, scope: &Scope) -> Result<()> {
        let mut tx = self.pool.begin().await?;
        let ended =
            sqlx::query!("DELETE FROM credentials WHERE id = $1 AND kind IN ('session', 'view_as')", scope.credential);
        if ended.execute(&mut *tx).await?.rows_affected() > 0 && scope.role().is_staff() {
            NewAuditEntry::new(Action::SignedOut, "").record(&mut *tx, &scope.actor).await?;
        }
        Ok(tx.commit().await?)
    }
}

/// `way` is how they proved who they are.
pub(super) async fn open_for_account(tx: PgTransaction<'_>, actor: &Actor, role: Role, way: &str) -> Result<Session> {
    open(tx, actor, Grant::of(role), None, way.into()).await
}

async fn open(
    mut tx: PgTransaction<'_>,
    actor: &Actor,
    grant: Grant,
    parent: Option<(i64, Option<&str>)>,
    way: String,
) -> Result<Session> {
    let (parent, label) = parent.unzip();
    let draft = Draft {
        label: label.flatten(),
        lifetime: Some(SESSION_LIFETIME),
        parent,
        account: actor.account,
        ..Draft::new(CredentialKind::Session, &grant)
    };
    let secret = draft.insert(&mut *tx, actor).await?.secret;
    sqlx::query!("UPDATE accounts SET last_sign_in = now() WHERE id = $1", actor.account).execute(&mut *tx).await?;
    NewAuditEntry::new(Action::SignedIn, way).under(&grant).record(&mut *tx, actor).await?;
    tx.commit().await?;
    Ok(Session { secret, grant, needs_password: false })
}
