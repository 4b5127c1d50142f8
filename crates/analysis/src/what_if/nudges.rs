//! Finds when a logged request must have met each bucket or sliding window.
//!
//! Such a limit gains room bit by bit, so a time that is a millisecond off can give a token to the wrong request.
//! Where the real policy's answer differs from the log's, the request's time is nudged, within what the log leaves
//! open, until they agree. The changed policy gets the same nudge, so the log's imprecision is no effect of the change.

use headroom_limits::limiter::Limiter;
use headroom_model::policy::{Limit, Policy};
use headroom_model::request::Request;
use headroom_model::route::LimitId;
use headroom_model::time::{MILLISECOND, Micros, SECOND};

use super::report::Fate;

/// Both this request and the one that last spent the limit may be stamped 50 ms off.
const JITTER: Micros = 100 * MILLISECOND;
/// With whole seconds, each of them may be a second off.
const JITTER_OF_WHOLE_SECONDS: Micros = 2 * SECOND;

/// How much later than its logged time one request met each limit.
#[derive(Debug, Default)]
pub(super) struct Nudges {
    /// Where in its second the request is taken to have come, if the log has only whole seconds.
    within_second: Option<Micros>,
    /// On top of that, by the real policy's limit.
    fitted: Vec<(LimitId, Micros)>,
}

impl Nudges {
    /// The smallest that make `control`, which runs the real policy, answer as the log did.
    pub fn fit(
        control: &Limiter,
        real: &Policy,
        request: &Request,
        logged: Fate,
        within_second: Option<Micros>,
    ) -> Self {
        let mut nudges = Self { within_second, fitted: Vec::new() };
        let limits = request.limits().iter().copied();
        if limits.clone().all(|id| real.limits[id].algorithm.has_edges()) {
            return nudges;
        }
        let needed = |id: LimitId, wants_room: bool| {
            let limit = real.limits[id].applied_to(request);
            let start = request.ts + nudges.spacing(limit);
            let agrees = |nudge: Micros| control.has_room(real, id, request, start + nudge) == wants_room;
            let furthest = if wants_room { nudges.tolerance(limit) } else { -nudges.tolerance(limit) };
            Some((id, nearest(furthest, agrees)?))
        };
        let fitted = match logged {
            Fate::Allowed => limits.filter_map(|id| needed(id, true)).collect(),
            Fate::Refused(Some(name)) => {
                let refuser = real.limit_id(name);
                let reached = limits.filter(|&id| refuser.is_some_and(|refuser| id <= refuser));
                reached.filter_map(|id| needed(id, Some(id) != refuser)).collect()
            }
            Fate::Refused(None) => {
                Vec::from_iter(limits.filter_map(|id| needed(id, false)).min_by_key(|(_, nudge)| nudge.abs()))
            }
        };
        nudges.fitted = fitted;
        nudges
    }

    /// For a limit of the real policy or of the changed one.
    pub fn of(&self, limit: &Limit, real: &Policy) -> Micros {
        let is_same_counter = |id: LimitId| {
            let other = &real.limits[id];
            other.name == limit.name && other.algorithm == limit.algorithm && other.per == limit.per
        };
        let fitted = self.fitted.iter().find(|(id, _)| is_same_counter(*id)).map_or(0, |&(id, nudge)| {
            // In a bucket that refills faster, the same time would be worth more tokens than the log leaves open.
            let speed_up = token_time(&real.limits[id]).zip(token_time(limit)).filter(|(before, after)| after < before);
            speed_up.map_or(nudge, |(before, after)| (nudge as f64 * after / before) as Micros)
        });
        self.spacing(limit) + fitted
    }

    fn spacing(&self, limit: &Limit) -> Micros {
        self.within_second.filter(|_| !limit.algorithm.has_edges()).unwrap_or(0)
    }

    fn tolerance(&self, limit: &Limit) -> Micros {
        if limit.algorithm.has_edges() {
            return 0;
        }
        let jitter = if self.within_second.is_some() { JITTER_OF_WHOLE_SECONDS } else { JITTER };
        // Limiters round their rates. To nginx, 10 a minute is 0.166 a second.
        let rounding = token_time(limit).map_or(0, |time| (time / 4.0) as Micros);
        jitter.max(rounding)
    }
}

/// How long a bucket takes to gain a token, in microseconds.
fn token_time(limit: &Limit) -> Option<f64> {
    limit.algorithm.is_bucket().then(|| limit.window as f64 / limit.max as f64)
}

/// The value nearest to zero, on the way to `furthest`, from which on `agrees` holds.
fn nearest(furthest: Micros, agrees: impl Fn(Micros) -> bool) -> Option<Micros> {
    if agrees(0) {
        return Some(0);
    }
    let (mut too_little, mut enough) = (0, agrees(furthest).then_some(furthest)?);
    while enough.abs_diff(too_little) > 1 {
        let middle = enough.midpoint(too_little);
        if agrees(middle) {
            enough = middle;
        } else {
            too_little = middle;
        }
    }
    Some(enough)
}
