//! Erasure in the stored TOML of policies and sources, which keeps its meaning and its layout.

use std::cmp::Reverse;

use headroom_store::database::Connection;
use headroom_store::error::{Error, Result};
use headroom_store::{policies, sources};
use itertools::Itertools;
use serde::Deserialize;
use toml::{Spanned, Table};

use super::pseudonyms::Pseudonyms;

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
pub(super) async fn rewrite(tx: &mut Connection, api: &str, pseudonyms: &Pseudonyms) -> Result<bool> {
    let files = [policies::texts(tx, api).await?, sources::texts(tx, api).await?].concat();
    let mut is_left = false;
    for text in files {
        let erased = in_comments(in_overrides(&text, pseudonyms)?, pseudonyms)?;
        is_left |= pseudonyms.name().is_in(&erased);
        policies::replace_text(tx, api, &text, &erased).await?;
    }
    Ok(is_left)
}

/// An override must follow its tenant or key, or their requests would be judged by another `max`.
fn in_overrides(text: &str, pseudonyms: &Pseudonyms) -> Result<String> {
    let overrides = toml::from_str::<PolicyFile>(text)
        .map_err(Error::internal)?
        .limits
        .into_iter()
        .flat_map(|limit| limit.overrides);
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
    let meaning: Table = text.parse().map_err(Error::internal)?;
    for place in pseudonyms.name().places_in(&text).into_iter().rev() {
        let changed = [&text[..place.start], "(erased)", &text[place.end..]].concat();
        if changed.parse().is_ok_and(|table: Table| table == meaning) {
            text = changed;
        }
    }
    Ok(text)
}
