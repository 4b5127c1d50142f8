//! A tenant's hits over a period, by cause, each with what to change.

use std::cmp::Reverse;

use headroom_engine::{Factor, Kind, Per, Period, Policy};
use headroom_store::Result;
use headroom_store::read::{RefusedNetwork, TenantReader};
use itertools::{Itertools, chain};
use serde::Serialize;

use crate::support::Advice;
use crate::text::{Spending, Voice};

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct Fixes {
    /// The one behind the most hits first.
    pub advice: Vec<Advice>,
    pub duplicates_prevented: i64,
}

impl Fixes {
    pub async fn of(reader: &TenantReader, period: Period, voice: Voice) -> Result<Self> {
        let (totals, networks, idempotency) = tokio::try_join!(
            reader.hit_totals(period, Some(reader.id())),
            reader.refused_networks(period),
            reader.idempotency(period, reader.id()),
        )?;
        let policy = reader.policy_during(period);
        let own = totals.iter().filter(|total| total.kind == Kind::RateLimited && total.scope != Some(Per::Ip));
        let own = own.map(|total| (total.cause, total.hits)).into_grouping_map().sum().into_iter().sorted();
        let own = own.map(|(cause, hits)| {
            (hits, Advice::on_spending(voice, policy, Spending { cause, factors: &[], is_mostly_own: true }))
        });
        let errors = idempotency.patterns.iter().map(|total| (total.hits, Advice::on_pattern(voice, total.pattern)));
        Ok(Self {
            advice: ranked(chain!(own, by_address(&networks, policy, voice), errors), voice),
            duplicates_prevented: idempotency.duplicates_prevented,
        })
    }

    pub(crate) fn for_networks(networks: &[RefusedNetwork], policy: &Policy, voice: Voice) -> Vec<Advice> {
        ranked(by_address(networks, policy, voice), voice)
    }
}

fn by_address(networks: &[RefusedNetwork], policy: &Policy, voice: Voice) -> impl Iterator<Item = (i64, Advice)> {
    networks.iter().map(move |network| (network.refused, Advice::on_spending(voice, policy, network.into())))
}

impl From<&RefusedNetwork> for Spending<'_> {
    fn from(network: &RefusedNetwork) -> Self {
        let is_mostly_own = network.own_requests > network.other_requests;
        let factors: &[Factor] = if network.is_proxy { &[Factor::ProxyAddress] } else { &[] };
        Self { cause: network.cause, factors, is_mostly_own }
    }
}

/// Adds up what comes to the same advice.
fn ranked(counted: impl Iterator<Item = (i64, Advice)>, voice: Voice) -> Vec<Advice> {
    let sums = counted.map(|(hits, advice)| (advice, hits)).into_grouping_map().sum();
    let sorted = sums.into_iter().sorted_by_key(|(advice, hits)| (Reverse(*hits), advice.title.clone()));
    let titled = |(advice, hits): (Advice, i64)| Advice {
        title: say!(voice, "fix-title", cause = &advice.title, hits = hits),
        ..advice
    };
    sorted.map(titled).collect()
}
