//! Five tickets, each from the paste to the copied reply.

use serde_json::Value;

use super::chromium::Tab;
use crate::harness::{Installation, Server, at, ndjson, simulated};

struct Desk {
    tab: Tab,
    events: Vec<Value>,
    server: Server,
    _installation: Installation,
}

impl Desk {
    /// Support's view of some minutes of the demo's traffic.
    async fn open(preset: &str, from: &str, minutes: i64) -> Self {
        let (installation, events) = (Installation::with(&[preset]), simulated(preset, at(from), minutes, 5));
        installation.import(preset, ndjson(&events));
        let server = Server::start(&installation);
        Self { tab: Tab::open(&server.link).await, events, server, _installation: installation }
    }

    fn event(&self, is_wanted: impl Fn(&Value) -> bool) -> &Value {
        self.events.iter().find(|event| is_wanted(event)).unwrap()
    }

    async fn paste(&self, ticket: &str) {
        self.tab.paste("[name=q]", ticket).await;
        self.tab.follow("[role=search] button").await;
    }

    async fn shows(&self, parts: &[&str]) {
        assert_holds(&self.tab.text().await, parts);
    }

    async fn copied_reply(self, language: &str) -> String {
        if language != "en" {
            self.tab.follow(&format!("#reply a[lang={language}]")).await;
        }
        self.tab.click("#reply button").await;
        self.tab.sees("Copied").await;
        let reply = self.tab.run("navigator.clipboard.readText()").await;
        self.tab.close().await;
        drop(self.server);
        reply
    }
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[tokio::test]
async fn liveness_behind_a_carriers_address() {
    let admin = Desk::open("verify", "10:02:00", 9).await;
    let owner =
        |journey: &str| admin.events.iter().find(|event| event["journey"] == journey).map(|init| &init["tenant"]);
    let is_theirs = |event: &Value| {
        event["path"].as_str().unwrap().split('/').nth(4).and_then(owner).is_some_and(|tenant| tenant == "banco-andino")
    };
    let id = admin.event(|event| event["status"] == 429 && event["method"] == "PUT" && is_theirs(event))["id"]
        .as_str()
        .unwrap()
        .to_owned();
    admin.paste(&format!(
        r#"{{"error":"rate_limited","message":"Too many requests","requestId":"{id}","detail":{{"retry_after":60}}}}"#
    ))
    .await;
    admin
        .shows(&[
            "The “ip” limit refused this request",
            "Counted",
            "Shared address",
            "Retry-After said\n60 s",
            "Reply to banco-andino",
            "Hurt, by its journey",
        ])
        .await;
    let reply = admin.copied_reply("pt-BR").await;
    assert_holds(
        &reply,
        &[
            &id,
            "100 requisições por minuto",
            "activeLiveness",
            "cerca de 3 usuários",
            "cerca de 20",
            "seus próprios limites",
        ],
    );
    assert!(!reply.contains("203.0.113."), "an end user's address stays out of the reply");
}

#[tokio::test]
async fn a_poller_every_500_ms() {
    let admin = Desk::open("verify", "10:14:00", 4).await;
    let refused = admin.event(|event| event["truth"] == "ip" && event["tenant"] == "rio-loans");
    let (path, id) = (refused["path"].as_str().unwrap(), refused["id"].as_str().unwrap());
    admin.paste(&format!(
        "> GET {path} HTTP/2\n> Authorization: Bearer sk_live_51Hx\n< HTTP/2 429\n< retry-after: 60\n< cf-ray: {id}\n"
    ))
    .await;
    // Three of the address's 100 were inits.
    admin.shows(&["Status polling", "Refused", "101 of 100", "Never reached", "97 of 600"]).await;
    assert!(!admin.tab.url().await.contains("sk_live"));
    assert_holds(
        &admin.copied_reply("en").await,
        &["status checks", "from 203.0.113.41", "Use webhooks", "97 of 600", "cannot be raised"],
    );
}

#[tokio::test]
async fn bulk_init_with_no_request_id() {
    let admin = Desk::open("verify", "17:17:00", 4).await;
    admin.paste("sol-telecom 2027-01-01 around 14:30 America/Sao_Paulo").await;
    admin.shows(&["There is one episode within half an hour of 1 Jan 2027 14:30 (America/Sao_Paulo)"]).await;
    admin.tab.follow(".episodes .row-link").await;
    admin.shows(&["Plain demand", "Unused starts", "The “tenant-init” limit refused"]).await;
    assert_holds(
        &admin.copied_reply("es").await,
        &["14:17:", "America/Sao_Paulo", "60 solicitudes por minuto", "Su cuenta envió", "Espacie o encole"],
    );
}

#[tokio::test]
async fn an_authentication_lockout_from_a_body_without_an_id() {
    let admin = Desk::open("messaging", "10:25:00", 3).await;
    admin
        .paste(r#"{"error":{"code":"rate_limited","message":"Muitas requisições","detalhe":{"retryAfterSeconds":1}}}"#)
        .await;
    admin.shows(&["holds no request id", "which API key they used, and when"]).await;
    admin.tab.paste("main [name=q]", "fjord-logistics.app").await;
    admin.tab.run::<String>("document.querySelector('[name=at]').value = '2027-01-01T10:30'").await;
    admin.tab.follow("main form button").await;
    admin.tab.follow(".episodes .row-link").await;
    admin
        .shows(&["Authentication lockout", "20 failed authentications blocked the address", "Reply to fjord-logistics"])
        .await;
    assert_holds(
        &admin.copied_reply("en").await,
        &["blocks its valid calls too", "203.0.113.106", "stop the job", "within a minute"],
    );
}

#[tokio::test]
async fn a_reused_idempotency_key() {
    let admin = Desk::open("messaging", "10:10:00", 9).await;
    let key = &admin.event(|event| event["status"] == 409 && event["tenant"] == "duna-energy")["idempotency_key"];
    let original = admin.event(|event| event["idempotency_key"] == *key && event["status"] == 201)["id"]
        .as_str()
        .unwrap()
        .to_owned();
    admin
        .paste(&format!(
            "> Idempotency-Key: {}\n< HTTP/2 409\n{{\"error\":{{\"code\":\"idempotency_conflict\"}}}}",
            key.as_str().unwrap()
        ))
        .await;
    admin
        .shows(&["Failed, so the key is free again", "Legitimate reuse", "Replayed", "Conflict · body differed"])
        .await;
    admin.tab.follow(".row-link").await;
    admin.shows(&["reused an idempotency key with a different body", "Body changed on retry"]).await;
    assert_holds(
        &admin.copied_reply("en").await,
        &[&original, "differ in their body", "one idempotency key for each operation"],
    );
}
