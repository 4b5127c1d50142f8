//! Charts, drawn on the server as SVG. Widths are percentages, so text keeps its size at any width.

mod columns;
mod frame;
mod running_count;

pub use columns::{Coverage, HitsChart, PeakChart};
pub use running_count::RunningCount;
