//! The hosts that a log's requests were served on. Several often mean that it mixes separate limiters.

use std::collections::BTreeSet;

use headroom_model::event::Event;

/// Enough to recognise them by. An API may have a host for each tenant.
const NAMES_KEPT: usize = 5;

/// The first few names, in alphabetical order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hosts(BTreeSet<String>);

impl Hosts {
    /// Only a success counts, because a caller can ask for any host at all.
    #[inline]
    pub fn add(&mut self, event: &Event) {
        if let Some(host) = event.host.filter(|_| (200..300).contains(&event.status)) {
            self.add_name(host);
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        other.names().for_each(|name| self.add_name(name));
    }

    pub fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    fn add_name(&mut self, name: &str) {
        if !self.0.contains(name) {
            self.0.insert(name.into());
        }
        if self.0.len() > NAMES_KEPT {
            self.0.pop_last();
        }
    }
}
