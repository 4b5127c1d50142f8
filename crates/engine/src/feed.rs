//! How much each source reported, and what its events lack.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::{EnumCount, VariantArray};

use crate::verdict::Judgement;
use crate::{Grain, Identity, Per, Policy, Request, Role, SECOND, SourceId, Time};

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

#[derive(Default)]
struct Counts {
    all: i64,
    lacking: [i64; Lack::COUNT],
}

impl Lack {
    pub fn all_in<'a>(policy: &'a Policy, request: &'a Request) -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|lack| lack.is_in(policy, request))
    }

    pub const fn can_leave_a_verdict_open(self) -> bool {
        matches!(self, Self::Route | Self::Milliseconds | Self::Ip | Self::Tenant | Self::Key)
    }

    #[inline(always)]
    fn is_in(self, policy: &Policy, request: &Request) -> bool {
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

impl Feed {
    pub(crate) fn of(judgement: &Judgement) -> Vec<Self> {
        let (around, policy) = (judgement.around, judgement.around.policy);
        let judged = judgement.during(around.minute.period()).iter();
        let open = judged.filter(|judged| judged.verdict.as_ref().is_some_and(|verdict| verdict.refuser().is_none()));
        let open = by_source(policy, open.map(|judged| judged.request));

        let mut feeds = Vec::new();
        for (source, events) in by_source(policy, around.reports.iter()) {
            let open = open.get(&source);
            let feed = |lack, events, open_verdicts: Option<i64>| Self {
                api: policy.api.clone(),
                grain: Grain::Minute,
                start: around.minute.start(),
                source: source.0.into(),
                lack,
                events,
                open_verdicts: open_verdicts.unwrap_or(0),
            };
            feeds.push(feed(None, events.all, open.map(|open| open.all)));
            for (&lack, lacking) in Lack::VARIANTS.iter().zip(events.lacking) {
                // A finer clock also lands on a whole second now and then.
                if lacking > 0 && (lack != Lack::Milliseconds || lacking == events.all) {
                    let open = open.filter(|_| lack.can_leave_a_verdict_open());
                    feeds.push(feed(Some(lack), lacking, open.map(|open| open.lacking[lack as usize])));
                }
            }
        }
        feeds
    }
}

fn by_source<'a>(policy: &Policy, requests: impl Iterator<Item = &'a Request<'a>>) -> BTreeMap<SourceId, Counts> {
    let mut by_source = BTreeMap::<_, Counts>::new();
    for request in requests {
        let counts = by_source.entry(request.origin.source).or_default();
        counts.all += request.weight();
        for (lacking, lack) in counts.lacking.iter_mut().zip(Lack::VARIANTS) {
            *lacking += request.weight() * i64::from(lack.is_in(policy, request));
        }
    }
    by_source
}
