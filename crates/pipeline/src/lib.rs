//! What happens to events between their arrival and the pages: the store fetches, the analysis decides, and this
//! crate takes each from one to the other.
//!
//! | Module | Job |
//! |---|---|
//! | [`ingest`], [`import`] | Store blocks, and queue the minutes that read them |
//! | [`analyse`] | Take minutes off the queue, and replace their findings |
//! | [`roll_up`] | Sum minutes into hours and days |
//! | [`watch`] | Raise and end alerts |
//! | [`replay`], [`what_if`], [`export`] | Read the blocks again, to answer a question |
//! | [`erase`], [`upgrade`] | Rewrite blocks |

pub mod analyse;
pub mod erase;
pub mod export;
pub mod import;
pub mod indexes;
pub mod ingest;
pub mod minute;
pub mod replay;
pub mod roll_up;
pub mod upgrade;
pub mod watch;
pub mod what_if;
