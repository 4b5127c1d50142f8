//! Every read, behind a [`Scope`]. A [`Reader`] shows a tenant only what is its own; what mixes
//! tenants, blocks included, needs a [`StaffReader`], and the portal has a [`TenantReader`].

mod address_ranking;
mod addresses;
mod buckets;
mod drift;
mod episodes;
mod folded_ids;
mod harm;
mod hit_conditions;
mod hit_context;
mod hit_counts;
pub(crate) mod hit_parts;
mod hits;
mod idempotency;
mod launches;
mod lookup;
mod networks;
mod overrides;
mod own_hits;
mod own_share;
mod pressure;
mod samples;
mod sources;
mod status;
mod tenant;
mod timelines;
mod usage;

use std::ops::Deref;
use std::sync::Arc;

use headroom_model::findings::HitRef;
use headroom_model::policy::{Policy, Versions};
use headroom_model::time::{Period, Time};
use serde::Serialize;
use sqlx::PgPool;

use crate::access::{Admin, Scope};
use crate::database::{Pooled, Store};
use crate::derived::rollups;
use crate::error::{Error, Result};
use crate::policies;

pub use address_ranking::{AddressCount, AddressRanking, AddressTotal};
pub use addresses::AddressTraffic;
pub use buckets::Buckets;
pub use drift::PolicyFit;
pub use episodes::{CauseSpread, EpisodeShare};
pub use harm::{Outcomes, StepHarm};
pub use hit_counts::{HitBucket, HitTotal};
pub use idempotency::{IdempotencyReport, PatternTotal, Tallies};
pub use launches::StoredLaunch;
pub use lookup::Match;
pub use networks::{AddressRefusals, RefusedNetwork};
pub use overrides::Override;
pub use own_hits::OwnHit;
pub use own_share::OwnShare;
pub use pressure::TenantPressure;
pub use sources::{LackTotal, Rejection, SourceHealth};
pub use status::{Extent, Status, VolumeBucket};
pub use tenant::TenantReader;
pub use usage::{KeyUsage, LimitUsage, UsageBucket};

/// Reads one API's data for one caller.
#[derive(Debug, Clone)]
pub struct Reader {
    pool: PgPool,
    versions: Versions,
    /// Set if the caller is a tenant.
    own_tenant: Option<String>,
    /// Set to read the usage and the counts of hits of one API key alone.
    key: Option<String>,
    unsummed_hours: Vec<Period>,
}

/// A reader that may see every tenant.
#[derive(Debug, Clone)]
pub struct StaffReader(Reader);

/// Part of a list, newest first.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The `cursor` for the rest, if there is more.
    pub next: Option<HitRef>,
}

impl Store {
    pub async fn reader(&self, scope: &Scope, api: &str) -> Result<Reader> {
        if !scope.role().reads() {
            return Err(Error::Forbidden);
        }
        scope.require_api(api)?;
        Reader::new(&self.reads, api, scope.tenant()).await
    }

    /// The APIs within the scope, oldest first.
    pub async fn apis(&self, scope: &Scope) -> Result<Vec<String>> {
        let all = sqlx::query_scalar!("SELECT api FROM policies WHERE effective IS NULL ORDER BY applied_at");
        Ok(all.fetch_all(&self.pool).await?.into_iter().filter(|api| scope.require_api(api).is_ok()).collect())
    }
}

impl Reader {
    async fn new(pool: &PgPool, api: &str, own_tenant: Option<&str>) -> Result<Self> {
        let mut connection = pool.acquire().await?;
        let versions = policies::versions(&mut *connection, api).await?;
        let unsummed_hours = rollups::unsummed_hours(&mut *connection, api).await?;
        Ok(Self { pool: pool.clone(), versions, own_tenant: own_tenant.map(String::from), key: None, unsummed_hours })
    }

    pub fn api(&self) -> &str {
        self.versions.api()
    }

    pub fn own_tenant(&self) -> Option<&str> {
        self.own_tenant.as_deref()
    }

    pub fn policy_at(&self, time: Time) -> &Arc<Policy> {
        self.versions.at(time.minute())
    }

    pub fn into_staff(self) -> Result<StaffReader> {
        if self.own_tenant.is_some() { Err(Error::Forbidden) } else { Ok(StaffReader(self)) }
    }

    /// The same reader without its tenant, for working out a figure of that tenant's from everyone's events.
    /// Nothing else that it reads may be shown to the tenant.
    pub fn with_every_tenant(&self) -> StaffReader {
        StaffReader(Self { own_tenant: None, key: None, ..self.clone() })
    }

    /// The tenant to filter by. A tenant always gets itself, and cannot learn whether another exists.
    fn tenant<'a>(&'a self, asked: Option<&'a str>) -> Result<Option<&'a str>> {
        match (self.own_tenant.as_deref(), asked) {
            (Some(own), Some(asked)) if own != asked => Err(Error::NotFound("no such tenant".into())),
            (_, Some(asked)) if asked.contains('\0') => Err(Error::NotFound("no such tenant".into())),
            (own, asked) => Ok(own.or(asked)),
        }
    }
}

impl Admin {
    pub async fn reader(&self, api: &str) -> Result<StaffReader> {
        Reader::new(&self.pool, api, None).await.map(StaffReader)
    }
}

impl StaffReader {
    /// A reader whose usage and counts of hits are those of one API key.
    pub fn of_key(&self, key: &str) -> Self {
        Self(Reader { key: Some(key.into()), ..self.0.clone() })
    }

    pub(crate) const fn pool(&self) -> &PgPool {
        &self.0.pool
    }

    /// For reading its API's blocks, which mix every tenant's events.
    pub async fn connection(&self) -> Result<Pooled> {
        Ok(self.0.pool.acquire().await?)
    }

    pub const fn versions(&self) -> &Versions {
        &self.0.versions
    }
}

impl Deref for StaffReader {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.0
    }
}

impl<T> Page<T> {
    /// `rows` holds one more than `size` if there is a next page.
    fn new(mut rows: Vec<T>, size: usize, cursor: impl Fn(&T) -> HitRef) -> Self {
        let has_more = rows.len() > size;
        rows.truncate(size);
        Self { next: rows.last().filter(|_| has_more).map(cursor), items: rows }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next: self.next }
    }
}
