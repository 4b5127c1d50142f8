//! Notices that a limit does not behave as the policy says, and measures what it does instead.

mod excess;
mod shortfall;

use serde::Serialize;

pub(crate) use excess::allowed;

use crate::subject::Subject;
use crate::verdict::Judgement;
use crate::{AddressUse, HOUR, Limit, Micros, Time, Usage};

/// Drift shows only while someone presses on the limit, so a pause shorter than this does not end it.
pub(crate) const PAUSE: Micros = HOUR;
/// Fewer passes than this do not show the pace of a bucket's refill.
const ENOUGH_TOKENS: usize = 15;

/// A time during which a limit allowed more, or less, than the policy says.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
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
    /// Whether the limit then refused more. If not, it may allow more than was observed.
    pub was_reached: bool,
    /// Whether every minute that reached it showed that same number.
    pub is_steady: bool,
    /// The subject that showed it.
    pub subject: String,
}

struct Sighting<'a> {
    limit: &'a Limit,
    subject: Subject<'a>,
    observed: i64,
    was_reached: bool,
}

impl Drift {
    /// `usage` and `addresses` are the minute's, and point to the limits that are worth a closer look.
    pub(crate) fn of(judgement: &Judgement, usage: &[Usage], addresses: &[AddressUse]) -> Vec<Self> {
        let minute = judgement.around.minute.start();
        let sightings = excess::find(judgement, usage, addresses).into_iter().chain(shortfall::find(judgement));
        let all = sightings.map(|Sighting { limit, subject, observed, was_reached }| Self {
            api: judgement.around.policy.api.clone(),
            since: minute,
            last_seen: minute,
            limit: limit.name.clone(),
            max: limit.max,
            observed,
            was_reached,
            is_steady: was_reached,
            subject: subject.to_string(),
        });
        let mut all = Vec::from_iter(all);
        all.sort_by(|a, b| (a.kind(), b.weight(), &a.subject).cmp(&(b.kind(), a.weight(), &b.subject)));
        all.dedup_by(|lesser, kept| lesser.kind() == kept.kind());
        all
    }

    /// Joins the minutes that tell of one drift, giving them in order of limit and time.
    pub fn join(mut minutes: Vec<Self>) -> Vec<Self> {
        minutes.sort_by(|a, b| (a.kind(), a.since).cmp(&(b.kind(), b.since)));
        minutes.dedup_by(|next, run| {
            let continues = run.kind() == next.kind() && next.since - run.last_seen <= PAUSE;
            if continues {
                let differ = run.was_reached && next.was_reached && !(run.is_steady && run.observed == next.observed);
                let best = if next.weight() > run.weight() { &*next } else { &*run };
                let is_steady = best.is_steady && !differ;
                *run = Self { since: run.since, last_seen: next.last_seen, is_steady, ..best.clone() };
            }
            continues
        });
        // A feed that loses events shows a shortfall too, now and then, and never the same one for long.
        minutes.retain(|drift| drift.is_excess() || (drift.is_steady && drift.last_seen > drift.since));
        minutes
    }

    /// Whether the limit allowed more than the policy says, and not less.
    pub const fn is_excess(&self) -> bool {
        self.observed > self.max
    }

    /// A number at which the limit refused says more than any that it merely let through.
    const fn weight(&self) -> (bool, i64) {
        (self.was_reached, self.observed)
    }

    fn kind(&self) -> (&str, i64, bool) {
        (&self.limit, self.max, self.is_excess())
    }
}
