//! An API's routes, ordered limits, idempotency rules and flows.

mod file;
mod flow;
mod idempotency;
mod limit;
mod limit_table;
mod raise;
mod routes;
mod versions;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

pub use file::PolicyError;
pub use flow::{Ceiling, Flow, Step};
pub use idempotency::{Answer, Idempotency};
pub use limit::{Algorithm, Counts, Limit, LimitId};
pub use routes::{Role, Route};
pub use versions::Versions;

use crate::{Event, Per, Request};
use routes::Router;

const PRESETS: [(&str, &str); 2] = [
    ("verify", include_str!("../../presets/verify.toml")),
    ("messaging", include_str!("../../presets/messaging.toml")),
];

/// A checked policy. Parse one from TOML with [`str::parse`].
#[derive(Debug)]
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
    /// The TOML that this was parsed from.
    pub text: String,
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

    pub fn routes_of<'a>(&'a self, limit: &'a Limit) -> impl Iterator<Item = &'a Route> {
        self.routes.iter().filter(|route| limit.routes.contains(&route.name))
    }

    /// Whether any of its limits needs a [`Carry`](crate::Carry) from earlier minutes.
    pub fn carries(&self) -> bool {
        self.limits.iter().any(Limit::is_carried)
    }

    /// The limit that address pages measure against: the first one that counts by IP.
    pub fn address_limit(&self) -> Option<LimitId> {
        self.limits.iter().position(|limit| limit.per == Per::Ip)
    }

    /// Finds the event's route, and the journey that its path names.
    pub fn route<'a>(&'a self, event: Event<'a>) -> Request<'a> {
        let (route, path_journey) = self.router.find(event.method, event.path).unzip();
        Request::new(event, route.map(|id| &self.routes[id]), path_journey.flatten())
    }
}
