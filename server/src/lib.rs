//! Headroom's commands and HTTP server.

#![recursion_limit = "256"]

pub mod cli;
pub mod http;
mod ingest;
mod jobs;
