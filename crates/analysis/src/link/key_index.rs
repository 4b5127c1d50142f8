//! The idempotency keys that one minute used, in six bytes each.
//!
//! The hashes are short because they only say which minutes are worth reading.

use headroom_model::policy::Policy;
use headroom_model::request::Request;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Mention {
    key: [u8; 4],
    owner: u8,
    /// Whether the API may have kept the answer, so that later uses meet it.
    is_kept: bool,
}

impl Mention {
    pub fn new(owner: &str, key: &str, is_kept: bool) -> Self {
        let [owner, ..] = xxh3_64(owner.as_bytes()).to_be_bytes();
        Self { key: key_hash(key), owner, is_kept }
    }
}

fn key_hash(key: &str) -> [u8; 4] {
    (xxh3_64(key.as_bytes()) as u32).to_be_bytes()
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyIndex {
    /// In order.
    mentions: Vec<Mention>,
}

impl KeyIndex {
    pub(crate) fn of(policy: &Policy, requests: &[Request]) -> Self {
        let Some(rules) = &policy.idempotency else { return Self::default() };
        let mut mentions = Vec::from_iter(requests.iter().filter_map(|request| {
            let key = request.idempotency_key()?;
            let is_kept = rules.may_keep(request.status) && rules.ran(request);
            Some(Mention::new(rules.owner_of(request), key, is_kept))
        }));
        mentions.sort_unstable_by_key(|mention| (u32::from_be_bytes(mention.key), mention.owner, mention.is_kept));
        mentions.dedup();
        Self { mentions }
    }

    pub fn may_mention(&self, key: &str) -> bool {
        self.mentions.binary_search_by_key(&key_hash(key), |mention| mention.key).is_ok()
    }

    /// The same for one owner of the key: an API key or a tenant, as the policy scopes them.
    pub fn may_mention_use_by(&self, owner: &str, key: &str) -> bool {
        [false, true].into_iter().any(|is_kept| self.contains(&Mention::new(owner, key, is_kept)))
    }

    /// Whether it no longer has a kept answer that `old` had.
    pub fn retracts(&self, old: &Self) -> bool {
        old.mentions.iter().any(|mention| mention.is_kept && !self.contains(mention))
    }

    pub(crate) fn contains(&self, mention: &Mention) -> bool {
        self.mentions.binary_search(mention).is_ok()
    }
}
