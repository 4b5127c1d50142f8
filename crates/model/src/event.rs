//! One request and its answer, and what makes two reports of it the same.

use std::net::IpAddr;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::origin::Origin;
use crate::time::Time;

/// One request and its answer. Text is borrowed, so reading a log allocates nothing for each event.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Event<'a> {
    pub ts: Time,
    /// What the client was answered, or [`Event::NO_STATUS`].
    pub status: u16,
    /// What a limiter answered, if that was not 429. Its refusal has 429 as its `status` all the same.
    #[serde(skip)]
    pub refusal_status: Option<u16>,
    /// What the service behind the gateway answered. Absent if the gateway answered by itself, or does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream_status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replayed: Option<bool>,
    /// The address that the limiter counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ip: Option<IpAddr>,
    /// The client's own address, where a proxy stood between it and the limiter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_ip: Option<IpAddr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asn: Option<u32>,
    #[serde(skip)]
    pub origin: Origin,
    /// How many refusals of a flood this stands in for. Zero for an event that a source reported.
    #[serde(skip)]
    pub folded: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tenant: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub journey: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<&'a str>,
    /// In lower case, and without a port.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<&'a str>,
    pub path: &'a str,
    /// Stands in for a missing id.
    #[serde(skip)]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body_hash: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_type: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_agent: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub country: Option<&'a str>,
}

/// Where an event stood in the file or posted batch that brought it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// A hash that stays the same when the file grows or the batch is sent again.
    pub stream: u64,
    pub line: u64,
}

/// Sets each optional field of one event to `how` of it and another's.
macro_rules! combine {
    ($event:ident, $other:ident, $how:ident) => {
        combine!($event, $other, $how:
            ip method tenant key journey error retry_after limit idempotency_key body_hash replayed
            content_type duration_ms request_bytes user_agent asn country upstream_status client_ip host
            refusal_status
        )
    };
    ($event:ident, $other:ident, $how:ident: $($field:ident)*) => { $($event.$field = $event.$field.$how($other.$field);)* };
}

impl<'a> Event<'a> {
    pub const RATE_LIMITED: u16 = 429;
    /// The status of a request that got no answer, as when its client hung up. It has still spent budget.
    pub const NO_STATUS: u16 = 0;

    pub const fn is_rate_limited(&self) -> bool {
        self.status == Self::RATE_LIMITED
    }

    pub fn is_multipart(&self) -> bool {
        self.content_type.is_some_and(|media| media.to_ascii_lowercase().starts_with("multipart/"))
    }

    /// An id alone proves nothing: some gateways give one id to several requests.
    pub fn is_same_request(&self, other: &Self) -> bool {
        match self.id {
            Some(_) => self.identity() == other.identity(),
            None => self.is_same_line(other),
        }
    }

    /// Whether both were read from one line of a log. A corrected source, or a later release, reads
    /// more from a line or reads it otherwise, so only what must stay the same is compared.
    fn is_same_line(&self, other: &Self) -> bool {
        let addresses_agree = self.ip == other.ip
            || self.ip.is_none()
            || other.ip.is_none()
            || self.ip == other.client_ip
            || other.ip == self.client_ip;
        // A limiter's 503 is read as 429 once its source says so.
        let is_refusal_read_as = |one: &Self, another: &Self| one.is_rate_limited() && another.status >= 400;
        let statuses_agree =
            self.status == other.status || is_refusal_read_as(self, other) || is_refusal_read_as(other, self);
        match self.place {
            Some(_) => {
                (self.place, self.ts, self.path) == (other.place, other.ts, other.path)
                    && addresses_agree
                    && statuses_agree
            }
            None => self == other,
        }
    }

    pub fn identity(&self) -> impl Ord + use<'a> {
        (self.ts, self.id, self.ip, self.method, self.path, self.status, self.origin.source)
    }

    /// Tells requests of one instant apart, in the same way whatever else has arrived.
    pub fn fingerprint(&self) -> i64 {
        let Self { id, ip, method, path, status, place, .. } = *self;
        let text = |text: Option<&str>| xxh3_64(text.unwrap_or_default().as_bytes());
        let address = ip.map_or(0, |ip| match ip {
            IpAddr::V4(ip) => xxh3_64(&ip.octets()),
            IpAddr::V6(ip) => xxh3_64(&ip.octets()),
        });
        let (stream, line) = place.map_or((0, 0), |place| (place.stream, place.line));
        let parts = [text(id), address, text(method), text(Some(path)), status.into(), stream, line];
        xxh3_64(parts.map(u64::to_le_bytes).as_flattened()).cast_signed()
    }

    /// Adds what the same source said of this request another time. Taking the greater of each field
    /// lets a value beat its absence, and gives one result in whatever order the reports came.
    pub fn merge(&mut self, other: &Self) {
        // Of two readings of a line, the one that tells a proxy from its client has the counted address.
        let behind_proxy = [&*self, other].into_iter().filter(|event| event.client_ip.is_some());
        let counted_ip = behind_proxy.filter_map(|event| event.ip).max();
        combine!(self, other, max);
        self.ip = counted_ip.or(self.ip);
        if other.is_rate_limited() {
            self.status = other.status;
        }
    }

    /// Adds what only another source knows of it.
    pub fn fill_in(&mut self, other: &Self) {
        combine!(self, other, or);
    }
}
