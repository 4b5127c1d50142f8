//! Turns the bytes of a log into events, in three steps that know nothing of each other:
//! [`inflated`](compression::inflated) undoes compression, [`Chunks`](chunks::Chunks) cuts whole lines, and [`Chunk::decode`](chunk::Chunk::decode) reads each.
//!
//! A [`Source`](source::Source) says how. Its decoder fills a record with the values that its mapping names, and the
//! mapping makes an event of them.

pub mod chunk;
pub mod chunks;
pub mod compression;
pub mod decoders;
mod documents;
pub mod guess;
pub mod hosts;
pub mod key_table;
mod mapping;
pub mod pairs;
mod record;
mod sample;
mod scalar;
mod secrets;
pub mod source;
pub mod tally;
pub mod tenant_names;
