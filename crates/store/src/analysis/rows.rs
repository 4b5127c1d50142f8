//! Replaces the rows that belong to single minutes.

use headroom_engine::{Findings, Minute};
use itertools::Itertools;
use sqlx::PgConnection;

use super::Reach;
use crate::Result;

/// Keeps each statement's parameters to a few megabytes.
const ROWS_AT_A_TIME: usize = 20_000;

pub(super) async fn replace(tx: &mut PgConnection, api: &str, findings: &[Findings]) -> Result<()> {
    delete(tx, api, &findings.iter().map(|found| found.minute).collect_vec()).await?;
    macro_rules! insert {
        ($sql:literal, $rows:expr) => {
            for rows in findings.iter().flat_map($rows).collect_vec().chunks(ROWS_AT_A_TIME) {
                sqlx::query!($sql, rows as _).execute(&mut *tx).await?;
            }
        };
    }
    insert!("INSERT INTO volume SELECT * FROM unnest($1::volume[])", |found| [&found.volume]);
    insert!("INSERT INTO hits SELECT * FROM unnest($1::hits[])", |found| &found.hits);
    insert!("INSERT INTO hit_counts SELECT * FROM unnest($1::hit_counts[])", |found| &found.hit_counts);
    insert!("INSERT INTO usage SELECT * FROM unnest($1::usage[])", |found| &found.usage);
    insert!("INSERT INTO addresses SELECT * FROM unnest($1::addresses[])", |found| &found.addresses);
    insert!("INSERT INTO tallies SELECT * FROM unnest($1::tallies[])", |found| &found.tallies);
    insert!("INSERT INTO feeds SELECT * FROM unnest($1::feeds[])", |found| &found.feeds);
    insert!("INSERT INTO drift SELECT * FROM unnest($1::drift[])", |found| &found.drift);
    Ok(())
}

async fn delete(tx: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<()> {
    let volumes = sqlx::query_scalar!(
        r#"DELETE FROM volume WHERE api = $1 AND grain = 'minute' AND start = ANY($2) RETURNING start AS "minute: Minute""#,
        api,
        minutes as _,
    );
    // Only a minute that has been analysed before has other rows.
    let replaced = volumes.fetch_all(&mut *tx).await?.into_iter().sorted().collect_vec();
    // A plain range for each run, because a join would leave the planner free to read every hit.
    let Reach { firsts, lasts } = Reach::of(replaced, 0, 0);
    for (first, last) in firsts.into_iter().zip(lasts) {
        sqlx::query!(
            "WITH hits AS (DELETE FROM hits WHERE api = $1 AND ts >= $2 AND ts < $3),
                  hit_counts AS (DELETE FROM hit_counts WHERE api = $1 AND grain = 'minute' AND start >= $2 AND start < $3),
                  usage AS (DELETE FROM usage WHERE api = $1 AND grain = 'minute' AND start >= $2 AND start < $3),
                  feeds AS (DELETE FROM feeds WHERE api = $1 AND grain = 'minute' AND start >= $2 AND start < $3),
                  addresses AS (DELETE FROM addresses WHERE api = $1 AND grain = 'minute' AND start >= $2 AND start < $3),
                  drift AS (DELETE FROM drift WHERE api = $1 AND since >= $2 AND since < $3)
             DELETE FROM tallies WHERE api = $1 AND start >= $2 AND start < $3",
            api,
            first.start(),
            last.period().to,
        )
        .execute(&mut *tx)
        .await?;
    }
    Ok(())
}
