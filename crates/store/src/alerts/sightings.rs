//! What each rule finds in the derived rows of the last while.

use foldhash::HashMap;
use headroom_model::alerts::{Evidence, Rule, Trouble};
use headroom_model::findings::{Hit, JourneyOutcome, Usage};
use headroom_model::subject::Per;
use headroom_model::time::{DAY, HOUR, MINUTE, Micros, Period, Time};
use itertools::Itertools;

use super::feed::Feed;
use crate::error::Result;
use crate::read::StaffReader;
use crate::read::hit_parts::Sought;

/// A journey that was refused more recently than this may yet wait out the limit and finish.
const TIME_TO_RECOVER: Micros = 2 * MINUTE;
const MOST_TENANTS_NAMED: i32 = 20;

pub async fn of(reader: &StaffReader, feed: &Feed, rule: Rule, threshold: i64) -> Result<Vec<Trouble>> {
    let mut found = match rule {
        Rule::SilentSource => return silent_sources(reader, threshold).await,
        _ if feed.is_idle() => Vec::new(),
        Rule::NearLimit => peaks(reader, feed.watched, threshold).await?,
        Rule::LostJourneys => costly_episodes(reader, feed).await?,
        Rule::IdempotencySpike => idempotency_errors(reader, feed.watched, threshold).await?,
        Rule::Drift => drift(reader, feed.watched).await?,
    };
    found.retain(|each| each.evidence.passes(threshold) && feed.was_live_between(each.since, each.last_seen));
    Ok(found)
}

async fn peaks(reader: &StaffReader, period: Period, pct: i64) -> Result<Vec<Trouble>> {
    let policies = [period.from].into_iter().chain(reader.policy_changes(period)).map(|time| reader.policy_at(time));
    let limits = policies.flat_map(|policy| &policy.limits).filter(|limit| limit.per != Per::Ip);
    let floors = limits.map(|limit| (&*limit.name, limit.strictest().capacity * pct / 100)).into_grouping_map().min();
    let parts = sqlx::query_scalar!(
        r#"SELECT usage_parts AS "part!" FROM usage_parts
           WHERE api = $1 AND grain = 'minute' AND start >= $2 AND start < $3 AND highest_peak > $4"#,
        reader.api(),
        period.from,
        period.to,
        floors.values().min().copied(),
    );
    let parts = parts.fetch_all(reader.pool()).await?;
    let entries = parts.iter().flat_map(|part| part.entries().map(|usage| (part.start, usage)));
    let is_near = |usage: &Usage| floors.get(usage.limit).is_some_and(|&floor| usage.measures.peak > floor);
    let near = entries.filter(|(_, usage)| is_near(usage)).sorted_by_key(|(_, usage)| (usage.key.is_none(), usage.key));
    Ok(Vec::from_iter(near.filter_map(|(start, usage)| {
        let limit = reader.policy_at(start).limit(usage.limit)?;
        let max = limit.for_caller(usage.tenant, usage.key).capacity;
        let evidence = Evidence::NearLimit { peak: usage.measures.peak, max, key: usage.key.map(String::from) };
        let trouble = Trouble::new(evidence, Some(usage.limit.into()), Some(usage.owner().into()), [start; 2]);
        // An hour's or a day's budget stays spent while its tenant rests.
        Some(trouble.lasting_at_least(limit.window))
    })))
}

async fn costly_episodes(reader: &StaffReader, feed: &Feed) -> Result<Vec<Trouble>> {
    let (mut limits, mut subjects, mut first_hits, mut last_hits) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for ((limit, subject, _), (first_hit, last_hit)) in lost_journeys(reader, feed.watched.from).await? {
        limits.push(limit);
        subjects.push(subject);
        first_hits.push(first_hit);
        last_hits.push(last_hit);
    }
    let rows = sqlx::query!(
        r#"WITH refused (limit_name, subject, first_hit, last_hit) AS MATERIALIZED (
               SELECT * FROM unnest($5::text[], $6::text[], $7::timestamptz[], $8::timestamptz[])
           )
           SELECT episodes.limit_name, episodes.subject, episodes.first_hit, episodes.last_hit, hits, cause,
                  tenants[:$4] AS "tenants!", count(*) AS "lost!"
           FROM episodes JOIN refused USING (limit_name, subject)
           WHERE api = $1 AND episodes.last_hit >= $2
             -- Until a minute is relinked, its journeys that have since finished still read as lost.
             AND refused.first_hit <= $3::timestamptz - (
                 SELECT coalesce(now() - min(not_before), '0') FROM pending_minutes WHERE api = $1 AND stage = 'link' AND failures = 0
             )
             AND refused.last_hit BETWEEN episodes.first_hit AND episodes.last_hit
           GROUP BY 1, 2, 3, 4, 5, 6, 7"#,
        reader.api(),
        feed.watched.from,
        feed.clock - TIME_TO_RECOVER,
        MOST_TENANTS_NAMED,
        limits as _,
        subjects as _,
        first_hits as _,
        last_hits as _,
    );
    Ok(Vec::from_iter(rows.fetch_all(reader.pool()).await?.into_iter().map(|row| {
        let evidence =
            Evidence::LostJourneys { lost: row.lost, hits: row.hits, cause: row.cause, tenants: row.tenants };
        let subject = Some(row.subject).filter(|subject| !subject.is_empty());
        Trouble::new(evidence, Some(row.limit_name), subject, [row.first_hit, row.last_hit])
    })))
}

/// The limit and subject that refused a journey, and the journey.
type Refused = (Option<String>, String, Option<String>);

/// The journeys that have not been seen to finish, each with the times of its first and last 429 from `since` on.
async fn lost_journeys(reader: &StaffReader, since: Time) -> Result<HashMap<Refused, (Time, Time)>> {
    let period = Period { from: since, to: Time::PLAUSIBLE.to };
    let sought = Sought { names: vec![JourneyOutcome::Lost.into()], ..Sought::during(period) };
    let mut lost = HashMap::default();
    let note = |hit: Hit| {
        if hit.journey_outcome == Some(JourneyOutcome::Lost) {
            let refused = (hit.limit, hit.subject.unwrap_or_default(), hit.journey);
            let (first, last) = lost.entry(refused).or_insert((hit.ts, hit.ts));
            (*first, *last) = (hit.ts.min(*first), hit.ts.max(*last));
        }
    };
    reader.for_each_hit(&sought, note).await?;
    Ok(lost)
}

async fn idempotency_errors(reader: &StaffReader, period: Period, fewest: i64) -> Result<Vec<Trouble>> {
    let day_before = Period::starting(period.from.floor(HOUR) - DAY, DAY);
    let rows = sqlx::query!(
        r#"WITH usual AS MATERIALIZED (
               SELECT tenant, sum(hits)::bigint AS errors FROM hit_counts_in($1, $5) WHERE kind <> 'rate_limited' GROUP BY 1
           )
           SELECT start, tenant, sum(hits)::bigint AS "errors!",
                  (SELECT errors FROM usual WHERE tenant IS NOT DISTINCT FROM recent.tenant) AS usual
           FROM hit_counts recent
           WHERE api = $1 AND grain = 'minute' AND start >= $2 AND start < $3 AND kind <> 'rate_limited'
           GROUP BY 1, 2 HAVING sum(hits) >= $4::bigint"#,
        reader.api(),
        period.from,
        period.to,
        fewest,
        reader.spans(day_before) as _,
    );
    Ok(Vec::from_iter(rows.fetch_all(reader.pool()).await?.into_iter().map(|row| {
        let evidence =
            Evidence::IdempotencySpike { errors_a_minute: row.errors, errors_the_day_before: row.usual.unwrap_or(0) };
        Trouble::new(evidence, None, row.tenant, [row.start; 2])
    })))
}

async fn drift(reader: &StaffReader, period: Period) -> Result<Vec<Trouble>> {
    Ok(Vec::from_iter(reader.drift(period).await?.into_iter().map(|drift| {
        let evidence = Evidence::Drift { observed: drift.observed, max: drift.max };
        Trouble::new(evidence, Some(drift.limit), None, [drift.since, drift.last_seen])
    })))
}

async fn silent_sources(reader: &StaffReader, minutes: i64) -> Result<Vec<Trouble>> {
    let rows = sqlx::query!(
        r#"SELECT name, last_received AS "last_post!" FROM sources
           WHERE api = $1 AND last_received < now() - $2::bigint * interval '1 minute'"#,
        reader.api(),
        minutes,
    );
    let silent = rows.fetch_all(reader.pool()).await?.into_iter();
    Ok(silent.map(|row| Trouble::new(Evidence::SilentSource, None, Some(row.name), [row.last_post; 2])).collect())
}
