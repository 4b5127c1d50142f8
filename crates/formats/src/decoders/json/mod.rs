//! Fills a record from one JSON object, in one pass that skips whatever the source does not name.
//!
//! `jiter` reads the JSON. But nearly all of a log is names that the lines before have had, text without escapes
//! and whole numbers. Those are recognised without it, which is much quicker.

mod openings;
mod window;

use jiter::{Jiter, JiterResult, Peek};
use serde::de::IgnoredAny;

use crate::record::{ROOT, Record, Slot};
use crate::scalar::Scalar;
use crate::tally::Reason;
use openings::{Opening, Place};

pub(super) use openings::Openings;

/// No source names a value this deep in lists. The limit keeps a line of brackets from filling the stack.
const MOST_NESTED_LISTS: u8 = 4;

#[inline]
pub(super) fn fill<'a>(record: &mut Record<'a>, openings: &mut Openings<'a>, line: &'a str) -> Result<(), Reason> {
    // Lines cut out of an array keep their commas.
    let rest = line.trim_end_matches(',');
    Cursor { record, openings, rest }.whole_object(ROOT).map_err(|NotJson| Reason::NotJson)
}

/// Text may be JSON in its turn, as what a Worker logs is.
#[inline(always)]
pub(super) fn push_text<'a>(
    record: &mut Record<'a>,
    openings: &mut Openings<'a>,
    slot: Slot,
    text: Option<Scalar<'a>>,
) {
    match text {
        Some(Scalar::Text(rest)) if rest.starts_with('{') && record.names.has_children(slot) => {
            // A message that was cut short still gives its first fields.
            let _ = Cursor { record, openings, rest }.whole_object(slot);
        }
        _ => record.push(slot, text),
    }
}

struct NotJson;

/// Goes through one JSON text, and puts its values in a record.
struct Cursor<'r, 'a> {
    record: &'r mut Record<'a>,
    openings: &'r mut Openings<'a>,
    /// What is still to be read.
    rest: &'a str,
}

impl<'a> Cursor<'_, 'a> {
    fn whole_object(mut self, slot: Slot) -> Result<(), NotJson> {
        self.object(slot)?;
        if self.rest.is_empty() { Ok(()) } else { self.parse(Jiter::finish) }
    }

    fn object(&mut self, parent: Slot) -> Result<(), NotJson> {
        let mut place = Place { parent, is_first: true };
        while let Some(Opening { slot, .. }) = self.opening(place)? {
            match slot {
                Some(slot) => self.value(slot, MOST_NESTED_LISTS)?,
                None => self.skip_value()?,
            }
            if let Some(after_object) = self.rest.strip_prefix('}') {
                self.rest = after_object;
                break;
            }
            place.is_first = false;
        }
        Ok(())
    }

    /// Reads up to the object's next value, or else past its end.
    #[inline(always)]
    fn opening(&mut self, place: Place) -> Result<Option<Opening>, NotJson> {
        match self.openings.find(place, self.rest) {
            Some(known) => {
                self.rest = &self.rest[known.length..];
                Ok(Some(known))
            }
            None => self.new_opening(place),
        }
    }

    #[cold]
    fn new_opening(&mut self, place: Place) -> Result<Option<Opening>, NotJson> {
        let (names, start) = (self.record.names, self.rest);
        let named = self.parse(|json| {
            let name = if place.is_first { json.next_object()? } else { json.next_key()? };
            let Some(slot) = name.map(|name| names.find(place.parent, name)) else { return Ok(None) };
            // Looking at the value passes over any space before it.
            json.peek().map(|_| Some(slot))
        })?;
        let Some(slot) = named else { return Ok(None) };
        let length = start.len() - self.rest.len();
        self.openings.add(place, &start[..length], slot);
        Ok(Some(Opening { length, slot }))
    }

    /// Reads the value if it is text without escapes, which is then lent from the line.
    #[inline(always)]
    fn plain_text(&mut self) -> Option<&'a str> {
        let inside = self.rest.strip_prefix('"')?;
        let (text, after) = inside.split_at(window::plain_length(inside.as_bytes()));
        self.rest = after.strip_prefix('"')?;
        Some(text)
    }

    /// Reads the value if it is a whole number without a sign, a fraction or an exponent.
    #[inline(always)]
    fn plain_number(&mut self) -> Option<u64> {
        let mut number = 0_u64;
        for (length, byte) in self.rest.bytes().enumerate() {
            match byte {
                // JSON allows no digit after a leading zero.
                b'0'..=b'9' if length == 0 || number > 0 => {
                    number = number.checked_mul(10)?.checked_add((byte - b'0').into())?;
                }
                b',' | b'}' if length > 0 => {
                    self.rest = &self.rest[length..];
                    return Some(number);
                }
                _ => break,
            }
        }
        None
    }

    #[inline(always)]
    fn skip_value(&mut self) -> Result<(), NotJson> {
        let is_plain = self.plain_text().is_some() || self.plain_number().is_some();
        if is_plain { Ok(()) } else { self.skip_other_value() }
    }

    /// `jiter` would refuse half a surrogate pair, which JavaScript writes when it cuts a message short.
    fn skip_other_value(&mut self) -> Result<(), NotJson> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter::<IgnoredAny>();
        values.next().and_then(Result::ok).ok_or(NotJson)?;
        self.rest = &self.rest[values.byte_offset()..];
        Ok(())
    }

    /// The value may be in so many more `lists`.
    #[inline(always)]
    fn value(&mut self, slot: Slot, lists: u8) -> Result<(), NotJson> {
        if let Some(text) = self.plain_text() {
            push_text(self.record, self.openings, slot, Scalar::of_text(text));
        } else if let Some(number) = self.plain_number() {
            self.record.push(slot, Some(Scalar::Whole(number)));
        } else {
            self.other_value(slot, lists)?;
        }
        Ok(())
    }

    fn other_value(&mut self, slot: Slot, lists: u8) -> Result<(), NotJson> {
        let arena = self.record.arena;
        let value = match self.parse(Jiter::peek)? {
            Peek::String => {
                let text = self.parse(|json| Ok(&*arena.alloc_str(json.known_str()?)))?;
                push_text(self.record, self.openings, slot, Scalar::of_unescaped(text));
                return Ok(());
            }
            Peek::Null => return self.parse(Jiter::known_null),
            Peek::Array if lists > 0 => return self.list(slot, lists - 1),
            Peek::Object if self.record.names.has_children(slot) => return self.object(slot),
            Peek::Array | Peek::Object => self.skip_other_value().map(|()| Some(Scalar::Compound))?,
            Peek::True | Peek::False => Some(Scalar::Flag(self.parse(Jiter::next_bool)?)),
            start => self.number(start)?,
        };
        self.record.push(slot, value);
        Ok(())
    }

    fn list(&mut self, slot: Slot, lists: u8) -> Result<(), NotJson> {
        let mut next_item = self.parse(Jiter::known_array)?;
        while next_item.is_some() {
            self.value(slot, lists)?;
            next_item = self.parse(Jiter::array_step)?;
        }
        Ok(())
    }

    fn number(&mut self, start: Peek) -> Result<Option<Scalar<'a>>, NotJson> {
        let text = self.rest;
        let length = self.parse(|json| Ok(json.known_number_bytes(start)?.len()))?;
        Ok(Scalar::Text(&text[..length]).unquoted())
    }

    /// Lets the parser take one step from here.
    #[inline(always)]
    fn parse<T>(&mut self, step: impl FnOnce(&mut Jiter<'a>) -> JiterResult<T>) -> Result<T, NotJson> {
        let mut json = Jiter::new(self.rest.as_bytes());
        let parsed = step(&mut json).map_err(|_| NotJson)?;
        self.rest = &self.rest[json.current_index()..];
        Ok(parsed)
    }
}
