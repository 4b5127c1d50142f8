//! The parts of a page that run in the browser. Their props are visible in the HTML.

mod chart_pointer;
mod copy_button;
mod countdowns;
mod live;
mod print_button;
mod search_key;
mod sliders;
mod viewer_zone;

pub use chart_pointer::ChartPointer;
pub use copy_button::CopyButton;
pub use countdowns::{Countdowns, countdown_text};
pub use live::{LIVE_REGION, Live};
pub use print_button::PrintButton;
pub use search_key::SearchKey;
pub use sliders::{Sliders, VERDICT_ONLY};
pub use viewer_zone::ViewerZone;
