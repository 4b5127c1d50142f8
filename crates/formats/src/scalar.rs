//! A JSON value read as the type that a field needs. Loggers quote numbers, and number tenants.

use std::borrow::Cow;
use std::fmt;

use bumpalo::Bump;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::Reason;
use crate::fields::{invalid, present};

#[derive(Debug, Default)]
pub(crate) enum Scalar<'a> {
    #[default]
    Null,
    Flag(bool),
    Whole(u64),
    Real(f64),
    Text(Cow<'a, str>),
    Compound,
}

impl<'a> Scalar<'a> {
    #[inline(always)]
    pub fn text(&self, field: &'static str, arena: &'a Bump) -> Result<Option<&'a str>, Reason> {
        Ok(match self {
            Self::Null => None,
            Self::Text(Cow::Borrowed(text)) => present(text),
            // Only an escape can smuggle a NUL past the check on the line.
            Self::Text(Cow::Owned(text)) if text.contains('\0') => return Err(Reason::Nul),
            Self::Text(Cow::Owned(text)) => present(arena.alloc_str(text)),
            Self::Whole(number) => Some(arena.alloc_str(&number.to_string())),
            _ => return Err(invalid(field, "text")),
        })
    }

    /// The same value with any quotes around a number removed, and a blank as null.
    pub fn unquoted(&self) -> Option<Self> {
        let Self::Text(text) = self else { return None };
        let Some(text) = present(text) else { return Some(Self::Null) };
        text.parse().map(Self::Whole).ok().or_else(|| text.parse().map(Self::Real).ok())
    }

    /// Rounds up. A negative number is how some gateways say that they have none.
    #[inline]
    pub fn amount<T: TryFrom<u64>>(&self, field: &'static str) -> Result<Option<T>, Reason> {
        let not_a_number = invalid(field, "a number in range");
        let whole = match *self {
            Self::Null | Self::Real(..0.0) => return Ok(None),
            Self::Whole(whole) => whole,
            Self::Real(real) if real.is_finite() => real.ceil() as u64,
            _ => return self.unquoted().ok_or(not_a_number)?.amount(field),
        };
        T::try_from(whole).map(Some).map_err(|_| not_a_number)
    }

    pub fn flag(&self, field: &'static str) -> Result<Option<bool>, Reason> {
        let not_a_flag = invalid(field, "true or false");
        match self {
            Self::Flag(flag) => Ok(Some(*flag)),
            Self::Text(text) if text.eq_ignore_ascii_case("true") => Ok(Some(true)),
            Self::Text(text) if text.eq_ignore_ascii_case("false") => Ok(Some(false)),
            _ => match self.amount::<u8>(field) {
                Ok(bit @ (None | Some(0 | 1))) => Ok(bit.map(|bit| bit == 1)),
                _ => Err(not_a_flag),
            },
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Scalar<'a> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor)
    }
}

struct ScalarVisitor;

impl<'de> Visitor<'de> for ScalarVisitor {
    type Value = Scalar<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Scalar::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Scalar::Flag(flag))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Scalar::Whole(number))
    }

    fn visit_i64<E>(self, negative: i64) -> Result<Self::Value, E> {
        Ok(Scalar::Real(negative as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Scalar::Real(number))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(Cow::Owned(text.into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Scalar::Compound)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_map(entries).map(|_| Scalar::Compound)
    }
}
