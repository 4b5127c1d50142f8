//! Notices that a limit does not behave as the policy says, and measures what it does instead.

mod excess;
mod shortfall;

use itertools::Itertools;
use serde::Serialize;

pub(crate) use excess::allowed;

use crate::subject::Subject;
use crate::verdict::Judgement;
use crate::{AddressUse, HOUR, Limit, Micros, Time, Usage};

/// Drift shows only while someone presses on the limit, so a pause shorter than this does not end it.
const PAUSE: Micros = HOUR;

/// A time during which a limit allowed more, or less, than the policy says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "drift"))]
pub struct Drift {
    #[serde(skip)]
    pub api: String,
    /// The first and the last minute that showed it.
    pub since: Time,
    pub last_seen: Time,
    pub limit: String,
    /// What the policy says.
    pub max: i64,
    /// The most that one subject was allowed in a window.
    pub observed: i64,
    /// Whether every minute showed that same number.
    pub is_steady: bool,
    /// The subject that showed it.
    pub subject: String,
}

struct Sighting<'a> {
    limit: &'a Limit,
    subject: Subject<'a>,
    max: i64,
    observed: i64,
}

impl Drift {
    /// `usage` and `addresses` are the minute's, and point to the limits that are worth a closer look.
    pub(crate) fn of(judgement: &Judgement, usage: &[Usage], addresses: &[AddressUse]) -> Vec<Self> {
        let minute = judgement.around.minute.start();
        let sightings = excess::find(judgement, usage, addresses).into_iter().chain(shortfall::find(judgement));
        Self::join(Vec::from_iter(sightings.map(|Sighting { limit, subject, max, observed }| Self {
            api: judgement.around.policy.api.clone(),
            since: minute,
            last_seen: minute,
            limit: limit.name.clone(),
            max,
            observed,
            is_steady: true,
            subject: subject.to_string(),
        })))
    }

    /// Joins the parts that tell of one drift, giving them in order of limit and time.
    pub fn join(mut parts: Vec<Self>) -> Vec<Self> {
        parts.sort_by(|a, b| {
            (a.kind(), a.since, b.observed, &a.subject).cmp(&(b.kind(), b.since, a.observed, &b.subject))
        });
        parts.dedup_by(|lesser, kept| lesser.kind() == kept.kind() && lesser.since == kept.since);
        let joined = parts.into_iter().coalesce(|a, b| {
            if a.kind() != b.kind() || b.since - a.last_seen > PAUSE {
                return Err((a, b));
            }
            let is_steady = a.is_steady && b.is_steady && a.observed == b.observed;
            Ok(Self {
                since: a.since,
                last_seen: b.last_seen,
                is_steady,
                ..if b.observed > a.observed { b } else { a }
            })
        });
        joined.collect()
    }

    /// Whether the limit allowed more than the policy says, and not less.
    pub const fn is_excess(&self) -> bool {
        self.observed > self.max
    }

    fn kind(&self) -> (&str, i64, bool) {
        (&self.limit, self.max, self.is_excess())
    }
}
