//! What spent one window of a limit.

use serde::{Deserialize, Serialize};

/// What reached one limit for one subject in one window: the evidence for its cause and factors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "figures"))]
pub struct Figures {
    /// The most that the limit takes at once.
    pub max: i64,
    /// What still counted from before the two minutes that the other figures cover, in a longer window.
    pub earlier: i64,
    pub requests: i64,
    /// Requests that passed this limit.
    pub admitted: i64,
    pub refused: i64,
    /// 401s that speak of an API key.
    pub auth_failures: i64,
    pub status_reads: i64,
    /// Journeys with `step` requests.
    pub users: i64,
    /// At an address: end users, or else tenants, keys and user agents. Elsewhere: addresses and user agents.
    pub callers: i64,
    /// The requests of the caller that made the most.
    pub busiest_caller: i64,
    /// Refused requests that were repeated before the reset.
    pub early_retries: i64,
    /// Repeats of a request that had failed with a 4xx which waiting cannot cure.
    pub futile_retries: i64,
    /// Journeys started, and those of them that went no further.
    pub starts: i64,
    pub unused_starts: i64,
    /// The most admitted in one window's length centred on an edge of this window.
    pub across_edge: i64,
    /// The requests among which `callers` were told apart. At an address they are the admitted ones, if there
    /// are any, because a refusal before authentication may name nobody.
    pub attributed: i64,
    /// Admitted `OPTIONS` requests.
    pub preflights: i64,
}

impl Figures {
    /// Whether several callers spent the window, and none of them most of it.
    pub const fn has_several_callers(&self) -> bool {
        self.callers > 1 && 2 * self.busiest_caller <= self.attributed
    }
}
