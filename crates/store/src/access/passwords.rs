//! Local accounts' passwords, hashed with Argon2id.

use std::net::IpAddr;

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use super::accounts::{self, plain_email};
use super::scope::Actor;
use super::sessions::open_for_account;
use super::throttle::{self, Attempt};
use super::{Action, NewAuditEntry, Role, Scope, Secret, Session, ValidationError};
use crate::compute;
use crate::database::Store;
use crate::error::{Error, Result};

pub const MIN_PASSWORD_CHARS: usize = 12;
const MAX_PASSWORD_CHARS: usize = 256;

/// Each hash takes 19 MiB and a core.
static HASHERS: Semaphore = Semaphore::const_new(2);

impl Store {
    pub async fn sign_in_with_password(&self, email: &str, password: Secret, ip: IpAddr) -> Result<Session> {
        let email = plain_email(email).unwrap_or_default();
        let attempt = Attempt::begin(&self.pool, &email, ip).await?;
        let account = sqlx::query!("SELECT id, password_hash FROM accounts WHERE email = $1 AND issuer IS NULL", email);
        let (id, hash) = account.fetch_optional(&self.pool).await?.map(|row| (row.id, row.password_hash)).unzip();
        let hash = hash.flatten();
        let is_right = verify(password, hash.clone()).await?;

        let mut tx = self.pool.begin().await?;
        // The account may have been reset or demoted while the hash was checked.
        let role =
            sqlx::query_scalar!("SELECT role FROM accounts WHERE id = $1 AND password_hash = $2 FOR UPDATE", id, hash);
        let role = role.fetch_optional(&mut *tx).await?.filter(|_| is_right);
        // What was typed for an unknown account may well be a password.
        let name = if id.is_some() { email } else { "?".into() };
        let actor = Actor { name, ip: Some(ip), account: id, token: None };
        let Some(role) = role else {
            NewAuditEntry::new(Action::SignInRefused, "password").record(&mut *tx, &actor).await?;
            tx.commit().await?;
            return Err(ValidationError::WrongCredentials.into());
        };
        let session = open_for_account(tx, &actor, role, "password").await?;
        attempt.succeeded(&self.pool).await?;
        Ok(session)
    }

    /// Sets the caller's own password, which ends the account's sessions and opens a new one.
    pub async fn set_password(&self, scope: &Scope, current: Secret, new: Secret) -> Result<Session> {
        let (account, actor) = (self.own_account(scope).await?.ok_or(Error::Forbidden)?, &scope.actor);
        ValidationError::ManagedByProvider.unless(account.issuer.is_none())?;
        let old = sqlx::query_scalar!("SELECT password_hash FROM accounts WHERE id = $1", account.id);
        let old = old.fetch_one(&self.pool).await?;
        if let (Some(_), Some(ip)) = (&old, actor.ip) {
            let attempt = Attempt::begin(&self.pool, &account.email, ip).await?;
            ValidationError::WrongPassword.unless(verify(current, old.clone()).await?)?;
            attempt.succeeded(&self.pool).await?;
        }
        let hash = hash_chosen(new, &account.email).await?;

        let mut tx = self.pool.begin().await?;
        // Only while this session lives: a reset in the meantime must win.
        let role = sqlx::query_scalar!(
            "UPDATE accounts SET password_hash = $2
             WHERE id = $1 AND EXISTS (SELECT FROM credentials WHERE id = $3) RETURNING role",
            account.id,
            hash,
            scope.credential,
        );
        let role = role.fetch_optional(&mut *tx).await?.ok_or(Error::Forbidden)?;
        accounts::end_sessions(&mut tx, account.id).await?;
        // Only an admin's invitation leads here without a password, so no one can clear their own address at will.
        if old.is_none() {
            throttle::end_lock_out(&mut tx, &account.email, actor.ip).await?;
        }
        NewAuditEntry::new(Action::PasswordSet, "").record(&mut *tx, actor).await?;
        open_for_account(tx, actor, role, "password").await
    }

    /// For an admin who came in by a link or token, and has no account.
    pub async fn create_own_account(&self, scope: &Scope, email: &str, password: Secret) -> Result<Session> {
        let (admin, email) = (self.admin(scope)?, plain_email(email)?);
        let hash = hash_chosen(password, &email).await?;
        let mut tx = self.pool.begin().await?;
        let id = accounts::insert(&mut tx, &admin.actor, &email, Role::Admin, Some(&hash)).await?;
        throttle::end_lock_out(&mut tx, &email, admin.actor.ip).await?;
        // The first admin may have made tokens before this account. A token's name may be shared by several people.
        if admin.actor.token.is_none() {
            sqlx::query!("UPDATE credentials SET made_by = $1 WHERE created_by = $2", id, admin.actor.name)
                .execute(&mut *tx)
                .await?;
        }
        let actor = Actor { name: email, account: Some(id), token: None, ..admin.actor };
        open_for_account(tx, &actor, Role::Admin, "password").await
    }
}

async fn hash_chosen(password: Secret, email: &str) -> Result<String> {
    let length = password.reveal().chars().count();
    ValidationError::PasswordLength.unless((MIN_PASSWORD_CHARS..=MAX_PASSWORD_CHARS).contains(&length))?;
    ValidationError::PasswordIsEmail.unless(!password.reveal().eq_ignore_ascii_case(email))?;
    with_argon2(move |argon2| Ok(argon2.hash_password(password.reveal().as_bytes())?.to_string())).await
}

/// Without a hash it does the same work, so that the time taken does not show which accounts exist.
async fn verify(password: Secret, hash: Option<String>) -> Result<bool> {
    with_argon2(move |argon2| {
        let password = password.reveal().as_bytes();
        match hash {
            Some(hash) => Ok(argon2.verify_password(password, hash.as_str()).is_ok()),
            None => Ok(argon2.hash_password(password).map(|_| false)?),
        }
    })
    .await
}

async fn with_argon2<T: Send + 'static>(work: impl FnOnce(Argon2) -> Result<T> + Send + 'static) -> Result<T> {
    // The turn goes with the work, which carries on even if the caller hangs up.
    let turn = HASHERS.acquire().await;
    compute(move || {
        let _turn = turn;
        work(Argon2::default())
    })
    .await
}
