//! Substitutes pseudonyms in events. A value gets the same one wherever it is, so all that matched still matches.

use std::borrow::Cow;
use std::collections::HashSet;
use std::net::IpAddr;

use headroom_model::batch::Batch;
use headroom_model::event::Event;
use headroom_model::policy::Policy;
use headroom_model::pseudonym;
use headroom_store::error::{Error, Result};
use headroom_store::upkeep::erasure::Name;
use ipnet::IpNet;
use sha2::{Digest, Sha256};

use super::addresses::Relocation;
use super::survey::{Search, Survey};

pub(super) struct Pseudonyms {
    search: Search,
    /// It is never stored, so no one can try names against a pseudonym.
    secret: [u8; 32],
    mentions: HashSet<u64>,
    keys: HashSet<String>,
    relocation: Option<Relocation>,
}

impl Pseudonyms {
    pub fn new(search: Search, survey: Survey) -> Result<Self> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret)?;
        let mut free = search.relocations.iter().enumerate().filter(|(position, _)| !survey.taken.contains(position));
        let relocation = free.next().map(|(_, relocation)| *relocation);
        if search.target.network().is_some() && relocation.is_none() {
            return Err(Error::invalid("no free address is near enough to stand in for it; erase a wider network"));
        }
        let mut mentions = survey.mentions;
        mentions.extend(search.target.tenant().map(|tenant| search.digest(tenant)));
        // A key that others use too, such as `default`, says nothing of this tenant.
        Ok(Self { keys: &survey.keys - &survey.others_keys, search, secret, mentions, relocation })
    }

    pub const fn name(&self) -> &Name {
        &self.search.name
    }

    pub fn keys(&self) -> Vec<String> {
        self.keys.iter().cloned().collect()
    }

    pub fn kept_network(&self) -> Option<IpNet> {
        self.relocation?.within
    }

    pub fn of(&self, value: &str) -> String {
        let digest = Sha256::new_with_prefix(self.secret).chain_update(value).finalize();
        format!("{}{}", pseudonym::PREFIX, hex::encode(&digest[..8]))
    }

    pub fn for_tenant(&self, tenant: &str) -> Option<String> {
        (self.search.target.tenant() == Some(tenant)).then(|| self.of(tenant))
    }

    pub fn for_key(&self, key: &str) -> Option<String> {
        self.keys.contains(key).then(|| self.of(key)).or_else(|| self.for_text(key))
    }

    fn for_address(&self, ip: IpAddr) -> IpAddr {
        match self.relocation {
            Some(relocation) if self.search.target.contains(ip) => relocation.apply(ip, &self.secret),
            _ => ip,
        }
    }

    fn for_text(&self, text: &str) -> Option<String> {
        self.mentions.contains(&self.search.digest(text)).then(|| self.of(text))
    }

    /// A segment that the route depends on stays, as `orders` does for a tenant of that name.
    fn for_path(&self, policy: &Policy, event: &Event) -> Option<String> {
        let route = |path: &str| policy.route(&Event { path, ..*event }).route.map(std::ptr::from_ref);
        let mut path = Cow::Borrowed(event.path);
        for (position, pseudonym) in event.path.split('/').map(|segment| self.for_text(segment)).enumerate() {
            let Some(pseudonym) = pseudonym else { continue };
            let mut segments = Vec::from_iter(path.split('/'));
            segments[position] = &pseudonym;
            let changed = segments.join("/");
            if route(&changed) == route(event.path) {
                path = changed.into();
            }
        }
        (path != event.path).then(|| path.into_owned())
    }

    /// Adds the event to `batch` as it is to be kept, and says whether that differs.
    pub fn substitute(&self, policy: &Policy, event: &Event, batch: &mut Batch) -> bool {
        let [id, journey, idempotency_key, user_agent, host] =
            [event.id, event.journey, event.idempotency_key, event.user_agent, event.host]
                .map(|text| self.for_text(text?));
        let tenant = event.tenant.and_then(|tenant| self.for_tenant(tenant));
        let key = event.key.and_then(|key| self.for_key(key));
        let path = self.for_path(policy, event);
        let kept = Event {
            ip: event.ip.map(|ip| self.for_address(ip)),
            client_ip: event.client_ip.map(|ip| self.for_address(ip)),
            host: host.as_deref().or(event.host),
            tenant: tenant.as_deref().or(event.tenant),
            key: key.as_deref().or(event.key),
            id: id.as_deref().or(event.id),
            journey: journey.as_deref().or(event.journey),
            idempotency_key: idempotency_key.as_deref().or(event.idempotency_key),
            user_agent: user_agent.as_deref().or(event.user_agent),
            path: path.as_deref().unwrap_or(event.path),
            ..*event
        };
        batch.push(&kept);
        kept != *event
    }
}
