//! Slow queries and idle clients must leave room for ingest.

use std::net::TcpStream;
use std::process::Command;

use futures::future::join_all;
use reqwest::StatusCode;
use sqlx::{Connection, PgConnection};

use crate::harness::{Installation, Server, eventually};

const EVENT: &str = r#"{"ts":1798805040,"path":"/","status":200}"#;

#[tokio::test]
async fn stuck_reads_are_cut_off_and_do_not_hold_up_ingest() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let client = server.client(&installation.token(&["admin"]));
    let mut locker = PgConnection::connect(&installation.database_url("headroom")).await.unwrap();
    sqlx::raw_sql("BEGIN; LOCK tenant_names").execute(&mut locker).await.unwrap();

    let reads = join_all((0..40).map(|_| client.status("/api/v1/verify/tenants")));
    let post = async {
        let stuck = "SELECT pid::text FROM pg_stat_activity WHERE wait_event_type = 'Lock'";
        eventually("every read connection to be stuck", async || installation.sql(stuck).await.get(7).cloned()).await;
        client.ingest("verify", EVENT).await;
    };
    let (statuses, ()) = tokio::join!(reads, post);
    assert_eq!(statuses, [StatusCode::SERVICE_UNAVAILABLE; 40]);

    locker.close().await.unwrap();
    assert_eq!(client.status("/api/v1/verify/tenants").await, StatusCode::OK);
}

#[tokio::test]
async fn idle_clients_cannot_take_the_files_that_postgres_needs() {
    let installation = Installation::with(&["verify"]);
    let mut limited = Command::new("bash");
    limited.env("HEADROOM_DATA_DIR", installation.data_dir()).env_remove("DATABASE_URL");
    limited.args(["-c", r#"ulimit -n 128 && exec "$@""#, "bash", env!("CARGO_BIN_EXE_headroom"), "serve"]);
    let server = Server::spawn(&mut limited);
    let client = server.client(&installation.token(&["admin"]));
    client.ingest("verify", EVENT).await;
    client.settled("verify").await;

    let idle = Vec::from_iter((0..128).map(|_| TcpStream::connect(&server.url["http://".len()..]).unwrap()));
    // The overview runs several queries at once, so it has to open connections.
    client.text("/apis/verify").await;
    drop(idle);
    assert_eq!(server.anonymous().status("/readyz").await, StatusCode::OK);
}
