//! The command line, and the private Postgres behind it.

use std::os::unix::fs::PermissionsExt;

use crate::harness::{Installation, Output, Server, case_path, headroom};

#[test]
fn exit_status_tells_usage_from_failure() {
    for (arguments, code, message) in [
        (&["explain", "-"][..], 2, "--policy"),
        (&["inspect", "--format", "xml", "-"], 2, "native, nginx, combined"),
        (&["token", "create", "--role", "tenant"], 2, "--tenant"),
        (&["token", "create", "--role", "support", "--tenant", "acme"], 2, "Only the tenant role takes a tenant"),
        (&["explain", "--policy", "nope", "-"], 1, "neither a preset (verify, messaging)"),
        (&["inspect", "no-such-file"], 1, "cannot open no-such-file"),
        (&["inspect", "--format", "combined", "-"], 1, "no event could be read as `combined`"),
    ] {
        let output = headroom(arguments, "{}");
        assert!(output.code == Some(code) && output.stderr.contains(message) && output.stdout.is_empty(), "{output:?}");
    }
}

#[test]
fn explain_tells_a_person_the_split_and_the_episodes_with_their_causes() {
    let summary = headroom(&["explain", "--policy", "verify", &case_path("verify.edge")], "").success();
    let squeezed = Vec::from_iter(summary.split_whitespace()).join(" ");
    for part in [
        "16,751 events",
        "253 ip (per ip) counted",
        "ip 100.64.5.54 130 hits bad_key",
        "tenant-init peaked at 108 of 60",
    ] {
        assert!(squeezed.contains(part), "{part} in {summary}");
    }
}

#[test]
fn the_private_postgres_is_closed_to_others_and_stops_with_its_last_user() {
    let parent = tempfile::tempdir_in("/tmp").unwrap();
    std::fs::set_permissions(parent.path(), std::fs::Permissions::from_mode(0o755)).unwrap();
    // Too long, and too odd, for the path of a socket.
    let dir = parent.path().join("a folder with a long name ".repeat(4));
    let command = || {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_headroom"));
        command.env_remove("DATABASE_URL").env("HEADROOM_DATA_DIR", &dir);
        command
    };
    let is_running = || dir.join("postgres/postmaster.pid").exists();
    let server = Server::spawn(command().arg("serve"));
    assert_eq!(Output::of(command().args(["policy", "apply", "verify"]), b"").success(), "Registered verify.\n");
    assert!(is_running(), "a command that joins must leave it running");
    assert_eq!(dir.join("postgres").metadata().unwrap().permissions().mode() & 0o077, 0);
    drop(server);
    assert!(!is_running());
    assert!(Output::of(command().args(["policy", "apply", "verify"]), b"").success().contains("already"));
    assert!(!is_running());
}

#[tokio::test]
async fn database_url_is_used_and_the_demo_keeps_out_of_it() {
    let installation = Installation::with(&["verify"]);
    let url = installation.database_url("headroom");
    let command = || {
        let mut command = installation.command();
        command.env("HEADROOM_DATA_DIR", "/dev/null/none").env("DATABASE_URL", &url);
        command
    };
    Output::of(command().args(["policy", "apply", "messaging"]), b"").success();
    drop(Server::spawn(command().args(["demo", "--hours", "0"])));
    assert_eq!(installation.sql("SELECT name FROM apis ORDER BY 1").await, ["messaging", "verify"]);
    assert_eq!(installation.sql("SELECT count(*)::text FROM credentials").await, ["0"]);
    let unknown = installation.run(&["import", "--api", "nope", "-"], "");
    assert!(unknown.code == Some(1) && unknown.stderr.contains("headroom policy apply"), "{unknown:?}");
}

#[test]
fn applying_a_policy_says_when_a_later_version_takes_over() {
    let installation = Installation::with(&["verify"]);
    let changed = headroom(&["policy", "show", "verify"], "").success() + "\n# A later version\n";
    let apply =
        |policy: &str, time: &str| installation.run(&["policy", "apply", policy, "--effective", time], "").success();
    assert!(!apply(&installation.write("later.toml", changed), "2027-01-02T10:30:00Z").contains("takes over"));
    assert!(apply("verify", "2027-01-01T00:00:00Z").contains("Another version takes over at 2027-01-02T10:30:00Z."));
}
