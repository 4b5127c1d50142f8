//! Accounts that an OpenID Connect provider vouches for.

use std::net::IpAddr;

use super::scope::Actor;
use super::sessions::open_for_account;
use super::{Action, NewAuditEntry, Role, Session, ValidationError, accounts};
use crate::database::Store;
use crate::error::Result;

/// What the provider has said of someone, once its signature is checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    /// Only for showing.
    pub email: String,
    /// Or why they may not sign in.
    pub role: Result<Role, ValidationError>,
}

impl Store {
    /// The account follows the provider: it is made, changed or removed to match the groups.
    pub async fn sign_in_through_provider(&self, identity: &Identity, ip: IpAddr) -> Result<Session> {
        let Identity { issuer, subject, email, role } = identity;
        let email = email.replace(char::is_control, "\u{fffd}");
        let mut actor = Actor { name: email.clone(), ip: Some(ip), ..Actor::default() };
        let mut tx = self.pool.begin().await?;
        let known = sqlx::query_scalar!("SELECT id FROM accounts WHERE issuer = $1 AND subject = $2", issuer, subject);
        let known = match known.fetch_optional(&mut *tx).await? {
            Some(id) => Some(accounts::lock(&mut tx, id).await?),
            None => None,
        };
        let role = match *role {
            Ok(role) => role,
            Err(objection) => {
                // An account stays if its groups are only not known.
                if objection == ValidationError::NoRole
                    && let Some(account) = known
                {
                    accounts::remove(&mut tx, &actor, &account).await?;
                }
                NewAuditEntry::new(Action::SignInRefused, issuer).record(&mut *tx, &actor).await?;
                tx.commit().await?;
                return Err(objection.into());
            }
        };
        let id = sqlx::query_scalar!(
            "INSERT INTO accounts (email, role, issuer, subject) VALUES ($1, $2, $3, $4)
             ON CONFLICT (issuer, subject) DO UPDATE SET email = $1 RETURNING id",
            email,
            role,
            issuer,
            subject,
        );
        actor.account = Some(id.fetch_one(&mut *tx).await?);
        match known {
            None => accounts::record_added(&mut tx, &actor, &email, role).await?,
            Some(account) if account.role != role => accounts::change_role(&mut tx, &actor, &account, role).await?,
            Some(_) => {}
        }
        open_for_account(tx, &actor, role, issuer).await
    }
}
