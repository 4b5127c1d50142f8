//! An event and the route that it took.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::net::IpAddr;
use std::num::NonZeroU32;

use crate::event::Event;
use crate::origin::{Coverage, Origin};
use crate::route::{LimitId, Role, Route};
use crate::time::Time;

/// What Cloudflare puts in place of each id in a URL that it gives to a Tail Worker. It names no journey.
const REDACTED: &str = "REDACTED";

/// Events that are kept in some compact form, such as a block's columns.
pub trait Events: Debug + Sync {
    fn get(&self, row: u32) -> Event<'_>;

    // These are asked of many requests, so it pays to answer without making the whole event.
    fn id(&self, row: u32) -> Option<&str> {
        self.get(row).id
    }

    fn idempotency_key(&self, row: u32) -> Option<&str> {
        self.get(row).idempotency_key
    }

    fn user_agent(&self, row: u32) -> Option<&str> {
        self.get(row).user_agent
    }

    fn method_and_path(&self, row: u32) -> (Option<&str>, &str) {
        let Event { method, path, .. } = self.get(row);
        (method, path)
    }

    fn body_hash(&self, row: u32) -> Option<&str> {
        self.get(row).body_hash
    }
}

impl Events for Event<'_> {
    #[inline]
    fn get(&self, _: u32) -> Event<'_> {
        *self
    }
}

/// An analysis goes through a minute a dozen times, so this holds only what is read of every request.
/// The rest is in its [`event`](Self::event).
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub struct Request<'a> {
    pub route: Option<&'a Route>,
    pub ts: Time,
    pub status: u16,
    pub ip: Option<IpAddr>,
    pub asn: Option<NonZeroU32>,
    pub tenant: Option<&'a str>,
    pub key: Option<&'a str>,
    /// From the path if that has it.
    pub journey: Option<&'a str>,
    pub origin: Origin,
    pub folded: u32,
    pub is_replay: bool,
    pub has_id: bool,
    has_idempotency_key: bool,
    pub is_preflight: bool,
    /// The start of its id or, without one, its line. It mostly settles the order within an instant.
    rank: u32,
    row: u32,
    events: &'a dyn Events,
}

const _: () = assert!(size_of::<Request>() == 128);

impl<'a> Request<'a> {
    /// `find` gives the event's route, and the journey in its path.
    #[inline(always)]
    pub fn new(
        events: &'a impl Events,
        row: u32,
        find: impl FnOnce(&Event<'a>) -> (Option<&'a Route>, Option<&'a str>),
    ) -> Self {
        let event = events.get(row);
        let ((route, path_journey), Event { ts, status, ip, tenant, key, origin, folded, .. }) = (find(&event), event);
        let start = |id: &str| std::array::from_fn(|byte| id.as_bytes().get(byte).copied().unwrap_or(0));
        let line = || event.place.map_or(0, |place| place.line as u32);
        Self {
            route,
            ts,
            status,
            ip,
            asn: event.asn.and_then(NonZeroU32::new),
            tenant,
            key,
            journey: path_journey.filter(|journey| !journey.contains(REDACTED)).or(event.journey),
            origin,
            folded,
            is_replay: event.replayed == Some(true),
            has_id: event.id.is_some(),
            has_idempotency_key: event.idempotency_key.is_some(),
            is_preflight: event.method == Some("OPTIONS"),
            rank: event.id.map_or_else(line, |id| u32::from_be_bytes(start(id))),
            row,
            events,
        }
    }

    /// For a simulated request, whose route is known without a path.
    #[inline]
    pub fn on(route: &'a Route, event: &'a Event<'a>) -> Self {
        Self::new(event, 0, |_| (Some(route), None))
    }

    /// As its source reported it.
    pub fn event(&self) -> Event<'a> {
        self.events.get(self.row)
    }

    #[inline]
    pub fn id(&self) -> Option<&'a str> {
        self.events.id(self.row)
    }

    #[inline]
    pub fn idempotency_key(&self) -> Option<&'a str> {
        self.has_idempotency_key.then(|| self.events.idempotency_key(self.row))?
    }

    #[inline]
    pub fn user_agent(&self) -> Option<&'a str> {
        self.events.user_agent(self.row)
    }

    pub fn method_and_path(&self) -> (Option<&'a str>, &'a str) {
        self.events.method_and_path(self.row)
    }

    pub fn body_hash(&self) -> Option<&'a str> {
        self.events.body_hash(self.row)
    }

    #[inline]
    pub fn role(&self) -> Option<Role> {
        self.route?.role
    }

    #[inline]
    pub fn route_name(&self) -> Option<&'a str> {
        self.route.map(|route| route.name.as_str())
    }

    /// The limits on its route, in order.
    #[inline]
    pub fn limits(&self) -> &'a [LimitId] {
        self.route.map_or(&[], |route| &route.limits)
    }

    /// How many requests it counts as.
    #[inline]
    pub fn weight(&self) -> i64 {
        self.folded.max(1).into()
    }

    pub const fn is_success(&self) -> bool {
        matches!(self.status, 200..300)
    }

    pub const fn is_rate_limited(&self) -> bool {
        self.status == Event::RATE_LIMITED
    }

    pub const fn failed_authentication(&self) -> bool {
        self.status == 401
    }

    pub const fn is_too_large(&self) -> bool {
        self.status == 413
    }

    /// Whether it shows that the feed holds allowed requests, and not only refusals.
    #[inline]
    pub fn shows_complete_feed(&self) -> bool {
        self.status < 400 && !self.limits().is_empty() && self.origin.coverage == Coverage::Complete
    }

    /// Whether a 429 to it would cut a journey short, even one that the log does not name.
    pub fn advances_journey(&self) -> bool {
        matches!(self.role(), Some(Role::Start | Role::Step | Role::Finish))
    }

    /// By time, and then in a way that does not depend on arrival and puts repeats side by side.
    #[inline]
    pub fn order(&self, other: &Self) -> Ordering {
        let whole = |request: &Self| {
            let event = request.event();
            (event.place, event.identity(), event)
        };
        (self.outline().cmp(&other.outline()))
            .then_with(|| self.id().cmp(&other.id()))
            .then_with(|| whole(self).cmp(&whole(other)))
    }

    #[inline]
    pub fn repeats(&self, other: &Self) -> bool {
        self.outline() == other.outline() && self.id() == other.id() && self.event().is_same_request(&other.event())
    }

    #[inline]
    const fn outline(&self) -> (Time, bool, u32) {
        (self.ts, self.has_id, self.rank)
    }
}
