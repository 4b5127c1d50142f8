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
    pub fn all_in(policy: &Policy, request: &Request) -> Vec<Self> {
        let mut lacks = Vec::new();
        Self::for_each_in(policy, request, |lack| lacks.push(lack));
        lacks
    }

    pub const fn can_leave_a_verdict_open(self) -> bool {
        matches!(self, Self::Route | Self::Milliseconds | Self::Ip | Self::Tenant | Self::Key)
    }

    /// Gives `take` each lack of the request, in order.
    #[inline(always)]
    pub fn for_each_in(policy: &Policy, request: &Request, mut take: impl FnMut(Self)) {
        let mut take_if = |is_lacking: bool, lack| {
            if is_lacking {
                take(lack);
            }
        };
        let is_counted_by = |per| request.limits().iter().any(|&limit| policy.limits[limit].per == per);
        let is_reported = request.folded == 0;
        take_if(request.route.is_none(), Self::Route);
        take_if(request.ts.floor(SECOND) == request.ts, Self::Milliseconds);
        take_if(request.ip.is_none() && is_reported && is_counted_by(Per::Ip), Self::Ip);

        // A refusal before authentication rightly names nobody, which only some sources show.
        let is_unexplained = || request.origin.identity == Identity::Claimed && request.event().limit.is_none();
        let may_be_known = || request.is_success() || (request.is_rate_limited() && is_unexplained());
        let needs_tenant = || is_counted_by(Per::Tenant) || is_counted_by(Per::Key);
        take_if(request.tenant.is_none() && needs_tenant() && may_be_known(), Self::Tenant);
        take_if(request.key.is_none() && is_counted_by(Per::Key) && may_be_known(), Self::Key);
        take_if(!request.has_id && is_reported, Self::Id);

        let starts_or_finishes = matches!(request.role(), Some(Role::Start | Role::Finish)) && request.is_success();
        take_if(request.journey.is_none() && starts_or_finishes, Self::Journey);

        if policy.idempotency.as_ref().is_some_and(|rules| rules.conflict.status == request.status) {
            let event = request.event();
            take_if(event.error.is_none(), Self::Error);
            take_if(event.idempotency_key.is_none(), Self::IdempotencyKey);
            take_if(event.body_hash.is_none(), Self::BodyHash);
        }
    }
}
