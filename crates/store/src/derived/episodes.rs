//! Joins anew the episodes whose parts have changed.

use foldhash::HashSet;
use headroom_model::findings::Episode;
use headroom_model::time::Minute;
use sqlx::PgConnection;

use crate::error::Result;
use crate::minute_ranges::MinuteRanges;

/// `minutes` must be in order.
pub async fn replace(tx: &mut PgConnection, api: &str, minutes: &[Minute], mut new_parts: Vec<Episode>) -> Result<()> {
    // The offsets here keep the planner from making joins that read every part.
    let old_parts = sqlx::query!(
        r#"SELECT place AS "place!", part AS "part!" FROM unnest($2::timestamptz[]) AS minute, LATERAL (
               SELECT ctid::text AS place, ROW(episode_parts.*)::episodes AS part FROM episode_parts
               WHERE api = $1 AND first_hit >= minute AND first_hit < minute + interval '1 minute' OFFSET 0
           ) found"#,
        api,
        minutes as _,
    );
    let old_parts = old_parts.fetch_all(&mut *tx).await?;

    // A join reads every minute of its episode, and most of a live minute's parts come out as they were.
    let old = HashSet::from_iter(old_parts.iter().map(|old| &old.part));
    let changed = HashSet::from_iter(old.symmetric_difference(&new_parts.iter().collect()).map(|part| counter(part)));
    let has_changed = |part: &Episode| changed.contains(&counter(part));
    new_parts.retain(has_changed);
    let old_parts = Vec::from_iter(old_parts.into_iter().filter(|old| has_changed(&old.part)));
    let outdated = Vec::from_iter(old_parts.iter().map(|old| old.place.clone()));
    sqlx::query!("DELETE FROM episode_parts WHERE ctid = ANY($1::text[]::tid[])", &outdated).execute(&mut *tx).await?;

    // A part can join an episode that was still open at its minute, and any that began while the part was.
    let changed_parts = old_parts.iter().map(|old| &old.part).chain(&new_parts);
    let minutes_open = changed_parts.map(|part| part.open_until.minute().since(part.first_hit.minute()) + 1);
    let near = MinuteRanges::of(minutes.iter().copied(), 0, minutes_open.max().unwrap_or(0));
    let mut parts = sqlx::query_scalar!(
        r#"WITH undone AS (
               DELETE FROM episodes USING unnest($2::timestamptz[], $3::timestamptz[]) AS near (first, last)
               WHERE api = $1 AND open_until >= first AND first_hit <= last AND limit_name || ' ' || subject = ANY($4)
               RETURNING limit_name, subject, first_hit, last_hit
           )
           SELECT ROW(part.*)::episodes AS "part!" FROM undone, LATERAL (
               SELECT * FROM episode_parts
               WHERE api = $1 AND limit_name = undone.limit_name AND subject = undone.subject
                 AND first_hit BETWEEN undone.first_hit AND undone.last_hit OFFSET 0
           ) part"#,
        api,
        near.firsts as _,
        near.lasts as _,
        &Vec::from_iter(changed),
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

/// One text, so that Postgres can look it up in a hash of them all.
fn counter(part: &Episode) -> String {
    format!("{} {}", part.limit, part.subject)
}
