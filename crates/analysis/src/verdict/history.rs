//! What earlier minutes showed of the feed itself.
//!
//! A stretch of nothing but 429s can mean two things: the feed holds only refusals, or the limiter refused
//! everyone. Only the minutes before it tell which.

use foldhash::HashSet;
use headroom_model::request::Request;
use headroom_model::subject::Subject;
use headroom_model::time::{DAY, Micros, Minute};
use serde::{Deserialize, Serialize};

use crate::around::Around;

/// A feed that has shown no allowed request for this long may have been changed to hold only refusals.
const TRUSTED_FOR: Micros = DAY;
/// Callers are counted among this many of the latest allowed requests.
const SAMPLE: usize = 200;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FeedHistory {
    /// The start of the last minute that showed an allowed request.
    last_allowed: Option<Micros>,
    /// How many callers were being allowed then.
    pub usual_callers: usize,
}

impl FeedHistory {
    pub const NONE: Self = Self { last_allowed: None, usual_callers: 0 };

    /// The history at the end of the minute.
    pub fn after(around: &Around) -> Self {
        let requests = around.previous.iter().chain(around.current);
        match requests.clone().rfind(|request| request.shows_complete_feed()) {
            Some(last) => Self {
                last_allowed: Some(last.ts.minute().start().micros()),
                usual_callers: latest_allowed_callers(requests),
            },
            None => around.history(),
        }
    }

    pub fn was_complete_before(self, minute: Minute) -> bool {
        self.last_allowed.is_some_and(|last| minute.start().micros() - last <= TRUSTED_FOR)
    }
}

/// How many callers made the last allowed ones of these requests.
pub(super) fn latest_allowed_callers<'a>(requests: impl DoubleEndedIterator<Item = &'a Request<'a>>) -> usize {
    let latest_allowed = requests.rev().filter(|request| request.shows_complete_feed()).take(SAMPLE);
    HashSet::from_iter(latest_allowed.map(caller)).len()
}

/// The widest name that the log has for whoever made a request, so that one tenant's many keys count once.
pub(super) fn caller<'a>(request: &Request<'a>) -> Subject<'a> {
    let name = request.tenant.or(request.key).map(Subject::Name);
    let address = request.ip.map(|ip| Subject::Network(ip.into()));
    name.or(address).unwrap_or(Subject::Unknown)
}
