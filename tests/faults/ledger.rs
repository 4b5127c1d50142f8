//! Posts traffic, and keeps its own record of what was acknowledged.

use std::collections::BTreeSet;

use reqwest::{Method, StatusCode};
use serde_json::Value;

use crate::arrival::derived_rows;
use crate::harness::{Client, Installation, Server, at, ndjson, simulated};

pub struct Ledger {
    pub installation: Installation,
    token: String,
    /// Of sizes that take both ways into the database, and that leave blocks to merge.
    batches: Vec<Vec<Value>>,
    acknowledged: BTreeSet<usize>,
    /// Posted, and neither acknowledged nor refused. Such a batch may or may not be stored.
    in_doubt: BTreeSet<usize>,
}

impl Ledger {
    pub fn new() -> Self {
        let (installation, mut events) =
            (Installation::with(&["verify"]), simulated("verify", at("10:02:00"), 6, 1).into_iter());
        // A server applies retention as it starts, and these events are of a fixed date.
        installation.run(&["retention", "set", "--api", "verify", "forever"], "").success();
        let batches = [3, 150, 1, 40].into_iter().cycle().map(|size| Vec::from_iter(events.by_ref().take(size)));
        let batches = Vec::from_iter(batches.take_while(|batch| !batch.is_empty()));
        assert!(batches.len() >= 40);
        Self {
            token: installation.token(&["admin"]),
            installation,
            batches,
            acknowledged: BTreeSet::new(),
            in_doubt: BTreeSet::new(),
        }
    }

    pub fn client(&self, server: &Server) -> Client {
        server.client(&self.token)
    }

    /// Posts the next batches that are not yet acknowledged, all at once. Gives the statuses of those that got an answer.
    pub async fn post(&mut self, client: &Client, batches: usize) -> Vec<StatusCode> {
        let due =
            Vec::from_iter((0..self.batches.len()).filter(|batch| !self.acknowledged.contains(batch)).take(batches));
        let post =
            |batch: &usize| client.request(Method::POST, "/ingest/verify").body(ndjson(&self.batches[*batch])).send();
        let answers = futures::future::join_all(due.iter().map(post)).await;
        for (&batch, answer) in due.iter().zip(&answers) {
            match answer.as_ref().map(|answer| (answer.status(), answer.headers().contains_key("retry-after"))) {
                Ok((StatusCode::OK, _)) => self.acknowledged.insert(batch),
                Ok((StatusCode::SERVICE_UNAVAILABLE, true)) | Err(_) => self.in_doubt.insert(batch),
                Ok(other) => panic!("a sender would drop its batch on {other:?}"),
            };
        }
        answers.into_iter().flatten().map(|answer| answer.status()).collect()
    }

    /// Nothing acknowledged is missing, and then, with the rest sent again as a sender would, nothing is there twice
    /// and the derived rows are those of one clean import.
    pub async fn balance(&mut self, server: &Server) {
        let client = self.client(server);
        let count =
            |batches: &BTreeSet<usize>| batches.iter().map(|&batch| self.batches[batch].len() as u64).sum::<u64>();
        let (least, most) = (count(&self.acknowledged), count(&(&self.acknowledged | &self.in_doubt)));
        let stored = client.settled("verify").await["events"].as_u64().unwrap();
        assert!(least > 0 && (least..=most).contains(&stored), "{stored} events, of {least} acknowledged");

        // What was acknowledged is not sent again, so a loss cannot be mended here.
        assert!(self.post(&client, usize::MAX).await.iter().all(StatusCode::is_success));
        assert_eq!(client.settled("verify").await["events"], self.batches.concat().len());
        let fresh = Installation::with(&["verify"]);
        fresh.import("verify", ndjson(&self.batches.concat()));
        assert_eq!(derived_rows(&self.installation, "verify").await, derived_rows(&fresh, "verify").await);
    }
}
