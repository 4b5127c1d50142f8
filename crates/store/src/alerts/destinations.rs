//! Where alerts go.

use serde::Deserialize;
use url::Url;

use crate::access::{Action, Admin, NewAuditEntry, ValidationError, check_name};
use crate::error::{Error, Result};
use crate::policies;

const SIGNING_KEY_BYTES: usize = 32;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Deserialize,
    sqlx::Type,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "destination_format", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    /// JSON, signed as Standard Webhooks says.
    Webhook,
    Slack,
}

pub struct NewDestination<'a> {
    pub name: &'a str,
    pub format: Format,
    pub url: Url,
    /// `None` for every API.
    pub api: Option<&'a str>,
    pub language: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Destination {
    pub name: String,
    pub format: Format,
    /// The rest of a URL is often its secret.
    pub origin: String,
    pub api: Option<String>,
    pub language: String,
    pub is_gone: bool,
}

impl Admin {
    /// Gives the key that its messages are signed with.
    pub async fn add_destination(&self, new: NewDestination<'_>) -> Result<[u8; SIGNING_KEY_BYTES]> {
        let NewDestination { name, format, url, api, language } = new;
        [name].into_iter().chain(api).try_for_each(check_name)?;
        let (mut signing_key, mut tx) = ([0; SIGNING_KEY_BYTES], self.pool.begin().await?);
        getrandom::fill(&mut signing_key)?;
        if let Some(api) = api {
            policies::require_api(&mut *tx, api).await?;
        }
        let added = sqlx::query!(
            "INSERT INTO destinations VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
            name,
            format as _,
            url.as_str(),
            &signing_key,
            api,
            language,
        );
        ValidationError::DestinationTaken.unless(added.execute(&mut *tx).await?.rows_affected() > 0)?;
        let entry = NewAuditEntry::new(Action::DestinationAdded, format!("{name}: {}", origin_of(url.as_str())));
        NewAuditEntry { api, ..entry }.record(&mut *tx, &self.actor).await?;
        tx.commit().await?;
        Ok(signing_key)
    }

    pub async fn destinations(&self) -> Result<Vec<Destination>> {
        let all = sqlx::query_as!(
            Destination,
            "SELECT name, format, url AS origin, api, language, is_gone FROM destinations ORDER BY name"
        );
        let all = all.fetch_all(&self.pool).await?.into_iter();
        Ok(all.map(|each| Destination { origin: origin_of(&each.origin), ..each }).collect())
    }

    /// What was still to be sent to it is dropped.
    pub async fn remove_destination(&self, name: &str) -> Result<()> {
        check_name(name)?;
        let mut tx = self.pool.begin().await?;
        if sqlx::query!("DELETE FROM destinations WHERE name = $1", name).execute(&mut *tx).await?.rows_affected() == 0
        {
            return Err(no_destination(name));
        }
        NewAuditEntry::new(Action::DestinationRemoved, name).record(&mut *tx, &self.actor).await?;
        Ok(tx.commit().await?)
    }
}

pub(super) fn no_destination(name: &str) -> Error {
    Error::NotFound(format!("no destination is named `{name}`"))
}

fn origin_of(url: &str) -> String {
    Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}
