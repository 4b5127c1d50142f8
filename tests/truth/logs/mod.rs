//! Each log is read as the system that wrote it means it.

mod gateways;
mod imports;
mod secret_keys;
mod senders;

use serde_json::Value;

use crate::harness::{Client, Installation, Server, project_file};

/// The path of a small log in `inputs/`.
fn input(name: &str) -> String {
    project_file(&format!("tests/truth/logs/inputs/{name}")).display().to_string()
}

/// A server, and an admin's client of it.
fn serve(installation: &Installation) -> (Server, Client) {
    let server = Server::start(installation);
    let admin = server.client(&installation.token(&["admin"]));
    (server, admin)
}

/// What the JSON API says of one source of `verify`, once its events are analysed.
async fn health(admin: &Client, source: &str) -> Value {
    admin.settled("verify").await;
    let sources = admin.json("/api/v1/verify/sources").await;
    sources["items"].as_array().unwrap().iter().find(|each| each["name"] == source).unwrap().clone()
}
