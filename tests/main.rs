//! Whole-product tests: the real binary, on real Postgres, in real Chromium.

mod access;
mod accuracy;
mod alerts;
mod arrival;
mod bad_input;
mod browser;
mod catalogues;
mod commands;
mod data;
mod faults;
mod floods;
mod formats;
mod harness;
mod json_api;
mod launches;
mod limiters;
mod links;
mod long_periods;
mod operating;
mod real_limiters;
mod recent;
mod reporter;
mod rules;
mod sources;
mod what_if;
mod worker;
