//! Postgres as hosts run it: other versions, public certificates, poolers and Neon.

use std::env;
use std::os::unix::fs::symlink;
use std::process::Command;

use sqlx::{Connection, PgConnection};

use super::managed_postgres::ManagedPostgres;
use crate::harness::{Installation, Output, Server, at, eventually, ndjson, project_file, simulated};

#[tokio::test]
async fn a_client_newer_than_the_server_restores() {
    let installation = Installation::with(&[]);
    installation.run(&["retention", "list"], "").success();
    installation.sql("CREATE DATABASE restored").await;
    let programs = tempfile::tempdir().unwrap();
    symlink(project_file("tests/peers/newer-pg-restore.bash"), programs.path().join("pg_restore")).unwrap();
    let real = Output::of(Command::new("sh").args(["-c", "command -v pg_restore"]), b"").success();

    let run = |arguments: &[&str]| {
        let mut command = installation.command();
        command.env("DATABASE_URL", installation.database_url("restored")).env("REAL_PG_RESTORE", real.trim());
        command.env("PATH", format!("{}:{}", programs.path().display(), env::var("PATH").unwrap()));
        Output::of(command.args(arguments), b"")
    };
    let no_dump = run(&["restore", &installation.write("notes.txt", "This is not a dump.")]);
    assert!(no_dump.code == Some(1) && no_dump.stderr.contains("pg_restore failed"), "{no_dump:?}");
    run(&["restore", project_file("tests/releases/0.1.0.dump").to_str().unwrap()]).success();
    assert!(run(&["retention", "list"]).success().contains("verify"));
}

#[test]
fn a_certificate_that_the_system_trusts_is_enough_for_backup_and_restore() {
    let postgres = ManagedPostgres::start();
    let run = |url: &str, trusted: &str, line: &str| {
        let mut command = postgres.command(url);
        command.env("SSL_CERT_FILE", postgres.dir().join(trusted)).env_remove("SSL_CERT_DIR");
        Output::of(command.args(line.split(' ')), b"")
    };
    let [main, copy] = ["headroom", "copy"].map(|database| postgres.url_without_tls_settings(database));
    run(&main, "authority.crt", "policy apply verify").success();

    for settings in ["sslmode=verify-full", "sslmode=verify-full&sslrootcert=system", "sslrootcert=system"] {
        let url = format!("{main}?{settings}");
        run(&url, "authority.crt", "backup dump").success();
        for (url, trusted) in [(url.replace("localhost", "127.0.0.1"), "authority.crt"), (url, "stranger.crt")] {
            let refused = run(&url, trusted, "backup dump");
            assert!(refused.code == Some(1) && refused.stderr.contains("certificate"), "{settings}: {refused:?}");
        }
    }
    let copy = format!("{copy}?sslrootcert=system");
    run(&copy, "authority.crt", "restore dump").success();
    assert!(run(&copy, "authority.crt", "retention list").success().contains("verify"));
}

#[tokio::test]
async fn pgbouncer_keeps_the_settings_in_session_mode_and_is_refused_in_transaction_mode() {
    let postgres = ManagedPostgres::start();
    let pooler = postgres.start_pooler();
    let run =
        |mode: &str, line: &str| Output::of(postgres.command(&format!("{pooler}{mode}")).args(line.split(' ')), b"");

    let refused = run("transaction", "policy apply verify");
    assert!(refused.code == Some(1) && refused.stderr.contains("use its session mode"), "{refused:?}");

    // A new column's default records a setting of the connection that adds each row.
    run("session", "retention list").success();
    let mut direct = PgConnection::connect(&postgres.url("headroom", "authority")).await.unwrap();
    let record = "ALTER TABLE apis ADD COLUMN work_mem text DEFAULT current_setting('work_mem')";
    sqlx::query(record).execute(&mut direct).await.unwrap();
    run("session", "policy apply verify").success();
    let work_mem: String = sqlx::query_scalar("SELECT work_mem FROM apis").fetch_one(&mut direct).await.unwrap();
    assert_eq!(work_mem, "32MB");

    let token = run("session", "token create --role admin").success();
    let server = Server::spawn(postgres.command(&format!("{pooler}session")).arg("serve"));
    let admin = server.client(token.trim());
    let events = simulated("verify", at("12:00:00"), 1, 1);
    admin.ingest("verify", ndjson(&events)).await;
    assert_eq!(admin.settled("verify").await["events"], events.len());
    run("session", "backup dump").success();
}

#[tokio::test]
async fn doctor_allows_fsync_to_be_off_only_on_neon() {
    let installation = Installation::with(&["verify"]);
    installation.sql("ALTER SYSTEM SET fsync = off").await;
    installation.sql("SELECT pg_reload_conf()::text").await;
    eventually("the new setting", async || (installation.sql("SHOW fsync").await == ["off"]).then_some(())).await;
    assert!(installation.run(&["doctor"], "").stdout.contains("fail  `fsync` is off"));

    installation.sql("ALTER DATABASE headroom SET neon.timeline_id = '0123456789abcdef0123456789abcdef'").await;
    assert!(installation.run(&["doctor"], "").success().contains("ok    `fsync` is off, as it is by design on Neon"));

    installation.sql("ALTER DATABASE headroom SET synchronous_commit = off").await;
    assert!(installation.run(&["doctor"], "").stdout.contains("fail  `synchronous_commit` is off"));
}
