//! Gathers each answer about launches, for both pages and JSON.

mod actual;
mod brief;
mod inputs;
mod launches;
mod overlaps;
mod plans;
mod traffic_profile;

pub use actual::{Actual, ActualLimit};
pub use brief::{Brief, QuietHour};
pub use inputs::Inputs;
pub use launches::{Entry, LaunchCase, ListedLaunch, OwnLaunch, State};
pub use plans::{Planned, forecast, plan};

pub use inputs::MIX;
pub use overlaps::with_overlaps;

pub use traffic_profile::traffic_profile;
