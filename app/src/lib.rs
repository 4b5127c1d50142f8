//! Headroom's pages. They are rendered on the server and work without script; only the
//! [islands](islands) are compiled for the browser.

#![recursion_limit = "256"]

#[cfg(feature = "ssr")]
#[macro_use]
pub mod text;

#[cfg(feature = "ssr")]
pub mod alerts;
#[cfg(feature = "ssr")]
mod components;
pub mod islands;
#[cfg(feature = "ssr")]
mod links;
#[cfg(feature = "ssr")]
mod pages;
#[cfg(feature = "ssr")]
pub mod planning;
#[cfg(feature = "ssr")]
pub mod portal;
#[cfg(feature = "ssr")]
pub mod request;
#[cfg(feature = "ssr")]
mod shell;
#[cfg(feature = "ssr")]
pub mod support;
#[cfg(feature = "ssr")]
mod visit;

#[cfg(feature = "ssr")]
pub use {
    links::{what_if_link, with_query},
    shell::{App, shell},
    visit::{Installation, status_of, with_period},
};

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_islands();
}
