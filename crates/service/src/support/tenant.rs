use headroom_model::cause::{Cause, Kind};
use headroom_model::findings::Episode;
use headroom_model::subject::Per;
use headroom_model::time::Period;
use headroom_store::error::Result;
use headroom_store::read::{
    AddressRefusals, CauseSpread, HitTotal, IdempotencyReport, LimitUsage, OwnShare, StaffReader, StepHarm,
};
use itertools::Itertools;
use serde::Serialize;

use crate::text::Locale;

const POSSIBLE_EPISODES: usize = 5;

/// Why a tenant was refused during a period, and what that cost it.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct TenantCase {
    pub diagnosis: String,
    /// The hits that it was charged for, hurt by or named on, most first.
    pub hits: Vec<HitTotal>,
    /// Those of them that name it, but could be neither charged to it nor tied to it.
    pub claimed_hits: i64,
    /// The latest IP episodes, tied to no tenant, on an address that it was using.
    pub possible_episodes: Vec<Episode>,
    pub limits: Vec<LimitUsage>,
    /// Journeys interrupted, by the step of their last 429.
    pub harm: Vec<StepHarm>,
    pub idempotency: IdempotencyReport,
}

impl TenantCase {
    pub async fn open(reader: &StaffReader, tenant: &str, period: Period, locale: Locale) -> Result<Self> {
        let (hits, claimed_hits, mut possible_episodes, limits, harm, idempotency, spread) = tokio::try_join!(
            reader.hit_totals(period, Some(tenant)),
            reader.claimed_hits(period, tenant),
            reader.possible_episodes(period, tenant),
            reader.usage(period, tenant),
            reader.harm(period, tenant),
            reader.idempotency(period, tenant),
            reader.cause_spread(period, tenant),
        )?;
        let at_addresses = reader.of_tenant(tenant).await?.address_refusals(period).await?;
        possible_episodes.truncate(POSSIBLE_EPISODES);
        let mut case =
            Self { diagnosis: String::new(), hits, claimed_hits, possible_episodes, limits, harm, idempotency };
        case.diagnosis = case.diagnose(&spread, &at_addresses, locale);
        Ok(case)
    }

    fn diagnose(&self, spread: &[CauseSpread], at_addresses: &[AddressRefusals], locale: Locale) -> String {
        let (refusals, errors): (Vec<_>, Vec<_>) = self.hits.iter().partition(|total| total.kind == Kind::RateLimited);
        let sum = |totals: &[&HitTotal]| totals.iter().map(|total| total.hits).sum::<i64>();
        let highest = LimitUsage::tightest(&self.limits);
        let own = match highest.map(|limit| (limit, limit.closest())) {
            Some((limit, (_, peak, max))) => {
                say!(locale, "diagnosis-own-peak", share = locale.share(peak, max), limit = &limit.limit)
            }
            None => say!(locale, "diagnosis-own-unused"),
        };
        let main = match refusals.first() {
            None if !self.possible_episodes.is_empty() => say!(locale, "diagnosis-possible", own = own),
            None if highest.is_none() && errors.is_empty() => say!(locale, "diagnosis-idle"),
            None => say!(locale, "diagnosis-clear", own = own),
            Some(top) => {
                let spread =
                    spread.iter().find(|spread| Some(&spread.limit) == top.limit.as_ref() && spread.cause == top.cause);
                let source = source(locale, top, spread.map_or(0, |spread| spread.subjects), at_addresses);
                say!(
                    locale,
                    "diagnosis",
                    share = locale.share(top.hits, sum(&refusals)),
                    hits = sum(&refusals),
                    source = source,
                    own = own
                )
            }
        };
        let also = (!errors.is_empty()).then(|| say!(locale, "diagnosis-idempotency", hits = sum(&errors)));
        [main].into_iter().chain(also).join(" ")
    }
}

fn source(locale: Locale, total: &HitTotal, subjects: i64, at_addresses: &[AddressRefusals]) -> String {
    let Some(limit) = &total.limit else {
        let id = match (total.cause, total.scope) {
            (Some(Cause::Upstream), _) => "diagnosed-upstream",
            (Some(Cause::LimiterOutage), _) => "diagnosed-outage",
            (_, Some(Per::Tenant | Per::Key)) => "source-undecided",
            (_, Some(Per::Ip)) => "diagnosed-an-ip-limit",
            (_, None) => "diagnosed-unknown",
        };
        return say!(locale, id);
    };
    let by_others =
        at_addresses.iter().filter(|each| each.cause == total.cause && each.own_share == OwnShare::HalfOrLess);
    let is_neighbours_doing = 2 * by_others.map(|each| each.hits).sum::<i64>() > total.hits;
    let id = match (total.cause, total.scope) {
        (Some(Cause::Polling | Cause::Volume), Some(Per::Ip)) if is_neighbours_doing => "source-neighbours".into(),
        (Some(Cause::Polling), Some(Per::Ip)) => "source-polling-ip".into(),
        (Some(Cause::Volume), Some(Per::Ip)) => "source-volume-ip".into(),
        (Some(cause), _) => format!("source-{cause}"),
        (None, None) => "diagnosed-unlisted".into(),
        (None, _) => "source-limit".into(),
    };
    say!(locale, id, subjects = subjects, limit = limit)
}
