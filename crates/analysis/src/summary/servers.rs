//! Tells a tenant's own servers from its end users' devices.
//!
//! A tenant is shown the whole address of a server, but only the network of an end user. So an address counts as
//! a server's only on evidence. Holding the tenant's key is not evidence, because mobile apps hold keys too.

use foldhash::HashMap;
use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::route::Role;

use super::names::Names;

/// Words in the user agents of browsers and mobile apps. Some servers use `okhttp` too, but a log cannot tell which.
const DEVICE_WORDS: [&str; 9] =
    ["Mozilla/", "okhttp", "Dalvik", "Android", "CFNetwork", "Alamofire", "iPhone", "iOS", "Dart/"];

/// How the user agents of server-side HTTP libraries begin.
const SERVER_LIBRARIES: [&str; 18] = [
    "Apache-HttpClient/",
    "axios/",
    "Bun/",
    "curl/",
    "Deno/",
    "Faraday",
    "Go-http-client/",
    "GuzzleHttp/",
    "Java/",
    "Java-http-client/",
    "node",
    "python-",
    "Python-urllib/",
    "Python/",
    "ReactorNetty/",
    "Ruby",
    "undici",
    "Wget/",
];

/// More journeys than one end user has in a minute.
const MANY_JOURNEYS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Client {
    Device,
    ServerLibrary,
    Unknown,
}

impl Client {
    fn of(user_agent: &str) -> Self {
        if DEVICE_WORDS.iter().any(|word| user_agent.contains(word)) {
            Self::Device
        } else if SERVER_LIBRARIES.iter().any(|library| user_agent.starts_with(library)) {
            Self::ServerLibrary
        } else {
            Self::Unknown
        }
    }
}

/// Says what kind of client made a request.
pub(super) struct Clients<'a> {
    /// Many journeys and no step point to a backend, but only in an API whose end users take steps.
    has_steps: bool,
    /// Many requests have the same user agent, which is then read only once.
    by_user_agent: HashMap<&'a str, Client>,
}

/// What some of one address's requests show of the machines behind it.
#[derive(Default)]
pub(super) struct Machines<'a> {
    pub has_devices: bool,
    /// The tenants that had a 2xx through a server-side library.
    tenants: Names<'a>,
    /// The tenant and journey of every other 2xx.
    journeys: Vec<(&'a str, &'a str)>,
}

impl<'a> Clients<'a> {
    pub fn new(policy: &Policy) -> Self {
        let has_steps = policy.routes.iter().any(|route| route.role == Some(Role::Step));
        Self { has_steps, by_user_agent: HashMap::default() }
    }

    fn of(&mut self, request: &Request<'a>) -> Client {
        if request.role() == Some(Role::Step) {
            return Client::Device;
        }
        let user_agent = request.user_agent().unwrap_or_default();
        *self.by_user_agent.entry(user_agent).or_insert_with(|| Client::of(user_agent))
    }
}

impl<'a> Machines<'a> {
    pub fn record(&mut self, request: &Request<'a>, clients: &mut Clients<'a>) {
        if self.has_devices {
            return;
        }
        let tenant = request.tenant.filter(|_| request.is_success());
        match clients.of(request) {
            Client::Device => *self = Self { has_devices: true, ..Self::default() },
            Client::ServerLibrary => self.tenants.add(tenant),
            Client::Unknown => self.journeys.extend(tenant.zip(request.journey).filter(|_| clients.has_steps)),
        }
    }

    /// The tenants for which the address acted as a server, in order.
    pub fn tenants_served(&mut self) -> &[&'a str] {
        self.journeys.sort_unstable();
        self.journeys.dedup();
        for journeys in self.journeys.chunk_by(|(a, _), (b, _)| a == b) {
            let (tenant, _) = journeys[0];
            self.tenants.add((journeys.len() >= MANY_JOURNEYS).then_some(tenant));
        }
        self.tenants.distinct()
    }
}
