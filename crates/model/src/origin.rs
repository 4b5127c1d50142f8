//! The source that reported an event, and what it can be trusted to show.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// It is stored with each event, so a source that changes leaves its earlier events as they were.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Origin {
    pub source: SourceId,
    pub identity: Identity,
    pub coverage: Coverage,
}

/// A hash of a source's name. The default is that of `native`, which every API starts with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourceId(pub u32);

/// What a tenant or key on an event means.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::FromRepr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Identity {
    /// It may be only what the caller said, logged before anything checked it.
    #[default]
    Claimed = 0,
    /// It is logged only once authentication has passed.
    Authenticated = 1,
}

/// Which requests a source reports.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::FromRepr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Coverage {
    #[default]
    Complete = 0,
    Sampled = 1,
    RefusalsOnly = 2,
}

impl SourceId {
    pub fn of(name: &str) -> Self {
        Self((xxh3_64(name.as_bytes()) ^ xxh3_64(b"native")) as u32)
    }
}
