//! Makes an event of a record, whichever decoder filled it.

mod clock;
mod condition;
mod fields;
mod selector;

use std::borrow::Cow;

use foldhash::HashMap;
use headroom_model::event::Event;
use headroom_model::origin::{Coverage, Origin};
use headroom_model::secrets::{fingerprint, is_plainly_secret, key_as_kept};
use headroom_model::time::Micros;
use strum::EnumCount;

use crate::record::{Names, Record, Slots};
use crate::scalar::{Scalar, invalid};
use crate::tally::{Ignored, Reason};
use clock::LastTime;
use fields::{clipped_name, clipped_text, upper_case};

pub(crate) use clock::{Clock, Marks, time_format};
pub(crate) use condition::{AnyOf, ConditionTable};
pub(crate) use fields::{Field, MAX_NAME_BYTES};
pub(crate) use selector::{Selector, SelectorTable};

#[derive(Debug, Default)]
pub(crate) struct Mapping {
    pub names: Names,
    pub fields: [Places; Field::COUNT],
    /// Whether an optional field that cannot be read rejects its line.
    pub is_strict: bool,
    pub clock: Clock,
    pub ignore: Vec<(Ignored, AnyOf)>,
    pub refusal: Refusal,
    /// Each shows that a line without a status is a request that got no answer.
    pub unanswered_when: AnyOf,
    /// The hosts that the API is served on, each a name or `*.` and a domain. If there are none, all count.
    pub hosts: Vec<String>,
    pub origin: Origin,
    /// What the source file says, if anything. Spans are otherwise taken for a sample.
    pub declared_coverage: Option<Coverage>,
}

/// Where a line may have one field.
#[derive(Debug, Default)]
pub(crate) struct Places {
    /// In the order in which they are tried.
    selectors: Vec<Selector>,
    slots: Slots,
}

impl FromIterator<Selector> for Places {
    fn from_iter<Iter: IntoIterator<Item = Selector>>(selectors: Iter) -> Self {
        let (selectors, mut slots) = (Vec::from_iter(selectors), Slots::default());
        selectors.iter().for_each(|selector| slots.add(selector.slot));
        Self { selectors, slots }
    }
}

/// What earlier lines came to, where that is costly to work out.
#[derive(Default)]
pub(crate) struct Memo<'a> {
    time: LastTime<'a>,
    /// Each API key as it was logged, and as it is kept.
    keys: HashMap<&'a str, &'a str>,
}

/// How to know a limiter's refusal that was not logged as 429.
#[derive(Debug, Default)]
pub(crate) struct Refusal {
    pub status: Option<u16>,
    /// Each proves a refusal, whatever the status.
    pub when: AnyOf,
    /// Each shows that `status` was meant, as a real 503 is.
    pub unless: AnyOf,
}

impl Mapping {
    pub fn selectors(&self, field: Field) -> &[Selector] {
        &self.fields[field as usize].selectors
    }

    #[inline]
    pub fn has(&self, field: Field, record: &Record) -> bool {
        self.selectors(field).iter().any(|selector| record.first(selector.slot).is_some())
    }

    /// Whether the line has a place for the status, and says with a dash or a blank that there was none.
    pub fn has_blank_status(&self, record: &Record) -> bool {
        self.selectors(Field::Status).iter().any(|selector| record.is_blank(selector.slot))
    }

    /// An event that names no host is kept: people choose which fields to log.
    #[inline]
    pub fn is_for_another_host(&self, event: &Event) -> bool {
        let Some(host) = event.host.filter(|_| !self.hosts.is_empty()) else { return false };
        !self.hosts.iter().any(|wanted| match wanted.strip_prefix('*') {
            Some(domain) => host.ends_with(domain),
            None => host == wanted,
        })
    }

    #[inline]
    pub fn why_ignored(&self, record: &Record) -> Option<Ignored> {
        self.ignore.iter().find(|(_, condition)| condition.holds(record)).map(|(why, _)| *why)
    }

    /// Adds to `unread` the reason for each optional field that had a value, and is left out.
    #[inline]
    pub fn fill<'a>(
        &'a self,
        event: &mut Event<'a>,
        record: &Record<'a>,
        memo: &mut Memo<'a>,
        unread: &mut Vec<Reason>,
    ) -> Result<(), Reason> {
        let arena = record.arena;
        // The first of a field's alternatives that has a value.
        macro_rules! read {
            ($field:ident, |$value:ident, $selector:ident| $read:expr) => {
                'field: {
                    let places = &self.fields[Field::$field as usize];
                    if !record.may_have(places.slots) {
                        break 'field None;
                    }
                    let (mut found, mut problem) = (None, None);
                    for $selector in &places.selectors {
                        let mut refined = None;
                        let Some($value) = $selector.value(record, &mut refined) else { continue };
                        match $read {
                            Ok(value) => found = value,
                            Err(reason) if self.is_strict || Field::REQUIRED.contains(&Field::$field) => {
                                return Err(reason);
                            }
                            Err(reason) => problem = problem.or(Some(reason.in_field(Field::$field.name()))),
                        }
                        if found.is_some() {
                            break;
                        }
                    }
                    if let (None, Some(reason)) = (&found, problem) {
                        unread.push(reason);
                    }
                    found
                }
            };
            ($field:ident, |$value:ident| $read:expr) => {
                read!($field, |$value, selector| $read)
            };
        }
        macro_rules! text {
            ($field:ident, $read:expr) => {
                read!($field, |value| value.text(Field::$field.name(), arena).and_then($read).map(Some))
            };
        }
        let clipped = |text| Ok(clipped_name(text));
        let kept_tenant = |text| if is_plainly_secret(text) { &*arena.alloc_str(&fingerprint(text)) } else { text };
        let mut kept_key = |text| {
            *memo.keys.entry(text).or_insert_with(|| match key_as_kept(text) {
                Cow::Borrowed(id) => id,
                Cow::Owned(fingerprint) => arena.alloc_str(&fingerprint),
            })
        };

        let took = read!(DurationMs, |value, selector| self.duration(value, selector, record));
        let micros = took.map_or(0, |(_, micros)| micros);
        let ts = read!(Ts, |value| self.clock.arrival(value, micros, &mut memo.time).map(Some));
        event.ts = ts.ok_or(Reason::Missing("ts"))?;
        event.path = text!(Path, |text| Ok(fields::path(text))).ok_or(Reason::Missing("path"))?;
        let status = match read!(Status, |value| fields::status(Field::Status, value).map(Some)) {
            Some(status) => status,
            None if self.has_blank_status(record) || self.unanswered_when.holds(record) => Event::NO_STATUS,
            None => return Err(Reason::Missing("status")),
        };
        event.status = if self.refusal.shows(status, record) { Event::RATE_LIMITED } else { status };
        event.refusal_status = Some(status).filter(|&status| status != event.status && status != Event::NO_STATUS);
        event.upstream_status = read!(UpstreamStatus, |value| fields::upstream_status(value));
        event.origin = self.origin;
        event.id = text!(Id, |text| fields::name(Field::Id, text));
        event.ip = text!(Ip, |text| fields::ip(Field::Ip, text));
        let client_ip = text!(ClientIp, |text| fields::ip(Field::ClientIp, text));
        event.client_ip = client_ip.filter(|_| client_ip != event.ip);
        event.host = read!(Host, |value| value.text("host", arena).map(|text| fields::host(text, arena)));
        event.method = text!(Method, |text| Ok(upper_case(text, arena)));
        event.tenant = text!(Tenant, |text| fields::name(Field::Tenant, kept_tenant(text)));
        event.key = text!(Key, |text| fields::name(Field::Key, kept_key(text)));
        event.journey = text!(Journey, clipped);
        event.error = text!(Error, clipped);
        event.retry_after = read!(RetryAfter, |value| fields::retry_after(value, event.ts));
        event.limit = text!(Limit, |text| fields::name(Field::Limit, text));
        event.idempotency_key = text!(IdempotencyKey, clipped);
        event.body_hash = text!(BodyHash, clipped);
        event.replayed = read!(Replayed, |value| value.flag("replayed"));
        event.content_type = text!(ContentType, clipped);
        event.duration_ms = took.map(|(millis, _)| millis);
        event.request_bytes = read!(RequestBytes, |value| value.amount("request_bytes", 1));
        event.user_agent = text!(UserAgent, |text| Ok(clipped_text(text)));
        event.asn = read!(Asn, |value| value.amount("asn", 1));
        event.country = text!(Country, |text| Ok(upper_case(text, arena)));
        Ok(())
    }

    /// In milliseconds for the event, and more finely to find when the request began.
    #[inline]
    fn duration(&self, value: &Scalar, selector: &Selector, record: &Record) -> Result<Option<(u32, Micros)>, Reason> {
        let nanos = match selector.since {
            None => value.amount::<u64>("duration_ms", selector.nanos_per_unit())?,
            Some(start) => record.first(start).map(|start| self.nanos_between(start, value)).transpose()?,
        };
        let Some(nanos) = nanos else { return Ok(None) };
        let millis = nanos.div_ceil(1_000_000).try_into();
        let millis = millis.map_err(|_| invalid("duration_ms", "a plain number in range"))?;
        Ok(Some((millis, (nanos / 1_000).cast_signed())))
    }

    fn nanos_between(&self, start: &Scalar, end: &Scalar) -> Result<u64, Reason> {
        let micros_of =
            |value: &Scalar| self.clock.time(value, &mut LastTime::default()).ok().map(|time| time.micros());
        let micros = micros_of(end).zip(micros_of(start)).and_then(|(end, start)| end.checked_sub(start));
        let nanos = micros.and_then(|micros| u64::try_from(micros).ok()?.checked_mul(1_000));
        nanos.ok_or(invalid("duration_ms", "a start time and a later end time"))
    }
}

impl Refusal {
    #[inline]
    fn shows(&self, status: u16, record: &Record) -> bool {
        self.when.holds(record) || (self.status == Some(status) && !self.unless.holds(record))
    }
}
