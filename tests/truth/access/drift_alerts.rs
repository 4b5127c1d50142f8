//! A drift alert lasts for as long as the policy is wrong.

use headroom_model::policy::Policy;
use headroom_model::time::{MINUTE, Time};
use headroom_store::now;
use serde_json::Value;

use super::Site;
use crate::harness::{Log, eventually, phone};

fn verify_with(setting: &str) -> Policy {
    Policy::preset("verify").unwrap().with(&[setting.parse().unwrap()]).unwrap()
}

impl Site {
    /// Posts a minute in which the `ip` limit allows 150, and not 100. Gives its start, once it has raised an alert.
    async fn drift(&self) -> Time {
        let (mut log, start) = (Log::under(verify_with("ip.max=150")), now().floor(MINUTE) - 10 * MINUTE);
        log.burst(start, 160, 100, |_| phone("203.0.113.7").call("GET", "/v1/verify/vf_1"));
        self.admin.ingest("verify", log.text()).await;
        self.wait_for_drift_alerts(&["100 open"]).await;
        start
    }

    fn apply(&self, setting: &str, effective: Time) {
        let file = self.installation.write("policy.toml", &verify_with(setting).text);
        self.run(&["policy", "apply", &file, "--effective", &effective.to_string()]);
    }

    /// Each is the policy's `max` and the alert's state, with the open ones first.
    async fn wait_for_drift_alerts(&self, expected: &[&str]) {
        let summary =
            |alert: &Value| format!("{} {}", alert["max"], if alert["ended_at"].is_null() { "open" } else { "ended" });
        let are_as_expected = async || {
            let alerts = self.admin.json("/api/v1/verify/alerts").await;
            let drifts = alerts["items"].as_array()?.iter().filter(|alert| alert["rule"] == "drift");
            (Vec::from_iter(drifts.map(summary)) == expected).then_some(())
        };
        eventually(&format!("the alerts {expected:?}"), are_as_expected).await;
    }
}

#[tokio::test]
async fn correcting_the_limit_from_now_on_ends_the_alert_and_another_change_does_not() {
    let site = Site::start();
    let start = site.drift().await;
    site.apply("tenant-init.max=70", start + MINUTE);
    // Another alert shows that the watch has looked since.
    site.admin.ingest("verify", crate::alerts::submits("acme", start + 2 * MINUTE, 30)).await;
    let is_near = async || site.admin.text("/api/v1/verify/alerts").await.contains("near_limit").then_some(());
    eventually("the watch", is_near).await;
    site.wait_for_drift_alerts(&["100 open"]).await;

    site.apply("ip.max=150", now());
    site.wait_for_drift_alerts(&["100 ended"]).await;
    assert!(site.admin.text("/apis/verify/alerts").await.contains("while the policy said 100."));
}

#[tokio::test]
async fn a_backdated_correction_ends_the_alert_and_a_wrong_one_opens_another() {
    let site = Site::start();
    let start = site.drift().await;
    site.apply("ip.max=120", start);
    site.wait_for_drift_alerts(&["120 open", "100 ended"]).await;
    site.apply("ip.max=150", start);
    site.wait_for_drift_alerts(&["120 ended", "100 ended"]).await;
}
