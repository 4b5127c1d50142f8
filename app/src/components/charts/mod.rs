//! Charts, drawn on the server as SVG. Widths are percentages, so text keeps its size at any width.

mod columns;
mod forecast;
mod frame;
mod heat_map;
mod running_count;

pub use columns::{Coverage, HitsChart, PeakChart, VolumeChart};
pub use forecast::ForecastChart;
pub use heat_map::HeatMap;
pub use running_count::RunningCount;
