//! Joins hits on one limit and subject into runs.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;

use crate::cause::{Cause, Factor};
use crate::findings::figures::Figures;
use crate::findings::hit::HitRef;
use crate::policy::{Limit, Policy};
use crate::subject::Per;
use crate::time::{MINUTE, Micros, Period, Time};

/// Hits closer together than this belong to one episode, and so do any that meet one spell of a full counter.
pub const EPISODE_GAP: Micros = 2 * MINUTE;

/// A run of hits on one limit and subject.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "episodes"))]
pub struct Episode {
    pub api: String,
    pub limit: String,
    pub scope: Per,
    /// Empty when the log does not name it.
    pub subject: String,
    pub first_hit: Time,
    pub last_hit: Time,
    pub hits: i64,
    /// The cause of the most hits.
    pub cause: Option<Cause>,
    pub factors: Vec<Factor>,
    /// Those of the window with the most hits of that cause.
    pub figures: Figures,
    /// The first hit of that window.
    #[serde(skip)]
    pub example_ts: Time,
    #[serde(skip)]
    pub example_fingerprint: i64,
    /// The tenants charged or hurt.
    pub tenants: Vec<String>,
    /// Hits that are tied to no tenant.
    pub untied_hits: i64,
    /// The tenants that used the address in the minutes of those hits.
    #[serde(skip)]
    pub bystanders: Vec<String>,
    /// A hit before this time would continue it.
    #[serde(skip)]
    pub open_until: Time,
}

impl Episode {
    /// Joins the parts that are close enough, giving episodes in order of limit, subject and time.
    pub fn join(mut parts: Vec<Self>) -> Vec<Self> {
        parts.sort_by(|a, b| (a.counter(), a.first_hit).cmp(&(b.counter(), b.first_hit)));
        let mut episodes = Vec::new();
        let mut rest = &parts[..];
        while let Some(first) = rest.first() {
            let mut open_until = first.open_until;
            let continues = |part: &&Self| {
                let continues = part.counter() == first.counter() && part.first_hit < open_until;
                open_until = open_until.max(part.open_until);
                continues
            };
            let run;
            (run, rest) = rest.split_at(rest.iter().take_while(continues).count());
            episodes.extend(Self::of_run(run));
        }
        episodes
    }

    fn of_run(run: &[Self]) -> Option<Self> {
        let hits_by_cause = run.iter().map(|part| (part.cause, part.hits)).into_grouping_map().sum();
        let (cause, _) = hits_by_cause.into_iter().max_by_key(|&(cause, hits)| (hits, Reverse(cause)))?;
        let of_cause = run.iter().filter(|part| part.cause == cause);
        let worst = of_cause.min_by_key(|part| Reverse(part.figures.refused))?;
        Some(Self {
            first_hit: run.first()?.first_hit,
            last_hit: run.iter().map(|part| part.last_hit).max()?,
            open_until: run.iter().map(|part| part.open_until).max()?,
            hits: run.iter().map(|part| part.hits).sum(),
            factors: run.iter().flat_map(|part| &part.factors).sorted().dedup().copied().collect(),
            tenants: run.iter().flat_map(|part| &part.tenants).sorted().dedup().cloned().collect(),
            untied_hits: run.iter().map(|part| part.untied_hits).sum(),
            bystanders: run.iter().flat_map(|part| &part.bystanders).sorted().dedup().cloned().collect(),
            ..worst.clone()
        })
    }

    fn counter(&self) -> (&str, &str) {
        (&self.limit, &self.subject)
    }

    /// Its limit, as it is for its subject.
    pub fn limit_in<'a>(&self, policy: &'a Policy) -> Option<&'a Limit> {
        let (tenant, key) = (self.tenants.iter().exactly_one().ok(), Some(self.subject.as_str()));
        Some(policy.limit(&self.limit)?.for_caller(tenant.map(String::as_str), key))
    }

    pub const fn example(&self) -> HitRef {
        HitRef { ts: self.example_ts, fingerprint: self.example_fingerprint }
    }

    pub fn period(&self) -> Period {
        Period { from: self.first_hit, to: self.last_hit + 1 }
    }
}
