//! A secret that is sent as a key is kept only as its fingerprint, and still works wherever a key is named.
//!
//! `secret-key.dump` is a backup in the form of version 0.1.0, which stored this secret in clear. It has the policy
//! `secret-key.toml`, the events `secret-key.ndjson` from the source below, and an alert, a delivery and a what-if
//! that name the key.

use headroom_model::secrets::fingerprint;
use reqwest::Method;
use serde_json::{Value, json};

use super::{input, serve};
use crate::arrival::derived_rows;
use crate::harness::{Client, Installation, headroom, json_lines};

const SECRET: &str = "rk_live_9Qz7Lm2Xw4Rt6Yv8Kp";
const SOURCE: &str = "name = 'app'\nformat = 'native'\nidentity = 'authenticated'";

fn import(installation: &Installation) {
    installation.run(&["import", "--api", "orders", "--format", "app", &input("secret-key.ndjson")], "").success();
}

fn new_installation() -> Installation {
    let installation = Installation::with(&[&input("secret-key.toml")]);
    installation.run(&["source", "apply", "--api", "orders", &installation.write("app.toml", SOURCE)], "").success();
    let key_table = format!("key,tenant\n{SECRET},acme\nkey_8f2c,acme\n");
    installation.run(&["source", "keys", "--api", "orders", "--source", "app", "-"], key_table).success();
    import(&installation);
    installation
}

async fn assert_secret_is_nowhere(installation: &Installation) {
    let tables = installation.dump().await;
    assert!(!tables.contains(SECRET) && !tables.contains(&hex::encode(SECRET)));
    let events = installation.run(&["export", "--api", "orders"], "").success();
    let keys = [SECRET, &fingerprint(SECRET), "key_8f2c"].map(|key| events.matches(key).count());
    assert_eq!(keys, [0, 12, 7]);
}

/// The override gives the secret 8 requests a minute, and the key table gives it to acme.
async fn assert_secret_still_names_its_key(admin: &Client) {
    let hits = admin.all(&format!("/api/v1/orders/hits?key={SECRET}")).await;
    assert_eq!(hits.len(), 4);
    for hit in hits {
        assert_eq!([&hit["basis"], &hit["tenant"], &hit["subject"]], ["counted", "acme", &fingerprint(SECRET)]);
    }
    let search = admin.request(Method::POST, "/api/v1/search").body(format!("Our key {SECRET} gets 429s"));
    let found: Value = search.send().await.unwrap().json().await.unwrap();
    assert_eq!(found["apis"][0]["matches"], json!([{"type": "key", "key": fingerprint(SECRET), "tenant": "acme"}]));
}

#[tokio::test]
async fn a_secret_is_never_stored() {
    let installation = new_installation();
    assert_secret_is_nowhere(&installation).await;
    assert_eq!(installation.sql("SELECT count(*)::text FROM drift").await, ["0"]);
    let (_server, admin) = serve(&installation);
    assert_secret_still_names_its_key(&admin).await;

    let (policy, log) = (input("secret-key.toml"), input("secret-key.ndjson"));
    let hits = headroom(&["explain", "--policy", &policy, "--json", &log], "").success();
    assert!(!hits.contains(SECRET) && json_lines(&hits).iter().all(|hit| hit["basis"] == "counted"), "{hits}");
}

#[tokio::test]
async fn an_upgrade_replaces_the_secrets_that_were_stored() {
    let upgraded = Installation::with(&[]);
    upgraded.run(&["restore", &input("secret-key.dump")], "").success();
    assert_secret_is_nowhere(&upgraded).await;
    assert!(upgraded.run(&["alert", "deliveries"], "").success().contains(&fingerprint(SECRET)));

    let (_server, admin) = serve(&upgraded);
    admin.settled("orders").await;
    assert_secret_still_names_its_key(&admin).await;
    assert_eq!(derived_rows(&upgraded, "orders").await, derived_rows(&new_installation(), "orders").await);

    // The lines are now read with a fingerprint, and are still the same requests.
    import(&upgraded);
    assert_eq!(admin.settled("orders").await["events"], 19);
    assert_secret_is_nowhere(&upgraded).await;
}
