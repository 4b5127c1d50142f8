//! Joins anew the episodes that touch the analysed minutes.

use headroom_engine::{EPISODE_GAP, Episode, MINUTE, Minute};
use sqlx::PgConnection;

use super::Reach;
use crate::Result;

pub(super) async fn replace(
    tx: &mut PgConnection,
    api: &str,
    minutes: &[Minute],
    new_parts: Vec<Episode>,
) -> Result<()> {
    sqlx::query!(
        "DELETE FROM episode_parts USING unnest($2::timestamptz[]) AS minute
         WHERE api = $1 AND first_hit >= minute AND first_hit < minute + interval '1 minute'",
        api,
        minutes as _,
    )
    .execute(&mut *tx)
    .await?;

    // A new hit can join any episode within a gap of its minute.
    let near = Reach::of(minutes.iter().copied(), EPISODE_GAP / MINUTE, EPISODE_GAP / MINUTE + 1);
    let mut parts = sqlx::query_scalar!(
        r#"WITH undone AS (
               DELETE FROM episodes USING unnest($2::timestamptz[], $3::timestamptz[]) AS near (first, last)
               WHERE api = $1 AND last_hit >= first AND first_hit <= last
               RETURNING limit_name, subject, first_hit, last_hit
           )
           SELECT ROW(part.*)::episodes AS "part!" FROM undone JOIN episode_parts part
           ON part.api = $1 AND part.limit_name = undone.limit_name AND part.subject = undone.subject
              AND part.first_hit BETWEEN undone.first_hit AND undone.last_hit"#,
        api,
        near.firsts as _,
        near.lasts as _,
    )
    .fetch_all(&mut *tx)
    .await?;

    parts.extend_from_slice(&new_parts);
    sqlx::query!(
        "WITH parts AS (INSERT INTO episode_parts SELECT * FROM unnest($1::episodes[]))
         INSERT INTO episodes SELECT * FROM unnest($2::episodes[])",
        new_parts as _,
        Episode::join(parts) as _,
    )
    .execute(tx)
    .await?;
    Ok(())
}
