//! Finds and replaces, outside the blocks, the secret keys that release 0.1.0 stored in clear.

use std::collections::BTreeSet;

use headroom_model::secrets::fingerprint;
use sqlx::PgConnection;

use crate::error::Result;

/// The APIs that have not been searched for secrets yet.
pub async fn apis_to_search(db: &mut PgConnection) -> Result<Vec<String>> {
    Ok(sqlx::query_scalar!("SELECT name FROM apis WHERE may_hold_secrets").fetch_all(db).await?)
}

/// Takes on the search of an API, unless another replica has done it meanwhile.
pub async fn claim(tx: &mut PgConnection, api: &str) -> Result<bool> {
    let claim = sqlx::query!("UPDATE apis SET may_hold_secrets = false WHERE name = $1 AND may_hold_secrets", api);
    Ok(claim.execute(tx).await?.rows_affected() > 0)
}

/// An alert can outlast the events that raised it.
pub async fn keys_in_alerts(tx: &mut PgConnection, api: &str) -> Result<Vec<String>> {
    let keys = sqlx::query_scalar!("SELECT DISTINCT evidence ->> 'key' FROM alerts WHERE api = $1", api);
    Ok(keys.fetch_all(tx).await?.into_iter().flatten().collect())
}

/// Derived rows would change with the next analysis, but that may be long in coming. Key tables need nothing: they have
/// only ever held fingerprints.
pub async fn replace_in_rows(tx: &mut PgConnection, api: &str, secrets: &BTreeSet<String>) -> Result<()> {
    let fingerprints = secrets.iter().map(|secret| (secret.clone(), fingerprint(secret).into()));
    let fingerprints = serde_json::Value::Object(fingerprints.collect()).to_string();
    sqlx::query!(
        "WITH fingerprints AS MATERIALIZED (SELECT $2::text::jsonb AS kept),
              hits AS (
                  UPDATE hits_of_format_1 SET key = kept ->> key, subject = CASE scope WHEN 'key' THEN kept ->> key ELSE subject END
                  FROM fingerprints WHERE api = $1 AND kept ? key
              ),
              usage AS (
                 UPDATE usage_parts SET names = ARRAY(
                     SELECT coalesce(kept ->> name, name) FROM unnest(names) WITH ORDINALITY AS old (name, position) ORDER BY position
                 )
                 FROM fingerprints WHERE api = $1 AND kept ?| names
             ),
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
