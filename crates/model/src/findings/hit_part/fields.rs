//! Turns each field of a hit into one number, and back. The `hits` view does the latter in SQL.

use std::borrow::Cow;
use std::net::IpAddr;
use std::str::FromStr;

use foldhash::HashMap;
use itertools::Itertools;

use crate::cause::{Basis, Cause, Factor, Kind};
use crate::findings::{Difference, Hit, JourneyOutcome};
use crate::packing::Unreadable;
use crate::subject::Per;
use crate::time::Time;

/// Declares the order of the fields that follow the time.
macro_rules! fields {
    ($($name:ident)*) => {
        pub(super) const FIELDS: usize = 1 + [$(stringify!($name)),*].len();

        /// The hit's time is counted from `start`.
        pub(super) fn numbers_of<'a>(hit: &'a Hit, start: Time, names: &mut Names<'a>) -> Numbers {
            [(hit.ts - start).cast_unsigned(), $(hit.$name.to_number(names)),*]
        }

        pub(super) fn hit_of(numbers: &Numbers, names: &[String], api: &str, start: Time) -> Result<Hit, Unreadable> {
            let [since_start, $($name),*] = *numbers;
            Ok(Hit {
                api: api.into(),
                ts: start + since_start.cast_signed(),
                $($name: Field::from_number($name, names)?,)*
            })
        }
    };
}

// A field may be added at the end, but the order of those that have been released must never change.
fields! {
    fingerprint id ip method path route status kind limit scope subject basis candidates reset_at retry_after
    tenant affected_tenant claimed_tenant key journey journey_tenant journey_outcome cause factors
    idempotency_key body_hash original_id original_ts differs user_agent weight original_status client_ip
}

pub(super) type Numbers = [u64; FIELDS];

/// The texts of a part, each with its position, counted from one.
#[derive(Default)]
pub(super) struct Names<'a>(HashMap<Cow<'a, str>, u64>);

impl<'a> Names<'a> {
    fn position_of(&mut self, text: Cow<'a, str>) -> u64 {
        let next = self.0.len() as u64 + 1;
        *self.0.entry(text).or_insert(next)
    }

    pub fn into_vec(self) -> Vec<String> {
        let mut names = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(text, position)| names[position as usize - 1] = text.into_owned());
        names
    }
}

/// A value that is stored as one number. One that may be absent is then zero.
trait Field: Sized {
    fn to_number<'a>(&'a self, names: &mut Names<'a>) -> u64;
    fn from_number(number: u64, names: &[String]) -> Result<Self, Unreadable>;
}

/// A value that is stored as a text among the names.
trait Spelt: Sized {
    fn spelling(&self) -> Cow<'_, str>;
    fn read(text: &str) -> Option<Self>;
}

impl<T: Spelt> Field for T {
    fn to_number<'a>(&'a self, names: &mut Names<'a>) -> u64 {
        names.position_of(self.spelling())
    }

    fn from_number(position: u64, names: &[String]) -> Result<Self, Unreadable> {
        let text = names.get((position as usize).wrapping_sub(1));
        text.and_then(|text| Self::read(text)).ok_or(Unreadable::Damaged)
    }
}

impl<T: Spelt> Field for Option<T> {
    fn to_number<'a>(&'a self, names: &mut Names<'a>) -> u64 {
        self.as_ref().map_or(0, |value| value.to_number(names))
    }

    fn from_number(position: u64, names: &[String]) -> Result<Self, Unreadable> {
        (position != 0).then(|| T::from_number(position, names)).transpose()
    }
}

/// Implements [`Field`] for a type and its option, given how it converts to and from an `i64`.
macro_rules! numeric {
    ($type:ty, $to_integer:expr, $from_integer:expr) => {
        impl Field for $type {
            fn to_number(&self, _: &mut Names) -> u64 {
                $to_integer(*self).cast_unsigned()
            }

            fn from_number(number: u64, _: &[String]) -> Result<Self, Unreadable> {
                Ok($from_integer(number.cast_signed()))
            }
        }

        /// The value is never negative, so it is stored plus one.
        impl Field for Option<$type> {
            fn to_number<'a>(&'a self, names: &mut Names<'a>) -> u64 {
                self.as_ref().map_or(0, |value| value.to_number(names) + 1)
            }

            fn from_number(number: u64, names: &[String]) -> Result<Self, Unreadable> {
                number.checked_sub(1).map(|number| <$type>::from_number(number, names)).transpose()
            }
        }
    };
}

numeric!(i64, i64::from, i64::from);
numeric!(i32, i64::from, |integer| integer as i32);
numeric!(Time, Time::micros, Time::from_micros);

macro_rules! spelt_as_words {
    ($($type:ty)*) => {$(
        impl Spelt for $type {
            fn spelling(&self) -> Cow<'_, str> {
                <&str>::from(self).into()
            }

            fn read(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}

spelt_as_words!(Basis Cause Difference Factor JourneyOutcome Kind Per);

impl Spelt for String {
    fn spelling(&self) -> Cow<'_, str> {
        self.into()
    }

    fn read(text: &str) -> Option<Self> {
        Some(text.into())
    }
}

impl Spelt for IpAddr {
    fn spelling(&self) -> Cow<'_, str> {
        self.to_string().into()
    }

    fn read(text: &str) -> Option<Self> {
        Self::from_str(text).ok()
    }
}

/// The items are words or names of limits, so none has a comma.
impl<T: Spelt> Spelt for Vec<T> {
    fn spelling(&self) -> Cow<'_, str> {
        match &self[..] {
            [only] => only.spelling(),
            items => items.iter().map(T::spelling).join(",").into(),
        }
    }

    fn read(text: &str) -> Option<Self> {
        text.split_terminator(',').map(T::read).collect()
    }
}
