//! The sites that may show the portal in a frame.

use url::Url;

use super::{Action, Admin, NewAuditEntry, ValidationError};
use crate::database::Store;
use crate::error::{Error, Result};

impl Store {
    pub async fn embedding_origins(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar!("SELECT origin FROM embedding_origins ORDER BY origin").fetch_all(&self.pool).await?)
    }
}

impl Admin {
    /// Gives the origin as browsers spell it.
    pub async fn allow_origin(&self, typed: &str) -> Result<String> {
        let (origin, mut tx) = (origin_of(typed)?, self.pool.begin().await?);
        let added = sqlx::query!("INSERT INTO embedding_origins VALUES ($1) ON CONFLICT DO NOTHING", origin);
        if added.execute(&mut *tx).await?.rows_affected() > 0 {
            NewAuditEntry::new(Action::OriginAllowed, &origin).record(&mut *tx, &self.actor).await?;
        }
        tx.commit().await?;
        Ok(origin)
    }

    pub async fn remove_origin(&self, typed: &str) -> Result<()> {
        let (origin, mut tx) = (origin_of(typed)?, self.pool.begin().await?);
        let removed = sqlx::query!("DELETE FROM embedding_origins WHERE origin = $1", origin);
        if removed.execute(&mut *tx).await?.rows_affected() == 0 {
            return Err(Error::NotFound(format!("{origin} is not listed")));
        }
        NewAuditEntry::new(Action::OriginRemoved, origin).record(&mut *tx, &self.actor).await?;
        Ok(tx.commit().await?)
    }
}

/// It goes into a Content-Security-Policy, where `*`, `;` and `,` would mean more than one site.
/// A path is refused, because browsers would not confine framing to it.
fn origin_of(typed: &str) -> Result<String> {
    let is_plain = |host: &str| host.chars().all(|next| next.is_ascii_alphanumeric() || "-.".contains(next));
    let url = Url::parse(typed.trim()).ok().filter(|url| {
        matches!(url.scheme(), "http" | "https") && url.path() == "/" && url.host_str().is_some_and(is_plain)
    });
    Ok(url.ok_or(ValidationError::NotAnOrigin)?.origin().ascii_serialization())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_one_site_as_browsers_spell_it() {
        assert_eq!(origin_of(" HTTPS://App.Example.com:443/ ").unwrap(), "https://app.example.com");
        for wider in ["*", "https://*.example.com", "https://a.com;script-src", "https://a.com/app", "a.com", "data:,"]
        {
            assert!(origin_of(wider).is_err(), "{wider}");
        }
    }
}
