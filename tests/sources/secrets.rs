//! No API secret from a header or a query string reaches the database, a log or a rejected line's sample.

use std::fs::{self, File};

use reqwest::Method;

use crate::harness::{Installation, Server, project_file};

/// Every preset's fixture holds this wherever its format can.
const SECRET: &str = "s3cr3tKEYq7Zp4Lm9Xw2Rt6Yv";

#[tokio::test]
async fn whole_and_damaged_lines_of_every_preset_leave_no_secret() {
    let installation = Installation::with(&["verify"]);
    let log = installation.write("log", "");
    let server = Server::spawn(
        installation.command().arg("serve").env("HEADROOM_LOG", "trace").stderr(File::create(&log).unwrap()),
    );
    let (admin, mut answers, mut with_secret) = (server.client(&installation.token(&["admin"])), String::new(), 0);

    for preset in headroom_formats::source::Source::preset_names() {
        let fixture = fs::read_to_string(project_file(&format!("crates/formats/tests/fixtures/{preset}.log"))).unwrap();
        with_secret += usize::from(fixture.contains(SECRET));
        let sender = server.client(&installation.token(&["ingest", "--api", "verify", "--source", preset]));
        let table = admin.request(Method::PUT, &format!("/api/v1/verify/sources/{preset}/keys"));
        table.body(format!("key,tenant\n{SECRET},acme")).send().await.unwrap().error_for_status().unwrap();

        // Each line cut off just after the secret, cut in before it, and without its digits.
        let lines = fixture.lines().filter_map(|line| Some((line, line.find(SECRET)?)));
        let damaged = lines.flat_map(|(line, at)| {
            [line[..at + SECRET.len()].into(), line[at.saturating_sub(9)..].into(), line.replace(['0', '1'], "?")]
        });
        for body in damaged.chain([fixture.clone()]) {
            answers += &sender.post("/ingest/verify", body.clone()).await.1.to_string();
            answers += &installation.run(&["import", "--api", "verify", "--format", preset, "-"], body).stderr;
        }
        answers += &admin.text(&format!("/apis/verify/source?source={preset}")).await;
    }
    admin.settled("verify").await;
    assert!(with_secret >= 9, "only {with_secret} fixtures hold the secret");
    assert!(installation.sql("SELECT unnest(samples) FROM rejections").await.len() > 10);

    let in_blocks = String::from_iter(installation.unpacked().await.into_iter().map(|(_, text)| text));
    assert!(in_blocks.contains(&headroom_model::secrets::fingerprint(SECRET)));
    drop(server);
    for (place, text) in [
        ("tables", installation.dump().await),
        ("blocks", in_blocks),
        ("the log", fs::read_to_string(log).unwrap()),
        ("answers", answers),
    ] {
        assert!(!text.contains(&SECRET[..12]) && !text.contains(&SECRET[12..]), "the secret is in {place}");
    }
}
