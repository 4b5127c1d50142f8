//! An API's routes, ordered limits, idempotency rules and flows.

mod advice;
mod binding;
mod edit;
mod file;
mod flow;
mod idempotency;
mod limit;
mod limit_table;
mod raise;
mod routes;
mod versions;

use std::collections::BTreeMap;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::batch::Batch;
use crate::event::Event;
use crate::request::Request;
use crate::route::{LimitId, Route};
use crate::subject::Per;
use routes::Router;

pub use advice::OwnAdvice;
pub use binding::Binding;
pub use edit::Setting;
pub use file::PolicyError;
pub use flow::{Ceiling, Flow, Step};
pub use idempotency::{Answer, Idempotency};
pub use limit::{Algorithm, Counts, Limit};
pub use versions::Versions;

const PRESETS: [(&str, &str); 2] = [
    ("verify", include_str!("../../presets/verify.toml")),
    ("messaging", include_str!("../../presets/messaging.toml")),
];

/// A checked policy. Parse one from TOML with [`str::parse`].
#[derive(Debug, Clone)]
pub struct Policy {
    pub api: String,
    /// Whether the limits are the same for every tenant, with no way to raise one.
    pub fixed: bool,
    pub routes: Vec<Route>,
    /// In the order that the API checks them.
    pub limits: Vec<Limit>,
    pub idempotency: Option<Idempotency>,
    pub flows: Vec<Flow>,
    pub caps: Vec<Cap>,
    /// What the policy's author had to guess about the API.
    pub assumptions: Vec<String>,
    pub proxies: Vec<IpNet>,
    pub advice: OwnAdvice,
    /// The TOML that this was parsed from.
    pub text: String,
    /// For each language, the policy's own words in it.
    translations: BTreeMap<String, BTreeMap<String, String>>,
    router: Router,
}

/// A size or batch cap. Headroom shows it and does not replay it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Cap {
    pub name: String,
    pub max: i64,
    pub unit: Option<String>,
}

impl Policy {
    pub fn preset(name: &str) -> Option<Self> {
        let (_, text) = PRESETS.iter().find(|(preset, _)| *preset == name)?;
        Some(text.parse().expect("presets are valid, as their tests show"))
    }

    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|(name, _)| *name)
    }

    pub fn limit_id(&self, name: &str) -> Option<LimitId> {
        self.limits.iter().position(|limit| limit.name == name)
    }

    pub fn limit(&self, name: &str) -> Option<&Limit> {
        self.limit_id(name).map(|id| &self.limits[id])
    }

    /// The policy as it is for one caller. It holds nothing of any other's overrides, and so no text.
    pub fn for_caller(&self, tenant: Option<&str>, key: Option<&str>) -> Self {
        let own = |limit: &Limit| Limit { overrides: BTreeMap::new(), ..limit.for_caller(tenant, key).clone() };
        Self { limits: self.limits.iter().map(own).collect(), text: String::new(), ..self.clone() }
    }

    pub fn routes_of<'a>(&'a self, limit: &'a Limit) -> impl Iterator<Item = &'a Route> {
        self.routes.iter().filter(|route| limit.routes.contains(&route.name))
    }

    /// Whether any of its limits needs state from earlier minutes.
    pub fn needs_state(&self) -> bool {
        self.limits.iter().any(Limit::needs_state)
    }

    /// The limit that address pages measure against: the first one that counts by IP.
    #[inline]
    pub fn address_limit(&self) -> Option<LimitId> {
        self.limits.iter().position(|limit| limit.per == Per::Ip)
    }

    /// How much of an IPv6 address that limit counts as one address.
    pub fn ipv6_prefix(&self) -> u8 {
        self.address_limit().map_or(128, |id| self.limits[id].ipv6_prefix)
    }

    /// A cap's name or unit, or an assumption, in a language that the policy has it in.
    pub fn translated<'a>(&'a self, text: &'a str, language: &str) -> &'a str {
        self.translations.get(language).and_then(|words| words.get(text)).map_or(text, String::as_str)
    }

    /// Finds the event's route, and the journey that its path names.
    pub fn route<'a>(&'a self, event: &'a Event<'a>) -> Request<'a> {
        Request::new(event, 0, |event| self.find_route(event))
    }

    /// The same for each event of a batch.
    pub fn route_all<'a>(&'a self, batch: &'a Batch) -> impl ExactSizeIterator<Item = Request<'a>> {
        (0..batch.len()).map(|row| Request::new(batch, row, |event| self.find_route(event)))
    }

    /// The event's route, and the journey in its path.
    #[inline]
    pub fn find_route<'e>(&self, event: &Event<'e>) -> (Option<&Route>, Option<&'e str>) {
        let (route, path_journey) = self.router.find(event.method, event.path).unzip();
        (route.map(|id| &self.routes[id]), path_journey.flatten().filter(|_| event.folded == 0))
    }
}
