//! Stores what each minute hands on to later ones, and marks the minutes that a change in it outdates.

use std::collections::BTreeMap;

use headroom_analysis::carry::Carry;
use headroom_analysis::draft::Draft;
use headroom_model::time::Minute;
use sqlx::{PgConnection, PgExecutor};

use crate::error::Result;

/// A change usually lasts about as long as a request counts, so that many minutes are marked at
/// once, within these bounds. If it lasts longer, their analysis marks more.
const FEWEST_MARKED: i64 = 5;
const MOST_MARKED: i64 = 120;

/// Carries by the minute at whose end they were taken. Every minute with events has one.
#[derive(Debug, Default)]
pub(crate) struct Carries(BTreeMap<Minute, Carry>);

impl Carries {
    /// The stored carries that `minutes` start from, leaving out those that they are about to replace.
    pub async fn fetch(db: impl PgExecutor<'_>, api: &str, minutes: &[Minute]) -> Result<Self> {
        let sources = Vec::from_iter(minutes.iter().copied().map(Carry::source_for));
        let rows = sqlx::query!(
            r#"SELECT minute AS "minute: Minute", state FROM carries
               WHERE api = $1 AND minute <> ALL($3) AND minute IN (
                   SELECT (SELECT max(minute) FROM carries WHERE api = $1 AND minute <= source)
                   FROM unnest($2::timestamptz[]) AS source
               )"#,
            api,
            sources as _,
            minutes as _,
        );
        let rows = rows.fetch_all(db).await?;
        Ok(Self(rows.iter().map(|row| Ok((row.minute, postcard::from_bytes(&row.state)?))).collect::<Result<_>>()?))
    }

    /// The last that was taken at or before the end of `minute`.
    pub async fn latest(db: impl PgExecutor<'_>, api: &str, minute: Minute) -> Result<Option<Carry>> {
        let state = sqlx::query_scalar!(
            "SELECT state FROM carries WHERE api = $1 AND minute <= $2 ORDER BY minute DESC LIMIT 1",
            api,
            minute.start(),
        );
        Ok(state.fetch_optional(db).await?.map(|state| postcard::from_bytes(&state)).transpose()?)
    }

    pub fn before(&self, minute: Minute) -> &Carry {
        self.0.range(..=Carry::source_for(minute)).next_back().map_or(Carry::NONE, |(_, carry)| carry)
    }

    /// Drafts must come in order, so what this one could not have started from is of no more use.
    pub fn add(&mut self, draft: &Draft) {
        let source = self.0.range(..=Carry::source_for(draft.minute)).next_back().map(|(&source, _)| source);
        self.0.retain(|&minute, _| Some(minute) >= source);
        self.0.insert(draft.minute, draft.carry.clone());
    }
}

/// Gives whether it marked any minute. Those in `analysed` have the new carries already.
pub(super) async fn replace(
    tx: &mut PgConnection,
    api: &str,
    drafts: &[Draft],
    analysed: &[Minute],
    reach_minutes: i64,
) -> Result<bool> {
    let minutes = Vec::from_iter(drafts.iter().map(|draft| draft.minute));
    let states = drafts.iter().map(|draft| postcard::to_stdvec(&draft.carry)).collect::<Result<Vec<_>, _>>()?;
    // The minute just after replays this one's events, so the two that follow it are the ones that read its carry.
    let marked = sqlx::query!(
        "WITH changed AS (
             INSERT INTO carries SELECT $1, * FROM unnest($2::timestamptz[], $3::bytea[])
             ON CONFLICT (api, minute) DO UPDATE SET state = excluded.state WHERE carries.state <> excluded.state
             RETURNING minute
         )
         INSERT INTO marks SELECT DISTINCT $1, later.minute FROM changed,
             LATERAL (SELECT minute FROM carries WHERE api = $1 AND minute > changed.minute + interval '1 minute'
                      ORDER BY minute LIMIT 2) reader,
             LATERAL (SELECT minute FROM carries WHERE api = $1 AND minute >= reader.minute
                      ORDER BY minute LIMIT $5) later
         WHERE reader.minute <> ALL($4)",
        api,
        minutes as _,
        &states,
        analysed as _,
        reach_minutes.clamp(FEWEST_MARKED, MOST_MARKED),
    );
    Ok(marked.execute(tx).await?.rows_affected() > 0)
}
