//! The pieces that pages are made of.

mod advice;
mod charts;
mod content;
mod credential_table;
mod drift;
mod episode_list;
mod forms;
mod hit_table;
mod labels;
mod launch_fields;
mod layout;
mod panel;
mod period_picker;
mod rankings;
mod raw_text;
mod reply;
mod request_table;

pub use advice::AdviceList;
pub use charts::{Coverage, ForecastChart, HeatMap, HitsChart, PeakChart, RunningCount, VolumeChart};
pub use content::{Content, freshness, live_switch, small_print};
pub use credential_table::CredentialTable;
pub use episode_list::EpisodeList;
pub use forms::{Choice, CodeField, Confirm, Field, PostForm, UploadForm, outcome, role_options};
pub use hit_table::HitTable;
pub use labels::{
    Meter, Subject, TenantLinks, hit_label, label, limit_label, refuser_label, scope_class, state_badge, weight_badge,
};
pub use launch_fields::{NoteField, launch_fields};
pub use layout::{Languages, Layout, Section, api_layout, backlog, live_status, tab};
pub use panel::{Empty, Facts, Pager, Panel, Stat, Table, fact};
pub use period_picker::{ZoneField, hidden_fields};
pub use rankings::{AddressTable, TenantTable, count};
pub use raw_text::{CodeArea, PageTitle};
pub use reply::ReplyPanel;
pub use request_table::{RequestTable, Row};
