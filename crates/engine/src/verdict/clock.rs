//! How far a log's timestamps can be trusted.

use crate::{Around, MILLISECOND, Micros, SECOND};

/// The most that a log's clock may be ahead of or behind the limiter's.
const MAX_OFFSET: Micros = 250 * MILLISECOND;
/// The most that a request's logged time may stray from that common offset.
const JITTER: Micros = 50 * MILLISECOND;
const OFFSET_STEP: Micros = 20 * MILLISECOND;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    /// How far the log is taken to be ahead of the limiter.
    pub offset: Micros,
    has_whole_seconds: bool,
}

impl Clock {
    pub fn of(around: &Around) -> Self {
        let has_whole_seconds = around.current.iter().all(|request| request.ts.floor(SECOND) == request.ts);
        Self { offset: 0, has_whole_seconds }
    }

    /// The furthest that a logged time can be from the limiter's.
    pub const fn tolerance(self) -> Micros {
        if self.has_whole_seconds { SECOND } else { MAX_OFFSET + JITTER }
    }

    pub const fn jitter(self) -> Micros {
        if self.has_whole_seconds { 0 } else { JITTER }
    }

    /// The same log read with each other offset worth trying, lowest first.
    pub fn alternatives(self) -> impl Iterator<Item = Self> {
        let steps = if self.has_whole_seconds { 0 } else { self.tolerance() / OFFSET_STEP };
        let offsets = (-steps..=steps).filter(|&step| step != 0).map(|step| step * OFFSET_STEP);
        offsets.map(move |offset| Self { offset, ..self })
    }
}
