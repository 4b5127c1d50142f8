//! Replaces the rows that belong to some minutes, hours or days.
//!
//! A minute is often analysed again with much the same result, so only the rows that differ are written.

use std::hash::Hash;

use foldhash::HashMap;
use futures::TryStreamExt;
use headroom_model::findings::{
    AddressPart, AddressUse, Drift, Feed, FoldedIds, HitCount, HitPart, InterruptedJourneys, Misfit, RefusalSummary,
    Tally, UsagePart, Volume,
};
use headroom_model::time::{Grain, Minute, Period};
use itertools::Itertools;
use sqlx::{AssertSqlSafe, Decode, Encode, PgConnection, Postgres, Type, TypeInfo};

use super::copy::copy;
use crate::error::Result;

/// A type whose values are whole rows of a table. Its name in Postgres is the table's.
pub trait Row:
    Type<Postgres> + for<'q> Encode<'q, Postgres> + for<'r> Decode<'r, Postgres> + Hash + Eq + Send + Sync + Unpin
{
    /// The column that places a row in time.
    const TIME: &str;
    /// Whether the table also has sums by hour and day.
    const HAS_GRAIN: bool;
}

/// Lists the tables, each with its type, its [`Row::TIME`] and its [`Row::HAS_GRAIN`].
macro_rules! rows {
    ($($type:ty: $time:literal, $has_grain:literal;)*) => {
        $(impl Row for $type {
            const TIME: &str = $time;
            const HAS_GRAIN: bool = $has_grain;
        })*

        /// Deletes the rows of every grain that lie in a period.
        pub(super) async fn delete_all(tx: &mut PgConnection, api: &str, period: Period) -> Result<()> {
            $(delete::<$type>(tx, api, period).await?;)*
            Ok(())
        }
    };
}

rows! {
    AddressPart: "start", true;
    AddressUse: "start", true;
    Drift: "since", false;
    Feed: "start", true;
    FoldedIds: "start", false;
    HitPart: "last_hit", false;
    HitCount: "start", true;
    InterruptedJourneys: "start", true;
    Misfit: "start", false;
    RefusalSummary: "start", true;
    Tally: "start", false;
    UsagePart: "start", true;
    Volume: "start", true;
}

/// Replaces the rows of some stretches of time, a table at a time.
pub struct Replacement<'a> {
    tx: &'a mut PgConnection,
    api: &'a str,
    grain: Grain,
    /// The stretches that may have rows already.
    old: Vec<Period>,
}

impl<'a> Replacement<'a> {
    /// `old` must be in order.
    pub fn new(tx: &'a mut PgConnection, api: &'a str, grain: Grain, old: impl IntoIterator<Item = Period>) -> Self {
        let joined =
            old.into_iter().coalesce(|a, b| if a.to == b.from { Ok(Period { to: b.to, ..a }) } else { Err((a, b)) });
        Self { tx, api, grain, old: joined.collect() }
    }

    /// Starts on minutes that have been analysed, by giving them these volumes. A minute's volume is always written
    /// anew, which tells readers that its usage may have changed.
    pub async fn of_minutes(
        tx: &'a mut PgConnection,
        api: &'a str,
        minutes: &[Minute],
        volumes: Vec<&Volume>,
    ) -> Result<Self> {
        let analysed_before = sqlx::query_scalar!(
            r#"DELETE FROM volume WHERE api = $1 AND grain = 'minute' AND start = ANY($2) RETURNING start AS "minute: Minute""#,
            api,
            minutes as _,
        );
        let analysed_before = analysed_before.fetch_all(&mut *tx).await?.into_iter().sorted();
        copy(tx, volumes).await?;
        Ok(Self::new(tx, api, Grain::Minute, analysed_before.map(Minute::period)))
    }

    /// Makes these the table's rows.
    pub async fn with<R: Row>(&mut self, mut rows: Vec<&R>) -> Result<()> {
        if self.old.is_empty() {
            return copy(self.tx, rows).await;
        }
        // Two requests can be alike in every stored field.
        let mut missing = HashMap::<&R, usize>::default();
        rows.iter().for_each(|&row| *missing.entry(row).or_default() += 1);
        let mut take = |row: &R| missing.get_mut(row).filter(|count| **count > 0).map(|count| *count -= 1).is_some();

        // A plain range for each stretch, because a join would leave the planner free to read every row.
        let table = R::type_info().name().to_owned();
        let select =
            format!("SELECT ctid::text, old FROM {table} old WHERE {}", condition::<R>(&format!("'{}'", self.grain)));
        let mut outdated = Vec::new();
        for period in &self.old {
            let query = sqlx::query_as::<_, (String, R)>(AssertSqlSafe(&*select));
            let mut stored = query.bind(self.api).bind(period.from).bind(period.to).fetch(&mut *self.tx);
            while let Some((place, row)) = stored.try_next().await? {
                if !take(&row) {
                    outdated.push(place);
                }
            }
        }
        if !outdated.is_empty() {
            let delete = format!("DELETE FROM {table} WHERE ctid = ANY($1::tid[])");
            sqlx::query(AssertSqlSafe(delete)).bind(outdated).execute(&mut *self.tx).await?;
        }
        rows.retain(|row| take(row));
        copy(self.tx, rows).await
    }
}

/// The rows of one grain in some periods, from a table that has grains.
pub async fn fetch<R: Row>(db: &mut PgConnection, api: &str, grain: Grain, periods: &[Period]) -> Result<Vec<R>> {
    let table = R::type_info().name().to_owned();
    // The offset keeps the planner from making a join that reads every row.
    let select = format!(
        "SELECT whole FROM unnest($2::timestamptz[], $3::timestamptz[]) AS period (since, until), LATERAL (
             SELECT {table} AS whole FROM {table} WHERE api = $1 AND grain = $4 AND start >= since AND start < until OFFSET 0
         ) found"
    );
    let (froms, tos): (Vec<_>, Vec<_>) = periods.iter().map(|period| (period.from, period.to)).unzip();
    Ok(sqlx::query_scalar(AssertSqlSafe(select)).bind(api).bind(froms).bind(tos).bind(grain).fetch_all(db).await?)
}

async fn delete<R: Row>(tx: &mut PgConnection, api: &str, period: Period) -> Result<()> {
    let every_grain = "ANY(enum_range(NULL::grain))";
    let delete = format!("DELETE FROM {} WHERE {}", R::type_info().name(), condition::<R>(every_grain));
    sqlx::query(AssertSqlSafe(delete)).bind(api).bind(period.from).bind(period.to).execute(tx).await?;
    Ok(())
}

/// Finds the rows of the API `$1` from the time `$2` up to `$3`. `grain` is SQL.
fn condition<R: Row>(grain: &str) -> String {
    let of_grain = if R::HAS_GRAIN { format!(" AND grain = {grain}") } else { String::new() };
    format!("api = $1 AND {time} >= $2 AND {time} < $3{of_grain}", time = R::TIME)
}
