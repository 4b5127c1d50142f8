//! Kills and breaks things under load. Every acknowledged event must still be there, exactly once.

mod bounds;
mod ledger;
mod upgrade;

use std::io::{Read, Write};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reqwest::StatusCode;

use crate::harness::{Installation, Output, Server, eventually};
use ledger::Ledger;

const INGEST: &str = "INSERT ON blocks";
const ANALYSIS: &str = "INSERT ON hit_parts";
const MERGING: &str = "DELETE ON blocks";

/// Makes each such write do `action` for as long as the table `trap` has a row.
async fn set_trap(installation: &Installation, write: &str, action: &str) {
    for statement in [
        "CREATE TABLE trap AS SELECT".into(),
        format!(
            "CREATE FUNCTION spring() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN WHILE EXISTS (SELECT FROM trap) LOOP {action}; END LOOP; RETURN NULL; END $$"
        ),
        format!("CREATE TRIGGER trap AFTER {write} FOR EACH ROW EXECUTE FUNCTION spring()"),
    ] {
        installation.sql(&statement).await;
    }
}

async fn hold(installation: &Installation, write: &str) {
    set_trap(installation, write, "PERFORM pg_sleep(0.05)").await;
}

async fn release(installation: &Installation) {
    installation.sql("DELETE FROM trap").await;
}

async fn until_held(url: &str) {
    let mut connection = <sqlx::PgConnection as sqlx::Connection>::connect(url).await.unwrap();
    let held = async || {
        sqlx::query("SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
            .fetch_optional(&mut connection)
            .await
            .unwrap()
    };
    eventually("a write to be caught", held).await;
}

/// Runs `fault` while a write is in the middle of its transaction and more posts are on their way.
async fn during(write: &str, ledger: &mut Ledger, server: &Server, fault: impl AsyncFnOnce()) -> Vec<StatusCode> {
    let (client, url) = (ledger.client(server), ledger.installation.database_url("headroom"));
    ledger.post(&client, 4).await;
    client.settled("verify").await;
    hold(&ledger.installation, write).await;
    // Posts that come at once may share a block, which would leave nothing to merge.
    let at_once = if write == MERGING { 1 } else { 32 };
    let posts = async {
        let mut statuses = Vec::new();
        for _ in 0..32 / at_once {
            statuses.extend(ledger.post(&client, at_once).await);
        }
        statuses
    };
    let (statuses, ()) = tokio::join!(posts, async {
        until_held(&url).await;
        fault().await;
    });
    statuses
}

fn postmaster(installation: &Installation) -> impl Fn() -> Option<Pid> + use<> {
    let file = installation.data_dir().join("postgres/postmaster.pid");
    move || Some(Pid::from_raw(std::fs::read_to_string(&file).ok()?.lines().next()?.parse().ok()?))
}

#[tokio::test]
async fn kill_9_during_ingest_analysis_or_merging() {
    for write in [INGEST, ANALYSIS, MERGING] {
        let mut ledger = Ledger::new();
        let server = Server::start(&ledger.installation);
        during(write, &mut ledger, &server, async || server.signal(Signal::SIGKILL)).await;
        release(&ledger.installation).await;
        let restarted = Server::start(&ledger.installation);
        ledger.balance(&restarted).await;
    }
}

#[tokio::test]
async fn a_replica_takes_over_from_one_killed_in_mid_analysis() {
    let mut ledger = Ledger::new();
    let (doomed, mut survivor, mut command) =
        (Server::start(&ledger.installation), None, ledger.installation.command());
    let fault = async || {
        survivor = Some(Server::spawn(command.arg("serve")));
        doomed.signal(Signal::SIGKILL);
    };
    during(ANALYSIS, &mut ledger, &doomed, fault).await;
    let survivor = survivor.unwrap();
    assert_eq!(ledger.post(&ledger.client(&survivor), 4).await, [StatusCode::OK; 4]);
    release(&ledger.installation).await;
    ledger.balance(&survivor).await;
}

#[tokio::test]
async fn connections_are_cut_under_load() {
    let mut ledger = Ledger::new();
    let (server, url) = (Server::start(&ledger.installation), ledger.installation.database_url("headroom"));
    let cut = async || {
        let all = "WITH released AS (DELETE FROM trap)
                   SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'headroom'";
        let mut connection = <sqlx::PgConnection as sqlx::Connection>::connect(&url).await.unwrap();
        sqlx::query(all).execute(&mut connection).await.unwrap();
    };
    assert!(during(INGEST, &mut ledger, &server, cut).await.contains(&StatusCode::SERVICE_UNAVAILABLE));
    ledger.balance(&server).await;
}

#[tokio::test]
async fn postgres_crashes_under_load_and_comes_back() {
    let mut ledger = Ledger::new();
    let (url, postmaster) = (ledger.installation.database_url("headroom"), postmaster(&ledger.installation));
    let server = Server::spawn(ledger.installation.command().arg("serve").env("DATABASE_URL", url));
    // SIGQUIT stops it with no checkpoint, so it must recover from its log.
    let statuses =
        during(INGEST, &mut ledger, &server, async || kill(postmaster().unwrap(), Signal::SIGQUIT).unwrap()).await;
    assert_eq!(statuses, [StatusCode::SERVICE_UNAVAILABLE; 32]);

    let client = ledger.client(&server);
    let (page, ready, alive) =
        tokio::join!(client.get("/apis/verify"), client.status("/readyz"), client.status("/healthz"));
    assert_eq!((page.status().as_u16(), ready.as_u16(), alive.as_u16()), (503, 503, 200));
    assert!(page.text().await.unwrap().contains("database"));

    ledger.installation.run(&["token", "list"], "").success();
    release(&ledger.installation).await;
    client.text("/apis/verify").await;
    ledger.balance(&server).await;
}

#[tokio::test]
async fn the_private_postgres_is_started_again_when_it_dies() {
    let mut ledger = Ledger::new();
    let (server, postmaster) = (Server::start(&ledger.installation), postmaster(&ledger.installation));
    let (client, first) = (ledger.client(&server), postmaster().unwrap());
    ledger.post(&client, 8).await;
    kill(first, Signal::SIGQUIT).unwrap();
    let is_back = async || {
        postmaster().filter(|pid| *pid != first).and(client.status("/readyz").await.is_success().then_some(()))
    };
    eventually("a new Postgres", is_back).await;
    ledger.balance(&server).await;
}

#[tokio::test]
async fn a_failing_write_is_never_acknowledged_and_is_made_good() {
    for (write, condition) in [
        (INGEST, "disk_full"),
        (INGEST, "data_corrupted"),
        (INGEST, "read_only_sql_transaction"),
        (ANALYSIS, "disk_full"),
    ] {
        let mut ledger = Ledger::new();
        let server = Server::start(&ledger.installation);
        let client = ledger.client(&server);
        ledger.post(&client, 4).await;
        client.settled("verify").await;
        ledger.installation.sql("CREATE SEQUENCE failures").await;
        set_trap(&ledger.installation, write, &format!("PERFORM nextval('failures'); RAISE {condition}")).await;
        let expected = if write == INGEST { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK };
        assert_eq!(ledger.post(&client, 32).await, [expected; 32], "{condition}");
        eventually("the write to fail", async || {
            ledger.installation.sql("SELECT '' FROM failures WHERE is_called").await.pop()
        })
        .await;
        release(&ledger.installation).await;
        ledger.balance(&server).await;
    }
}

#[tokio::test]
async fn sigterm_answers_the_posts_under_way() {
    let mut ledger = Ledger::new();
    let (server, url) = (Server::start(&ledger.installation), ledger.installation.database_url("headroom"));
    let stop = async || {
        server.signal(Signal::SIGTERM);
        eventually("the port to close", async || std::net::TcpStream::connect(&server.url["http://".len()..]).err())
            .await;
        let mut connection = <sqlx::PgConnection as sqlx::Connection>::connect(&url).await.unwrap();
        sqlx::query("DELETE FROM trap").execute(&mut connection).await.unwrap();
    };
    assert!(
        during(INGEST, &mut ledger, &server, stop).await.contains(&StatusCode::OK),
        "the post that was held is answered"
    );
    drop(server);
    let restarted = Server::start(&ledger.installation);
    ledger.balance(&restarted).await;
}

#[test]
fn the_private_postgres_survives_a_killed_parent_and_stops_with_the_next() {
    let dir = tempfile::tempdir_in("/tmp").unwrap();
    let command = || {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_headroom"));
        command.env_remove("DATABASE_URL").env("HEADROOM_DATA_DIR", dir.path());
        command
    };
    let server = Server::spawn(command().arg("serve"));
    Output::of(command().args(["policy", "apply", "verify"]), b"").success();
    server.signal(Signal::SIGKILL);
    drop(server);
    assert!(dir.path().join("postgres/postmaster.pid").exists());
    assert!(Output::of(command().args(["policy", "apply", "verify"]), b"").success().contains("already"));
    assert!(!dir.path().join("postgres/postmaster.pid").exists());
}

#[tokio::test]
async fn stalled_clients_are_dropped_and_hold_up_nobody() {
    let installation = Installation::with(&["verify", "messaging"]);
    let (server, token) = (Server::start(&installation), installation.token(&["admin"]));
    let start = |text: &[u8]| {
        let mut socket = std::net::TcpStream::connect(&server.url["http://".len()..]).unwrap();
        socket.write_all(text).unwrap();
        socket
    };
    let post = format!(
        "POST /ingest/verify HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: 9000000\r\n\r\n"
    );
    let silent = Vec::from_iter((0..100).map(|n| start(&post.as_bytes()[..n % 40])));
    // These take both of the API's turns for long bodies.
    let cut_short = [1 << 10, 5 << 20, 5 << 20].map(|bytes| start((post.clone() + &" ".repeat(bytes)).as_bytes()));

    let (client, event) = (server.client(&token), r#"{"ts":1798805040,"path":"/","status":200}"#);
    client.ingest("verify", event).await;
    client.ingest("messaging", format!("{event}\n{}", (" ".repeat(1 << 19) + "\n").repeat(10))).await;
    client.text("/apis/verify").await;

    let answer = |mut socket: std::net::TcpStream| {
        let mut answer = String::new();
        socket.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
        socket.read_to_string(&mut answer).map(|_| answer).unwrap()
    };
    assert!(cut_short.map(answer).iter().all(|answer| answer.starts_with("HTTP/1.1 408")));
    assert!(silent.into_iter().map(answer).all(|answer| !answer.contains(" 200 ")));
}

#[tokio::test]
async fn a_very_large_minute_that_ends_the_process_is_put_off_and_the_others_go_on() {
    let installation = Installation::with(&["verify"]);
    let event = |time: &str| format!(r#"{{"ts":"2027-01-01T{time}Z","path":"/v1/verify/init","status":200}}"#);
    installation.import("verify", event("12:00:30"));
    // As if five attempts at it had already ended the process, which puts it off for an hour after the sixth.
    installation.sql("UPDATE blocks SET events = 500000").await;
    installation.sql("INSERT INTO pending_minutes (api, minute, attempts) SELECT api, minute, 5 FROM blocks").await;
    hold(&installation, "INSERT ON volume").await;
    let doomed = Server::start(&installation);
    until_held(&installation.database_url("headroom")).await;
    doomed.signal(Signal::SIGKILL);
    release(&installation).await;

    installation.import("verify", event("13:00:30"));
    let waiting = "SELECT concat_ws(' ', attempts, not_before > now() + interval '30 minutes') FROM pending_minutes";
    assert_eq!(installation.sql(waiting).await, ["6 t"]);
    assert_eq!(installation.sql("SELECT events::text FROM volume WHERE grain = 'day'").await, ["2"]);
}
