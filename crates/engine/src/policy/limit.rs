//! One rate limit: its windows, its subject and what spends it.

use serde::{Deserialize, Serialize};

use crate::subject::Subject;
use crate::{Event, Micros, Per, Period, Time};

/// A limit's position in its policy, so a lower one is checked earlier.
pub type LimitId = usize;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Limit {
    pub name: String,
    pub per: Per,
    pub routes: Vec<String>,
    pub max: i64,
    pub window: Micros,
    pub before_auth: bool,
    pub counts: Counts,
    pub ipv6_prefix: u8,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Counts {
    /// Every request that reaches the limit, refused or not.
    #[default]
    Attempts,
    /// Only requests that pass every limit.
    Allowed,
    /// Only 401s. Once full, the limit refuses valid calls too.
    AuthFailures,
}

impl Limit {
    /// The clock-aligned window that holds `time`.
    pub const fn window_at(&self, time: Time) -> Period {
        Period::starting(time.floor(self.window), self.window)
    }

    pub(crate) fn subject<'a>(&self, event: &Event<'a>) -> Subject<'a> {
        Subject::of(event, self.per, self.ipv6_prefix)
    }

    /// Whether authentication turned the request away before it came to this limit.
    pub(crate) const fn is_spared(&self, event: &Event) -> bool {
        event.failed_authentication() && !self.before_auth
    }

    /// Whether a request that reached this limit, and got this answer, added to its counter.
    pub(crate) const fn is_spent_by(&self, event: &Event) -> bool {
        match self.counts {
            Counts::Attempts => true,
            Counts::Allowed => !event.is_rate_limited(),
            Counts::AuthFailures => event.failed_authentication(),
        }
    }
}
