//! A limit that does not behave as the policy says.

use serde::Serialize;

use crate::time::{HOUR, Micros, Time};

/// Drift shows only while someone presses on the limit, so a pause shorter than this does not end it.
pub const DRIFT_PAUSE: Micros = HOUR;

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

impl Drift {
    /// Joins the minutes that tell of one drift, giving them in order of limit and time.
    pub fn join(mut minutes: Vec<Self>) -> Vec<Self> {
        minutes.sort_by(|a, b| (a.kind(), a.since).cmp(&(b.kind(), b.since)));
        minutes.dedup_by(|next, run| {
            let continues = run.kind() == next.kind() && next.since - run.last_seen <= DRIFT_PAUSE;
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
    pub const fn weight(&self) -> (bool, i64) {
        (self.was_reached, self.observed)
    }

    pub fn kind(&self) -> (&str, i64, bool) {
        (&self.limit, self.max, self.is_excess())
    }
}
