//! How full one subject's counter is, under each algorithm.
//!
//! A counter keeps the least and the most that the count can be. Told exact times and certain facts,
//! the two agree and it is a limiter. Told what a log shows, it says what the log proves.

mod fixed_from_first;
mod fixed_window;
mod request_log;
mod token_bucket;

use headroom_model::policy::{Algorithm, Limit};
use headroom_model::time::{Micros, SECOND, Time};
use serde::{Deserialize, Serialize};

use fixed_from_first::FixedFromFirst;
pub use fixed_window::FixedWindow;
use request_log::RequestLog;
use token_bucket::TokenBucket;

/// A reset that is known no better than this is not known.
const RESET_PRECISION: Micros = 3 * SECOND;

/// When a request came by the limiter's clock, in microseconds since the epoch. Both ends are possible.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub earliest: Micros,
    pub latest: Micros,
}

/// How many of a limit's places are taken.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Level {
    pub least: i64,
    pub most: i64,
}

/// What is known of a request that a limit counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spend {
    /// It found room. So many of those counted before it may really have come after it.
    Passed { overtaken: i64 },
    /// It reached the limit, whether or not it found room.
    Reached,
    /// It may have reached the limit.
    Possible,
}

/// Requests must be given in order of time. Add a variant only at the end: stored checkpoints go by position.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Counter {
    RequestLog(RequestLog),
    FixedFromFirst(FixedFromFirst),
    TokenBucket(TokenBucket),
}

impl Stamp {
    pub const fn exact(time: Time) -> Self {
        Self { earliest: time.micros(), latest: time.micros() }
    }
}

impl Counter {
    pub fn new(limit: &Limit) -> Self {
        match limit.algorithm {
            Algorithm::Fixed | Algorithm::SlidingLog | Algorithm::SlidingCounter => {
                Self::RequestLog(RequestLog::default())
            }
            Algorithm::FixedFromFirst => Self::FixedFromFirst(FixedFromFirst::default()),
            Algorithm::TokenBucket => Self::TokenBucket(TokenBucket::default()),
        }
    }

    pub fn level(&self, limit: &Limit, at: Stamp) -> Level {
        match self {
            Self::RequestLog(log) => log.level(limit, at),
            Self::FixedFromFirst(windows) => windows.level(at),
            Self::TokenBucket(bucket) => bucket.level(limit, at),
        }
    }

    /// The level of a counter that has been told only exact times.
    pub fn count(&self, limit: &Limit, at: Time) -> i64 {
        self.level(limit, Stamp::exact(at)).least
    }

    pub fn spend(&mut self, limit: &Limit, at: Stamp, spend: Spend) {
        match self {
            Self::RequestLog(log) => log.add(limit, at, Level { least: (spend != Spend::Possible).into(), most: 1 }),
            Self::FixedFromFirst(windows) => windows.spend(limit, at, spend),
            Self::TokenBucket(bucket) => bucket.spend(limit, at, spend),
        }
    }

    /// Allows for requests that the log does not show, enough to have filled the counter by then.
    pub fn allow_for_unseen(&mut self, limit: &Limit, at: Stamp) {
        let missing = (limit.capacity - self.level(limit, at).most).max(0);
        match self {
            Self::RequestLog(log) => log.add(limit, at, Level { least: 0, most: missing }),
            Self::FixedFromFirst(windows) => windows.allow_for_unseen(limit, at),
            Self::TokenBucket(bucket) => bucket.allow_for_unseen(limit, at),
        }
    }

    /// Rules out what a refusal by this limit disproves, given that `pending` requests which have
    /// yet to be counted may have come first. It never makes the counter certainly full.
    pub fn note_refusal(&mut self, limit: &Limit, at: Stamp, pending: i64) {
        match self {
            Self::RequestLog(_) => {}
            Self::FixedFromFirst(windows) => windows.note_refusal(limit.capacity - pending, at),
            Self::TokenBucket(bucket) => bucket.note_refusal(limit, at, pending),
        }
    }

    /// When a counter that was full `at` has room again, if nothing more is counted.
    pub fn reset(&self, limit: &Limit, at: Time) -> Option<Time> {
        if limit.algorithm == Algorithm::Fixed {
            return Some(limit.window_at(at).to);
        }
        let first_room = |taken: fn(Level) -> i64| {
            let (mut full, mut free) = (at, at + 2 * limit.memory());
            while free - full > 1 {
                let middle = full + (free - full) / 2;
                let is_full = taken(self.level(limit, Stamp::exact(middle))) >= limit.capacity;
                *(if is_full { &mut full } else { &mut free }) = middle;
            }
            free
        };
        let surely = first_room(|level| level.most);
        (surely - first_room(|level| level.least) <= RESET_PRECISION).then_some(surely)
    }

    /// When the window that is open `at` ends, for a counter that has been told only exact times.
    pub fn window_end(&self, limit: &Limit, at: Time) -> Option<Time> {
        match self {
            Self::FixedFromFirst(windows) => Some(Time::from_micros(windows.latest_end())).filter(|&end| end > at),
            _ => (limit.algorithm == Algorithm::Fixed).then(|| limit.window_at(at).to),
        }
    }

    /// Moves a window that began at a guessed request so that it ends when the verdicts say.
    pub fn align(&mut self, reset: Time) {
        if let Self::FixedFromFirst(windows) = self {
            windows.align(reset.micros(), RESET_PRECISION);
        }
    }

    /// Forgets what cannot matter from `now` on, and gives how many entries are left.
    pub fn settle(&mut self, limit: &Limit, now: Time) -> usize {
        match self {
            Self::RequestLog(log) => log.settle(limit, now.micros()),
            Self::FixedFromFirst(windows) => windows.settle(now.micros()),
            Self::TokenBucket(bucket) => bucket.settle(now.micros()),
        }
    }
}
