//! Alerts, from posted events to a receiver on loopback.

mod delivery;
mod rules;

use std::process::Command;

use headroom_model::time::{MINUTE, Time};
use headroom_store::now;
use serde_json::Value;

use crate::harness::{Client, Installation, Log, Output, Peer, Server, eventually, free_address, phone};

/// An installation that may send to one receiver on loopback.
pub struct Watched {
    pub server: Server,
    pub admin: Client,
    pub installation: Installation,
    pub receiver: String,
    /// A minute long enough ago for things to have ended since, and recent enough to be news.
    pub start: Time,
    _peer: Peer,
}

fn allowing_loopback(installation: &Installation) -> Command {
    let mut command = installation.command();
    command.env("HEADROOM_PRIVATE_DESTINATIONS", "127.0.0.1");
    command
}

impl Watched {
    pub fn start(presets: &[&str]) -> Self {
        let (installation, address) = (Installation::with(presets), free_address());
        let _peer = Peer::node("tests/peers/receiver.js", &[address.rsplit(':').next().unwrap()]);
        let server = Server::spawn(allowing_loopback(&installation).arg("serve"));
        let (admin, start) = (server.client(&installation.token(&["admin"])), now().floor(MINUTE) - 10 * MINUTE);
        Self { server, admin, installation, receiver: format!("http://{address}"), start, _peer }
    }

    fn replica(&self) -> Server {
        Server::spawn(allowing_loopback(&self.installation).arg("serve"))
    }

    fn run(&self, arguments: &[&str]) -> Output {
        Output::of(allowing_loopback(&self.installation).args(arguments), b"")
    }

    /// The destination is named for its path.
    async fn add(&self, name: &str, options: &[&str]) {
        let url = format!("{}/{name}", self.receiver);
        let secret = self.run(&[&["destination", "add", name, &url], options].concat()).success();
        if !secret.is_empty() {
            self.trust(name, secret.trim()).await;
        }
    }

    pub async fn trust(&self, name: &str, secret: &str) {
        http().put(format!("{}/{name}", self.receiver)).body(secret.to_owned()).send().await.unwrap();
    }

    pub async fn received(&self, name: &str) -> Vec<Value> {
        let all: Vec<Value> = http().get(&self.receiver).send().await.unwrap().json().await.unwrap();
        all.into_iter().filter(|message| message["path"] == format!("/{name}")).collect()
    }

    async fn receives(&self, name: &str, count: usize) -> Vec<Value> {
        eventually("a message", async || Some(self.received(name).await).filter(|all| all.len() >= count)).await
    }

    async fn alerts(&self, api: &str) -> Vec<Value> {
        self.admin.json(&format!("/api/v1/{api}/alerts")).await["items"].as_array().unwrap().clone()
    }

    /// Opens a message's link, whichever replica wrote it.
    async fn evidence(&self, message: &Value) -> String {
        let url = message["body"]["data"]["url"].as_str().unwrap();
        self.admin.text(&format!("/{}", url.splitn(4, '/').last().unwrap())).await
    }
}

fn http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

/// So many of a tenant's 30 submits a minute.
pub fn submits(tenant: &str, from: Time, count: i64) -> String {
    let mut log = Log::of("verify");
    log.burst(from, count, 10, |n| phone(&format!("100.64.0.{n}")).of(tenant).call("POST", "/v1/verify/submit"));
    log.text()
}

/// Shows that the feed has got this far.
fn heartbeat(ts: Time) -> String {
    serde_json::json!({"ts": ts, "path": "/health", "status": 200}).to_string()
}
