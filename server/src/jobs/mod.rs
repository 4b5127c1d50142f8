//! Work that runs beside the HTTP server.

mod activity;
mod alerts;
mod analysis;
mod demo_traffic;
mod retention;
mod rollups;
mod what_ifs;

pub use activity::Activity;
pub use alerts::{deliver_forever, watch_forever};
pub use analysis::analyse_forever;
pub use demo_traffic::DemoTraffic;
pub use retention::expire_forever;
pub use rollups::roll_up_forever;
pub use what_ifs::replay_forever;
