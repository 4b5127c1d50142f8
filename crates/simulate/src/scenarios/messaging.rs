//! Traffic for `messaging`.

use headroom_model::time::{MILLISECOND, SECOND};
use rand::RngExt;

use super::{Cast, any_subscriber};
use crate::call::{Call, Caller};
use crate::clients::{Pace, Schedule, Script};
use crate::simulation::Stage;

pub(super) fn enter(cast: &mut Cast) {
    let tenants = [
        ("atlas-retail", 90.0),
        ("bravo-clinics", 40.0),
        ("cacto-travel", 60.0),
        ("duna-energy", 25.0),
        ("estrela-bank", 120.0),
        ("fjord-logistics", 50.0),
        ("girasol-schools", 15.0),
    ];
    for (host, (tenant, per_minute)) in (101..).zip(tenants) {
        let app = server(cast, host, tenant, "app");
        cast.job(Schedule::ALWAYS, Pace::PerMinute(per_minute), move |stage| match stage.rng.random_range(0..10) {
            0..6 => read(&app, stage),
            6..8 => ticket(&app, stage),
            8 => app.call("POST", "/messages"),
            _ => app.call("POST", "/notifications"),
        });
    }
    overloads(cast);
    idempotency_habits(cast);
}

/// One call of a quiet tenant.
pub(super) fn visit(tenant: &str, stage: &mut Stage) {
    let call = read(&any_subscriber(stage, "axios/1.9").of(tenant).with_key(&format!("{tenant}.app")), stage);
    stage.send(&call).ok();
}

fn overloads(cast: &mut Cast) {
    let blast = server(cast, 121, "atlas-retail", "promotions").call("POST", "/messages");
    cast.job(Schedule::in_minutes(30, 8, 1), Pace::Every(75 * MILLISECOND), move |_| blast.clone());

    let export = server(cast, 122, "estrela-bank", "export");
    cast.job(Schedule::in_minutes(30, 19, 2), Pace::Every(80 * MILLISECOND), move |stage| read(&export, stage));

    for host in 131..134 {
        let worker = server(cast, host, "cacto-travel", "shared");
        cast.job(
            Schedule { lasting: 20 * SECOND, ..Schedule::in_minutes(20, 4, 0) },
            Pace::PerMinute(480.0),
            move |stage| read(&worker, stage),
        );
    }

    // A forgotten job with an old key, on the same host as a healthy one.
    let stale = cast.host(106, "curl/8.9.1").call("GET", "/v1/contacts").failing(401, "unauthorized");
    cast.job(Schedule::in_minutes(30, 25, 3), Pace::Every(1_500 * MILLISECOND), move |_| stale.clone());
}

fn idempotency_habits(cast: &mut Cast) {
    let mut habit = |host, tenant, per_minute, calls: fn(Call, &mut Stage) -> Vec<(Call, i64)>| {
        let app = server(cast, host, tenant, "app");
        cast.repeat(Schedule::ALWAYS, Pace::PerMinute(per_minute), move |stage| {
            let first = ticket(&app, stage);
            let script = Script::new(calls(first, stage));
            stage.spawn(script);
        });
    };
    habit(107, "girasol-schools", 0.3, |first, _| vec![(Call { idempotency_key: Some("my-key".into()), ..first }, 0)]);
    habit(102, "bravo-clinics", 0.2, |first, _| {
        vec![(first.clone(), SECOND), (Call { path: "/v1/tickets".into(), ..first }, 0)]
    });
    habit(104, "duna-energy", 0.2, |first, stage| {
        let failed = first.clone().failing(500, "internal_error");
        let changed = Call { body_hash: Some(stage.hex(16)), ..first.clone() };
        vec![(failed, 2 * SECOND), (first.clone(), 5 * SECOND), (first, 20 * SECOND), (changed, 0)]
    });
    habit(101, "atlas-retail", 0.3, |first, _| {
        vec![(first.clone().lasting(4_000), 1_500 * MILLISECOND), (first.clone(), 5 * SECOND), (first, 0)]
    });
    habit(103, "cacto-travel", 0.1, |first, _| {
        let upload = Call { path: "/v1/attachments".into(), content_type: Some("multipart/form-data"), ..first };
        let too_large = Call { idempotency_key: None, ..upload.clone() }.failing(413, "payload_too_large");
        vec![(upload, 3 * SECOND), (too_large, 0)]
    });
}

fn server(cast: &Cast, host: u8, tenant: &str, job: &str) -> Caller {
    let tenant = cast.name(tenant);
    cast.host(host, "axios/1.9").of(&tenant).with_key(&format!("{tenant}.{job}"))
}

fn read(caller: &Caller, stage: &mut Stage) -> Call {
    caller.call("GET", format!("/v1/contacts/{}", stage.hex(8)))
}

fn ticket(caller: &Caller, stage: &mut Stage) -> Call {
    let call = caller.call("POST", format!("/v1/contacts/{}/tickets", stage.hex(8)));
    Call { status: 201, ..call.idempotent(&(stage.hex(16) + &stage.hex(16)), &stage.hex(16)) }
}
