//! Headroom's commands and HTTP server.

#![recursion_limit = "256"]

mod alerts;
pub mod cli;
pub mod http;
mod ingest;
mod jobs;
pub mod logging;
