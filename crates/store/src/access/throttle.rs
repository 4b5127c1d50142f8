//! Slows the guessing of passwords. The counts are in the database, so replicas share them.

use std::net::IpAddr;

use ipnet::IpNet;
use sha2::{Digest, Sha256};
use sqlx::{PgConnection, PgPool};

use super::ValidationError;
use crate::error::Result;

const PER_ADDRESS: i32 = 50;
const PER_ACCOUNT: i32 = 10;
const WINDOW_MINUTES: i32 = 15;

/// It is counted before the password is checked, so that guesses sent at once gain nothing.
pub(super) struct Attempt {
    address: Vec<u8>,
    account: Vec<u8>,
}

impl Attempt {
    /// An unknown address counts as a known one does, so a refusal shows nothing.
    pub async fn begin(pool: &PgPool, email: &str, ip: IpAddr) -> Result<Self> {
        let attempt = Self { address: address_counter(ip), account: account_counter(email) };
        sqlx::query!("DELETE FROM attempts WHERE resets_at <= now()").execute(pool).await?;
        for (counter, most) in [(&attempt.address, PER_ADDRESS), (&attempt.account, PER_ACCOUNT)] {
            let counted = sqlx::query_scalar!(
                "INSERT INTO attempts VALUES ($1, 1, now() + make_interval(mins => $2))
                 ON CONFLICT (counter) DO UPDATE SET attempts = attempts.attempts + 1 RETURNING attempts",
                counter,
                WINDOW_MINUTES,
            );
            ValidationError::Throttled.unless(counted.fetch_one(pool).await? <= most)?;
        }
        Ok(attempt)
    }

    /// The address gets back only this attempt, or one account would let it guess at all the others.
    pub async fn succeeded(self, pool: &PgPool) -> Result<()> {
        sqlx::query!(
            "WITH cleared AS (DELETE FROM attempts WHERE counter = $1)
             UPDATE attempts SET attempts = attempts - 1 WHERE counter = $2",
            self.account,
            self.address,
        )
        .execute(pool)
        .await?;
        Ok(())
    }
}

/// Forgets the failed attempts at an account and, with `ip`, those from that address.
pub(super) async fn end_lock_out(tx: &mut PgConnection, email: &str, ip: Option<IpAddr>) -> Result<()> {
    sqlx::query!("DELETE FROM attempts WHERE counter IN ($1, $2)", account_counter(email), ip.map(address_counter))
        .execute(tx)
        .await?;
    Ok(())
}

fn account_counter(email: &str) -> Vec<u8> {
    counter("account", email)
}

fn address_counter(ip: IpAddr) -> Vec<u8> {
    // One subscriber holds a whole /64.
    let network = IpNet::new_assert(ip, if ip.is_ipv6() { 64 } else { 32 }).trunc();
    counter("address", &network.to_string())
}

/// Hashed, because people type their passwords into the e-mail field.
fn counter(kind: &str, name: &str) -> Vec<u8> {
    Sha256::digest(format!("{kind} {name}")).to_vec()
}
