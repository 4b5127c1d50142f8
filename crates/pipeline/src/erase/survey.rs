//! A first reading of the blocks, to learn which values give the target away.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use headroom_store::blocks::Block;
use headroom_store::error::Result;
use headroom_store::upkeep::erasure::{Name, Target};

use super::addresses::Relocation;

#[derive(Debug, Clone)]
pub(super) struct Search {
    pub target: Target,
    pub name: Name,
    /// Where an address might go, if no one is there.
    pub relocations: Vec<Relocation>,
    hasher: RandomState,
}

#[derive(Debug, Default)]
pub(super) struct Survey {
    pub events: u64,
    /// Digests of the values in its own events that hold its name. Every idempotency key may.
    pub mentions: HashSet<u64>,
    /// The API keys that a tenant used.
    pub keys: HashSet<String>,
    pub others_keys: HashSet<String>,
    /// The positions of the relocations that someone is at.
    pub taken: HashSet<usize>,
}

impl Search {
    pub fn new(target: &Target, relocations: Vec<Relocation>) -> Self {
        Self { target: target.clone(), name: target.name(), relocations, hasher: RandomState::new() }
    }

    pub fn digest(&self, value: &str) -> u64 {
        self.hasher.hash_one(value)
    }

    pub fn of(&self, block: &Block) -> Result<Survey> {
        let mut survey = Survey::default();
        for event in block.batch()?.events() {
            let is_own = self.target.owns(&event);
            if is_own {
                survey.events += 1;
                let values = [event.id, event.key, event.journey, event.idempotency_key, event.user_agent, event.host];
                let values = values.into_iter().flatten().chain(event.path.split('/'));
                survey.mentions.extend(values.filter(|value| self.name.is_in(value)).map(|value| self.digest(value)));
            }
            if let (Target::Tenant(_), Some(_), Some(key)) = (&self.target, event.tenant, event.key) {
                let keys = if is_own { &mut survey.keys } else { &mut survey.others_keys };
                if !keys.contains(key) {
                    keys.insert(key.into());
                }
            }
            for ip in [event.ip, event.client_ip].into_iter().flatten() {
                survey.taken.extend(self.relocations.iter().position(|each| each.to.contains(&ip)));
            }
        }
        Ok(survey)
    }
}

impl Survey {
    pub fn add(&mut self, other: Self) {
        self.events += other.events;
        self.mentions.extend(other.mentions);
        self.keys.extend(other.keys);
        self.others_keys.extend(other.others_keys);
        self.taken.extend(other.taken);
    }
}
