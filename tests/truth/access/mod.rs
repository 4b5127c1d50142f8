//! Nothing leaks, and nothing is lost, as accounts, uploads and stored data change.

mod accounts;
mod drift_alerts;
mod erasure;
mod links;
mod markup;
mod retention;
mod uploads;

use crate::harness::{Client, Installation, Server};

/// A server that has the `verify` API, and an admin's token.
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

    #[track_caller]
    fn run(&self, arguments: &[&str]) -> String {
        self.installation.run(arguments, "").success()
    }
}
