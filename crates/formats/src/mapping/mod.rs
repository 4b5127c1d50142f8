//! Makes an event of a record, whichever decoder filled it.

mod clock;
mod condition;
mod fields;
mod selector;

use headroom_engine::{Event, Micros, Origin};
use strum::EnumCount;

pub(crate) use clock::{Clock, LastTime, Marks, time_format};
pub(crate) use condition::{Condition, ConditionTable};
pub(crate) use fields::{Field, MAX_NAME_BYTES};
pub(crate) use selector::{Selector, SelectorTable};

use crate::record::{Names, Record};
use crate::scalar::{Scalar, invalid};
use crate::secrets::looks_secret;
use crate::{Ignored, Reason, fingerprint};
use fields::{clipped_name, clipped_text, upper_case};

#[derive(Debug, Default)]
pub(crate) struct Mapping {
    pub names: Names,
    /// For each field, the places to look, in order.
    pub fields: [Vec<Selector>; Field::COUNT],
    /// Whether an optional field that cannot be read rejects its line.
    pub is_strict: bool,
    pub clock: Clock,
    pub ignore: Vec<(Ignored, Condition)>,
    pub refusal: Refusal,
    pub origin: Origin,
}

/// How to know a limiter's refusal that was not logged as 429.
#[derive(Debug, Default)]
pub(crate) struct Refusal {
    pub status: Option<u16>,
    /// Each proves a refusal, whatever the status.
    pub when: Vec<Condition>,
    /// Each shows that `status` was meant, as a real 503 is.
    pub unless: Vec<Condition>,
}

impl Mapping {
    pub fn selectors(&self, field: Field) -> &[Selector] {
        &self.fields[field as usize]
    }

    #[inline]
    pub fn has(&self, field: Field, record: &Record) -> bool {
        self.selectors(field).iter().any(|selector| record.first(selector.slot).is_some())
    }

    #[inline]
    pub fn why_ignored(&self, record: &Record) -> Option<Ignored> {
        self.ignore.iter().find(|(_, condition)| condition.holds(record)).map(|(why, _)| *why)
    }

    #[inline]
    pub fn event<'a>(&'a self, record: &Record<'a>, last_time: &mut LastTime<'a>) -> Result<Event<'a>, Reason> {
        let arena = record.arena;
        macro_rules! read {
            ($field:ident, |$value:ident| $read:expr) => {
                self.read(Field::$field, record, |$value, _| $read)?
            };
        }
        macro_rules! text {
            ($field:ident, $read:expr) => {
                read!($field, |value| $read(value.text(Field::$field.name(), arena)?).map(Some))
            };
        }
        macro_rules! clipped {
            ($field:ident) => {
                text!($field, |text| Ok(clipped_name(text)))
            };
        }
        macro_rules! name {
            ($field:ident) => {
                text!($field, |text| fields::name(Field::$field, text))
            };
        }
        let guarded = |text| if looks_secret(text) { &*arena.alloc_str(&fingerprint(text)) } else { text };

        let took = self.read(Field::DurationMs, record, duration)?;
        let micros = took.map_or(0, |(_, micros)| micros);
        let ts =
            read!(Ts, |value| self.clock.arrival(value, micros, last_time).map(Some)).ok_or(Reason::Missing("ts"))?;
        let path = text!(Path, |text| Ok(fields::path(text))).ok_or(Reason::Missing("path"))?;
        let status = read!(Status, |value| fields::status(value).map(Some)).ok_or(Reason::Missing("status"))?;
        Ok(Event {
            origin: self.origin,
            ts,
            id: name!(Id),
            ip: text!(Ip, fields::ip),
            method: text!(Method, |text| Ok(upper_case(text, arena))),
            path,
            status: if self.refusal.shows(status, record) { 429 } else { status },
            place: None,
            tenant: text!(Tenant, |text| fields::name(Field::Tenant, guarded(text))),
            key: text!(Key, |text| fields::name(Field::Key, guarded(text))),
            journey: clipped!(Journey),
            error: clipped!(Error),
            retry_after: read!(RetryAfter, |value| fields::retry_after(value, ts)),
            limit: name!(Limit),
            idempotency_key: clipped!(IdempotencyKey),
            body_hash: clipped!(BodyHash),
            replayed: read!(Replayed, |value| value.flag("replayed")),
            content_type: clipped!(ContentType),
            duration_ms: took.map(|(millis, _)| millis),
            request_bytes: read!(RequestBytes, |value| value.amount("request_bytes", 1)),
            user_agent: text!(UserAgent, |text| Ok(clipped_text(text))),
            asn: read!(Asn, |value| value.amount("asn", 1)),
            country: text!(Country, |text| Ok(upper_case(text, arena))),
        })
    }

    /// The first of a field's alternatives that has a value.
    #[inline(always)]
    fn read<'a, T>(
        &'a self,
        field: Field,
        record: &Record<'a>,
        mut read: impl FnMut(Scalar<'a>, &Selector) -> Result<Option<T>, Reason>,
    ) -> Result<Option<T>, Reason> {
        for selector in self.selectors(field) {
            match selector.value(record).map(|value| read(value, selector)) {
                Some(Ok(Some(value))) => return Ok(Some(value)),
                Some(Err(reason)) if self.is_strict || Field::REQUIRED.contains(&field) => return Err(reason),
                _ => {}
            }
        }
        Ok(None)
    }
}

impl Refusal {
    #[inline]
    fn shows(&self, status: u16, record: &Record) -> bool {
        let any_holds = |conditions: &[Condition]| conditions.iter().any(|condition| condition.holds(record));
        any_holds(&self.when) || (self.status == Some(status) && !any_holds(&self.unless))
    }
}

/// In milliseconds for the event, and more finely to find when the request began.
fn duration(value: Scalar, selector: &Selector) -> Result<Option<(u32, Micros)>, Reason> {
    let Some(nanos) = value.amount::<u64>("duration_ms", selector.nanos_per_unit())? else { return Ok(None) };
    let millis = nanos.div_ceil(1_000_000).try_into().map_err(|_| invalid("duration_ms", "a plain number in range"))?;
    Ok(Some((millis, (nanos / 1_000).cast_signed())))
}
