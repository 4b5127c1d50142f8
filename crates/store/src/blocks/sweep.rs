//! Goes through a long period's blocks, a few at a time, to read or rewrite them.

use headroom_model::event::Event;
use headroom_model::time::{Minute, Period};
use itertools::Itertools;
use sqlx::{PgConnection, PgExecutor};

use super::columns::Rows;
use super::{Batch, Block, fetch};
use crate::error::Result;

const EVENTS_AT_A_TIME: i64 = 200_000;
const MINUTES_AT_A_TIME: usize = 720;

/// The minutes that have events, in order, in groups that are small enough to hold in memory.
pub(crate) async fn groups(db: impl PgExecutor<'_>, api: &str, period: Period) -> Result<Vec<Vec<Minute>>> {
    let rows = sqlx::query!(
        r#"SELECT minute AS "minute: Minute", sum(events)::bigint AS "events!" FROM blocks
           WHERE api = $1 AND minute >= $2 AND minute < $3 GROUP BY minute ORDER BY minute"#,
        api,
        period.from.minute().start(),
        period.to,
    );
    let singles = rows.fetch_all(db).await?.into_iter().map(|row| (vec![row.minute], row.events));
    let groups = singles.coalesce(|(mut minutes, events), next| {
        if events + next.1 > EVENTS_AT_A_TIME || minutes.len() == MINUTES_AT_A_TIME {
            return Err(((minutes, events), next));
        }
        minutes.extend(next.0);
        Ok((minutes, events + next.1))
    });
    Ok(groups.map(|(minutes, _)| minutes).collect())
}

/// Without their neighbours'. `minutes` must be in order.
pub(crate) async fn blocks_of(db: impl PgExecutor<'_>, api: &str, minutes: &[Minute]) -> Result<Vec<Block>> {
    let fetched = fetch(db, api, minutes).await?.into_values().flatten();
    Ok(fetched.filter(|block| minutes.binary_search(&block.minute()).is_ok()).collect())
}

/// In place, so that each keeps the time at which it was received. Its new id tells workers that theirs is out of date.
pub(crate) async fn overwrite(tx: &mut PgConnection, api: &str, blocks: &[Block]) -> Result<()> {
    for block in blocks {
        sqlx::query!(
            "UPDATE blocks SET parquet = $4, id = DEFAULT WHERE api = $1 AND minute = $2 AND id = $3",
            api,
            block.minute().start(),
            block.id,
            &block.parquet[..],
        )
        .execute(&mut *tx)
        .await?;
    }
    Ok(())
}

impl Block {
    pub(crate) fn for_each_event(&self, mut visit: impl FnMut(&Event)) -> Result<()> {
        self.rows()?.iter().flat_map(Rows::events).for_each(|event| visit(&event));
        Ok(())
    }

    /// With only the wanted events, or nothing if there is none.
    pub(crate) fn filtered(&self, is_wanted: impl Fn(&Event) -> bool) -> Result<Option<Self>> {
        let rows = self.rows()?;
        let batch = Batch::from_iter(rows.iter().flat_map(Rows::events).filter(is_wanted));
        Ok(batch.encode()?.pop().map(|block| Self { part: self.part, ..block }))
    }

    /// `rewrite` adds each event's replacement, of the same time and source, and says whether it differs.
    pub(crate) fn rewritten(&self, mut rewrite: impl FnMut(&Event, &mut Batch) -> bool) -> Result<Option<Self>> {
        let (mut batch, mut differs) = (Batch::default(), false);
        self.for_each_event(|event| differs |= rewrite(event, &mut batch))?;
        let mut blocks = if differs { batch.encode()? } else { Vec::new() };
        Ok(blocks.pop().map(|block| Self { id: self.id, part: self.part, ..block }))
    }
}
