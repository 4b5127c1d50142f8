//! A plan's figures, and the work that it takes.

use itertools::Itertools;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::browser::chromium::Tab;
use crate::harness::{Installation, Server, headroom};

/// Semicolons stand for line ends.
fn plan_under(policy: &str, keys: &str) -> Value {
    serde_json::from_str(&headroom(&["plan", "--policy", policy, "--json", "-"], keys.replace(';', "\n")).success())
        .unwrap()
}

#[test]
fn sharing_an_address_that_never_fills_changes_no_figure() {
    // Only `tenant-submit` can refuse: nobody comes near an address's limit.
    let policy = tempfile::NamedTempFile::new().unwrap();
    let preset = headroom(&["policy", "show", "verify"], "").success();
    std::fs::write(&policy, preset.replace("max = 100\n", "max = 1000\n")).unwrap();
    let plan = |keys: &str| {
        plan_under(policy.path().to_str().unwrap(), &format!("minutes = 30; users_per_minute = 20; {keys}"))
    };

    let (alone, sharing) = (plan(""), plan("shared_fraction = 0.5"));
    let failing = &alone["failed_users_pct"]["mean"];
    assert!(failing.as_f64().unwrap() > 0.0);
    assert_eq!(sharing["failed_users_pct"], alone["failed_users_pct"]);
    let cases = sharing["by_shared_ips"].as_array().unwrap();
    assert_eq!(cases.iter().map(|case| &case["failed_users_pct"]).collect_vec(), [failing; 6]);
}

#[test]
fn figures_that_differ_only_by_chance_are_within_their_margins() {
    // Neighbours fill every address alike, however many there are.
    let keys =
        "minutes = 10; users_per_minute = 5; shared_fraction = 1; shared_ips = 25; neighbour_requests_per_minute = 150";
    let plan = plan_under("verify", keys);
    let [.., fewer, more] = &plan["by_shared_ips"].as_array().unwrap()[..] else { panic!("{plan}") };
    let figure = |case: &Value, field: &str| case[field].as_f64().unwrap();
    let difference = (figure(fewer, "failed_users_pct") - figure(more, "failed_users_pct")).abs();
    assert!(difference <= figure(fewer, "margin_pct") + figure(more, "margin_pct"), "{fewer} {more}");
}

#[test]
fn no_limit_is_raised_that_the_launch_can_do_without() {
    let preset = headroom(&["policy", "show", "verify"], "").success();
    let file = tempfile::NamedTempFile::new().unwrap();
    let fits_with = |raises: &[&Value], keys: &str| {
        let raise = |policy: String, each: &&Value| {
            policy.replace(&format!("max = {}\n", each["current_max"]), &format!("max = {} \n", each["max"]))
        };
        std::fs::write(&file, raises.iter().fold(preset.clone(), raise)).unwrap();
        plan_under(file.path().to_str().unwrap(), keys)["fits"] == true
    };
    // The IP limit alone refuses about 0.7% of the first one's users, and many more of the second's.
    for (shared_ips, expected) in [(2, &["tenant-submit"][..]), (1, &["ip", "tenant-submit"])] {
        let keys = format!("minutes = 30; users_per_minute = 40; shared_fraction = 0.85; shared_ips = {shared_ips}");
        let plan = plan_under("verify", &keys);
        let required = plan["required"].as_array().unwrap().iter().collect_vec();
        assert_eq!(required.iter().map(|each| &each["limit"]).collect_vec(), expected, "{keys}");
        assert!(fits_with(&required, &keys), "{required:?}");
        for fewer in required.iter().copied().combinations(required.len() - 1) {
            assert!(!fits_with(&fewer, &keys), "{fewer:?} is enough");
        }
    }
}

#[tokio::test]
async fn a_launch_that_would_take_minutes_to_plan_is_refused() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let acme = server.client(&installation.token(&["tenant", "--api", "verify", "--tenant", "acme"]));
    let launch = json!({
        "minutes": 100, "users_per_minute": 10, "shared_fraction": 1, "shared_ips": 1000,
        "neighbour_requests_per_minute": 250,
    });
    let announcement = json!({"name": "Sale", "starts_at": "2099-01-01T00:00:00Z", "launch": launch});
    let (status, problem) = acme.post("/api/v1/verify/tenants/acme/launches", announcement.to_string()).await;
    assert_eq!(status, StatusCode::BAD_REQUEST);
    assert!(problem["detail"].as_str().unwrap().starts_with("`neighbour_requests_per_minute` gives more than"));

    // An earlier release stored it.
    let stored = format!(
        "INSERT INTO launches (api, tenant, name, note, starts_at, ends_at, inputs)
         VALUES ('verify', 'acme', 'Sale', '', '2099-01-01', '2099-01-02', '{launch}') RETURNING id::text"
    );
    let id = installation.sql(&stored).await.remove(0);
    let ops = server.client(&installation.token(&["ops"]));
    assert!(ops.json(&format!("/api/v1/verify/launches/{id}")).await["not_planned"].is_string());
    assert!(
        ops.text(&format!("/apis/verify/launches/{id}"))
            .await
            .contains("This launch has no plan. A plan takes at most")
    );
}

/// The processor time that a process has used, in clock ticks.
#[cfg(target_os = "linux")]
fn ticks_used(process: &str) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let fields = stat.rsplit(')').next().unwrap().split_whitespace();
    fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn work_stops_when_its_reader_leaves() {
    let installation = Installation::with(&["verify"]);
    let (server, token) = (Server::start(&installation), installation.token(&["ops"]));
    let (ops, process) = (
        server.client(&token),
        std::fs::read_to_string("/proc/thread-self/children").unwrap().split_whitespace().last().unwrap().to_owned(),
    );
    let large = "minutes=10&users_per_minute=90000&shared_pct=100&shared_ips=5000";
    let large_json = json!({"minutes": 10, "users_per_minute": 95_000, "shared_fraction": 1, "shared_ips": 5_000});

    let before = ticks_used(&process);
    let page = ops.request(Method::GET, &format!("/apis/verify/planner?{large}")).send();
    let json = ops.request(Method::POST, "/api/v1/verify/plan").json(&large_json).send();
    tokio::select! {
        answer = page => panic!("{answer:?}"),
        answer = json => panic!("{answer:?}"),
        () = crate::harness::eventually("the plans to start", async || (ticks_used(&process) > before + 50).then_some(())) => {}
    }

    // Two plans run at a time, so this one waits for a turn that the others hold. It counts work done, and not time.
    let left_at = ticks_used(&process);
    let (status, _) = ops.post("/api/v1/verify/plan", r#"{"minutes": 1, "users_per_minute": 1}"#).await;
    assert_eq!(status, StatusCode::OK);
    let idle_at = crate::harness::eventually("the server to rest", async || {
        let earlier = ticks_used(&process);
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        Some(ticks_used(&process)).filter(|later| later - earlier < 5)
    });
    let used = idle_at.await - left_at;
    assert!(used < 500, "{used} ticks after its readers had left");
}

#[tokio::test]
async fn a_failed_request_leaves_no_earlier_verdict_on_the_planner() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let tab = Tab::open(&server.link).await;
    tab.go(&format!("{}/apis/verify/planner?users_per_minute=2", server.url)).await;
    tab.sees("Fits").await;
    tab.until("!!document.querySelector('.is-scripted')").await;

    tab.run::<bool>("window.realFetch = fetch; window.fetch = async () => new Response('', {status: 503}); true").await;
    tab.click(".number-field:has([name=users_per_minute]) [type=range]").await;
    tab.sees("Error: the server did not answer").await;
    assert!(!tab.text().await.contains("Fits"));
    tab.check_page().await;

    tab.run::<bool>("window.fetch = realFetch; true").await;
    tab.click(".number-field:has([name=minutes]) [type=range]").await;
    tab.sees("Limits to deploy").await;
    tab.until("!document.querySelector('.has-failed') && !document.body.innerText.includes('Error')").await;
    tab.close().await;
}
