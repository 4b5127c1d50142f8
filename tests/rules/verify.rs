use headroom_model::cause::{Cause, Factor};
use headroom_model::policy::Policy;
use headroom_model::time::{MILLISECOND, MINUTE, SECOND};
use headroom_simulate::api::{Api, RetryAfter};
use headroom_simulate::call::{Call, Caller};
use headroom_simulate::clients::{Patience, User};
use headroom_simulate::simulation::Simulation;
use itertools::Itertools;

use super::verdicts;
use crate::harness::{Log, at, phone};

pub fn init(caller: &Caller) -> Call {
    caller.call("POST", "/v1/verify/init")
}

pub fn upload(caller: &Caller, journey: &str) -> Call {
    caller.call("PUT", format!("/v1/verify/upload/{journey}/selfie"))
}

/// The nth of many addresses, none of which comes near its own limit.
pub fn device(n: i64) -> Caller {
    phone(&format!("100.64.{}.{}", n / 200, n % 200))
}

#[tokio::test]
async fn an_address_gets_100_a_minute_over_all_five_routes() {
    let routes = [
        ("POST", "/v1/verify/init"),
        ("PUT", "/v1/verify/upload/vf_1/doc_front"),
        ("GET", "/v1/verify/challenge/vf_1/next"),
        ("POST", "/v1/verify/submit"),
        ("GET", "/v1/verify/vf_1"),
    ];
    let mut log = Log::of("verify");
    let call = |n: i64| phone("203.0.113.7").of("acme").call(routes[n as usize % 5].0, routes[n as usize % 5].1);
    assert_eq!(log.burst(at("12:04:00"), 105, 100, call), 5);
    let hits = log.hits().await;
    assert_eq!(verdicts(&hits), ["ip counted ×5"]);
    assert_eq!(
        hits.iter().map(|hit| hit.route.as_deref().unwrap()).collect_vec(),
        ["init", "upload", "challenge", "submit", "status"]
    );
}

#[tokio::test]
async fn a_tenant_gets_60_inits_30_submits_and_600_status_reads() {
    for (limit, method, path, max) in [
        ("tenant-init", "POST", "/v1/verify/init", 60),
        ("tenant-submit", "POST", "/v1/verify/submit", 30),
        ("tenant-status", "GET", "/v1/verify/vf_1", 600),
    ] {
        let mut log = Log::of("verify");
        assert_eq!(log.burst(at("12:04:00"), max + 2, 50, |n| device(n).of("acme").call(method, path)), 2);
        assert_eq!(log.send(at("12:04:50"), &device(0).of("other").call(method, path)), 200);
        let hits = log.hits().await;
        assert_eq!(verdicts(&hits), [format!("{limit} counted ×2")]);
        assert!(hits.iter().all(|hit| hit.tenant.as_deref() == Some("acme") && hit.affected_tenant.is_none()));
    }
}

#[tokio::test]
async fn health_checks_and_preflights_count_nowhere() {
    let (mut log, caller) = (Log::of("verify"), phone("203.0.113.7").of("acme"));
    assert_eq!(log.burst(at("12:04:00"), 150, 10, |_| caller.call("GET", "/health")), 0);
    assert_eq!(log.burst(at("12:04:10"), 150, 10, |_| caller.call("OPTIONS", "/v1/verify/init")), 0);
    assert_eq!(log.burst(at("12:04:20"), 61, 10, |_| init(&caller)), 1);
    assert_eq!(verdicts(&log.hits().await), ["tenant-init counted ×1"]);
    assert_eq!(log.usage().await[0].measures.requests, 61);
}

#[tokio::test]
async fn refused_at_59_seconds_is_free_at_the_minute_whatever_retry_after_says() {
    let (mut log, caller) = (Log::of("verify"), phone("203.0.113.7"));
    assert_eq!(log.burst(at("12:04:58"), 101, 10, |_| upload(&caller, "vf_1")), 1);
    assert_eq!(log.send(at("12:05:00"), &upload(&caller, "vf_1")), 200);
    let hit = log.hits().await.remove(0);
    assert_eq!((hit.ts, hit.retry_after, hit.reset_at), (at("12:04:59"), Some(60), Some(at("12:05:00"))));
}

#[tokio::test]
async fn two_hundred_across_a_minutes_edge_are_legal() {
    let (mut log, caller) = (Log::of("verify"), phone("203.0.113.7"));
    assert_eq!(log.burst(at("12:04:59"), 200, 10, |_| upload(&caller, "vf_1")), 0);
    assert_eq!(log.hits().await, []);
    assert_eq!(log.send(at("12:05:02"), &upload(&caller, "vf_1")), 429);
    let hits = log.hits().await;
    assert_eq!(verdicts(&hits), ["ip counted ×1"]);
    assert_eq!(hits[0].factors.as_deref(), Some(&[Factor::BoundaryBurst][..]));
}

#[tokio::test]
async fn failed_and_refused_requests_spend_the_limits_that_they_reach() {
    let (mut log, caller) = (Log::of("verify"), phone("203.0.113.7").of("acme"));
    assert_eq!(log.burst(at("12:04:00"), 59, 100, |_| init(&caller).failing(400, "invalid_body")), 0);
    // One more passes both limits. The next 40 pass `ip` and spend it, and the last 10 end there.
    assert_eq!(log.burst(at("12:04:10"), 51, 100, |_| init(&caller)), 50);
    assert_eq!(verdicts(&log.hits().await), ["ip counted ×10", "tenant-init counted ×40"]);
}

#[tokio::test]
async fn an_ip_refusal_belongs_to_no_tenants_usage() {
    let (mut log, caller) = (Log::of("verify"), phone("203.0.113.7"));
    assert_eq!(log.burst(at("12:04:00"), 100, 100, |_| upload(&caller, "vf_1")), 0);
    assert_eq!(log.burst(at("12:04:20"), 70, 100, |_| init(&caller.clone().of("acme"))), 70);
    assert_eq!(log.burst(at("12:04:30"), 60, 100, |n| init(&device(n).of("acme"))), 0);
    let (hits, usage) = (log.hits().await, log.usage().await);
    assert_eq!(verdicts(&hits), ["ip counted ×70"]);
    assert!(hits.iter().all(|hit| hit.tenant.is_none() && hit.affected_tenant.as_deref() == Some("acme")));
    assert_eq!(
        usage.iter().map(|usage| (usage.measures.requests, usage.measures.refused, usage.measures.peak)).collect_vec(),
        [(60, 0, 60)]
    );
}

#[tokio::test]
async fn a_revoked_key_gets_429s_that_say_nothing_of_it() {
    let mut log = Log::of("verify");
    let revoked = init(&phone("203.0.113.7").of("acme")).failing(401, "invalid_api_key");
    assert_eq!(log.burst(at("12:04:00"), 120, 250, |_| revoked.clone()), 20);
    let hits = log.hits().await;
    assert_eq!(verdicts(&hits), ["ip counted ×20"]);
    assert!(hits.iter().all(|hit| hit.cause == Some(Cause::BadKey) && hit.tenant.is_none()));
    assert_eq!(log.usage().await, [], "a 401 spends no tenant's budget");
}

#[tokio::test]
async fn a_server_polling_every_500_ms_is_capped_at_100_and_not_600() {
    let poll = |_| phone("198.51.100.4").of("acme").call("GET", "/v1/verify/vf_1");
    assert_eq!(Log::of("verify").burst(at("12:04:00"), 120, 1_000, poll), 0);
    let mut log = Log::of("verify");
    assert_eq!(log.burst(at("12:04:00"), 240, 500, poll), 40);
    let hits = log.hits().await;
    assert_eq!(verdicts(&hits), ["ip counted ×40"]);
    assert!(hits.iter().all(|hit| hit.cause == Some(Cause::Polling)));
    assert_eq!(log.usage().await.iter().map(|usage| usage.measures.peak).collect_vec(), [100, 100]);
}

#[test]
fn upload_and_challenge_meet_only_the_ip_limit_and_nothing_can_be_raised() {
    let policy = Policy::preset("verify").unwrap();
    let limits = policy
        .routes
        .iter()
        .map(|route| (route.name.as_str(), route.limits.iter().map(|&id| &policy.limits[id].name).join(" ")));
    let expected = [
        ("init", "ip tenant-init"),
        ("upload", "ip"),
        ("challenge", "ip"),
        ("submit", "ip tenant-submit"),
        ("status", "ip tenant-status"),
    ];
    assert_eq!(limits.collect_vec(), expected.map(|(route, limits)| (route, limits.to_owned())));
    assert!(policy.fixed);
}

#[test]
fn flows_have_their_published_sizes_gaps_and_ceilings() {
    let policy = Policy::preset("verify").unwrap();
    let flows = policy.flows.iter().map(|flow| {
        let (ceiling, length) = (policy.ceiling(flow), flow.steps.iter().map(|step| step.after).sum::<i64>());
        (
            flow.name.as_str(),
            ceiling.requests,
            length / MILLISECOND,
            ceiling.users_per_ip,
            ceiling.users_per_tenant,
            flow.quoted_users_per_ip,
        )
    });
    assert_eq!(
        flows.collect_vec(),
        [
            ("standard", 4, 7_600, Some(25), Some(30), Some(20)),
            ("with_back", 5, 10_600, Some(20), Some(30), Some(20)),
            ("liveness", 26, 16_920, Some(3), Some(30), Some(3)),
        ]
    );
}

/// The routes and limits of the refusals when `users` go through a flow within one minute.
fn refusals(flow: usize, users: i64, caller: impl Fn(i64) -> Caller) -> Vec<(String, String)> {
    let policy = std::sync::Arc::new(Policy::preset("verify").unwrap());
    let mut simulation = Simulation::new(Api::new(policy.clone(), RetryAfter::WholeWindow), 1);
    for user in 0..users {
        simulation.add(
            at("12:04:00") + user * SECOND,
            User::new(caller(user).of("acme"), flow, format!("vf_{user}"), Patience::GivesUp),
        );
    }
    let mut refusals = Vec::new();
    simulation.run_until(at("12:04:00") + MINUTE, |answer| {
        let route = policy.route(&answer.event).route_name().unwrap().to_owned();
        refusals.extend(answer.refused.map(|refused| (route, policy.limits[refused.limit].name.clone())));
    });
    refusals
}

#[test]
fn a_fourth_liveness_user_on_one_address_fails_mid_capture() {
    let carrier = |_| phone("100.64.0.1");
    assert_eq!(refusals(2, 3, carrier), []);
    assert_eq!(refusals(2, 4, carrier).first(), Some(&("upload".into(), "ip".into())));
    assert_eq!((refusals(0, 25, carrier).len(), refusals(1, 20, carrier).len()), (0, 0));
    assert!(!refusals(0, 26, carrier).is_empty() && !refusals(1, 21, carrier).is_empty());
}

#[test]
fn submit_binds_before_init_at_30_verifications_a_minute() {
    assert_eq!(refusals(0, 30, device), []);
    assert_eq!(refusals(0, 31, device), [("submit".into(), "tenant-submit".into())]);
}

#[tokio::test]
async fn only_some_errors_are_worth_a_retry() {
    for (status, error, is_futile) in [
        (400, "invalid_body", true),
        (404, "verification_not_found", true),
        (403, "secret_key_required", true),
        (402, "insufficient_credits", true),
        (503, "backend_unavailable", false),
        (500, "internal_error", false),
    ] {
        let (mut log, caller) = (Log::of("verify"), phone("203.0.113.7").of("acme"));
        log.send(at("12:04:00"), &init(&caller));
        assert_eq!(log.burst(at("12:04:01"), 60, 100, |_| init(&caller).failing(status, error)), 1);
        assert_eq!(
            log.hits().await[0].factors.as_ref().unwrap().contains(&Factor::FutileRetries),
            is_futile,
            "{error}"
        );
    }
}
