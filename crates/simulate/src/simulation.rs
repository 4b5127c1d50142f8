//! Wakes clients in order of time.

use std::collections::BTreeMap;
use std::sync::Arc;

use headroom_model::event::Event;
use headroom_model::policy::Policy;
use headroom_model::time::{MILLISECOND, Micros, Time};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::api::{Answer, Api};
use crate::call::Call;

pub trait Client: Send {
    /// Gives how long to wait before acting again, or nothing once it is done.
    fn act(&mut self, stage: &mut Stage) -> Option<Micros>;
}

pub struct Simulation {
    api: Api,
    rng: Xoshiro256PlusPlus,
    agenda: Agenda,
}

/// Clients by the time they next act, and then by the order they were put down.
#[derive(Default)]
struct Agenda {
    due: BTreeMap<(Time, u64), Box<dyn Client>>,
    added: u64,
}

/// What a client can see and do when it acts.
pub struct Stage<'a> {
    pub now: Time,
    pub rng: &'a mut Xoshiro256PlusPlus,
    api: &'a mut Api,
    agenda: &'a mut Agenda,
    log: &'a mut dyn FnMut(Answer),
}

impl Simulation {
    pub fn new(api: Api, seed: u64) -> Self {
        Self { api, rng: Xoshiro256PlusPlus::seed_from_u64(seed), agenda: Agenda::default() }
    }

    pub fn add(&mut self, at: Time, client: impl Client + 'static) {
        self.agenda.add(at, Box::new(client));
    }

    /// Runs everything due before `end`, giving each answer to `log`.
    pub fn run_until(&mut self, end: Time, mut log: impl FnMut(Answer)) {
        while let Some(next) = self.agenda.due.first_entry().filter(|next| next.key().0 < end) {
            let ((now, _), mut client) = next.remove_entry();
            let mut stage =
                Stage { now, rng: &mut self.rng, api: &mut self.api, agenda: &mut self.agenda, log: &mut log };
            if let Some(wait) = client.act(&mut stage) {
                self.agenda.add(now + wait, client);
            }
        }
    }
}

impl Agenda {
    fn add(&mut self, at: Time, client: Box<dyn Client>) {
        self.added += 1;
        self.due.insert((at, self.added), client);
    }
}

impl Stage<'_> {
    pub fn policy(&self) -> &Arc<Policy> {
        self.api.policy()
    }

    /// Gives the `Retry-After` in seconds if a limit refuses the call.
    pub fn send(&mut self, call: &Call) -> Result<(), u32> {
        let id = format!("{}-GRU", self.hex(16));
        let duration_ms = call.duration_ms.or_else(|| Some(self.rng.random_range(8..90)));
        let answer =
            self.api.answer(Event { ts: self.now.floor(MILLISECOND), id: Some(&id), duration_ms, ..call.event() });
        (self.log)(answer);
        answer.event.retry_after.map_or(Ok(()), Err)
    }

    pub fn spawn(&mut self, client: impl Client + 'static) {
        self.agenda.add(self.now, Box::new(client));
    }

    /// Up to 16 random hex digits.
    pub fn hex(&mut self, digits: usize) -> String {
        format!("{:0digits$x}", self.rng.random::<u64>() >> (64 - 4 * digits))
    }
}
