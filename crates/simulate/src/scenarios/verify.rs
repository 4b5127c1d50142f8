//! Traffic for `verify`.

use std::net::Ipv4Addr;

use headroom_model::time::{HOUR, MILLISECOND, MINUTE, SECOND};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Cast, any_subscriber};
use crate::call::{Call, Caller};
use crate::clients::{Pace, Patience, Schedule, Script, User};
use crate::simulation::Stage;

const PHONES: [&str; 4] = [
    "Mozilla/5.0 (Linux; Android 14; SM-A155M) AppleWebKit/537.36 Chrome/140.0 Mobile Safari/537.36",
    "Mozilla/5.0 (Linux; Android 13; moto g54) AppleWebKit/537.36 Chrome/138.0 Mobile Safari/537.36",
    "Mozilla/5.0 (Linux; Android 12; Redmi Note 12) AppleWebKit/537.36 Chrome/139.0 Mobile Safari/537.36",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148",
];
const STANDARD: usize = 0;
const WITH_BACK: usize = 1;
const LIVENESS: usize = 2;
const INIT: &str = "/v1/verify/init";

pub(super) fn enter(cast: &mut Cast) {
    let carriers = [17, 18, 19].map(|host| Caller { asn: Some(64_500), ..cast.host(host, PHONES[0]) });
    let ordinary = [
        ("aurora-pay", 14.0),
        ("caju-market", 9.0),
        ("delta-seguros", 6.0),
        ("faro-rentals", 4.0),
        ("ipe-saude", 3.0),
        ("lince-delivery", 11.0),
        ("pampa-credito", 2.0),
        ("quetzal-wallet", 5.0),
    ];
    for (tenant, per_minute) in ordinary {
        let crowd = Crowd { shared: carriers.to_vec(), shared_fraction: 0.04, ..Crowd::of(cast, tenant) };
        crowd.arrive(cast, Schedule::ALWAYS, per_minute);
    }
    let monitor = cast.host(5, "uptime-probe/2.1");
    cast.job(Schedule::ALWAYS, Pace::Every(10 * SECOND), move |_| monitor.call("GET", "/health"));

    // A mobile campaign with liveness, behind a carrier's few addresses.
    Crowd::of(cast, "banco-andino").arrive(cast, Schedule::ALWAYS, 2.0);
    let campaign =
        Crowd { shared: carriers.to_vec(), shared_fraction: 1.0, liveness: 0.9, ..Crowd::of(cast, "banco-andino") };
    campaign.arrive(cast, Schedule::in_minutes(30, 3, 9), 14.0);

    // A launch that completes more than 30 verifications a minute.
    Crowd::of(cast, "mango-tickets").arrive(cast, Schedule::in_minutes(60, 21, 6), 42.0);

    // A load balancer that hides its users' addresses.
    let balancer = Caller::new(Ipv4Addr::from_bits(0x0a00_0411 + 256 * u32::from(cast.copy)).into(), PHONES[0]);
    let hidden = Crowd { shared: vec![balancer], shared_fraction: 1.0, ..Crowd::of(cast, "nimbus-hr") };
    hidden.arrive(cast, Schedule::in_minutes(60, 47, 4), 20.0);

    backends(cast);
}

/// One end user of a quiet tenant.
pub(super) fn visit(tenant: &str, stage: &mut Stage) {
    let user = User::new(any_subscriber(stage, PHONES[0]).of(tenant), STANDARD, new_journey(stage), Patience::GivesUp);
    stage.spawn(user);
}

fn backends(cast: &mut Cast) {
    Crowd::of(cast, "rio-loans").arrive(cast, Schedule::ALWAYS, 3.0);
    let poller = cast.host(41, "python-requests/2.32").of(&cast.name("rio-loans"));
    cast.repeat(Schedule::in_minutes(20, 14, 4), Pace::Every(20 * SECOND), move |stage| {
        let start = init(&poller, stage);
        let poll = poller.call("GET", format!("/v1/verify/{}", start.journey.as_deref().unwrap_or_default()));
        let polls = std::iter::repeat_n((poll, 500 * MILLISECOND), 40);
        stage.spawn(Script::new([(start, 250 * MILLISECOND)].into_iter().chain(polls)));
    });

    let mailer = cast.host(52, "node").of(&cast.name("sol-telecom"));
    cast.job(Schedule::in_minutes(30, 17, 3), Pace::Every(680 * MILLISECOND), move |stage| init(&mailer, stage));

    let revoked = cast.host(63, "Go-http-client/2.0").call("POST", INIT).failing(401, "invalid_api_key");
    cast.job(Schedule::in_minutes(60, 38, 2), Pace::Every(400 * MILLISECOND), move |_| revoked.clone());

    // A scheduled job that starts a few seconds before a minute's edge.
    let scheduler = cast.host(74, "curl/8.9.1").of(&cast.name("tucan-bets"));
    let across_the_edge = Schedule { every: HOUR, after: 29 * MINUTE - 5 * SECOND, lasting: 11 * SECOND };
    cast.job(across_the_edge, Pace::Every(88 * MILLISECOND), move |stage| init(&scheduler, stage));
}

fn init(caller: &Caller, stage: &mut Stage) -> Call {
    Call { journey: Some(new_journey(stage)), ..caller.call("POST", INIT) }
}

fn new_journey(stage: &mut Stage) -> String {
    format!("vf_{}", stage.hex(12))
}

/// A tenant's end users.
struct Crowd {
    tenant: String,
    liveness: f64,
    shared: Vec<Caller>,
    shared_fraction: f64,
}

impl Crowd {
    fn of(cast: &Cast, tenant: &str) -> Self {
        Self { tenant: cast.name(tenant), liveness: 0.2, shared: Vec::new(), shared_fraction: 0.0 }
    }

    fn arrive(self, cast: &mut Cast, schedule: Schedule, per_minute: f64) {
        cast.repeat(schedule, Pace::PerMinute(per_minute), move |stage| {
            let own = any_subscriber(stage, "");
            let is_shared = stage.rng.random_bool(self.shared_fraction);
            let address = self.shared.choose(stage.rng).filter(|_| is_shared).cloned().unwrap_or(own);
            let phone = Caller { user_agent: PHONES[stage.rng.random_range(0..PHONES.len())], ..address };
            if stage.rng.random_bool(0.25) {
                stage.send(&Call { status: 204, ..phone.call("OPTIONS", INIT) }).ok();
            }
            let flow = match stage.rng.random::<f64>() {
                draw if draw < self.liveness => LIVENESS,
                draw if draw < self.liveness + 0.25 => WITH_BACK,
                _ => STANDARD,
            };
            let patience = [Patience::GivesUp, Patience::Hammers(4), Patience::Waits(1)][stage.rng.random_range(0..3)];
            let user = User::new(phone.of(&self.tenant), flow, new_journey(stage), patience);
            stage.spawn(user);
        });
    }
}
