//! The groups of users in a run, and when each of their users arrives.

use headroom_model::policy::Policy;
use headroom_model::time::{MINUTE, Micros};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::scripts::Scripts;
use super::{Launch, Overlap};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Party {
    /// The users whose failures are counted.
    Launch,
    /// They spend the same tenant's limits.
    SameTenant,
    /// They share nothing but addresses.
    OtherTenant,
}

/// Users who behave alike.
#[derive(Debug)]
pub(super) struct Crowd {
    pub party: Party,
    /// What they do.
    pub launch: Launch,
    pub scripts: Vec<Scripts>,
    pace: Pace,
}

#[derive(Debug, Clone, Copy)]
enum Pace {
    /// In the shape of their launch, which starts so long after the one that is planned.
    Launch {
        starts_after: Micros,
    },
    Steady {
        per_minute: f64,
    },
}

/// One crowd's arrivals in one run.
pub(super) struct Stream<'a> {
    pub crowd: &'a Crowd,
    /// Apart from the rest, so that changing a limit leaves the same users coming at the same times.
    pub rng: Xoshiro256PlusPlus,
    pub arrived: u32,
    pub next: Option<Micros>,
    /// How many would have arrived by now on average.
    expected: f64,
    /// Those of an earlier launch who came before the run begins.
    skipped: f64,
    span: std::ops::Range<Micros>,
}

impl Launch {
    /// Its own users, and then all the other traffic.
    pub(super) fn crowds(&self, policy: &Policy) -> Vec<Crowd> {
        let crowd = |party, launch: Self, pace| Crowd { party, scripts: launch.scripts(policy), launch, pace };
        let own = Self { overlaps: Vec::new(), ..self.clone() };
        let neighbours = Self { shared_fraction: 1.0, retries: 0, ..own.clone() };
        let neighbours_per_minute = self.neighbour_requests() / self.mean_steps(policy);
        let mut crowds = vec![
            crowd(Party::Launch, own.clone(), Pace::Launch { starts_after: 0 }),
            crowd(Party::SameTenant, own, Pace::Steady { per_minute: self.baseline_users_per_minute }),
            crowd(Party::OtherTenant, neighbours, Pace::Steady { per_minute: neighbours_per_minute }),
        ];
        for Overlap { starts_after, launch, .. } in &self.overlaps {
            let party = if launch.tenant == self.tenant { Party::SameTenant } else { Party::OtherTenant };
            crowds.push(crowd(party, launch.clone(), Pace::Launch { starts_after: *starts_after }));
        }
        crowds
    }
}

impl<'a> Stream<'a> {
    /// `span` is the time that the run covers.
    pub fn new(crowd: &'a Crowd, span: std::ops::Range<Micros>, rng: Xoshiro256PlusPlus) -> Self {
        let skipped = match crowd.pace {
            Pace::Launch { starts_after } => crowd.launch.users() * crowd.launch.share_by(span.start - starts_after),
            Pace::Steady { .. } => 0.0,
        };
        let mut stream = Self { crowd, rng, arrived: 0, next: None, expected: skipped, skipped, span };
        stream.advance();
        stream
    }

    pub fn advance(&mut self) {
        let (launch, draw) = (&self.crowd.launch, self.rng.random::<f64>());
        let is_paced = launch.is_job() && matches!(self.crowd.pace, Pace::Launch { .. });
        self.expected += if is_paced { launch.jittered(1.0, draw) } else { -(1.0 - draw).ln() };
        let time = match self.crowd.pace {
            Pace::Launch { starts_after } => {
                let so_far = if is_paced { self.skipped + f64::from(self.arrived) } else { self.expected };
                (so_far < launch.users()).then(|| starts_after + launch.time_of(self.expected / launch.users()))
            }
            Pace::Steady { per_minute } => {
                let elapsed = (self.expected / per_minute * MINUTE as f64) as Micros;
                (per_minute > 0.0).then(|| self.span.start.saturating_add(elapsed))
            }
        };
        self.next = time.filter(|time| self.crowd.party == Party::Launch || *time < self.span.end);
    }
}
