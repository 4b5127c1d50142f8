//! Fetches the parts that may hold some hits. The caller tests each hit in them.

use futures::TryStreamExt;
use futures::stream::BoxStream;
use headroom_model::findings::{Hit, HitPart, SearchTerm};
use headroom_model::time::{MINUTE, Period, Time};
use sqlx::PgConnection;

use super::Reader;
use crate::database::Transaction;
use crate::error::Result;

/// What is known of the hits that are wanted.
#[derive(Debug, Clone)]
pub(crate) struct Sought<'a> {
    pub period: Period,
    /// Their [`Hit::party`].
    pub party: Option<&'a str>,
    pub is_rate_limited: Option<bool>,
    /// Each has all these texts, in one field or another.
    pub names: Vec<&'a str>,
    /// Each has one of these terms, if any are given.
    pub terms: Vec<SearchTerm>,
}

/// Some of the parts that are sought, the latest first.
#[derive(Debug, Clone, Copy)]
pub(super) struct Latest {
    /// Their last hits are earlier than this.
    pub before: Time,
    /// There are more if several end at one instant.
    pub count: i64,
}

impl Sought<'_> {
    pub const fn during(period: Period) -> Self {
        Self { period, party: None, is_rate_limited: None, names: Vec::new(), terms: Vec::new() }
    }

    /// No part that is sought has a hit this late. A part never crosses the end of a minute.
    pub const fn end_of_parts(&self) -> Time {
        self.period.to.ceil(MINUTE)
    }
}

impl Reader {
    /// Gives `take` the period's hits from every part that is sought. Some may be none of those wanted.
    pub(crate) async fn for_each_hit(&self, sought: &Sought<'_>, mut take: impl FnMut(Hit)) -> Result<()> {
        let mut tx = self.snapshot_for(sought).await?;
        let mut parts = fetch(&mut tx, self.api(), sought, Latest { before: sought.end_of_parts(), count: i64::MAX });
        while let Some(part) = parts.try_next().await? {
            part.hits()?.into_iter().filter(|hit| sought.period.contains(hit.ts)).for_each(&mut take);
        }
        drop(parts);
        Ok(tx.commit().await?)
    }

    /// A transaction in which several fetches see the same parts, even if a minute is analysed again meanwhile.
    pub(super) async fn snapshot_for(&self, sought: &Sought<'_>) -> Result<Transaction> {
        // Only a bitmap scan can use the index of terms.
        let begin = if sought.terms.is_empty() {
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        } else {
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL enable_bitmapscan = on"
        };
        Ok(self.pool.begin_with(begin).await?)
    }
}

pub(super) fn fetch<'c>(
    tx: &'c mut PgConnection,
    api: &str,
    sought: &Sought,
    latest: Latest,
) -> BoxStream<'c, sqlx::Result<HitPart>> {
    let has_terms = !sought.terms.is_empty();
    // The planner keeps only the branch that can give rows. The offset holds the second to the index of terms.
    let parts = sqlx::query_scalar!(
        r#"SELECT ROW(found.*)::hit_parts AS "part!: HitPart" FROM (
               SELECT * FROM (
                   SELECT * FROM hit_parts WHERE NOT $8
                   UNION ALL
                   (SELECT * FROM hit_parts WHERE $8 AND buckets && $9 AND hashes && $10 OFFSET 0)
               ) parts
               WHERE api = $1 AND last_hit >= $2 AND first_hit < $3 AND last_hit < $4
                 AND ($5::text IS NULL OR party = $5)
                 AND ($6::boolean IS NULL OR is_rate_limited = $6)
                 AND (cardinality($7::text[]) = 0 OR names @> $7)
               ORDER BY last_hit DESC FETCH FIRST $11 ROWS WITH TIES
           ) found"#,
        api,
        sought.period.from,
        sought.period.to,
        latest.before,
        sought.party,
        sought.is_rate_limited,
        &sought.names as _,
        has_terms,
        &Vec::from_iter(sought.terms.iter().map(|term| term.bucket())),
        &Vec::from_iter(sought.terms.iter().map(|term| term.hash())),
        latest.count,
    );
    parts.fetch(tx)
}
