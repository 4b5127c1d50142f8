//! Tells a tenant's own servers from its end users' devices.
//!
//! A tenant is shown the whole address of a server, but only the network of an end user. So an address counts as
//! a server's only on evidence. Holding the tenant's key is not evidence, because mobile apps hold keys too.

use foldhash::HashMap;
use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::route::Role;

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

/// Says whose server an address is. It keeps its buffers from one address to the next.
pub(super) struct Servers<'a> {
    /// Many journeys and no step point to a backend, but only in an API whose end users take steps.
    has_steps: bool,
    /// Many addresses have the same user agent, which is then read only once.
    clients: HashMap<&'a str, Client>,
    tenants: Vec<&'a str>,
    /// The tenant and journey of each 2xx that came through no known library.
    journeys: Vec<(&'a str, &'a str)>,
}

impl<'a> Servers<'a> {
    pub fn new(policy: &Policy) -> Self {
        let has_steps = policy.routes.iter().any(|route| route.role == Some(Role::Step));
        Self { has_steps, clients: HashMap::default(), tenants: Vec::new(), journeys: Vec::new() }
    }

    /// The tenants for which the address that made these requests acted as a server, in order.
    pub fn tenants_served(&mut self, requests: impl Iterator<Item = &'a Request<'a>> + Clone) -> &[&'a str] {
        self.tenants.clear();
        self.journeys.clear();
        if requests.clone().any(|request| request.role() == Some(Role::Step)) {
            return &[];
        }
        for request in requests {
            let user_agent = request.user_agent().unwrap_or_default();
            let client = *self.clients.entry(user_agent).or_insert_with(|| Client::of(user_agent));
            let tenant = request.tenant.filter(|_| request.is_success());
            match client {
                Client::Device => return &[],
                Client::ServerLibrary if self.tenants.last() == tenant.as_ref() => {}
                Client::ServerLibrary => self.tenants.extend(tenant),
                Client::Unknown => self.journeys.extend(tenant.zip(request.journey).filter(|_| self.has_steps)),
            }
        }
        self.journeys.sort_unstable();
        self.journeys.dedup();
        let by_tenant = self.journeys.chunk_by(|(a, _), (b, _)| a == b);
        self.tenants.extend(by_tenant.filter(|journeys| journeys.len() >= MANY_JOURNEYS).map(|journeys| journeys[0].0));
        self.tenants.sort_unstable();
        self.tenants.dedup();
        &self.tenants
    }
}
