//! The pieces that pages are made of.

mod advice;
mod charts;
mod drift;
mod episode_list;
mod hit_table;
mod labels;
mod layout;
mod panel;
mod period_picker;
mod rankings;
mod reply;
mod request_table;

pub use advice::AdviceList;
pub use charts::{Coverage, HitsChart, PeakChart, RunningCount};
pub use drift::drift_alerts;
pub use episode_list::EpisodeList;
pub use hit_table::HitTable;
pub use labels::{Meter, Subject, TenantLinks, hit_label, label, limit_label, scope_class};
pub use layout::{Content, Layout, Section, api_layout, freshness, live_switch};
pub use panel::{Empty, Facts, Pager, Panel, Stat, Table, fact};
pub use period_picker::{ZoneField, hidden_fields};
pub use rankings::{AddressTable, TenantTable, count};
pub use reply::ReplyPanel;
pub use request_table::{RequestTable, Row};
