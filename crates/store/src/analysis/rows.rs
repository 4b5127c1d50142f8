//! Replaces the rows that belong to single minutes.

use std::hash::Hash;

use foldhash::HashMap;
use futures::TryStreamExt;
use headroom_analysis::draft::Findings;
use headroom_analysis::link::Linked;
use headroom_model::time::Minute;
use itertools::Itertools;
use sqlx::{AssertSqlSafe, Decode, Encode, PgConnection, Postgres, Type, TypeInfo};

use super::Reach;
use super::copy::copy;
use crate::error::Result;

// What finds a table's rows from one time up to another.
const BY_TS: &str = "ts >= $2 AND ts < $3";
const BY_START: &str = "start >= $2 AND start < $3";
const BY_SINCE: &str = "since >= $2 AND since < $3";
const BY_MINUTE: &str = "grain = 'minute' AND start >= $2 AND start < $3";

pub(super) async fn replace(tx: &mut PgConnection, api: &str, findings: &[Findings]) -> Result<()> {
    // A minute's volume is always written anew, which tells readers that its usage may have changed.
    let analysed_before = sqlx::query_scalar!(
        r#"DELETE FROM volume WHERE api = $1 AND grain = 'minute' AND start = ANY($2) RETURNING start AS "minute: Minute""#,
        api,
        findings.iter().map(|found| found.minute).collect_vec() as _,
    );
    let old = Reach::of(analysed_before.fetch_all(&mut *tx).await?.into_iter().sorted(), 0, 0);
    copy(tx, findings.iter().map(|found| &found.volume).collect()).await?;
    let mut tables = Tables { tx, api, old };
    tables.replace(BY_START, findings.iter().map(|found| &found.tallies).collect()).await?;
    tables.replace(BY_START, findings.iter().map(|found| &found.misfits).collect()).await?;
    tables.replace(BY_SINCE, findings.iter().map(|found| &found.drift).collect()).await?;
    tables.replace(BY_MINUTE, findings.iter().map(|found| &found.usage).collect()).await?;
    tables.replace(BY_MINUTE, findings.iter().map(|found| &found.addresses).collect()).await?;
    tables.replace(BY_MINUTE, findings.iter().map(|found| &found.feeds).collect()).await?;
    tables.replace_linked(&Vec::from_iter(findings.iter().map(|found| &found.linked))).await
}

pub(super) async fn replace_linked(tx: &mut PgConnection, api: &str, relinked: &[Linked]) -> Result<()> {
    let old = Reach::of(relinked.iter().map(|linked| linked.minute), 0, 0);
    Tables { tx, api, old }.replace_linked(&Vec::from_iter(relinked)).await
}

struct Tables<'a> {
    tx: &'a mut PgConnection,
    api: &'a str,
    /// The minutes that have rows already.
    old: Reach,
}

impl Tables<'_> {
    async fn replace_linked(&mut self, all: &[&Linked]) -> Result<()> {
        self.replace(BY_TS, all.iter().map(|linked| &linked.hits).collect()).await?;
        self.replace(BY_MINUTE, all.iter().map(|linked| &linked.hit_counts).collect()).await?;
        self.replace(BY_MINUTE, all.iter().map(|linked| &linked.harms).collect()).await?;
        self.replace(BY_MINUTE, all.iter().map(|linked| &linked.blockages).collect()).await
    }

    /// A live minute is analysed again and again with much the same result, so only the rows that differ are written.
    async fn replace<Row>(&mut self, within: &'static str, by_minute: Vec<&Vec<Row>>) -> Result<()>
    where
        Row: Type<Postgres> + for<'q> Encode<'q, Postgres> + for<'r> Decode<'r, Postgres>,
        Row: Hash + Eq + Send + Sync + Unpin,
    {
        let (table, mut fresh) = (Row::type_info(), by_minute.into_iter().flatten().collect_vec());
        if !self.old.firsts.is_empty() {
            let table = table.name();
            // Two requests can be alike in every stored field.
            let mut missing = HashMap::<&Row, usize>::default();
            fresh.iter().for_each(|&row| *missing.entry(row).or_default() += 1);
            let mut take =
                |row: &Row| missing.get_mut(row).filter(|count| **count > 0).map(|count| *count -= 1).is_some();

            // A plain range for each run, because a join would leave the planner free to read every row.
            let select = format!("SELECT ctid::text, old FROM {table} old WHERE api = $1 AND {within}");
            let mut outdated = Vec::new();
            for (first, last) in self.old.firsts.iter().zip(&self.old.lasts) {
                let query = sqlx::query_as::<_, (String, Row)>(AssertSqlSafe(&*select));
                let mut stored = query.bind(self.api).bind(first).bind(last.plus(1)).fetch(&mut *self.tx);
                while let Some((place, row)) = stored.try_next().await? {
                    outdated.extend((!take(&row)).then_some(place));
                }
            }
            fresh.retain(|row| take(row));
            if !outdated.is_empty() {
                let delete = format!("DELETE FROM {table} WHERE ctid = ANY($1::tid[])");
                sqlx::query(AssertSqlSafe(delete)).bind(outdated).execute(&mut *self.tx).await?;
            }
        }
        copy(self.tx, fresh).await
    }
}
