//! Lists hits.

use headroom_engine::{Hit, HitRef};

use super::{Page, Reader};
use crate::{Error, Filter, Group, Result};

impl Reader {
    pub async fn hits(&self, filter: &Filter) -> Result<Page<Hit>> {
        let tenant = self.tenant(filter.tenant.as_deref())?;
        self.tenant(filter.claimed.as_deref())?;
        let period = filter.period();
        let rows = sqlx::query_scalar!(
            r#"SELECT hits AS "hit!" FROM hits
               WHERE api = $1 AND ts >= $2 AND ts < $3
                 AND ($4::text IS NULL OR coalesce(tenant, affected_tenant, claimed_tenant) = $4 AND $4 IN (tenant, affected_tenant))
                 AND ($5::text IS NULL OR coalesce(tenant, affected_tenant, claimed_tenant) = $5
                                          AND tenant IS NULL AND affected_tenant IS NULL)
                 -- A request that someone else made on a tenant's journey is not that tenant's to see.
                 AND ($6::text IS NULL OR coalesce(claimed_tenant, $6) = $6)
                 AND ($7::inet IS NULL OR ip <<= $7)
                 AND ($8::text IS NULL OR is_same_id(id, $8))
                 AND ($9::text IS NULL OR key = $9)
                 AND ($10::text IS NULL OR journey = $10 AND ($6 IS NULL OR journey_tenant = $6))
                 AND ($11::text IS NULL OR idempotency_key = $11)
                 AND ($12::text IS NULL OR limit_name = $12)
                 AND ($13::text IS NULL OR subject = $13)
                 AND ($14::scope IS NULL OR scope = $14)
                 AND ($15::kind IS NULL OR kind = $15)
                 AND ($16::basis IS NULL OR basis = $16)
                 AND ($17::cause IS NULL OR cause = $17)
                 AND ($18::timestamptz IS NULL OR ts = $18 AND fingerprint = $19)
                 AND ($20::timestamptz IS NULL OR (ts, fingerprint) < ($20, $21))
                 AND ($23::bool IS NULL OR scope IS NULL AND (kind = 'rate_limited') = $23)
               ORDER BY ts DESC, fingerprint DESC LIMIT $22"#,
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
        );
        let page = Page::new(rows.fetch_all(&self.pool).await?, filter.page_size(), Hit::reference);
        Ok(match &self.own_tenant {
            Some(tenant) => page.map(|hit| redacted(hit, tenant)),
            None => page,
        })
    }

    pub async fn hit(&self, reference: HitRef) -> Result<Hit> {
        let found = self.hits(&Filter { hit: Some(reference), ..Filter::default() }).await?;
        found.items.into_iter().next().ok_or_else(|| Error::NotFound("no such hit".into()))
    }
}

/// A tenant sees a journey only if a 2xx ties it to that tenant. Anyone can claim to be a tenant, so
/// of a hit that is its own only by such a claim it sees nothing that the caller chose.
fn redacted(hit: Hit, tenant: &str) -> Hit {
    let owns_journey = hit.journey_tenant.as_deref() == Some(tenant);
    let hit = if hit.journey.is_some() && !owns_journey {
        Hit { path: None, journey: None, journey_tenant: None, journey_outcome: None, ..hit }
    } else {
        hit
    };
    if hit.tenant.is_none() && !owns_journey {
        return Hit { path: None, key: None, idempotency_key: None, body_hash: None, user_agent: None, ..hit };
    }
    hit
}
