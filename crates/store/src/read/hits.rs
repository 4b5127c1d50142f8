//! Lists hits.

use std::cmp::Reverse;
use std::io;
use std::time::{Duration, Instant};

use futures::TryStreamExt;
use headroom_model::findings::{Hit, HitPart, HitRef};
use sha2::{Digest, Sha256};
use sqlx::PgConnection;

use super::hit_conditions::Conditions;
use super::hit_context::{Found, Viewer};
use super::hit_parts::{self, Latest};
use super::own_hits::would_unmask;
use super::{Page, Reader, StaffReader};
use crate::error::{Error, Result};
use crate::filter::Filter;

/// A page is mostly filled by the first few parts. Each further fetch takes twice as many.
const FIRST_PARTS: i64 = 16;
const MOST_PARTS: i64 = 512;
/// All the fetches for a page get as long as any one query does.
const LONGEST_SEARCH: Duration = Duration::from_secs(15);

impl StaffReader {
    pub async fn hits(&self, filter: &Filter) -> Result<Page<Hit>> {
        Ok(self.find_hits(filter, None).await?.map(|found| found.hit))
    }

    pub async fn hit(&self, reference: HitRef) -> Result<Hit> {
        only(self.hits(&Filter { hit: Some(reference), ..Filter::default() }).await?)
    }
}

impl Reader {
    /// A tenant's `salt` hides the fingerprints.
    pub(super) async fn find_hits(&self, filter: &Filter, salt: Option<&[u8]>) -> Result<Page<Found>> {
        let page = self.page_of_hits(filter, salt).await?;
        let unknown_id = filter.id.as_deref().filter(|_| page.items.is_empty() && filter.hit.is_none());
        let Some(id) = unknown_id else { return Ok(page) };
        // It may be one of a flood. The rest of the filter still applies, and so does what a tenant may see.
        for (_, stand_in) in self.stand_ins_for(&[id], filter.period()).await? {
            let by_reference = Filter { id: None, hit: Some(salted(stand_in, salt)), ..filter.clone() };
            let found = self.page_of_hits(&by_reference, salt).await?;
            if !found.items.is_empty() {
                return Ok(found);
            }
        }
        Ok(page)
    }

    async fn page_of_hits(&self, filter: &Filter, salt: Option<&[u8]>) -> Result<Page<Found>> {
        let tenant = self.tenant(filter.tenant.as_deref())?;
        self.tenant(filter.claimed.as_deref())?;
        let ipv6_prefix = self.policy_during(filter.period()).ipv6_prefix();
        let viewer = self.own_tenant().map(|tenant| Viewer { api: self.api(), tenant, ipv6_prefix });
        let mut conditions = Conditions { filter, tenant, viewer: self.own_tenant(), is_own_key: false };
        let sought = conditions.sought(self.period_with_hits_like(filter).await?);

        let mut tx = self.snapshot_for(&sought).await?;
        if let (Some(viewer), Some(key)) = (viewer, &filter.key) {
            conditions.is_own_key = !viewer.own_keys(&mut tx, vec![key]).await?.is_empty();
        }
        let as_shown = |hit: Hit| Hit { fingerprint: salted(hit.reference(), salt).fingerprint, ..hit };
        let wanted = filter.page_size() + 1;
        let mut hits = Vec::new();
        let mut latest = Latest { before: sought.end_of_parts(), count: FIRST_PARTS };
        let deadline = Instant::now() + LONGEST_SEARCH;
        loop {
            let parts: Vec<HitPart> = hit_parts::fetch(&mut tx, self.api(), &sought, latest).try_collect().await?;
            let mut matching = Vec::new();
            for part in &parts {
                let in_period = part.hits()?.into_iter().filter(|hit| sought.period.contains(hit.ts));
                matching.extend(in_period.map(as_shown).filter(|hit| conditions.are_met_by(hit)));
            }
            hits.extend(without_end_users(&mut tx, viewer, filter, matching).await?);
            hits.sort_by_cached_key(|hit| Reverse(hit.reference()));
            hits.truncate(wanted);

            let Some(earliest) = parts.last().filter(|_| parts.len() as i64 >= latest.count) else { break };
            // The parts that are left have only hits from before the end of this one.
            let is_page_settled = hits.get(wanted - 1).is_some_and(|last| last.ts >= earliest.last_hit);
            if is_page_settled {
                break;
            }
            if Instant::now() > deadline {
                let too_long = io::Error::new(io::ErrorKind::TimedOut, "the search for hits took too long");
                return Err(Error::Unavailable(too_long.into()));
            }
            latest = Latest { before: earliest.last_hit, count: MOST_PARTS.min(2 * latest.count) };
        }
        let mut found = match viewer {
            Some(viewer) => viewer.with_context(&mut tx, hits).await?,
            None => hits.into_iter().map(Found::by_staff).collect(),
        };
        tx.commit().await?;
        self.mark_open_journeys(found.iter_mut().map(|found| &mut found.hit).collect()).await?;
        Ok(Page::new(found, filter.page_size(), |found| found.hit.reference()))
    }
}

pub(super) fn only<T>(page: Page<T>) -> Result<T> {
    page.items.into_iter().next().ok_or_else(|| Error::NotFound("no such hit".into()))
}

/// A tenant is shown only the network of an end user. So if it searches by more of an address, it finds only its servers.
async fn without_end_users(
    tx: &mut PgConnection,
    viewer: Option<Viewer<'_>>,
    filter: &Filter,
    hits: Vec<Hit>,
) -> Result<Vec<Hit>> {
    let named_address = filter.subject.as_ref().and_then(|subject| subject.parse().ok());
    let names_exact_address = named_address.into_iter().chain(filter.ip).any(would_unmask);
    let Some(viewer) = viewer.filter(|_| names_exact_address) else { return Ok(hits) };
    let found = viewer.with_context(tx, hits).await?;
    Ok(found.into_iter().filter(|found| found.is_own_server).map(|found| found.hit).collect())
}

/// A fingerprint is a hash of the hit's address and path, which could be guessed from it. Tenants get another.
fn salted(hit: HitRef, salt: Option<&[u8]>) -> HitRef {
    let Some(salt) = salt else { return hit };
    let digest = Sha256::new().chain_update(salt).chain_update(hit.fingerprint.to_be_bytes()).finalize();
    HitRef { fingerprint: i64::from_be_bytes(*digest.first_chunk().expect("a digest has 32 bytes")), ..hit }
}
