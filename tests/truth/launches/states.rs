//! Where a launch stands, for staff and for its tenant.

use headroom_model::time::{DAY, HOUR, MINUTE, Time};
use headroom_store::now;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::harness::{Client, Installation, Server, headroom};

const LAUNCHES: &str = "/api/v1/verify/launches";

struct Desk {
    ops: Client,
    start: Time,
    server: Server,
    installation: Installation,
}

impl Desk {
    fn open() -> Self {
        let installation = Installation::with(&["verify"]);
        let server = Server::start(&installation);
        let ops = server.client(&installation.token(&["ops"]));
        Self { ops, start: (now() + 5 * DAY).floor(HOUR), server, installation }
    }

    fn tenant(&self, tenant: &str) -> Client {
        self.server.client(&self.installation.token(&["tenant", "--api", "verify", "--tenant", tenant]))
    }

    /// Gives the launch's path for staff.
    async fn announce(&self, tenant: &str, name: &str, minutes_later: i64, launch: &Value) -> String {
        let entry = json!({"name": name, "starts_at": self.start + minutes_later * MINUTE, "launch": launch});
        let path = format!("/api/v1/verify/tenants/{tenant}/launches");
        let (status, announced) = self.tenant(tenant).post(&path, entry.to_string()).await;
        assert_eq!(status, StatusCode::CREATED, "{announced}");
        format!("{LAUNCHES}/{}", announced["id"])
    }

    async fn review(&self, launch: &str, is_deployed: bool) -> Value {
        let request =
            self.ops.request(Method::PUT, &format!("{launch}/review")).json(&json!({"deployed": is_deployed}));
        request.send().await.unwrap().json().await.unwrap()
    }

    async fn state_for(&self, tenant: &str) -> Value {
        self.tenant(tenant).json(&format!("/api/v1/verify/tenants/{tenant}/launches")).await["items"][0]["state"].take()
    }

    /// Raises `tenant-submit` from an hour before the launches.
    fn schedule_higher_limit(&self) {
        let raised = headroom(&["policy", "show", "verify"], "").success().replace("max = 30\n", "max = 77\n");
        let (file, effective) = (self.installation.write("raised.toml", raised), (self.start - HOUR).to_string());
        self.installation.run(&["policy", "apply", &file, "--effective", &effective], "").success();
    }
}

#[tokio::test]
async fn a_launch_marked_as_deployed_fails_until_the_policy_lets_it_fit() {
    let admin = Desk::open();
    let launch = admin.announce("acme", "Sale", 0, &json!({"minutes": 10, "users_per_minute": 40})).await;
    let marked = admin.review(&launch, true).await;
    assert_eq!((&marked["state"], marked["deployed_at"].is_string()), (&json!("deploy_needed"), true));
    assert_eq!(admin.state_for("acme").await, "deploy_needed");
    let list = admin.ops.text("/apis/verify/launches").await;
    assert!(list.contains("One launch needs a deploy") && list.contains("Marked deployed, still fails"));
    let portal = admin.tenant("acme").text("/portal/verify/launches").await;
    assert!(portal.contains("does not fit the limits") && !portal.contains("Deployed"));

    admin.schedule_higher_limit();
    assert_eq!(admin.state_for("acme").await, "deployed");
}

#[tokio::test]
async fn the_portals_limits_and_launches_pages_agree() {
    let admin = Desk::open();
    let (launch, acme) = (json!({"minutes": 10, "users_per_minute": 40}), admin.tenant("acme"));
    admin.review(&admin.announce("acme", "Sale", 0, &launch).await, false).await;
    for page in ["limits", "launches"] {
        let text = acme.text(&format!("/portal/verify/{page}")).await;
        assert!(text.contains("cannot be raised for one account") && !text.contains("not deployed yet"), "{page}");
    }

    // Today's limit is still 30 a minute, under which 40 cannot fit.
    admin.schedule_higher_limit();
    let launches = acme.text("/portal/verify/launches").await;
    assert!(launches.contains("fits the limits. That is under the limits that take effect on"));
    let limits = acme.text("/portal/verify/limits").await;
    assert!(
        ["The limits change on", "30 requests a minute", "77 requests a minute"]
            .iter()
            .all(|part| limits.contains(part))
    );
}

#[tokio::test]
async fn a_tenants_launches_that_overlap_are_judged_together() {
    let admin = Desk::open();
    let launch = json!({"minutes": 30, "users_per_minute": 18});
    let first = admin.announce("acme", "Sale", 0, &launch).await;
    let apart = admin.announce("acme", "Next day", 24 * 60, &launch).await;
    let others = admin.announce("bolt", "Elsewhere", 0, &launch).await;
    assert_eq!(admin.ops.json(&first).await["fits"], true);

    let second = admin.announce("acme", "Newsletter", 10, &launch).await;
    for (path, overlap) in [(&first, "Newsletter"), (&second, "Sale")] {
        let judged = admin.ops.json(path).await;
        assert_eq!((&judged["fits"], &judged["overlaps"]), (&json!(false), &json!([overlap])));
        // For 20 of its 30 minutes, 36 users a minute meet a limit of 30.
        let failing = judged["failed_users_pct"]["mean"].as_f64().unwrap();
        assert!((10.0..14.0).contains(&failing), "{failing}");
        assert!(judged["plan"]["required"][0]["max"].as_i64().unwrap() > 36);
        let planner = admin.ops.text(&format!("/apis/verify/planner?launch={}", judged["id"])).await;
        assert!(planner.contains("Needs a deploy") && planner.contains(&format!("“{overlap}” at the same time")));
    }
    for path in [apart, others] {
        assert_eq!(admin.ops.json(&path).await["fits"], true);
    }
}

#[tokio::test]
async fn two_tenants_launches_share_their_carriers_addresses() {
    let admin = Desk::open();
    let launch = json!({"minutes": 30, "users_per_minute": 14, "shared_fraction": 1, "shared_ips": 1});
    let first = admin.announce("acme", "Sale", 0, &launch).await;
    assert_eq!(admin.review(&first, false).await["state"], "fits");

    let second = admin.announce("bolt", "Secret plan", 0, &launch).await;
    assert_eq!(admin.ops.json(&second).await["binding_limit"], "ip");
    assert_eq!(
        admin.state_for("acme").await,
        "fits",
        "figures that ops has not checked change nothing for another tenant"
    );
    admin.review(&second, false).await;
    assert_eq!(admin.state_for("acme").await, "deploy_needed");
    for path in ["/portal/verify/launches", "/api/v1/verify/tenants/acme/launches"] {
        assert!(!admin.tenant("acme").text(path).await.contains("Secret plan"));
    }
}
