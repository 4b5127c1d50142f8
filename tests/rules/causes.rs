use headroom_model::cause::{Cause, Factor};
use headroom_model::findings::Episode;
use headroom_model::time::{MINUTE, SECOND};
use headroom_simulate::call::Call;
use itertools::Itertools;

use super::verify::{init, upload};
use crate::harness::{Log, at, phone};

/// The cause and factors of the one address window that 101 such calls overfill.
async fn diagnosis(call: impl Fn(i64) -> Call) -> (Cause, Vec<Factor>) {
    let mut log = Log::of("verify");
    log.burst(at("12:04:00"), 101, 400, call);
    let hit = log.hits().await.pop().unwrap();
    assert_eq!(hit.limit.as_deref(), Some("ip"));
    (hit.cause.unwrap(), hit.factors.unwrap())
}

#[tokio::test]
async fn several_journeys_with_steps_share_an_address_but_one_does_not() {
    let carrier = phone("100.64.0.1");
    assert_eq!(diagnosis(|n| upload(&carrier, &format!("vf_{}", n % 4))).await, (Cause::SharedIp, vec![]));
    assert_eq!(diagnosis(|_| upload(&carrier, "vf_1")).await, (Cause::Volume, vec![]));
}

#[tokio::test]
async fn a_backend_that_only_starts_journeys_is_not_a_shared_address() {
    let start =
        |n| Call { journey: Some(format!("vf_{n}")), ..init(&phone("198.51.100.4").of(&format!("t{}", n % 2))) };
    assert_eq!(diagnosis(start).await, (Cause::Volume, vec![Factor::SpeculativeInit]));
}

#[tokio::test]
async fn mostly_means_over_half_and_the_first_cause_that_fits_wins() {
    let caller = phone("100.64.0.1");
    let mix = |reads| {
        let caller = caller.clone();
        move |n| if n < reads { caller.call("GET", "/v1/verify/vf_0") } else { upload(&caller, &format!("vf_{n}")) }
    };
    assert_eq!(diagnosis(mix(51)).await.0, Cause::Polling);
    assert_eq!(diagnosis(mix(50)).await.0, Cause::SharedIp);
    assert_eq!(
        diagnosis(|n| if n < 51 { mix(101)(n).failing(401, "invalid_api_key") } else { mix(101)(n) }).await.0,
        Cause::BadKey
    );
}

#[tokio::test]
async fn a_private_or_known_proxy_address_is_a_factor() {
    for (ip, is_proxy) in
        [("10.0.4.17", true), ("162.158.0.9", true), ("fd00::1", true), ("100.64.0.1", false), ("203.0.113.7", false)]
    {
        assert_eq!(diagnosis(|_| upload(&phone(ip), "vf_1")).await.1 == [Factor::ProxyAddress], is_proxy, "{ip}");
    }
}

#[tokio::test]
async fn repeats_before_the_reset_are_early_retries() {
    let mut log = Log::of("verify");
    log.burst(at("12:04:00"), 105, 400, |n| upload(&phone("203.0.113.7"), &format!("vf_{}", n.min(100))));
    assert_eq!(log.hits().await[0].factors, Some(vec![Factor::EarlyRetries]));
}

#[tokio::test]
async fn hits_less_than_two_minutes_apart_are_one_episode() {
    let mut log = Log::of("verify");
    let second = at("12:04:10") + 2 * MINUTE - SECOND;
    for start in [at("12:04:10"), second, second + 2 * MINUTE] {
        assert_eq!(log.burst(start, 101, 1, |_| upload(&phone("203.0.113.7"), "vf_1")), 1);
    }
    let episodes = Episode::join(log.findings().await.into_iter().flat_map(|found| found.linked.episodes).collect());
    assert_eq!(episodes.iter().map(|episode| episode.hits).collect_vec(), [2, 1]);
}
