//! Each alert arrives once, signed, and only where it may.

use headroom_model::time::{MINUTE, SECOND, Time};
use headroom_store::now;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Watched, heartbeat, submits};
use crate::harness::{Log, eventually, phone};

/// One address fills its minute, and then three journeys are refused that never finish.
pub fn crowded_minute(minute: Time) -> String {
    let (mut log, id) = (Log::of("verify"), minute.micros());
    let upload = |n| phone("203.0.113.7").of("acme").call("PUT", format!("/v1/verify/upload/vf_{id}_{n}/selfie"));
    assert_eq!(log.burst(minute, 103, 100, upload), 3);
    log.text()
}

fn kinds(messages: &[Value]) -> Vec<&str> {
    assert!(messages.iter().all(|message| message["verified"] == true), "{messages:?}");
    messages.iter().map(|message| message["body"]["type"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn two_replicas_alert_once_on_an_episode_that_late_events_reshape() {
    let watched = Watched::start(&["verify"]);
    let replica = watched.replica();
    let senders = [watched.admin.clone(), replica.client(&watched.installation.token(&["ingest"]))];
    watched.add("hook", &[]).await;
    let at = |minute: i64| watched.start + minute * MINUTE;
    let post = async |minutes: &[i64]| {
        for &minute in minutes {
            senders[minute as usize % 2].ingest("verify", crowded_minute(at(minute))).await;
        }
    };
    let spans = async |first: i64, last: i64| {
        let expected = [first, last].map(|minute| at(minute).minute());
        let span = |alert: &Value| {
            ["since", "last_seen"].map(|end| alert[end].as_str().unwrap().parse::<Time>().unwrap().minute())
        };
        eventually("the alert to grow", async || {
            watched.alerts("verify").await.iter().any(|alert| span(alert) == expected).then_some(())
        })
        .await;
    };

    post(&[4, 5, 6]).await;
    watched.admin.ingest("verify", heartbeat(at(6) + 40 * SECOND)).await;
    let opened = watched.receives("hook", 1).await.remove(0);
    let alert = &opened["body"]["data"]["alert"];
    assert_eq!(
        json!([alert["rule"], alert["limit"], alert["subject"], alert["tenants"]]),
        json!(["lost_journeys", "ip", "203.0.113.7", ["acme"]])
    );

    post(&[3, 7, 2, 4]).await;
    spans(2, 7).await;
    watched.admin.ingest("verify", heartbeat(now())).await;
    let ended = watched.receives("hook", 2).await.remove(1);
    assert_eq!(
        (&ended["body"]["data"]["alert"]["id"], &ended["body"]["data"]["alert"]["lost"]),
        (&alert["id"], &json!(18))
    );

    post(&[1, 8]).await;
    spans(1, 8).await;
    assert_eq!(watched.admin.all("/api/v1/verify/episodes?").await.len(), 1);
    assert_eq!(watched.alerts("verify").await.len(), 1);
    let outbox = watched.installation.sql("SELECT notice || ' ' || attempts FROM deliveries ORDER BY id").await;
    assert_eq!(outbox, ["opened 1", "ended 1"]);
    assert_eq!(kinds(&watched.received("hook").await), ["alert.opened", "alert.ended"]);
    assert!(watched.evidence(&opened).await.contains("203.0.113.7"), "the first link outlives the reshaping");
}

#[tokio::test]
async fn a_failed_message_is_sent_again_unchanged_before_its_alert_ends() {
    let watched = Watched::start(&["verify", "messaging"]);
    for (name, options) in [("flaky", &[][..]), ("gone", &[]), ("other", &["--api", "messaging"])] {
        watched.add(name, options).await;
    }
    watched.admin.ingest("verify", submits("acme", watched.start, 25) + &heartbeat(now())).await;
    let attempts = watched.receives("flaky", 4).await;
    assert_eq!(kinds(&attempts), ["alert.opened", "alert.opened", "alert.ended", "alert.ended"]);
    assert_eq!(attempts.iter().dedup().count(), 2);
    assert_eq!((watched.received("gone").await.len(), watched.received("other").await.len()), (1, 0));
    assert!(
        watched
            .run(&["destination", "list"])
            .success()
            .lines()
            .any(|line| line.starts_with("gone") && line.ends_with("gone"))
    );
    assert!(watched.run(&["alert", "deliveries"]).success().contains("it answered 410 Gone"));
}

#[tokio::test]
async fn a_message_whose_sender_died_is_sent_by_another() {
    let watched = Watched::start(&["verify"]);
    watched.add("hook", &[]).await;
    watched.admin.ingest("verify", submits("acme", now().floor(MINUTE), 25)).await;
    let first = watched.receives("hook", 1).await;
    // As a replica leaves it that dies before it has recorded the answer, once its lease is over.
    let unrecord = "UPDATE deliveries SET delivered_at = NULL, next_attempt = now() WHERE delivered_at IS NOT NULL RETURNING 'done'";
    eventually("the delivery", async || watched.installation.sql(unrecord).await.pop()).await;
    assert_eq!(watched.receives("hook", 2).await, [first.clone(), first].concat());
}

#[tokio::test]
async fn a_name_from_the_log_stays_text_in_slack() {
    let watched = Watched::start(&["verify"]);
    watched.add("slack", &["--format", "slack", "--lang", "es"]).await;
    watched
        .admin
        .ingest("verify", submits("<!channel> `*x*` & <https://example.com|y>", now().floor(MINUTE), 25))
        .await;
    let body = watched.receives("slack", 1).await.remove(0)["body"].take();
    let (words, link) = body["text"].as_str().unwrap().split_once(" <").unwrap();
    assert_eq!(
        words,
        "Alerta en `verify`: El cliente `&lt;!channel&gt; '*x*' &amp; &lt;https://example.com|y&gt;` \
         llegó al 83% del límite `tenant-submit` (25 de 30)."
    );
    let url = link.strip_suffix("|Ver la evidencia>").unwrap();
    assert!(url.starts_with(&watched.server.url) && !url.contains(['<', '>', '|', ' ', '`']), "{url}");
}

#[tokio::test]
async fn loopback_is_refused_unless_it_is_listed_and_no_redirect_is_followed() {
    let watched = Watched::start(&[]);
    let unlisted = |arguments: &[&str]| watched.installation.run(arguments, "");
    let by_name = format!("{}/hook", watched.receiver.replace("127.0.0.1", "localhost"));
    assert!(unlisted(&["destination", "add", "hook", &watched.receiver]).stderr.contains("That address is private"));
    unlisted(&["destination", "add", "named", &by_name]).success();
    watched.add("hook", &[]).await;
    watched.add("moved", &[]).await;

    for name in ["hook", "named"] {
        let refused = unlisted(&["destination", "test", name]);
        assert!(refused.code == Some(1) && refused.stderr.contains("the address is private"), "{refused:?}");
    }
    assert!(watched.run(&["destination", "test", "moved"]).stderr.contains("it answered 307"));
    assert_eq!(watched.received("hook").await, Vec::<Value>::new());

    for name in ["hook", "named"] {
        assert_eq!(watched.run(&["destination", "test", name]).success(), "Delivered.\n");
    }
    let verified = watched.received("hook").await.iter().map(|message| message["verified"] == true).collect_vec();
    assert_eq!(verified, [true, false], "each destination has a secret of its own");
}

#[tokio::test]
async fn the_secret_part_of_a_url_is_never_shown() {
    let watched = Watched::start(&[]);
    watched
        .run(&["destination", "add", "chat", &format!("{}/T0/hush?token=hush", watched.receiver), "--format", "slack"])
        .success();
    watched.run(&["destination", "test", "chat"]).success();
    let printed = [&["destination", "list"][..], &["alert", "deliveries"], &["audit"]]
        .map(|command| watched.run(command).success());
    for shown in printed.into_iter().chain([watched.admin.text("/admin/alerts").await]) {
        assert!(shown.contains("chat") && !shown.contains("hush"), "{shown}");
    }
}
