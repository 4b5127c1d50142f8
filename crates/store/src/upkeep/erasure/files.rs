//! Erasure in the stored TOML of policies and sources, which keeps its meaning and its layout.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Deserialize;
use sqlx::PgConnection;
use toml::{Spanned, Table};

use super::pseudonyms::Pseudonyms;
use crate::error::Result;

#[derive(Default, Deserialize)]
#[serde(default)]
struct PolicyFile {
    limits: Vec<LimitTable>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LimitTable {
    overrides: Vec<OverrideTable>,
}

#[derive(Deserialize)]
struct OverrideTable {
    tenant: Option<Spanned<String>>,
    key: Option<Spanned<String>>,
}

/// Gives whether any file still holds the name.
pub(super) async fn rewrite(tx: &mut PgConnection, api: &str, pseudonyms: &Pseudonyms) -> Result<bool> {
    let files = sqlx::query_scalar!(
        r#"SELECT toml AS "toml!" FROM policies WHERE api = $1
           UNION SELECT toml FROM sources WHERE api = $1 AND toml IS NOT NULL"#,
        api,
    );
    let mut is_left = false;
    for text in files.fetch_all(&mut *tx).await? {
        let erased = in_comments(in_overrides(&text, pseudonyms)?, pseudonyms)?;
        is_left |= pseudonyms.name().is_in(&erased);
        sqlx::query!(
            "WITH policies AS (UPDATE policies SET toml = $3 WHERE api = $1 AND toml = $2 AND toml <> $3)
             UPDATE sources SET toml = $3 WHERE api = $1 AND toml = $2 AND toml <> $3",
            api,
            text,
            erased,
        )
        .execute(&mut *tx)
        .await?;
    }
    Ok(is_left)
}

/// An override must follow its tenant or key, or their requests would be judged by another `max`.
fn in_overrides(text: &str, pseudonyms: &Pseudonyms) -> Result<String> {
    let overrides = toml::from_str::<PolicyFile>(text)?.limits.into_iter().flat_map(|limit| limit.overrides);
    let changes = overrides.filter_map(|OverrideTable { tenant, key }| match (tenant, key) {
        (Some(tenant), _) => Some((tenant.span(), pseudonyms.for_tenant(tenant.get_ref())?)),
        (_, Some(key)) => Some((key.span(), pseudonyms.for_key(key.get_ref())?)),
        _ => None,
    });
    let mut text = text.to_owned();
    for (place, pseudonym) in changes.sorted_by_key(|(place, _)| Reverse(place.start)) {
        text.replace_range(place, &format!("\"{pseudonym}\""));
    }
    Ok(text)
}

/// A word is in a comment if the file says the same without it.
fn in_comments(mut text: String, pseudonyms: &Pseudonyms) -> Result<String> {
    let meaning: Table = text.parse()?;
    for place in pseudonyms.name().places_in(&text).into_iter().rev() {
        let changed = [&text[..place.start], "(erased)", &text[place.end..]].concat();
        if changed.parse().is_ok_and(|table: Table| table == meaning) {
            text = changed;
        }
    }
    Ok(text)
}
