//! Headroom's pages. They are rendered on the server and work without script; only the
//! [islands](islands) are compiled for the browser.

#![recursion_limit = "256"]

#[cfg(feature = "ssr")]
#[macro_use]
extern crate headroom_service;

#[cfg(feature = "ssr")]
#[macro_use]
mod context;

#[cfg(feature = "ssr")]
mod components;
pub mod islands;
#[cfg(feature = "ssr")]
mod pages;
#[cfg(feature = "ssr")]
pub mod request;
#[cfg(feature = "ssr")]
pub mod shell;
#[cfg(feature = "ssr")]
pub mod visit;

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_islands();
}
