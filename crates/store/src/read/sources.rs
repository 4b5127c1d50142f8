//! How each of an API's sources is doing.

use headroom_formats::hosts::Hosts;
use headroom_formats::source::Source;
use headroom_model::findings::Lack;
use headroom_model::origin::{Coverage, Identity, SourceId};
use headroom_model::time::{Minute, Period, Time};
use serde::Serialize;

use super::{Buckets, StaffReader};
use crate::blocks;
use crate::error::Result;
use crate::sources::{self, CLOCK_TOLERANCE, REJECTION_DAYS, SourceWarning};
use crate::{compute, now};

/// A source's hosts are those of its latest minutes, up to this many minutes or about this many events.
const MINUTES_FOR_HOSTS: i64 = 30;
const EVENTS_FOR_HOSTS: i64 = 10_000;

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
    /// The same for optional fields that could not be read. Their lines count without them.
    pub unread_fields: Vec<Rejection>,
    pub warnings: Vec<SourceWarning>,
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
            r#"SELECT name, toml, last_received, lag_ms, lost_events,
                      CASE WHEN last_loss > current_date - $2::int THEN last_loss END AS last_loss,
                      (SELECT count(*) FROM source_keys WHERE api = $1 AND source = name) AS "keys!"
               FROM sources WHERE api = $1 ORDER BY name"#,
            api,
            REJECTION_DAYS,
        );
        let feeds = sqlx::query!(
            r#"SELECT source AS "source!", lack, sum(events)::bigint AS "events!", sum(open_verdicts)::bigint AS "open_verdicts!"
               FROM feeds_in($1, $2) GROUP BY 1, 2 ORDER BY 4 DESC, 2"#,
            api,
            spans as _,
        );
        let rejections = sqlx::query!(
            r#"SELECT source, reason, is_field_only, lines AS "lines!", last_seen, samples FROM (
                   SELECT DISTINCT ON (source, reason, is_field_only) source, reason, is_field_only, last_seen, samples,
                          (sum(lines) OVER (PARTITION BY source, reason, is_field_only))::bigint AS lines
                   FROM rejections WHERE api = $1 AND day > current_date - $2::int
                   ORDER BY source, reason, is_field_only, day DESC
               ) latest ORDER BY last_seen DESC, lines DESC"#,
            api,
            REJECTION_DAYS,
        );
        let (registered, feeds, rejections) = tokio::try_join!(
            registered.fetch_all(&self.pool),
            feeds.fetch_all(&self.pool),
            rejections.fetch_all(&self.pool)
        )?;

        let mut all = Vec::new();
        for row in registered {
            let source = sources::parse(api, &row.name, row.toml)?;
            let losses =
                row.last_loss.map(|last_loss| SourceWarning::LostEvents { events: row.lost_events, last_loss });
            let warnings = [losses, self.future_events(&source).await?, self.several_hosts(&source, period).await?];
            let feeds = feeds.iter().filter(|feed| feed.source == stored_id(&source.name));
            let lacks = feeds.clone().filter_map(|feed| {
                Some(LackTotal { lack: feed.lack?, events: feed.events, open_verdicts: feed.open_verdicts })
            });
            let problems = |is_field_only: bool| {
                let rows =
                    rejections.iter().filter(|row| row.source == source.name && row.is_field_only == is_field_only);
                Vec::from_iter(rows.map(|row| Rejection {
                    reason: row.reason.clone(),
                    lines: row.lines,
                    last_seen: row.last_seen,
                    samples: row.samples.clone(),
                }))
            };
            all.push(SourceHealth {
                identity: source.identity(),
                coverage: source.coverage(),
                keys: row.keys,
                last_received: row.last_received,
                lag_ms: row.lag_ms,
                events: feeds.filter(|feed| feed.lack.is_none()).map(|feed| feed.events).sum(),
                lacks: lacks.collect(),
                rejections: problems(false),
                unread_fields: problems(true),
                warnings: warnings.into_iter().flatten().collect(),
                name: source.name,
                format: source.format,
            });
        }
        all.sort_by_key(|source| std::cmp::Reverse((source.events, source.last_received)));
        Ok(all)
    }

    async fn future_events(&self, source: &Source) -> Result<Option<SourceWarning>> {
        let future = sqlx::query!(
            "SELECT sum(events)::bigint AS events, max(start) AS until FROM feeds
             WHERE api = $1 AND grain = 'minute' AND start > $2 AND source = $3 AND lack IS NULL",
            self.api(),
            now() + CLOCK_TOLERANCE,
            stored_id(&source.name),
        );
        let future = future.fetch_one(&self.pool).await?;
        Ok(future.events.zip(future.until).map(|(events, until)| SourceWarning::FutureEvents { events, until }))
    }

    async fn several_hosts(&self, source: &Source, period: Period) -> Result<Option<SourceWarning>> {
        if source.names_its_hosts() {
            return Ok(None);
        }
        let minutes = sqlx::query_scalar!(
            r#"SELECT start AS "start!: Minute" FROM (
                   SELECT start, sum(events) OVER (ORDER BY start DESC) - events AS later_events FROM feeds
                   WHERE api = $1 AND grain = 'minute' AND start >= $2 AND start < $3 AND source = $4 AND lack IS NULL
                   ORDER BY start DESC LIMIT $5
               ) latest WHERE later_events < $6::bigint ORDER BY start"#,
            self.api(),
            period.from,
            period.to,
            stored_id(&source.name),
            MINUTES_FOR_HOSTS,
            EVENTS_FOR_HOSTS,
        );
        let minutes = minutes.fetch_all(&self.pool).await?;
        let blocks = blocks::read::exactly(&mut *self.connection().await?, self.api(), &minutes).await?;
        let source_id = SourceId::of(&source.name);
        let hosts = compute(move || {
            let mut hosts = Hosts::default();
            for block in blocks.iter().filter(|block| block.source == source_id) {
                block.batch()?.events().for_each(|event| hosts.add(&event));
            }
            Ok(hosts)
        });
        let hosts = hosts.await?;
        Ok(hosts
            .are_several()
            .then(|| SourceWarning::SeveralHosts { hosts: hosts.names().map(String::from).collect() }))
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
