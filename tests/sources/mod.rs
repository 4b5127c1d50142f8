//! Registered sources: their tokens, their senders, and what two of them make of one request.

mod delivery;
mod pairing;
mod secrets;

use crate::harness::{Client, Installation, Server};

/// A server for `verify`, and an admin's client.
struct Site {
    admin: Client,
    server: Server,
    installation: Installation,
}

impl Site {
    fn start() -> Self {
        let installation = Installation::with(&["verify"]);
        let server = Server::start(&installation);
        Self { admin: server.client(&installation.token(&["admin"])), server, installation }
    }

    fn apply(&self, toml: &str) {
        self.installation
            .run(&["source", "apply", "--api", "verify", &self.installation.write("source.toml", toml)], "")
            .success();
    }

    fn token(&self, source: &str) -> String {
        self.installation.token(&["ingest", "--api", "verify", "--source", source])
    }

    fn sender(&self, source: &str) -> Client {
        self.server.client(&self.token(source))
    }

    async fn health(&self, source: &str) -> serde_json::Value {
        self.admin.settled("verify").await;
        let all = self.admin.json("/api/v1/verify/sources").await;
        all["items"].as_array().unwrap().iter().find(|each| each["name"] == source).unwrap().clone()
    }
}
