//! The requests that contradict the policy, which say how far its verdicts can be trusted.

use itertools::Itertools;
use serde::Serialize;

use crate::time::Time;

/// Fewer contradictions than this come of jitter, or of a few lost events.
const FEWEST_CONTRADICTIONS: i64 = 5;
/// So do contradictions that are fewer than this percentage of the 429s.
const TOLERATED_PCT: i64 = 2;

/// The requests of one minute that the policy cannot account for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "misfits"))]
pub struct Misfit {
    pub api: String,
    pub start: Time,
    /// With a limit, these are requests that it allowed although it was full. Without, they are 429s that met no full limit.
    pub limit: Option<String>,
    pub requests: i64,
}

/// The ways in which a log contradicts its policy, when they are too many to be chance.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PoorFit {
    /// All the 429s of the period.
    pub refused: i64,
    /// Those that came when no limit was full.
    pub unexplained: i64,
    /// Requests that were allowed although a limit was full.
    pub allowed_when_full: i64,
    /// The limits that allowed them.
    pub limits: Vec<String>,
}

impl PoorFit {
    /// Nothing, if the policy fits a period that had these misfits and so many 429s.
    pub fn of<'a>(misfits: impl IntoIterator<Item = &'a Misfit>, refused: i64) -> Option<Self> {
        let (overruns, unexplained): (Vec<_>, Vec<_>) = misfits.into_iter().partition(|misfit| misfit.limit.is_some());
        let sum = |misfits: &[&Misfit]| misfits.iter().map(|misfit| misfit.requests).sum();
        let fit = Self {
            refused,
            unexplained: sum(&unexplained),
            allowed_when_full: sum(&overruns),
            limits: overruns.iter().filter_map(|misfit| misfit.limit.clone()).sorted().dedup().collect(),
        };
        let contradictions = fit.unexplained + fit.allowed_when_full;
        (contradictions >= FEWEST_CONTRADICTIONS && 100 * contradictions >= TOLERATED_PCT * refused).then_some(fit)
    }
}
