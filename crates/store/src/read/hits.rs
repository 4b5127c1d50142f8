//! Lists hits.

use headroom_model::findings::{Hit, HitRef};

use super::own_hits::would_unmask;
use super::{Page, Reader, StaffReader};
use crate::error::{Error, Result};
use crate::filter::{Filter, Group};

/// A hit, and for a tenant what it takes to show it.
pub(super) struct Found {
    pub hit: Hit,
    pub is_own_server: bool,
    /// Whether the tenant has used the hit's API key.
    pub is_own_key: bool,
    /// For an IP hit: the tenant's requests from the address in that minute, and everyone's.
    pub share: Option<(i64, i64)>,
}

impl StaffReader {
    pub async fn hits(&self, filter: &Filter) -> Result<Page<Hit>> {
        Ok(self.find_hits(filter, None).await?.map(|found| found.hit))
    }

    pub async fn hit(&self, reference: HitRef) -> Result<Hit> {
        only(self.hits(&Filter { hit: Some(reference), ..Filter::default() }).await?)
    }
}

impl Reader {
    /// For a tenant, no condition matches on anything that it is not shown.
    pub(super) async fn find_hits(&self, filter: &Filter, salt: Option<&[u8]>) -> Result<Page<Found>> {
        let tenant = self.tenant(filter.tenant.as_deref())?;
        self.tenant(filter.claimed.as_deref())?;
        let names_address = filter.subject.iter().filter_map(|subject| subject.parse().ok());
        let needs_own_server = self.own_tenant.is_some() && names_address.chain(filter.ip).any(would_unmask);
        let ipv6_prefix = self.policy_during(filter.period()).ipv6_prefix();
        let period = self.period_with_hits_like(filter).await?;
        let rows = sqlx::query!(
            r#"WITH page AS (
               SELECT hits AS hit, veiled(fingerprint, $24) AS reference, ip, date_bin('1 minute', ts, 'epoch') AS minute,
                      CASE scope WHEN 'ip' THEN subject END AS address
               FROM hits
               -- A look-up must use its own index. Without statistics, the planner would rather go through the API's by time.
               WHERE CASE WHEN coalesce($8::text, $10::text, $11::text) IS NULL THEN api = $1 ELSE api IS NOT DISTINCT FROM $1 END
                 AND ts >= $2 AND ts < $3
                 -- The tenant is named once. Told again, the planner would expect one row, and sort all its hits for a page.
                 AND ($4::text IS NULL OR coalesce(tenant, affected_tenant, claimed_tenant) = $4)
                 AND ($5::text IS NULL OR coalesce(tenant, affected_tenant, claimed_tenant) = $5
                                          AND tenant IS NULL AND affected_tenant IS NULL)
                 -- A request that someone else made on a tenant's journey is not that tenant's to see.
                 AND ($6::text IS NULL OR coalesce(claimed_tenant = $6, true))
                 AND ($7::inet IS NULL OR ip <<= $7)
                 AND ($8::text IS NULL OR is_same_id(id, $8))
                 AND ($9::text IS NULL OR key = $9 AND ($6 IS NULL OR tenant = $6 OR (SELECT is_key_of($1, $6, $9))))
                 AND ($10::text IS NULL OR is_same_text(journey, $10) AND ($6 IS NULL OR journey_tenant = $6))
                 AND ($11::text IS NULL OR is_same_text(idempotency_key, $11) AND ($6 IS NULL OR tenant = $6))
                 AND ($12::text IS NULL OR limit_name = $12)
                 AND ($27::text IS NULL OR route = $27)
                 AND ($13::text IS NULL OR subject = $13)
                 AND ($14::scope IS NULL OR scope = $14)
                 AND ($15::kind IS NULL OR kind = $15)
                 AND ($16::basis IS NULL OR basis = $16)
                 AND ($17::cause IS NULL OR cause = $17)
                 AND ($18::timestamptz IS NULL OR ts = $18 AND veiled(fingerprint, $24) = $19)
                 AND ($20::timestamptz IS NULL OR (ts, veiled(fingerprint, $24)) < ($20, $21))
                 AND ($23::bool IS NULL OR scope IS NULL AND (kind = 'rate_limited') = $23)
                 AND (NOT $25 OR is_server_of($1, $6, ip, $26, date_bin('1 minute', ts, 'epoch')))
               ORDER BY ts DESC, reference DESC LIMIT $22
               ),
               -- Hits come in bursts, so these are far fewer.
               occasions AS MATERIALIZED (
                   SELECT bursts.*, traffic.*, is_server_of($1::text, $6, ip, $26, minute) AS is_own_server
                   FROM (SELECT DISTINCT ip, minute, address FROM page WHERE $6 IS NOT NULL) bursts
                   LEFT JOIN LATERAL (
                       SELECT requests, (SELECT requests FROM unnest(shares) WHERE tenant = $6) AS own FROM addresses
                       WHERE api = $1 AND grain = 'minute' AND start = minute AND network = address::inet
                       LIMIT 1
                   ) traffic ON true
               ),
               own_keys AS MATERIALIZED (
                   SELECT key FROM (SELECT DISTINCT (hit).key FROM page WHERE $6 IS NOT NULL AND (hit).tenant IS NULL OFFSET 0) named
                   WHERE is_key_of($1, $6, key)
               )
               SELECT hit AS "hit!", reference AS "reference!", own AS "own?", requests AS "requests?",
                      coalesce(is_own_server, false) AS "is_own_server!",
                      EXISTS (SELECT FROM own_keys WHERE key = (hit).key) AS "is_own_key!"
               FROM page LEFT JOIN occasions
                 ON (page.ip, page.minute) = (occasions.ip, occasions.minute) AND page.address IS NOT DISTINCT FROM occasions.address
               ORDER BY (hit).ts DESC, reference DESC"#,
            self.api(),
            period.from,
            period.to,
            tenant,
            filter.claimed,
            self.own_tenant,
            filter.ip.map(|network| network.0),
            filter.id,
            filter.key,
            filter.journey,
            filter.idempotency_key,
            filter.limit,
            filter.subject,
            filter.scope,
            filter.kind,
            filter.basis,
            filter.cause,
            filter.hit.map(|hit| hit.ts),
            filter.hit.map(|hit| hit.fingerprint),
            filter.cursor.map(|cursor| cursor.ts),
            filter.cursor.map(|cursor| cursor.fingerprint),
            filter.page_size() as i64 + 1,
            filter.group.map(|group| group == Group::Undecided),
            salt,
            needs_own_server,
            i32::from(ipv6_prefix),
            filter.route,
        );
        let found = rows.fetch_all(&self.pool).await?.into_iter().map(|row| Found {
            hit: Hit { fingerprint: row.reference, ..row.hit },
            is_own_server: row.is_own_server,
            is_own_key: row.is_own_key,
            // The hit itself is the tenant's, whatever else is.
            share: row.requests.map(|all| (row.own.unwrap_or(1), all)),
        });
        let mut found = Vec::from_iter(found);
        self.mark_open_journeys(found.iter_mut().map(|found| &mut found.hit).collect()).await?;
        Ok(Page::new(found, filter.page_size(), |found| found.hit.reference()))
    }
}

pub(super) fn only<T>(page: Page<T>) -> Result<T> {
    page.items.into_iter().next().ok_or_else(|| Error::NotFound("no such hit".into()))
}
