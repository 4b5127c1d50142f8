//! Erasure in the tables that no analysis rebuilds.

mod target;

use headroom_model::time::Minute;
use sqlx::PgConnection;
pub use target::{Name, Target};

use crate::access::{Action, Admin, NewAuditEntry};
use crate::error::Result;
use crate::filter::Network;

/// Deletes what no verdict depends on. Gives the fingerprints that key tables had for a tenant.
pub async fn forget(tx: &mut PgConnection, api: &str, target: &Target) -> Result<Vec<String>> {
    // These lines could not be read, so there is no telling whose they are.
    sqlx::query!("UPDATE rejections SET samples = '{}' WHERE api = $1", api).execute(&mut *tx).await?;
    match target {
        Target::Address(Network(network)) => {
            sqlx::query!("UPDATE audit SET ip = NULL WHERE ip <<= $1", network).execute(tx).await?;
            Ok(Vec::new())
        }
        Target::Tenant(tenant) => {
            let fingerprints = sqlx::query_scalar!(
                "WITH credentials AS (DELETE FROM credentials WHERE api = $1 AND tenant = $2),
                      names AS (DELETE FROM tenant_names WHERE api = $1 AND tenant = $2),
                      launches AS (DELETE FROM launches WHERE api = $1 AND tenant = $2),
                      what_ifs AS (DELETE FROM what_ifs WHERE api = $1),
                      sources AS (UPDATE sources SET revision = revision + 1 WHERE api = $1)
                 DELETE FROM source_keys WHERE api = $1 AND tenant = $2 RETURNING fingerprint",
                api,
                tenant,
            );
            Ok(fingerprints.fetch_all(tx).await?)
        }
    }
}

/// What was done for a tenant stays on record. Details hold its names, and a token or link may be its own people's,
/// so such an actor keeps only its number.
pub async fn rename(tx: &mut PgConnection, api: &str, tenant: &str, pseudonym: &str) -> Result<()> {
    sqlx::query!(
        "UPDATE audit SET tenant = $3, detail = NULL, actor = coalesce(substring(actor FROM '#[0-9]+$'), actor),
                          ip = CASE WHEN actor !~ '#[0-9]+$' THEN ip END
         WHERE api = $1 AND tenant = $2",
        api,
        tenant,
        pseudonym,
    )
    .execute(tx)
    .await?;
    Ok(())
}

/// With their deliveries. `keys` are a tenant's own.
pub async fn forget_alerts(tx: &mut PgConnection, api: &str, target: &Target, keys: &[String]) -> Result<()> {
    let mut names = Vec::from_iter(keys.iter().map(String::as_str).chain(target.tenant()).map(String::from));
    if let Some(erased) = target.network() {
        let subjects = sqlx::query_scalar!("SELECT DISTINCT subject FROM alerts WHERE api = $1", api);
        let is_within = |subject: &String| subject.parse().is_ok_and(|Network(network)| erased.contains(&network));
        names.extend(subjects.fetch_all(&mut *tx).await?.into_iter().flatten().filter(is_within));
    }
    sqlx::query!(
        "DELETE FROM alerts WHERE api = $1 AND (
             subject = ANY($2) OR jsonb_path_query_array(evidence, '$.**') ?| $2
             OR EXISTS (SELECT FROM deliveries WHERE alert = alerts.id AND jsonb_path_query_array(snapshot, '$.**') ?| $2)
         )",
        api,
        &names,
    )
    .execute(tx)
    .await?;
    Ok(())
}

/// Notes the hashes of requests that an erasure changed, so that they are not stored anew if their sender repeats them.
pub async fn remember_requests(tx: &mut PgConnection, api: &str, minute: Minute, hashes: &[i64]) -> Result<()> {
    sqlx::query!("INSERT INTO erased_requests VALUES ($1, $2, $3)", api, minute.start(), hashes).execute(tx).await?;
    Ok(())
}

/// Those of these minutes, by minute.
pub async fn erased_requests(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<Vec<(Minute, Vec<i64>)>> {
    let erased = sqlx::query!(
        r#"SELECT minute AS "minute: Minute", hashes FROM erased_requests WHERE api = $1 AND minute = ANY($2)"#,
        api,
        minutes as _,
    );
    Ok(erased.fetch_all(db).await?.into_iter().map(|row| (row.minute, row.hashes)).collect())
}

/// It says only what kind of thing was erased. With the pseudonym, the date of a ticket would tell who it was.
pub async fn audit(tx: &mut PgConnection, admin: &Admin, api: &str, target: &Target) -> Result<()> {
    NewAuditEntry::new(Action::Erased, target.kind()).in_api(api).record(tx, &admin.actor).await
}
