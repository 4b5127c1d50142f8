//! How far a log's timestamps can be trusted.

use headroom_limits::counter::Stamp;
use headroom_model::policy::{Algorithm, Limit};
use headroom_model::time::{MILLISECOND, Micros, SECOND, Time};

use crate::around::Around;

/// The most that a log's clock may be ahead of or behind the limiter's.
const MAX_OFFSET: Micros = 250 * MILLISECOND;
/// The most that a request's logged time may stray from that common offset.
const JITTER: Micros = 50 * MILLISECOND;
const OFFSET_STEP: Micros = 20 * MILLISECOND;
/// The errors that a counter with state's times are read with, until the log fits its limits.
const BLURS: [Micros; 4] = [MILLISECOND, 5 * MILLISECOND, 20 * MILLISECOND, JITTER];
/// A log that needs this much blur is not on the limiter's clock, so it may have an offset too.
const OTHER_CLOCK: Micros = 20 * MILLISECOND;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    /// How far the log is taken to be ahead of the limiter.
    pub offset: Micros,
    /// Whether counters are taken to have been spent before the log began.
    pub is_wary: bool,
    blur: Micros,
    has_whole_seconds: bool,
}

impl Clock {
    pub fn of(around: &Around) -> Self {
        let has_whole_seconds = around.current.iter().all(|request| request.ts.floor(SECOND) == request.ts);
        Self { offset: 0, is_wary: false, blur: 0, has_whole_seconds }
    }

    /// The furthest that a logged time can be from the limiter's.
    pub const fn tolerance(self) -> Micros {
        if self.has_whole_seconds { SECOND } else { MAX_OFFSET + JITTER }
    }

    pub const fn jitter(self) -> Micros {
        if self.has_whole_seconds { 0 } else { JITTER }
    }

    /// When a request logged at `ts` may have met a limit with state.
    pub fn stamp(self, limit: &Limit, ts: Time) -> Stamp {
        // An offset cancels out unless windows follow the clock. A long one is allowed for it at
        // every edge, because the refusals that would reveal it come much later.
        let may_be_offset =
            limit.algorithm == Algorithm::Fixed || (limit.algorithm.follows_clock() && self.blur >= OTHER_CLOCK);
        let error = if may_be_offset { MAX_OFFSET + JITTER } else { self.blur };
        let dropped = if self.has_whole_seconds { SECOND - 1 } else { 0 };
        Stamp { earliest: ts.micros() - error, latest: ts.micros() + dropped + error }
    }

    /// How far apart two requests can be stamped and yet have come in the other order.
    pub const fn disorder(self) -> Micros {
        if self.has_whole_seconds && self.blur > 0 { SECOND } else { 2 * self.blur }
    }

    pub const fn blurriest(self) -> Self {
        Self { blur: JITTER, ..self }
    }

    pub const fn wary(self) -> Self {
        Self { is_wary: true, ..self }
    }

    /// The readings that trust the log's times less than this one, the most trusting first.
    pub fn blurrier(self) -> impl Iterator<Item = Self> {
        BLURS.into_iter().map(move |blur| Self { blur, ..self })
    }

    /// The same log read with each other offset worth trying, lowest first.
    pub fn alternatives(self) -> impl Iterator<Item = Self> {
        let steps = if self.has_whole_seconds { 0 } else { self.tolerance() / OFFSET_STEP };
        let offsets = (-steps..=steps).filter(|&step| step != 0).map(|step| step * OFFSET_STEP);
        offsets.map(move |offset| Self { offset, ..self })
    }
}
