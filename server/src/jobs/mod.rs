//! Work that runs beside the HTTP server.

mod analysis;
mod demo_traffic;

pub use analysis::analyse_forever;
pub use demo_traffic::DemoTraffic;
