//! Staff accounts. An admin never learns a password: a new or reset account gets a link to choose one.

use headroom_model::time::{DAY, Micros, Time};
use serde::Serialize;
use sqlx::{PgConnection, PgExecutor};

use super::credentials::Draft;
use super::grant::check_name;
use super::revocations::{self, AccountChange, Revocations};
use super::scope::Actor;
use super::{
    Action, Admin, Grant, Issued, LINK_LIFETIME, NewAuditEntry, Role, Scope, ValidationError, Validity, throttle,
};
use crate::database::Store;
use crate::error::{Error, Result};

const INVITATION_LIFETIME: Micros = 3 * DAY;
const FIRST_ADMIN: &str = "first admin";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Account {
    pub id: i64,
    pub email: String,
    pub role: Role,
    /// Set if it signs in through OpenID Connect.
    pub issuer: Option<String>,
    pub has_password: bool,
    pub last_sign_in: Option<Time>,
}

impl Account {
    /// An invitation may never be taken up, so it does not count.
    const fn can_sign_in(&self) -> bool {
        self.has_password || self.issuer.is_some()
    }
}

impl Store {
    pub async fn has_accounts(&self) -> Result<bool> {
        let any = sqlx::query_scalar!(r#"SELECT EXISTS (SELECT FROM accounts) AS "any!""#);
        Ok(any.fetch_one(&self.pool).await?)
    }

    /// Nothing, for someone who came in by a link or token alone.
    pub async fn own_account(&self, scope: &Scope) -> Result<Option<Account>> {
        let Some(id) = scope.actor.account.filter(|_| scope.role().is_staff()) else { return Ok(None) };
        Ok(list(&self.pool, Some(id)).await?.pop())
    }
}

impl Admin {
    /// It works until it is used, or until an admin's account exists.
    pub async fn create_first_admin_link(&self) -> Result<Issued> {
        self.create_link(&Grant::of(Role::Admin), Validity::once(LINK_LIFETIME), Some(FIRST_ADMIN)).await
    }

    pub async fn accounts(&self) -> Result<Vec<Account>> {
        list(&self.pool, None).await
    }

    /// Gives the link with which its holder chooses a password.
    pub async fn add_account(&self, email: &str, role: Role) -> Result<Issued> {
        let (email, mut tx) = (plain_email(email)?, self.pool.begin().await?);
        let id = insert(&mut tx, &self.actor, &email, role, None).await?;
        let invitation = self.invite(&mut tx, id, &email, role).await?;
        tx.commit().await?;
        Ok(invitation)
    }

    /// Forgets the password, and ends the sessions and any lock-out. Gives a link like that of a new account.
    pub async fn reset_account(&self, id: i64) -> Result<Issued> {
        let mut tx = self.pool.begin().await?;
        let Account { email, role, issuer, .. } = lock(&mut tx, id).await?;
        ValidationError::ManagedByProvider.unless(issuer.is_none())?;
        sqlx::query!("UPDATE accounts SET password_hash = NULL WHERE id = $1", id).execute(&mut *tx).await?;
        end_sessions(&mut tx, id).await?;
        throttle::end_lock_out(&mut tx, &email, None).await?;
        NewAuditEntry::new(Action::AccountReset, &email).record(&mut *tx, &self.actor).await?;
        let invitation = self.invite(&mut tx, id, &email, role).await?;
        tx.commit().await?;
        Ok(invitation)
    }

    /// Open sessions take the new role at once. The links that it issued to tenants keep working.
    pub async fn set_role(&self, id: i64, role: Role) -> Result<Revocations> {
        ValidationError::NotStaff.unless(role.is_staff())?;
        let mut tx = self.pool.begin().await?;
        let account = lock(&mut tx, id).await?;
        ValidationError::ManagedByProvider.unless(account.issuer.is_none())?;
        if role == account.role {
            return Ok(Revocations::default());
        }
        require_another_admin(&mut tx, &account).await?;
        let revocations = Revocations::of(&mut *tx, id, AccountChange::NewRole(role)).await?;
        change_role(&mut tx, &self.actor, &account, role).await?;
        tx.commit().await?;
        Ok(revocations)
    }

    /// Its sessions end, and so do the links that it issued to tenants.
    pub async fn remove_account(&self, id: i64) -> Result<Revocations> {
        let mut tx = self.pool.begin().await?;
        let account = lock(&mut tx, id).await?;
        require_another_admin(&mut tx, &account).await?;
        let revocations = Revocations::of(&mut *tx, id, AccountChange::Removal).await?;
        remove(&mut tx, &self.actor, &account).await?;
        tx.commit().await?;
        Ok(revocations)
    }

    async fn invite(&self, tx: &mut PgConnection, id: i64, email: &str, role: Role) -> Result<Issued> {
        let grant = Grant::of(role);
        let link = Draft::link(&grant, Validity::once(INVITATION_LIFETIME))?;
        Draft { label: Some(email), account: Some(id), ..link }.issue(tx, &self.actor).await
    }
}

pub(super) fn plain_email(typed: &str) -> Result<String> {
    let email = typed.trim().to_lowercase();
    let has_both_parts = email.split_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty());
    ValidationError::NotAnEmail
        .unless(has_both_parts && !email.contains(char::is_whitespace) && check_name(&email).is_ok())?;
    Ok(email)
}

pub(super) async fn insert(
    tx: &mut PgConnection,
    actor: &Actor,
    email: &str,
    role: Role,
    password_hash: Option<&str>,
) -> Result<i64> {
    ValidationError::NotStaff.unless(role.is_staff())?;
    let id = sqlx::query_scalar!(
        "INSERT INTO accounts (email, role, password_hash) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id",
        email,
        role,
        password_hash,
    );
    let id = id.fetch_optional(&mut *tx).await?.ok_or(ValidationError::EmailTaken)?;
    record_added(tx, actor, email, role).await?;
    Ok(id)
}

pub(super) async fn record_added(tx: &mut PgConnection, actor: &Actor, email: &str, role: Role) -> Result<()> {
    // Such links were printed where logs are kept. Whoever is signed in with one stays so.
    sqlx::query!(
        "DELETE FROM credentials WHERE $2 AND kind = 'link' AND label = $1 AND last_used_at IS NULL",
        FIRST_ADMIN,
        role == Role::Admin,
    )
    .execute(&mut *tx)
    .await?;
    NewAuditEntry::new(Action::AccountAdded, format!("{email}: {role}")).record(tx, actor).await
}

pub(super) async fn change_role(tx: &mut PgConnection, actor: &Actor, account: &Account, role: Role) -> Result<()> {
    revocations::apply(tx, actor, account.id, AccountChange::NewRole(role)).await?;
    sqlx::query!(
        "WITH account AS (UPDATE accounts SET role = $2 WHERE id = $1),
              portal_visits AS (DELETE FROM credentials WHERE account = $1 AND kind = 'view_as' AND NOT $3)
         UPDATE credentials SET role = $2 WHERE account = $1 AND role <> 'tenant'",
        account.id,
        role,
        role.helps_tenants(),
    )
    .execute(&mut *tx)
    .await?;
    NewAuditEntry::new(Action::RoleChanged, format!("{}: {} → {role}", account.email, account.role))
        .record(tx, actor)
        .await
}

pub(super) async fn remove(tx: &mut PgConnection, actor: &Actor, account: &Account) -> Result<()> {
    revocations::apply(tx, actor, account.id, AccountChange::Removal).await?;
    sqlx::query!("DELETE FROM accounts WHERE id = $1", account.id).execute(&mut *tx).await?;
    NewAuditEntry::new(Action::AccountRemoved, &account.email).record(tx, actor).await
}

/// Its own sessions and invitations, and not the links that it issued to tenants.
pub(super) async fn end_sessions(tx: &mut PgConnection, id: i64) -> Result<()> {
    sqlx::query!("DELETE FROM credentials WHERE account = $1 AND role <> 'tenant'", id).execute(tx).await?;
    Ok(())
}

/// Changes to accounts take turns, so that two admins cannot each remove the other.
pub(super) async fn lock(tx: &mut PgConnection, id: i64) -> Result<Account> {
    sqlx::query!("SELECT FROM accounts WHERE id = $1 OR role = 'admin' ORDER BY id FOR UPDATE", id)
        .execute(&mut *tx)
        .await?;
    list(tx, Some(id)).await?.pop().ok_or_else(|| Error::NotFound("no such account".into()))
}

async fn require_another_admin(tx: &mut PgConnection, leaving: &Account) -> Result<()> {
    let stays = |other: &Account| other.id != leaving.id && other.role == Role::Admin && other.can_sign_in();
    ValidationError::LastAdmin.unless(leaving.role != Role::Admin || list(tx, None).await?.iter().any(stays))
}

async fn list(db: impl PgExecutor<'_>, only: Option<i64>) -> Result<Vec<Account>> {
    let accounts = sqlx::query_as!(
        Account,
        r#"SELECT id, email, role, issuer, password_hash IS NOT NULL AS "has_password!", last_sign_in
           FROM accounts WHERE $1::bigint IS NULL OR id = $1 ORDER BY email, id"#,
        only,
    );
    Ok(accounts.fetch_all(db).await?)
}
