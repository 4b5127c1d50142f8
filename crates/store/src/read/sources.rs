//! How each of an API's sources is doing.

use headroom_engine::{Coverage, Identity, Lack, Period, SourceId, Time};
use headroom_formats::Source;
use serde::Serialize;

use super::{Buckets, StaffReader};
use crate::Result;
use crate::sources::{self, REJECTION_DAYS};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct SourceHealth {
    pub name: String,
    pub format: String,
    pub identity: Identity,
    pub coverage: Coverage,
    /// Rows in its key table.
    pub keys: i64,
    /// The latest post, and how old its newest event was. Imports set neither.
    pub last_received: Option<Time>,
    pub lag_ms: Option<i64>,
    /// Its distinct events in the period.
    pub events: i64,
    /// What some of those lack, the costliest first.
    pub lacks: Vec<LackTotal>,
    /// Of the last seven days, whatever the period; the latest first.
    pub rejections: Vec<Rejection>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct LackTotal {
    pub lack: Lack,
    pub events: i64,
    /// The 429s among them that were given no limit, where the lack can be why.
    pub open_verdicts: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Rejection {
    pub reason: String,
    pub lines: i64,
    pub last_seen: Time,
    /// With all but their outline blanked.
    pub samples: Vec<String>,
}

impl SourceHealth {
    pub fn unmatched(&self) -> i64 {
        self.lacks.iter().find(|total| total.lack == Lack::Route).map_or(0, |total| total.events)
    }

    pub fn rejected(&self) -> i64 {
        self.rejections.iter().map(|rejection| rejection.lines).sum()
    }
}

impl StaffReader {
    /// The busiest first.
    pub async fn sources(&self, period: Period) -> Result<Vec<SourceHealth>> {
        let (api, spans) = (self.api(), self.spans(period));
        let registered = sqlx::query!(
            r#"SELECT name, toml, last_received, lag_ms,
                      (SELECT count(*) FROM source_keys WHERE api = $1 AND source = name) AS "keys!"
               FROM sources WHERE api = $1 ORDER BY name"#,
            api,
        );
        let feeds = sqlx::query!(
            r#"SELECT source AS "source!", lack, sum(events)::bigint AS "events!", sum(open_verdicts)::bigint AS "open_verdicts!"
               FROM feeds_in($1, $2) GROUP BY 1, 2 ORDER BY 4 DESC, 2"#,
            api,
            spans as _,
        );
        let rejections = sqlx::query!(
            r#"SELECT source, reason, lines AS "lines!", last_seen, samples FROM (
                   SELECT DISTINCT ON (source, reason) source, reason, last_seen, samples,
                          (sum(lines) OVER (PARTITION BY source, reason))::bigint AS lines
                   FROM rejections WHERE api = $1 AND day > current_date - $2::int ORDER BY source, reason, day DESC
               ) latest ORDER BY last_seen DESC, lines DESC"#,
            api,
            REJECTION_DAYS,
        );
        let (registered, feeds, mut rejections) = tokio::try_join!(
            registered.fetch_all(&self.pool),
            feeds.fetch_all(&self.pool),
            rejections.fetch_all(&self.pool)
        )?;

        let mut all = Vec::new();
        for row in registered {
            let source = sources::parse(api, &row.name, row.toml)?;
            let feeds = feeds.iter().filter(|feed| feed.source == stored_id(&source.name));
            let lacks = feeds.clone().filter_map(|feed| {
                Some(LackTotal { lack: feed.lack?, events: feed.events, open_verdicts: feed.open_verdicts })
            });
            let rejections = rejections.extract_if(.., |rejection| rejection.source == source.name);
            all.push(SourceHealth {
                identity: source.identity(),
                coverage: source.coverage(),
                keys: row.keys,
                last_received: row.last_received,
                lag_ms: row.lag_ms,
                events: feeds.filter(|feed| feed.lack.is_none()).map(|feed| feed.events).sum(),
                lacks: lacks.collect(),
                rejections: Vec::from_iter(rejections.map(|row| Rejection {
                    reason: row.reason,
                    lines: row.lines,
                    last_seen: row.last_seen,
                    samples: row.samples,
                })),
                name: source.name,
                format: source.format,
            });
        }
        all.sort_by_key(|source| std::cmp::Reverse((source.events, source.last_received)));
        Ok(all)
    }

    /// One of the API's sources, or else a preset.
    pub async fn source(&self, name: &str) -> Result<Source> {
        sources::load(&self.pool, self.api(), name).await?.map_or_else(|| sources::parse(self.api(), name, None), Ok)
    }

    /// The start of each bucket that has events, and how many.
    pub async fn source_volume(&self, buckets: Buckets, name: &str) -> Result<Vec<(Time, i64)>> {
        let rows = sqlx::query!(
            r#"SELECT date_bin($3, start, 'epoch') AS "start!", sum(events)::bigint AS "events!"
               FROM feeds_in($1, $2) WHERE source = $4 AND lack IS NULL GROUP BY 1 ORDER BY 1"#,
            self.api(),
            self.bucket_spans(buckets) as _,
            buckets.interval(),
            stored_id(name),
        );
        Ok(rows.fetch_all(&self.pool).await?.into_iter().map(|row| (row.start, row.events)).collect())
    }
}

fn stored_id(name: &str) -> i64 {
    SourceId::of(name).0.into()
}
