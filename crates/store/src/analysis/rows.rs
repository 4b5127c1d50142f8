//! Replaces the rows that belong to single minutes.

use headroom_engine::Findings;
use itertools::Itertools;
use sqlx::PgConnection;

use crate::Result;

/// Keeps each statement's parameters to a few megabytes.
const ROWS_AT_A_TIME: usize = 20_000;

pub(super) async fn replace(tx: &mut PgConnection, api: &str, findings: &[Findings]) -> Result<()> {
    let minutes = findings.iter().map(|found| found.minute).collect_vec();
    let replaced = sqlx::query_scalar!(
        "DELETE FROM volume WHERE api = $1 AND grain = 'minute' AND start = ANY($2) RETURNING start",
        api,
        minutes as _
    );
    // Only a minute that has been analysed before has other rows.
    let replaced = replaced.fetch_all(&mut *tx).await?;
    sqlx::query!(
        "WITH hits AS (
             DELETE FROM hits USING unnest($2::timestamptz[]) AS minute
             WHERE api = $1 AND ts >= minute AND ts < minute + interval '1 minute'
         ),
         hit_counts AS (DELETE FROM hit_counts WHERE api = $1 AND grain = 'minute' AND start = ANY($2)),
         usage AS (DELETE FROM usage WHERE api = $1 AND grain = 'minute' AND start = ANY($2)),
         addresses AS (DELETE FROM addresses WHERE api = $1 AND grain = 'minute' AND start = ANY($2))
         DELETE FROM tallies WHERE api = $1 AND start = ANY($2)",
        api,
        replaced as _,
    )
    .execute(&mut *tx)
    .await?;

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
    Ok(())
}
