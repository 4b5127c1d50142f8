//! Real limiters on this machine, explained from their access logs alone and scored on their own word.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use regex::Regex;
use reqwest::{Client, StatusCode};

use crate::harness::{eventually, headroom, json_lines, project_file};

/// An address shared by three tenants, a tenant with three addresses, and two callers that meet both limits.
const CALLERS: [(u8, &str); 8] = [
    (1, "hooli"),
    (1, "umbrella"),
    (1, "stark"),
    (2, "globex"),
    (3, "globex"),
    (4, "globex"),
    (5, "acme"),
    (6, "initech"),
];
const CALLS_EACH: usize = 250;
const ALL_CALLS: usize = 1 + CALLERS.len() * CALLS_EACH;

struct Peer(Child);

impl Drop for Peer {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Calls from every caller at once, pausing up to `pause_ms` and now and then twenty times that.
/// Gives each 429's path and body.
async fn press(client: &Client, url: &str, pause_ms: u64) -> HashMap<String, String> {
    // A process that is still compiling its code meets its limiter long after it stamps its first request.
    client.get(format!("{url}/orders/first")).header("x-tenant-id", "early").send().await.unwrap();
    let callers = CALLERS.iter().zip(0..).map(async |(&(host, tenant), seed)| {
        let (mut rng, mut refusals) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new());
        for call in 0..CALLS_EACH {
            let path = format!("/orders/{seed}-{call}");
            let request = client.get(format!("{url}{path}")).header("x-forwarded-for", format!("203.0.113.{host}"));
            let response = request.header("x-tenant-id", tenant).send().await.unwrap();
            let (status, body) = (response.status(), response.text().await.unwrap());
            refusals.extend((status == StatusCode::TOO_MANY_REQUESTS).then_some((path, body)));
            let longest_pause_ms = if rng.random_bool(0.02) { 20 * pause_ms } else { pause_ms };
            tokio::time::sleep(Duration::from_millis(rng.random_range(0..longest_pause_ms))).await;
        }
        refusals
    });
    futures::future::join_all(callers).await.into_iter().flatten().collect()
}

/// `named` has the limit that the peer blames for each refused path.
fn assert_explained(peer: &str, log_format: &str, log: &str, named: &HashMap<String, String>) {
    let policy = project_file(&format!("tests/peers/{peer}.toml")).display().to_string();
    let explained = headroom(&["explain", "--policy", &policy, "--format", log_format, "--json", "-"], log);
    let hits = json_lines(&explained.success());
    let by_limit = named.values().counts();
    assert!(hits.len() == named.len() && by_limit.len() == 2 && by_limit.values().all(|&refusals| refusals > 50));

    let right = hits.iter().filter(|hit| hit["limit"] == named[hit["path"].as_str().unwrap()]).count();
    let open = hits.iter().filter(|hit| hit["limit"].is_null()).count();
    println!("{peer}: {right} right and {open} open, of {}: {by_limit:?}", hits.len());
    assert!(100 * right >= 99 * hits.len());
}

#[tokio::test]
async fn nginxs_access_log_shows_which_zone_refused() {
    let dir = tempfile::tempdir_in("/tmp").unwrap();
    let config = project_file("tests/peers/nginx.conf");
    // scripts/test unpacks nginx there if it is not installed.
    let unpacked = Some(project_file("target/nginx/usr/sbin/nginx")).filter(|path| path.exists());
    let mut nginx = Command::new(unpacked.unwrap_or("nginx".into()));
    nginx.current_dir(&dir).args(["-p", ".", "-c"]).arg(&config);
    let _nginx = Peer(nginx.spawn().expect("nginx should be on the PATH"));
    let client = Client::builder().no_proxy().unix_socket(dir.path().join("nginx.sock")).build().unwrap();
    eventually("nginx", async || dir.path().join("nginx.pid").exists().then_some(())).await;

    press(&client, "http://localhost", 30).await;
    let read = |name| fs::read_to_string(dir.path().join(name)).unwrap();
    let is_whole = |log: &String| log.lines().count() == ALL_CALLS;
    let log = eventually("the access log", async || Some(read("access.log")).filter(is_whole)).await;
    let (errors, blame) = (read("error.log"), Regex::new(r#"by zone "(\w+)".* request: "GET (\S+)"#).unwrap());
    let named = blame.captures_iter(&errors).map(|found| (found[2].into(), found[1].into())).collect();
    let config = fs::read_to_string(config).unwrap();
    assert_explained("nginx", config.lines().find(|line| line.contains("log_format")).unwrap().trim(), &log, &named);
}

#[tokio::test]
async fn an_express_access_log_shows_which_of_two_chained_limiters_refused() {
    let mut node = Command::new("node");
    node.arg(project_file("tests/peers/express.js")).stdout(Stdio::piped());
    let mut express = Peer(node.spawn().unwrap());
    let mut lines = BufReader::new(express.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let url = format!("http://127.0.0.1:{}", lines.next().expect("express stopped"));
    let log = std::thread::spawn(move || lines.take(ALL_CALLS).join("\n"));

    let named = press(&Client::builder().no_proxy().build().unwrap(), &url, 80).await;
    let log_format = r#"$time_iso8601 $remote_addr $http_x_tenant_id "$request" $status"#;
    assert_explained("express", log_format, &log.join().unwrap(), &named);
}
