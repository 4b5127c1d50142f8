//! What becomes of the tokens and invitations that an admin made, once that admin is demoted or removed.
//!
//! Whoever made one has seen its secret, and could go on using it. So those that give more than the person may
//! now have are revoked. The others stay, because a log feed must not stop when the admin who set it up leaves.

use sqlx::{PgConnection, PgExecutor};

use super::scope::Actor;
use super::{Admin, Credential, CredentialKind, Role, credentials};
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum AccountChange {
    NewRole(Role),
    Removal,
}

/// The tokens and unused invitations that an account made, by what a change to that account does to them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Revocations {
    pub revoked: Vec<Credential>,
    pub kept: Vec<Credential>,
}

impl AccountChange {
    fn revokes(self, credential: &Credential) -> bool {
        let is_invitation = credential.kind != CredentialKind::Token;
        match self {
            Self::NewRole(Role::Admin) => false,
            // Staff of any role can read what a tenant can, so only staff credentials give them more.
            Self::NewRole(role) => credential.role.is_staff() && (is_invitation || credential.role != role),
            Self::Removal => !matches!(credential.role, Role::Ingest | Role::Metrics),
        }
    }
}

impl Revocations {
    /// Changes nothing.
    pub(super) async fn of(db: impl PgExecutor<'_>, account: i64, change: AccountChange) -> Result<Self> {
        let made = sqlx::query_as!(
            Credential,
            "SELECT id, kind, role, api, tenant, source, label, created_by, created_at, expires_at, last_used_at
             FROM credentials
             WHERE made_by = $1 AND (
                 kind = 'token'
                 OR kind = 'link' AND role <> 'tenant' AND account <> $1 AND last_used_at IS NULL AND expires_at > now()
             )
             ORDER BY id",
            account,
        );
        let (revoked, kept) = made.fetch_all(db).await?.into_iter().partition(|made| change.revokes(made));
        Ok(Self { revoked, kept })
    }

    pub const fn is_empty(&self) -> bool {
        self.revoked.is_empty() && self.kept.is_empty()
    }
}

impl Admin {
    /// What removing this account would do.
    pub async fn revocations_on_removal(&self, account: i64) -> Result<Revocations> {
        Revocations::of(&self.pool, account, AccountChange::Removal).await
    }
}

pub(super) async fn apply(tx: &mut PgConnection, actor: &Actor, account: i64, change: AccountChange) -> Result<()> {
    for credential in Revocations::of(&mut *tx, account, change).await?.revoked {
        // Tenants' links would end with the token. They pass to the account, and so last for as long as it does.
        sqlx::query!(
            "UPDATE credentials SET parent = NULL, account = $2
             WHERE parent = $1 AND role = 'tenant' AND kind IN ('link', 'reusable_link')",
            credential.id,
            account,
        )
        .execute(&mut *tx)
        .await?;
        credentials::revoke_in(tx, actor, credential.id, None).await?;
    }
    Ok(())
}
