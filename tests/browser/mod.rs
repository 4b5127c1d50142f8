//! The pages, in real Chromium. Any error or warning on its console fails the test.

mod admin;
pub mod chromium;
mod launches;
mod ops;
mod pages;
mod portal;
mod sources;
mod tickets;
