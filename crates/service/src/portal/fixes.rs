//! A tenant's hits over a period, by cause, each with what to change.

use std::cmp::Reverse;

use headroom_model::cause::Kind;
use headroom_model::policy::Policy;
use headroom_model::subject::Per;
use headroom_model::time::Period;
use headroom_store::error::Result;
use headroom_store::read::{AddressRefusals, HitTotal, OwnShare, TenantReader};
use itertools::{Itertools, chain};
use serde::Serialize;

use super::Refusal;
use crate::support::Advice;
use crate::text::Locale;

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct Fixes {
    /// The one behind the most hits first. Between them, they cover every hit.
    pub advice: Vec<Advice>,
    pub duplicates_prevented: i64,
}

impl Fixes {
    pub async fn of(reader: &TenantReader, period: Period, locale: Locale) -> Result<Self> {
        let (totals, at_addresses, idempotency) = tokio::try_join!(
            reader.hit_totals(period, Some(reader.id())),
            reader.address_refusals(period),
            reader.idempotency(period, reader.id()),
        )?;
        let policy = reader.policy_during(period);
        let others = totals.iter().filter(|total| total.kind == Kind::RateLimited && total.scope != Some(Per::Ip));
        let others = others.map(|total| {
            let refusal = Refusal { cause: total.cause, factors: &[], own_share: OwnShare::Most };
            (total.hits, refusal.advice(locale, policy))
        });
        let errors =
            idempotency.patterns.iter().map(|total| (total.hits, Advice::on_pattern(locale, policy, total.pattern)));
        let all = chain!(others, by_address(&totals, &at_addresses, policy, locale), errors);
        Ok(Self { advice: ranked(all, locale), duplicates_prevented: idempotency.duplicates_prevented })
    }

    /// For the 429s of IP limits alone.
    pub fn for_addresses(
        totals: &[HitTotal],
        at_addresses: &[AddressRefusals],
        policy: &Policy,
        locale: Locale,
    ) -> Vec<Advice> {
        ranked(by_address(totals, at_addresses, policy, locale).into_iter(), locale)
    }
}

/// `totals` has every IP refusal, and `at_addresses` those whose address's traffic is known.
fn by_address(
    totals: &[HitTotal],
    at_addresses: &[AddressRefusals],
    policy: &Policy,
    locale: Locale,
) -> Vec<(i64, Advice)> {
    let all = totals.iter().filter(|total| total.scope == Some(Per::Ip)).map(|total| (total.cause, total.hits));
    let less_known = at_addresses.iter().map(|refusals| (refusals.cause, -refusals.hits));
    let rest_by_cause = all.chain(less_known).into_grouping_map().sum().into_iter().filter(|&(_, hits)| hits > 0);

    let rest = rest_by_cause.map(|(cause, hits)| (hits, Refusal { cause, factors: &[], own_share: OwnShare::Unknown }));
    let known = at_addresses.iter().map(|refusals| (refusals.hits, Refusal::from(refusals)));
    known.chain(rest).map(|(hits, refusal)| (hits, refusal.advice(locale, policy))).collect()
}

/// Adds up what comes to the same advice.
fn ranked(counted: impl Iterator<Item = (i64, Advice)>, locale: Locale) -> Vec<Advice> {
    let sums = counted.map(|(hits, advice)| (advice, hits)).into_grouping_map().sum();
    let sorted = sums
        .into_iter()
        .sorted_by_key(|(advice, hits)| (Reverse(*hits), advice.title.clone(), advice.evidence.clone()));
    let titled = |(advice, hits): (Advice, i64)| Advice {
        title: say!(locale, "fix-title", cause = &advice.title, hits = hits),
        ..advice
    };
    sorted.map(titled).collect()
}
