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
    pub fn fill<'a>(
        &'a self,
        event: &mut Event<'a>,
        record: &Record<'a>,
        last_time: &mut LastTime<'a>,
    ) -> Result<(), Reason> {
        let arena = record.arena;
        // The first of a field's alternatives that has a value.
        macro_rules! read {
            ($field:ident, |$value:ident, $selector:ident| $read:expr) => {{
                let mut found = None;
                for $selector in self.selectors(Field::$field) {
                    let mut refined = None;
                    let Some($value) = $selector.value(record, &mut refined) else { continue };
                    match $read {
                        Ok(value) => found = value,
                        Err(reason) if self.is_strict || Field::REQUIRED.contains(&Field::$field) => {
                            return Err(reason);
                        }
                        Err(_) => {}
                    }
                    if found.is_some() {
                        break;
                    }
                }
                found
            }};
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
        let guarded = |text| if looks_secret(text) { &*arena.alloc_str(&fingerprint(text)) } else { text };

        let took = read!(DurationMs, |value, selector| duration(value, selector));
        let micros = took.map_or(0, |(_, micros)| micros);
        let ts = read!(Ts, |value| self.clock.arrival(value, micros, last_time).map(Some));
        event.ts = ts.ok_or(Reason::Missing("ts"))?;
        event.path = text!(Path, |text| Ok(fields::path(text))).ok_or(Reason::Missing("path"))?;
        let status = read!(Status, |value| fields::status(value).map(Some)).ok_or(Reason::Missing("status"))?;
        event.status = if self.refusal.shows(status, record) { 429 } else { status };
        event.origin = self.origin;
        event.id = text!(Id, |text| fields::name(Field::Id, text));
        event.ip = text!(Ip, fields::ip);
        event.method = text!(Method, |text| Ok(upper_case(text, arena)));
        event.tenant = text!(Tenant, |text| fields::name(Field::Tenant, guarded(text)));
        event.key = text!(Key, |text| fields::name(Field::Key, guarded(text)));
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
}

impl Refusal {
    #[inline]
    fn shows(&self, status: u16, record: &Record) -> bool {
        let any_holds = |conditions: &[Condition]| conditions.iter().any(|condition| condition.holds(record));
        any_holds(&self.when) || (self.status == Some(status) && !any_holds(&self.unless))
    }
}

/// In milliseconds for the event, and more finely to find when the request began.
#[inline]
fn duration(value: &Scalar, selector: &Selector) -> Result<Option<(u32, Micros)>, Reason> {
    let Some(nanos) = value.amount::<u64>("duration_ms", selector.nanos_per_unit())? else { return Ok(None) };
    let millis = nanos.div_ceil(1_000_000).try_into().map_err(|_| invalid("duration_ms", "a plain number in range"))?;
    Ok(Some((millis, (nanos / 1_000).cast_signed())))
}
