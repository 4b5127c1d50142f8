//! Writes what the analysis derives from blocks and policies, and reads back what a later analysis needs of it.

pub mod checkpoints;
mod copy;
pub mod episodes;
pub mod hits_of_format_1;
pub mod links;
pub mod reset;
pub mod revision;
pub mod rollups;
pub mod rows;
