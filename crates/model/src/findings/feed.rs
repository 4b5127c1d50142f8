//! How much each source reported, and what its events lack.

use serde::Serialize;
use strum::{EnumCount, VariantArray};

use crate::origin::Identity;
use crate::policy::Policy;
use crate::request::Request;
use crate::route::Role;
use crate::subject::Per;
use crate::time::{Grain, SECOND, Time};

/// Something that the analysis could have used in an event, and did not find.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, strum::Display, EnumCount, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "lack", rename_all = "snake_case"))]
pub enum Lack {
    /// No route of the policy matches it.
    Route,
    Milliseconds,
    Ip,
    Tenant,
    Key,
    Id,
    Journey,
    Error,
    IdempotencyKey,
    BodyHash,
}

/// A source's events: all of them, or those with one lack.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "feeds"))]
pub struct Feed {
    pub api: String,
    pub grain: Grain,
    pub start: Time,
    pub source: i64,
    pub lack: Option<Lack>,
    pub events: i64,
    /// The 429s among them that were given no limit, where the lack can be why.
    pub open_verdicts: i64,
}

impl Lack {
    pub fn all_in<'a>(policy: &'a Policy, request: &'a Request) -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|lack| lack.is_in(policy, request))
    }

    pub const fn can_leave_a_verdict_open(self) -> bool {
        matches!(self, Self::Route | Self::Milliseconds | Self::Ip | Self::Tenant | Self::Key)
    }

    #[inline(always)]
    pub fn is_in(self, policy: &Policy, request: &Request) -> bool {
        let is_counted_by = |per| request.limits().iter().any(|&limit| policy.limits[limit].per == per);
        // A refusal before authentication rightly names nobody, which only some sources show.
        let may_be_known = || {
            let is_unexplained = || request.origin.identity == Identity::Claimed && request.event().limit.is_none();
            request.is_success() || (request.is_rate_limited() && is_unexplained())
        };
        let may_conflict = || policy.idempotency.as_ref().is_some_and(|rules| rules.conflict.status == request.status);
        match self {
            Self::Route => request.route.is_none(),
            Self::Milliseconds => request.ts.floor(SECOND) == request.ts,
            Self::Ip => request.ip.is_none() && request.folded == 0 && is_counted_by(Per::Ip),
            Self::Tenant => {
                request.tenant.is_none() && (is_counted_by(Per::Tenant) || is_counted_by(Per::Key)) && may_be_known()
            }
            Self::Key => request.key.is_none() && is_counted_by(Per::Key) && may_be_known(),
            Self::Id => !request.has_id && request.folded == 0,
            Self::Journey => {
                request.journey.is_none()
                    && matches!(request.role(), Some(Role::Start | Role::Finish))
                    && request.is_success()
            }
            Self::Error => may_conflict() && request.event().error.is_none(),
            Self::IdempotencyKey => may_conflict() && request.idempotency_key().is_none(),
            Self::BodyHash => may_conflict() && request.event().body_hash.is_none(),
        }
    }
}
