//! Blocks are the record: each is a compressed [`Batch`](headroom_model::batch::Batch) of one source's events in one minute.
//!
//! Everything else is derived from them, and can be made again.

mod block;
pub mod damage;
pub mod format_1;
pub mod imports;
pub mod read;
pub mod write;

pub use block::{Block, BlocksByMinute, FilePart, by_minute};
