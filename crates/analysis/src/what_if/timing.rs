//! Puts logged times back on the limiter's clock.

use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::time::{Micros, Minute, Time};

use crate::around::Around;
use crate::state::State;
use crate::verdict::Judgement;

/// Finding the offset costs several replays, so a log that no offset explains is tried ever less often.
const LONGEST_WAIT: u32 = 64;

#[derive(Debug, Default)]
pub(super) struct Timing {
    /// How far the log's clock is ahead.
    offset: Micros,
    reached: Time,
    /// Whether the last minute with hits replayed as it was logged.
    pub fits: bool,
    wait: u32,
    waited: u32,
}

impl Timing {
    /// Takes the offset that the verdicts would, if the present one is in doubt. The minute must have hits.
    pub fn calibrate(&mut self, policy: &Policy, minute: Minute, current: &[Request]) {
        self.waited += 1;
        if self.fits || self.waited < self.wait {
            return;
        }
        let alone = Around {
            policy,
            minute,
            previous: &[],
            current,
            next: &[],
            reports: current,
            damaged: &[],
            state: State::default(),
        };
        let offset = Judgement::of(alone).clock.offset;
        self.wait = if offset == self.offset { (2 * self.wait).clamp(1, LONGEST_WAIT) } else { 0 };
        (self.offset, self.waited) = (offset, 0);
    }

    /// It never goes back, even when the offset changes.
    pub fn of(&mut self, logged: Time) -> Time {
        self.reached = self.reached.max(logged - self.offset);
        self.reached
    }
}
