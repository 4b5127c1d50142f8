//! Replaces the secret keys that version 0.1.0 stored in clear by their fingerprints.

use std::borrow::Cow;
use std::collections::BTreeSet;

use headroom_model::event::Event;
use headroom_model::policy::Policy;
use headroom_model::secrets::{fingerprint, key_as_kept};
use headroom_model::time::{Minute, Time};
use itertools::Itertools;
use rayon::prelude::*;
use sqlx::PgConnection;

use crate::analysis::reset;
use crate::blocks::{Block, sweep};
use crate::database::Store;
use crate::error::Result;
use crate::{compute, marks, policies};

type Secrets = BTreeSet<String>;

impl Store {
    /// Each API is one transaction, so one that is interrupted is done again at the next start.
    pub(crate) async fn fingerprint_stored_secrets(&self) -> Result<()> {
        let apis = sqlx::query_scalar!("SELECT name FROM apis WHERE may_hold_secrets");
        for api in apis.fetch_all(&self.pool).await? {
            let mut tx = self.pool.begin().await?;
            marks::wait_for_turn(&mut tx, &api).await?;
            let claim =
                sqlx::query!("UPDATE apis SET may_hold_secrets = false WHERE name = $1 AND may_hold_secrets", api);
            if claim.execute(&mut *tx).await?.rows_affected() == 0 {
                // Another replica got there first.
                continue;
            }
            in_policies(&mut tx, &api).await?;
            let (mut secrets, rewritten) = in_blocks(&mut tx, &api).await?;
            secrets.extend(named_by_alerts(&mut tx, &api).await?);
            if !secrets.is_empty() {
                in_rows(&mut tx, &api, &secrets).await?;
                // Stored counters and indexes know a key by a hash of it, so they are made again.
                let versions = policies::versions(&mut *tx, &api).await?;
                reset::mark_linked(&mut tx, &versions, &rewritten).await?;
                tracing::warn!(api, keys = secrets.len(), "replaced stored API keys that look secret by fingerprints");
            }
            tx.commit().await?;
        }
        Ok(())
    }
}

fn is_secret(key: &str) -> bool {
    matches!(key_as_kept(key), Cow::Owned(_))
}

/// Reading a policy takes the secrets out of its text.
async fn in_policies(tx: &mut PgConnection, api: &str) -> Result<()> {
    let stored = sqlx::query_scalar!(
        r#"SELECT toml AS "toml!" FROM policies WHERE api = $1 UNION SELECT toml FROM what_ifs WHERE api = $1"#,
        api,
    );
    for text in stored.fetch_all(&mut *tx).await? {
        let policy: Policy = text.parse()?;
        sqlx::query!(
            "WITH policies AS (UPDATE policies SET toml = $3 WHERE api = $1 AND toml = $2 AND toml <> $3)
             UPDATE what_ifs SET toml = $3 WHERE api = $1 AND toml = $2 AND toml <> $3",
            api,
            text,
            policy.text,
        )
        .execute(&mut *tx)
        .await?;
    }
    Ok(())
}

/// Gives the secrets that it found, and the minutes that held them, in order.
async fn in_blocks(tx: &mut PgConnection, api: &str) -> Result<(Secrets, Vec<Minute>)> {
    let (mut secrets, mut changed) = (Secrets::new(), Vec::new());
    for minutes in sweep::groups(&mut *tx, api, Time::PLAUSIBLE).await? {
        let blocks = sweep::blocks_of(&mut *tx, api, &minutes).await?;
        let rewrite = move || blocks.par_iter().map(without_secrets).collect::<Result<Vec<_>>>();
        let (rewritten, found): (Vec<_>, Vec<_>) = compute(rewrite).await?.into_iter().flatten().unzip();
        sweep::overwrite(tx, api, &rewritten).await?;
        changed.extend(rewritten.iter().map(Block::minute).dedup());
        secrets.extend(found.into_iter().flatten());
    }
    Ok((secrets, changed))
}

/// The block with fingerprints for its secrets, and those secrets. Nothing if it has none.
fn without_secrets(block: &Block) -> Result<Option<(Block, Secrets)>> {
    let mut secrets = Secrets::new();
    let read = block.for_each_event(|event| {
        if let Some(key) = event.key.filter(|key| !secrets.contains(*key) && is_secret(key)) {
            secrets.insert(key.into());
        }
    });
    if let Err(error) = read {
        // One damaged block must not keep the whole database from opening.
        tracing::error!(minute = %block.minute().start(), %error, "could not look for secrets in a block");
        return Ok(None);
    }
    if secrets.is_empty() {
        return Ok(None);
    }
    let rewritten = block.rewritten(|event, batch| {
        let key = event.key.map(key_as_kept);
        batch.add(&Event { key: key.as_deref(), ..*event });
        true
    })?;
    Ok(rewritten.map(|block| (block, secrets)))
}

/// An alert can outlast the events that raised it.
async fn named_by_alerts(tx: &mut PgConnection, api: &str) -> Result<Secrets> {
    let keys = sqlx::query_scalar!("SELECT DISTINCT evidence ->> 'key' FROM alerts WHERE api = $1", api);
    Ok(keys.fetch_all(tx).await?.into_iter().flatten().filter(|key| is_secret(key)).collect())
}

/// Derived rows would change with the next analysis, but that may be long in coming. Key tables need nothing: they have
/// only ever held fingerprints.
async fn in_rows(tx: &mut PgConnection, api: &str, secrets: &Secrets) -> Result<()> {
    let fingerprints = secrets.iter().map(|secret| (secret.clone(), fingerprint(secret).into()));
    let fingerprints = serde_json::Value::Object(fingerprints.collect()).to_string();
    sqlx::query!(
        "WITH fingerprints AS MATERIALIZED (SELECT $2::text::jsonb AS kept),
              hits AS (
                  UPDATE hits SET key = kept ->> key, subject = CASE scope WHEN 'key' THEN kept ->> key ELSE subject END
                  FROM fingerprints WHERE api = $1 AND kept ? key
              ),
              usage AS (UPDATE usage SET key = kept ->> key FROM fingerprints WHERE api = $1 AND kept ? key),
              blockages AS (UPDATE blockages SET subject = kept ->> subject FROM fingerprints WHERE api = $1 AND kept ? subject),
              episodes AS (UPDATE episodes SET subject = kept ->> subject FROM fingerprints WHERE api = $1 AND kept ? subject),
              parts AS (UPDATE episode_parts SET subject = kept ->> subject FROM fingerprints WHERE api = $1 AND kept ? subject),
              drift AS (UPDATE drift SET subject = kept ->> subject FROM fingerprints WHERE api = $1 AND kept ? subject),
              alerts AS (
                  UPDATE alerts SET subject = coalesce(kept ->> subject, subject),
                      evidence = evidence || jsonb_strip_nulls(jsonb_build_object('key', kept -> (evidence ->> 'key')))
                  FROM fingerprints WHERE api = $1 AND (kept ? subject OR kept ? (evidence ->> 'key'))
              )
         UPDATE deliveries SET snapshot = snapshot || jsonb_strip_nulls(
             jsonb_build_object('key', kept -> (snapshot ->> 'key'), 'subject', kept -> (snapshot ->> 'subject'))
         )
         FROM fingerprints WHERE snapshot ->> 'api' = $1",
        api,
        fingerprints,
    )
    .execute(tx)
    .await?;
    Ok(())
}
