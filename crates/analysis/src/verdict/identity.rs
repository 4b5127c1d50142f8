//! What a source that names only authenticated callers shows of how far a 429 got.

use foldhash::HashMap;
use headroom_model::origin::Identity;
use headroom_model::request::Request;

use crate::around::Around;

#[derive(Debug, Default)]
pub(super) struct Authentication<'a> {
    /// For each route with allowed requests, whether all of them name their caller.
    names_callers: HashMap<&'a str, bool>,
}

impl<'a> Authentication<'a> {
    pub fn of(around: Around<'a>) -> Self {
        let mut names_callers = HashMap::default();
        for request in around.requests().filter(|request| request.is_success()) {
            if let (Identity::Authenticated, Some(route)) = (request.origin.identity, request.route_name()) {
                *names_callers.entry(route).or_insert(true) &= names_caller(request);
            }
        }
        Self { names_callers }
    }

    /// Whether authentication ran before the request was refused, if its source shows that.
    pub fn ran_for(&self, request: &Request) -> Option<bool> {
        match request.origin.identity {
            Identity::Claimed => None,
            Identity::Authenticated if names_caller(request) => Some(true),
            Identity::Authenticated => self.names_callers.get(request.route_name()?)?.then_some(false),
        }
    }
}

const fn names_caller(request: &Request) -> bool {
    request.tenant.is_some() || request.key.is_some()
}
