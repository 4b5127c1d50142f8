//! Analyses pending minutes, and replaces their findings.
//!
//! A [`pass`] chooses its work, plans which minutes the fold must go through, drafts them in waves, links the drafts to
//! other minutes, and writes what differs. [`in_memory`] drafts and links in the same way, with no database.

mod archive;
mod drafting;
mod linking;
mod memory;
mod outdating;
mod pass;
mod plan;
mod recent;
mod relinking;
mod work;
mod written;

pub use memory::in_memory;
pub use pass::{Turn, pass};
pub use recent::Recent;
pub use written::Pass;
