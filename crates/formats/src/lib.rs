//! Turns the bytes of a log into events, in three steps that know nothing of each other:
//! [`inflated`] undoes compression, [`Chunks`] cuts whole lines, and [`Chunk::decode`] reads each.

mod chunks;
mod combined;
mod compression;
mod documents;
mod fields;
mod native;
mod scalar;
mod tally;

pub use chunks::{Chunk, Chunks, MAX_LINE_BYTES};
pub use compression::inflated;
pub use tally::{Reason, Tally};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    serde::Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    /// Headroom's own events: JSON lines, a JSON array or one object.
    #[default]
    Native,
    /// The nginx and Apache access log.
    Combined,
}
