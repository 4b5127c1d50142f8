//! Tells a tenant's own servers from its end users' devices.
//!
//! A tenant is shown the whole address of a server, but only the network of an end user. So an address counts as
//! a server's only on evidence. Holding the tenant's key is not evidence, because mobile apps hold keys too.

use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::route::Role;
use itertools::Itertools;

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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Client {
    Device,
    ServerLibrary,
    #[default]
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

/// What one minute of an address's requests shows of the machines behind it.
#[derive(Default)]
pub(super) struct Machines<'a> {
    pub has_devices: bool,
    /// The tenants that had a 2xx through a server-side library.
    library_users: Vec<&'a str>,
    /// The tenant and journey of every other 2xx.
    journeys: Vec<(&'a str, &'a str)>,
    /// Most addresses repeat one user agent, which is then read only once.
    last_client: (&'a str, Client),
}

impl<'a> Machines<'a> {
    pub fn record(&mut self, request: &Request<'a>) {
        if self.has_devices {
            return;
        }
        let client = self.client_of(request);
        self.has_devices = client == Client::Device || request.role() == Some(Role::Step);

        let Some(tenant) = request.tenant.filter(|_| request.is_success()) else { return };
        match (client, request.journey) {
            (Client::ServerLibrary, _) if self.library_users.last() == Some(&tenant) => {}
            (Client::ServerLibrary, _) => self.library_users.push(tenant),
            (_, Some(journey)) => self.journeys.push((tenant, journey)),
            (_, None) => {}
        }
    }

    fn client_of(&mut self, request: &Request<'a>) -> Client {
        let user_agent = request.user_agent().unwrap_or_default();
        if self.last_client.0 != user_agent {
            self.last_client = (user_agent, Client::of(user_agent));
        }
        self.last_client.1
    }

    /// The tenants for which the address acted as a server, in order.
    pub fn servers_of(&self, policy: &Policy) -> Vec<String> {
        if self.has_devices {
            return Vec::new();
        }
        // Many journeys and no step point to a backend, but only in an API whose end users take steps.
        let has_steps = policy.routes.iter().any(|route| route.role == Some(Role::Step));
        let journeys_by_tenant = self.journeys.iter().unique().counts_by(|&(tenant, _)| tenant);
        let backends = journeys_by_tenant.into_iter().filter(|&(_, journeys)| has_steps && journeys >= MANY_JOURNEYS);

        let tenants = backends.map(|(tenant, _)| tenant).chain(self.library_users.iter().copied());
        tenants.sorted_unstable().dedup().map(String::from).collect()
    }
}
