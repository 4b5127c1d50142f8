//! Notes what a minute shows of the feed itself.

use foldhash::HashSet;
use headroom_model::request::Request;
use headroom_model::subject::Subject;

use crate::around::Around;
use crate::state::FeedHistory;

/// Callers are counted among this many of the latest allowed requests.
const SAMPLE: usize = 200;

/// The history at the end of the minute.
pub(crate) fn after(around: &Around) -> FeedHistory {
    let requests = around.previous.iter().chain(around.current);
    match requests.clone().rfind(|request| request.shows_complete_feed()) {
        Some(last) => FeedHistory {
            last_allowed: Some(last.ts.minute().start().micros()),
            usual_callers: latest_allowed_callers(requests),
        },
        None => around.history(),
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
