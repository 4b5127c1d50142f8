//! Fills a record from one JSON object, in one pass that skips whatever the source does not name.

use std::borrow::Cow;
use std::fmt;

use bumpalo::Bump;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::record::{Names, ROOT, Record, Slot};
use crate::scalar::Scalar;
use crate::tally::Reason;

#[inline]
pub(super) fn fill<'a>(record: &mut Record<'a>, line: &'a str) -> Result<(), Reason> {
    // Lines cut out of an array keep their commas.
    fill_below(record, ROOT, line.trim_end_matches(',')).map_err(|_| Reason::NotJson)
}

fn fill_below<'a>(record: &mut Record<'a>, slot: Slot, object: &'a str) -> serde_json::Result<()> {
    let mut json = serde_json::Deserializer::from_str(object);
    json.deserialize_map(Value { record, slot }).and_then(|()| json.end())
}

/// Text may be JSON in its turn, as what a Worker logs is.
#[inline(always)]
pub(super) fn push_text<'a>(record: &mut Record<'a>, slot: Slot, text: Option<Scalar<'a>>) {
    match text {
        Some(Scalar::Text(text)) if text.starts_with('{') && record.names.has_children(slot) => {
            // A message that was cut short still gives its first fields.
            let _ = fill_below(record, slot, text);
        }
        _ => record.push(slot, text),
    }
}

/// The line that Vector has put in `message`, or Fluent Bit or Docker in `log`. The time beside it
/// is only when they read it.
pub(super) fn unwrap_envelope<'a>(line: &'a str, arena: &'a Bump) -> Option<&'a str> {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        #[serde(borrow)]
        message: Option<&'a RawValue>,
        #[serde(borrow)]
        log: Option<&'a RawValue>,
    }
    let Envelope { message, log } = line.starts_with('{').then(|| serde_json::from_str(line).ok())??;
    let inner = message.or(log)?.get();
    if inner.starts_with('{') {
        return Some(inner);
    }
    let text: Cow<str> = serde_json::from_str(inner).ok()?;
    (!text.contains('\0')).then(|| &*arena.alloc_str(text.trim_ascii_end().trim_start_matches('\u{feff}')))
}

struct Value<'r, 'a> {
    record: &'r mut Record<'a>,
    slot: Slot,
}

impl Value<'_, '_> {
    #[inline]
    fn set<E>(self, value: Scalar<'static>) -> Result<(), E> {
        self.record.push(self.slot, Some(value));
        Ok(())
    }
}

impl<'a> DeserializeSeed<'a> for Value<'_, 'a> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Value<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<(), E> {
        self.set(Scalar::Flag(flag))
    }

    fn visit_u64<E>(self, number: u64) -> Result<(), E> {
        self.set(Scalar::Whole(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<(), E> {
        self.set(Scalar::of_integer(number))
    }

    fn visit_f64<E>(self, number: f64) -> Result<(), E> {
        self.set(Scalar::Real(number))
    }

    #[inline]
    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<(), E> {
        push_text(self.record, self.slot, Scalar::of_text(text));
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        push_text(self.record, self.slot, Scalar::of_unescaped(self.record.arena.alloc_str(text)));
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Value { record: self.record, slot: self.slot })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<(), A::Error> {
        let names = self.record.names;
        while let Some(found) = entries.next_key_seed(Key { names, parent: self.slot })? {
            match found {
                Some(slot) => entries.next_value_seed(Value { record: self.record, slot })?,
                None => drop(entries.next_value::<IgnoredAny>()?),
            }
        }
        if names.has_children(self.slot) { Ok(()) } else { self.set(Scalar::Compound) }
    }
}

struct Key<'a> {
    names: &'a Names,
    parent: Slot,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = Option<Slot>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = Option<Slot>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name")
    }

    #[inline]
    fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
        Ok(self.names.find(self.parent, name))
    }
}
