//! Metrics, logs, `doctor`, completions, and a Postgres that is someone else's to run.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::process::Command;

use headroom_model::time::MINUTE;
use headroom_store::now;
use regex::Regex;
use serde_json::json;
use tempfile::TempDir;

use crate::harness::{Installation, Log, Output, Server, free_address, headroom, json_lines, phone, project_file};

/// 130 calls from one address two minutes ago, of which 30 are refused.
fn recent_refusals() -> Log {
    let mut log = Log::of("verify");
    let caller = phone("203.0.113.7").of("acme");
    log.burst(now().floor(MINUTE) - 2 * MINUTE, 130, 10, |_| caller.call("GET", "/v1/verify/vf_1"));
    log
}

#[tokio::test]
async fn metrics_count_hits_by_limit_name_no_one_and_have_all_that_the_example_rules_use() {
    let installation = Installation::with(&["verify", "messaging"]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let odd = json!({"ts": now() - 4 * MINUTE, "path": "/v1/verify/init", "status": 429, "limit": "acme\"} 1"});
    admin.ingest("verify", format!("{}{odd}\nunreadable", recent_refusals().text())).await;
    admin.settled("verify").await;
    admin.get("/api/v1/verify/tenants/acme/usage").await;
    admin.get("/acme").await;

    assert_eq!(server.anonymous().status("/metrics").await, 401);
    let metrics = server.client(&installation.token(&["metrics"])).text("/metrics").await;
    for line in [
        r#"headroom_recent_hits{api="verify",kind="rate_limited",limit="ip"} 30"#,
        r#"headroom_recent_hits{api="verify",kind="rate_limited",limit="tenant-init"} 0"#,
        r#"headroom_recent_hits{api="verify",kind="rate_limited",limit=""} 1"#,
        r#"headroom_recent_events{api="verify"} 131"#,
        r#"headroom_pending_minutes{api="messaging"} 0"#,
        r#"headroom_source_rejected_lines_today{api="verify",source="native"} 1"#,
        r#"headroom_http_requests_total{route="/ingest/{api}",status="200"} 1"#,
        r#"headroom_http_requests_total{route="unknown",status="404"} 1"#,
    ] {
        assert!(metrics.lines().any(|found| found == line), "{line} in {metrics}");
    }
    assert!(!metrics.contains("acme") && !metrics.contains("203.0.113.7"), "{metrics}");

    let name = Regex::new(r"headroom_\w+").unwrap();
    let names = |text: &str| BTreeSet::from_iter(name.find_iter(text).map(|found| found.as_str().to_owned()));
    let used = names(&fs::read_to_string(project_file("deploy/prometheus/alerts.yml")).unwrap());
    assert!(!used.is_empty() && used.is_subset(&names(&metrics)), "{used:?}");

    let confined = server.client(&installation.token(&["metrics", "--api", "messaging"])).text("/metrics").await;
    assert!(confined.contains("messaging") && !confined.contains("verify"), "{confined}");
}

#[tokio::test]
async fn json_logs_are_an_object_a_line_and_hold_no_secret() {
    let installation = Installation::with(&["verify"]);
    let command = || {
        let mut command = installation.command();
        command.env("HEADROOM_LOG_FORMAT", "json").env("HEADROOM_LOG", "headroom=debug");
        command
    };
    let file = installation.write("log", "");
    let server = Server::spawn(command().arg("serve").stderr(File::create(&file).unwrap()));
    server.open(&server.link).await.unwrap();
    drop(server);
    let log = fs::read_to_string(file).unwrap();
    let entry = json_lines(&log).into_iter().find(|entry| entry["message"] == "answered").unwrap();
    assert_eq!((&entry["span"]["route"], &entry["status"]), (&json!("/sign-in/link"), &json!(303)));
    assert!(!log.contains("hr_"), "{log}");

    let failed = json_lines(&Output::of(command().args(["export", "--api", "nope"]), b"").stderr);
    assert!(failed[0]["level"] == "ERROR" && failed[0]["cause"].as_str().unwrap().contains("`nope`"), "{failed:?}");
}

#[tokio::test]
async fn doctor_passes_a_sound_installation_and_names_what_is_wrong_with_another() {
    let installation = Installation::with(&["verify"]);
    let doctor = |settings: &[(&str, &str)]| {
        Output::of(installation.command().envs(settings.iter().copied()).arg("doctor"), b"")
    };
    let sound = doctor(&[("HEADROOM_PUBLIC_URL", "https://headroom.example.com")]).success();
    assert!(sound.contains("ok    verify: its analysis is up to date") && !sound.contains("superuser"), "{sound}");

    installation.sql("ALTER DATABASE headroom SET synchronous_commit = off").await;
    installation
        .sql("INSERT INTO pending_minutes (api, minute, failures) VALUES ('verify', now(), 1) RETURNING api")
        .await;
    let ailing = doctor(&[("DATABASE_URL", &installation.database_url("headroom")), ("HEADROOM_PUBLIC_URL", "nope")]);
    assert_eq!(ailing.code, Some(1));
    for finding in [
        "fail  HEADROOM_PUBLIC_URL",
        "fail  `synchronous_commit` is off",
        "warn  `headroom` is a superuser",
        "fail  verify: minutes that could not be analysed: 1",
    ] {
        assert!(ailing.stdout.contains(finding), "{finding} in {ailing:?}");
    }
    let lost = doctor(&[("DATABASE_URL", &installation.database_url("nope"))]);
    assert!(
        lost.code == Some(1) && lost.stdout.contains("fail  Postgres: ") && lost.stdout.contains("nope"),
        "{lost:?}"
    );
}

#[test]
fn bash_completes_commands_and_options() {
    let script = headroom(&["completions", "bash"], "").success();
    let complete = |words: &str, call: &str| {
        let asking =
            format!("{script}\nCOMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _headroom {call}");
        Output::of(&mut Command::new("bash"), format!("{asking}; echo ${{COMPREPLY[@]}}").as_bytes()).success()
    };
    assert_eq!(complete("headroom doc", "headroom doc headroom"), "doctor\n");
    assert_eq!(complete("headroom erase --te", "headroom --te erase"), "--tenant\n");
    for shell in ["zsh", "fish"] {
        assert!(headroom(&["completions", shell], "").success().contains("reanalyse"));
    }
}

/// It takes only TLS and a password, for a role that owns two databases and has no other right.
struct ManagedPostgres {
    dir: TempDir,
    port: String,
}

impl ManagedPostgres {
    fn start() -> Self {
        let port = free_address().rsplit(':').next().unwrap().into();
        let postgres = Self { dir: tempfile::tempdir_in("/tmp").unwrap(), port };
        postgres.script("start");
        postgres
    }

    fn script(&self, action: &str) {
        let mut bash = Command::new("bash");
        bash.arg(project_file("tests/peers/tls-postgres.bash")).arg(action).arg(self.dir.path()).arg(&self.port);
        Output::of(&mut bash, b"").success();
    }

    /// The password is `p@ss word`.
    fn url(&self, database: &str, authority: &str) -> String {
        let (port, dir) = (&self.port, self.dir.path().display());
        format!(
            "postgres://app:p%40ss%20word@localhost:{port}/{database}?sslmode=verify-full&sslrootcert={dir}/{authority}.crt"
        )
    }
}

impl Drop for ManagedPostgres {
    fn drop(&mut self) {
        self.script("stop");
    }
}

#[tokio::test]
async fn everything_works_over_verified_tls_as_a_role_that_only_owns_its_database() {
    let postgres = ManagedPostgres::start();
    let command = |url: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_headroom"));
        command.env("DATABASE_URL", url).env_remove("HEADROOM_PUBLIC_URL").current_dir(&postgres.dir);
        command
    };
    let run = |url: &str, line: &str| Output::of(command(url).args(line.split(' ')), b"");
    let [url, copy] = ["headroom", "copy"].map(|database| postgres.url(database, "authority"));

    for (refused, why) in [
        (postgres.url("headroom", "stranger"), "certificate"),
        (url.replace("localhost", "127.0.0.1"), "certificate"),
        (url.replace("verify-full", "disable"), "no encryption"),
        (url.replace("p%40ss", "wrong"), "password"),
    ] {
        let output = run(&refused, "policy apply verify");
        assert!(
            output.code == Some(1) && output.stderr.contains(why) && !output.stderr.contains("%20word"),
            "{output:?}"
        );
    }

    run(&url, "policy apply verify").success();
    let server = Server::spawn(command(&url).arg("serve"));
    let admin = server.client(run(&url, "token create --role admin").success().trim());
    admin.ingest("verify", recent_refusals().text()).await;
    assert_eq!(admin.settled("verify").await["hits"], 30);
    admin.text("/metrics").await;
    let report = run(&url, "doctor").success();
    assert!(report.contains("as `app` over TLSv1.3") && !report.contains("superuser"), "{report}");
    for line in ["erase --api verify --tenant acme --yes", "reanalyse --api verify", "retention apply", "backup dump"] {
        run(&url, line).success();
    }
    run(&copy, "restore dump").success();
    let events = run(&copy, "export --api verify").success();
    assert_eq!((events.lines().count(), &events), (130, &run(&url, "export --api verify").success()));
}
