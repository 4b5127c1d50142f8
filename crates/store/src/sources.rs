//! Registers an API's sources, hands them to ingest, and notes how their deliveries went.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use headroom_formats::key_table::KeyTable;
use headroom_formats::source::Source;
use headroom_formats::tally::Tally;
use headroom_model::time::{MILLISECOND, MINUTE, Micros, SECOND, Time};
use serde::Serialize;
use sqlx::{PgConnection, PgExecutor};

use crate::access::{Action, Admin, NewAuditEntry, Scope};
use crate::database::Store;
use crate::error::{Error, Result};
use crate::{now, policies};

pub(crate) const REJECTION_DAYS: i32 = 7;
/// How far a sender's clock may be ahead of ours before that is worth a warning.
pub(crate) const CLOCK_TOLERANCE: Micros = MINUTE;

pub fn is_in_the_future(time: Time) -> bool {
    time > now() + CLOCK_TOLERANCE
}

/// Something doubtful about a source's events, although they were read without an error.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SourceWarning {
    /// Some of its events are dated in the future, whatever the period. `until` is the minute of the latest.
    FutureEvents { events: i64, until: Time },
    /// Its latest events are for several hosts, these among them, and its file does not say which are the API's.
    SeveralHosts { hosts: Vec<String> },
    /// Its sender says that it had to drop events, most recently at `last_loss`.
    LostEvents { events: i64, last_loss: Time },
}

/// A source that takes posts. It is kept, since parsing it and its key table takes longer than a post.
#[derive(Debug)]
pub struct Inlet {
    pub source: Source,
    api: String,
    sources_revision: i64,
    /// The second in which a post was last noted. A busy sender must not write a row for each.
    noted: AtomicI64,
}

impl Store {
    /// A preset becomes one of the API's sources by being used.
    pub async fn source(&self, api: &str, name: &str) -> Result<Source> {
        require(&mut *self.pool.acquire().await?, api, name).await?;
        load(&self.pool, api, name).await?.ok_or_else(|| no_source(api, name))
    }

    /// The source as it stood when `sender` was authenticated, or later.
    pub async fn inlet(&self, api: &str, name: &str, sender: &Scope) -> Result<Arc<Inlet>> {
        let (key, sources_revision) = ((api.into(), name.into()), sender.sources_revision);
        if let Some(inlet) = self.inlets.get(&key).filter(|inlet| inlet.sources_revision == sources_revision) {
            return Ok(inlet);
        }
        let source = self.source(api, name).await?;
        let inlet = Arc::new(Inlet { source, api: api.into(), sources_revision, noted: AtomicI64::default() });
        self.inlets.insert(key, inlet.clone());
        Ok(inlet)
    }

    /// `newest` is the time of the latest event in the post.
    pub async fn note_post(&self, inlet: &Inlet, newest: Option<Time>) -> Result<()> {
        let second = now().micros() / SECOND;
        if inlet.noted.swap(second, Ordering::Relaxed) != second {
            sqlx::query!(
                "UPDATE sources SET last_received = now(), lag_ms = coalesce($3, lag_ms) WHERE api = $1 AND name = $2",
                inlet.api,
                inlet.source.name,
                newest.map(|newest| (now() - newest) / MILLISECOND),
            )
            .execute(&self.pool)
            .await?;
        }
        Ok(())
    }

    /// Adds to the count of events that the sender says it dropped. A week without a loss starts the count again.
    pub async fn note_lost_events(&self, inlet: &Inlet, events: u32) -> Result<()> {
        sqlx::query!(
            "UPDATE sources
             SET lost_events = $3 + CASE WHEN last_loss > current_date - $4::int THEN lost_events ELSE 0 END, last_loss = now()
             WHERE api = $1 AND name = $2",
            inlet.api,
            inlet.source.name,
            i64::from(events),
            REJECTION_DAYS,
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Notes the lines that were rejected, and those that were accepted without a field.
    pub async fn note_rejections(&self, api: &str, source: &str, tally: &Tally) -> Result<()> {
        let rejected = tally.rejected_lines().map(|(reason, lines)| (reason, lines, false));
        let unread = tally.unread_fields().map(|(reason, lines)| (reason, lines, true));
        for (reason, lines, is_field_only) in Vec::from_iter(rejected.chain(unread)) {
            sqlx::query!(
                "INSERT INTO rejections VALUES ($1, $2, current_date, $3, $4, now(), $5, $6)
                 ON CONFLICT (api, source, day, reason, is_field_only)
                 DO UPDATE SET lines = rejections.lines + $4, last_seen = now(), samples = $5",
                api,
                source,
                reason.to_string(),
                lines.count.cast_signed(),
                &Vec::from_iter(lines.samples.iter().map(|sample| sample.text.clone())),
                is_field_only,
            )
            .execute(&self.pool)
            .await?;
        }
        Ok(())
    }
}

impl Admin {
    /// It holds for events that arrive from now on. Without a key table of its own, it keeps the one that it had.
    pub async fn apply_source(&self, api: &str, source: &Source) -> Result<()> {
        let mut tx = self.pool.begin().await?;
        policies::require_api(&mut *tx, api).await?;
        let is_preset = Source::preset(&source.name).is_some_and(|preset| preset.text == source.text);
        sqlx::query!(
            "INSERT INTO sources (api, name, toml) VALUES ($1, $2, $3)
             ON CONFLICT (api, name) DO UPDATE SET toml = $3, revision = sources.revision + 1",
            api,
            source.name,
            (!is_preset).then_some(&*source.text),
        )
        .execute(&mut *tx)
        .await?;
        if source.key_table().iter().len() > 0 {
            replace_keys(&mut tx, api, &source.name, source.key_table()).await?;
        }
        NewAuditEntry::new(Action::SourceApplied, &source.name).in_api(api).record(&mut *tx, &self.actor).await?;
        Ok(tx.commit().await?)
    }

    /// Registers a source that an import brought along, unless its name is taken.
    pub async fn adopt_source(&self, api: &str, source: &Source) -> Result<()> {
        let is_known = sqlx::query_scalar!("SELECT 1 FROM sources WHERE api = $1 AND name = $2", api, source.name);
        match is_known.fetch_optional(&self.pool).await? {
            Some(_) => Ok(()),
            None => self.apply_source(api, source).await,
        }
    }

    pub async fn set_key_table(&self, api: &str, name: &str, table: &KeyTable) -> Result<()> {
        let mut tx = self.pool.begin().await?;
        require(&mut tx, api, name).await?;
        replace_keys(&mut tx, api, name, table).await?;
        let detail = format!("{name}: {}", table.iter().len());
        NewAuditEntry::new(Action::KeysLoaded, detail).in_api(api).record(&mut *tx, &self.actor).await?;
        Ok(tx.commit().await?)
    }
}

/// Registers the preset of that name if the API has no such source.
pub(crate) async fn require(tx: &mut PgConnection, api: &str, name: &str) -> Result<()> {
    policies::require_api(&mut *tx, api).await?;
    let exists = sqlx::query_scalar!(
        r#"WITH preset AS (INSERT INTO sources (api, name) SELECT $1, $2 WHERE $3 ON CONFLICT DO NOTHING)
           SELECT $3 OR EXISTS (SELECT FROM sources WHERE api = $1 AND name = $2) AS "exists!""#,
        api,
        name,
        Source::preset(name).is_some(),
    );
    exists.fetch_one(tx).await?.ok_or_else(|| no_source(api, name))
}

/// With its key table.
pub(crate) async fn load(db: impl PgExecutor<'_>, api: &str, name: &str) -> Result<Option<Source>> {
    let row = sqlx::query!(
        "SELECT toml, fingerprints, tenants FROM sources, LATERAL (
             SELECT array_agg(fingerprint) AS fingerprints, array_agg(tenant) AS tenants
             FROM source_keys WHERE api = $1 AND source = $2
         ) keys
         WHERE api = $1 AND name = $2",
        api,
        name,
    );
    let Some(row) = row.fetch_optional(db).await? else { return Ok(None) };
    let keys = row.fingerprints.into_iter().flatten().zip(row.tenants.into_iter().flatten());
    Ok(Some(parse(api, name, row.toml)?.with_key_table(keys.collect())))
}

pub(crate) fn parse(api: &str, name: &str, toml: Option<String>) -> Result<Source> {
    toml.map_or_else(|| Source::preset(name).ok_or_else(|| no_source(api, name)), |toml| Ok(toml.parse()?))
}

async fn replace_keys(tx: &mut PgConnection, api: &str, name: &str, table: &KeyTable) -> Result<()> {
    let (fingerprints, tenants): (Vec<_>, Vec<_>) = table.iter().unzip();
    // This comes first, so that two uploads take turns.
    sqlx::query!("UPDATE sources SET revision = revision + 1 WHERE api = $1 AND name = $2", api, name)
        .execute(&mut *tx)
        .await?;
    sqlx::query!("DELETE FROM source_keys WHERE api = $1 AND source = $2", api, name).execute(&mut *tx).await?;
    sqlx::query!(
        "INSERT INTO source_keys SELECT $1, $2, * FROM unnest($3::text[], $4::text[])",
        api,
        name,
        fingerprints as _,
        tenants as _
    )
    .execute(tx)
    .await?;
    Ok(())
}

pub(crate) fn no_source(api: &str, name: &str) -> Error {
    let presets = Vec::from_iter(Source::preset_names()).join(", ");
    Error::NotFound(format!(
        "`{name}` is neither a source of {api} nor a preset ({presets}); register it with `headroom source apply`"
    ))
}

/// The TOML of those of the API's sources that are not presets.
pub async fn texts(db: &mut PgConnection, api: &str) -> Result<Vec<String>> {
    let texts = sqlx::query_scalar!(r#"SELECT toml AS "toml!" FROM sources WHERE api = $1 AND toml IS NOT NULL"#, api);
    Ok(texts.fetch_all(db).await?)
}
