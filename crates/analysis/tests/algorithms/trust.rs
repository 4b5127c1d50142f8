//! What a source says that it can be trusted for.

use headroom_model::event::Event;
use headroom_model::origin::{Coverage, Identity, Origin};
use headroom_model::policy::Policy;

use crate::log::{Line, Log, at, policy, run};

/// 60 requests pass, the tenant's limit refuses 40, and then the address's refuses 10.
fn two_layers() -> (Policy, Log) {
    let ip = "per = 'ip', max = 100, window = '60s', before_auth = true";
    let policy = policy(&[ip, "per = 'tenant', max = 60, window = '60s'"]);
    let log = Log::of(&policy, run(at("12:04:00"), 110, 100));
    (policy, log)
}

fn reported(line: Line, identity: Identity, coverage: Coverage) -> Event<'static> {
    let is_named = identity == Identity::Claimed || line.refused.is_none_or(|refused| refused.limit > 0);
    let (tenant, key) = (line.event.tenant.filter(|_| is_named), line.event.key.filter(|_| is_named));
    Event { tenant, key, origin: Origin { identity, coverage, ..Origin::default() }, ..line.event }
}

#[test]
fn a_sample_shows_no_room_and_its_usage_is_a_lower_bound() {
    let (policy, log) = two_layers();
    let sample =
        |identity| log.seen(|line| (line.place() % 5 == 0).then(|| reported(line, identity, Coverage::Sampled)));
    assert_eq!(sample(Identity::Claimed).verdicts(&policy), ["- ambiguous ×10"]);
    assert_eq!(sample(Identity::Authenticated).verdicts(&policy), ["a deduced ×2", "b deduced ×8"]);
    let found = sample(Identity::Claimed).findings(&policy).remove(0);
    assert_eq!(
        (
            found.volume.partial_minutes,
            found.usage().next().unwrap().measures.requests,
            found.usage().next().unwrap().measures.refused
        ),
        (1, 12, 0)
    );
}

#[test]
fn a_tenant_on_a_429_clears_the_limits_before_authentication_only_if_it_is_authenticated() {
    let (policy, log) = two_layers();
    let refusals = |identity| log.seen(|line| line.refused.map(|_| reported(line, identity, Coverage::RefusalsOnly)));
    assert_eq!(refusals(Identity::Claimed).verdicts(&policy), ["- ambiguous ×50"]);
    // Nothing here shows that the source names every caller on this route, so a missing name proves nothing.
    assert_eq!(refusals(Identity::Authenticated).verdicts(&policy), ["- ambiguous ×10", "b deduced ×40"]);
    assert_eq!(refusals(Identity::Authenticated).findings(&policy)[0].usage().next().unwrap().measures.refused, 40);
}

#[test]
fn a_stray_success_does_not_make_a_feed_of_refusals_complete() {
    let (policy, log) = two_layers();
    let is_kept = |line: &Line| line.refused.is_some() || line.place() == 0;
    let log = log.seen(|line| is_kept(&line).then(|| reported(line, Identity::Claimed, Coverage::RefusalsOnly)));
    assert_eq!(log.verdicts(&policy), ["- ambiguous ×50"]);
}

#[test]
fn a_complete_authenticated_source_is_counted_as_any_other() {
    let (policy, log) = two_layers();
    let log = log.seen(|line| Some(reported(line, Identity::Authenticated, Coverage::Complete)));
    assert_eq!(log.verdicts(&policy), ["a counted ×10", "b counted ×40"]);
}
