//! Links stored hits again, once other minutes have more to say of their journeys.

use headroom_analysis::link::Linked;
use headroom_model::time::Minute;
use itertools::Itertools;

use super::linking::Indexes;
use super::stored::Stored;
use crate::compute;
use crate::error::Result;

/// `minutes` must be in order.
pub(super) async fn relink(stored: &mut Stored<'_>, indexes: &mut Indexes, minutes: &[Minute]) -> Result<Vec<Linked>> {
    let Stored { tx, api, .. } = stored;
    let groundwork = sqlx::query!(
        r#"SELECT minute AS "minute: Minute", groundwork FROM links WHERE api = $1 AND minute = ANY($2) ORDER BY minute"#,
        *api,
        minutes as _,
    );
    // The offset keeps the planner from making a join that reads every hit.
    let hits = sqlx::query_scalar!(
        r#"SELECT hit AS "hit!" FROM unnest($2::timestamptz[]) AS minute, LATERAL (
               SELECT hits AS hit FROM hits WHERE api = $1 AND ts >= minute AND ts < minute + interval '1 minute' OFFSET 0
           ) found"#,
        *api,
        minutes as _,
    );
    let addresses = sqlx::query_scalar!(
        r#"SELECT addresses AS "address!" FROM addresses WHERE api = $1 AND grain = 'minute' AND start = ANY($2) AND refused > 0"#,
        *api,
        minutes as _,
    );
    let groundwork = groundwork.fetch_all(&mut **tx).await?;
    let mut hits = hits.fetch_all(&mut **tx).await?.into_iter().into_group_map_by(|hit| hit.ts.minute());
    let addresses =
        addresses.fetch_all(&mut **tx).await?.into_iter().into_group_map_by(|address| address.start.minute());
    let journeys = indexes.journeys_around(stored, minutes.iter().copied()).await?;
    compute(move || {
        let link = groundwork.iter().map(|row| {
            let (hits, addresses) = (hits.remove(&row.minute), addresses.get(&row.minute).map(Vec::as_slice));
            let groundwork = postcard::from_bytes(&row.groundwork)?;
            Ok(Linked::new(row.minute, hits.unwrap_or_default(), addresses.unwrap_or_default(), groundwork, &journeys))
        });
        link.collect()
    })
    .await
}
