//! The pages, in real Chromium. Any error or warning on its console fails the test.

mod chromium;
mod pages;
mod tickets;
