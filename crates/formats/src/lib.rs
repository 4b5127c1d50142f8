//! Turns the bytes of a log into events, in three steps that know nothing of each other:
//! [`inflated`] undoes compression, [`Chunks`] cuts whole lines, and [`Chunk::decode`] reads each.
//!
//! A [`Source`] says how. Its decoder fills a record with the values that its mapping names, and the
//! mapping makes an event of them.

mod chunk;
mod chunks;
mod compression;
mod decoders;
mod documents;
mod guess;
mod hosts;
mod key_table;
mod mapping;
mod pairs;
mod record;
mod sample;
mod scalar;
mod secrets;
mod source;
mod tally;
mod tenant_names;

pub use chunk::{Chunk, MAX_LINE_BYTES, MAX_OTLP_BYTES};
pub use chunks::Chunks;
pub use compression::inflated;
pub use decoders::Signal;
pub use guess::{SAMPLE_BYTES, likely_format};
pub use headroom_engine::secrets::fingerprint;
pub use hosts::Hosts;
pub use key_table::KeyTable;
pub use pairs::TableError;
pub use source::{Source, SourceError};
pub use tally::{Ignored, Lines, Reason, Sample, Tally};
pub use tenant_names::TenantNames;
