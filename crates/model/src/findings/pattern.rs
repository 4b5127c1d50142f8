//! The client's habit behind an idempotency key's errors.

use serde::Serialize;

use crate::cause::Kind;

/// This many different requests under one key are no retry gone wrong.
const CONSTANT_KEY_REQUESTS: i64 = 3;

/// The client's habit that explains a key's errors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Pattern {
    ConstantKey,
    ReusedAcrossRoutes,
    BodyChanged,
    RetriedTooSoon,
    MultipartUpload,
    /// The first use is not in the feed.
    Unknown,
}

impl Pattern {
    /// The pattern of hits of one kind under one key, which refused `distinct_requests` different
    /// requests. `other_route` is whether they differ from the first use in method or path.
    pub const fn of(kind: Kind, distinct_requests: i64, other_route: Option<bool>) -> Self {
        match (kind, other_route) {
            (Kind::IdempotencyInProgress, _) => Self::RetriedTooSoon,
            (Kind::IdempotencyUnsupported, _) => Self::MultipartUpload,
            _ if distinct_requests >= CONSTANT_KEY_REQUESTS => Self::ConstantKey,
            (_, Some(true)) => Self::ReusedAcrossRoutes,
            (_, Some(false)) => Self::BodyChanged,
            (_, None) => Self::Unknown,
        }
    }
}
