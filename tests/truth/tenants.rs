//! A tenant is told of all its 429s, and is blamed only for its own requests.

mod addresses;
mod idempotency;
mod journeys;
mod refusals;
mod replies;
mod usage;

use headroom_model::time::MILLISECOND;
use itertools::Itertools;
use regex::Regex;
use serde_json::{Value, json};

use crate::harness::{Client, Installation, Server, at, ndjson};

const PERIOD: &str = "from=2027-01-01T12:00:00Z&to=2027-01-01T14:00:00Z";

/// The log of the API in `shop.toml`.
#[derive(Default)]
struct ShopLog(Vec<Value>);

impl ShopLog {
    /// Adds requests like `fields`, 10 ms apart from `clock` on: so many of each status in turn.
    fn add(&mut self, clock: &str, request: &str, fields: &Value, statuses: &[(u16, usize)]) {
        let (method, path) = request.split_once(' ').unwrap();
        let statuses = statuses.iter().flat_map(|&(status, count)| std::iter::repeat_n(status, count));
        for (status, position) in statuses.zip(0..) {
            let (ts, id) = (at(clock) + position * 10 * MILLISECOND, format!("req-{}", self.0.len()));
            let mut event =
                json!({"ts": ts, "id": id, "ip": "198.51.100.4", "method": method, "path": path, "status": status});
            event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
            self.0.push(event);
        }
    }
}

/// A server that has imported a [`ShopLog`], with a client for support and one for the tenant `acme`.
struct Shop {
    staff: Client,
    acme: Client,
    _server: Server,
    installation: Installation,
}

impl Shop {
    fn with(log: &ShopLog) -> Self {
        Self::with_more_policy("", log)
    }

    /// `more` is added to the end of the policy.
    fn with_more_policy(more: &str, log: &ShopLog) -> Self {
        let installation = Installation::with(&[]);
        let policy = installation.write("shop.toml", [include_str!("tenants/shop.toml"), more].concat());
        installation.run(&["policy", "apply", &policy], "").success();
        if !log.0.is_empty() {
            installation.import("shop", ndjson(&log.0));
        }
        let server = Server::start(&installation);
        let staff = server.client(&installation.token(&["support"]));
        let acme = server.client(&installation.token(&["tenant", "--api", "shop", "--tenant", "acme"]));
        Self { staff, acme, _server: server, installation }
    }

    fn import(&self, log: &ShopLog) {
        self.installation.import("shop", ndjson(&log.0));
    }

    /// One of the JSON routes about `acme`, as it sees it. `route` may have a query.
    async fn own(&self, route: &str) -> Value {
        self.acme.json(&in_period(&format!("/api/v1/shop/tenants/acme/{route}"))).await
    }

    /// The words of one of the portal's pages or exports.
    async fn portal(&self, page: &str) -> String {
        words(&self.acme.text(&in_period(&format!("/portal/shop{page}"))).await)
    }

    /// The words of one of the staff's pages.
    async fn page(&self, page: &str) -> String {
        words(&self.staff.text(&in_period(&format!("/apis/shop/{page}"))).await)
    }

    /// What support would paste in answer to the latest hit.
    async fn reply_to_latest(&self, language: &str) -> String {
        let latest = self.staff_json("hits").await["items"][0]["ref"].as_str().unwrap().to_owned();
        let reply = self.staff.json(&format!("/api/v1/shop/hits/{latest}/reply?lang={language}")).await;
        reply["text"].as_str().unwrap().into()
    }

    async fn staff_json(&self, route: &str) -> Value {
        self.staff.json(&in_period(&format!("/api/v1/shop/{route}"))).await
    }
}

/// Adds the period of the whole log, unless the address has a period or a time.
fn in_period(address: &str) -> String {
    match address.split_once('?') {
        Some((_, query)) if query.contains("from=") || query.contains("at=") => address.into(),
        Some(_) => format!("{address}&{PERIOD}"),
        None => format!("{address}?{PERIOD}"),
    }
}

fn words(html: &str) -> String {
    let markup = Regex::new(r"(?s)<script.*?</script>|<[^>]*>").unwrap();
    markup.replace_all(html, " ").split_whitespace().join(" ")
}

/// One field of each item of a list.
fn column(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
fn assert_says(page: &str, parts: &[&str]) {
    for part in parts {
        assert!(page.contains(part), "no {part:?} in: {page}");
    }
}

#[track_caller]
fn assert_omits(page: &str, parts: &[&str]) {
    for part in parts {
        assert!(!page.contains(part), "{part:?} in: {page}");
    }
}
