//! The three kinds of column that a batch has.
//!
//! A column ends at its last value, so a field that no event has costs nothing.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{byte_planes, hex_groups};
use crate::packing::{Unreadable, serialize};
use crate::time::MILLISECOND;

/// How a column is stored: as several sections, because numbers and text compress best apart.
pub(super) trait Column: Sized {
    fn is_empty(&self) -> bool;
    fn write(&self, sections: &mut Vec<Vec<u8>>);
    /// Takes the column from the start of `bytes`, and gives the rest.
    fn read(bytes: &[u8]) -> Result<(Self, &[u8]), Unreadable>;
}

/// Values that repeat. Each is kept once, and each row has its number.
pub(super) struct Dictionary<T: ToOwned + ?Sized> {
    /// For each row, one more than its value's position, or zero if it has no value.
    codes: Vec<u32>,
    values: Vec<T::Owned>,
    /// Finds a value's position while rows are being added.
    positions: HashTable<u32>,
    hasher: RandomState,
}

/// Text that seldom repeats, laid end to end. An empty text is the same as none.
#[derive(Debug, Default)]
pub(super) struct Texts {
    text: String,
    /// For each row, where its text ends.
    ends: Vec<u32>,
}

/// Numbers that rise slowly, which are stored as the steps between them. A row that was given none has a filler.
#[derive(Debug, Default)]
pub(super) struct Rising(Vec<i64>);

impl<T: ToOwned + Hash + Eq + ?Sized> Dictionary<T> {
    #[inline]
    pub fn push(&mut self, row: usize, value: &T) {
        let Self { codes, values, positions, hasher } = self;
        let hash = hasher.hash_one(value);
        let known = positions.find(hash, |&position| values[position as usize].borrow() == value).copied();
        let position = known.unwrap_or_else(|| {
            let position = values.len() as u32;
            values.push(value.to_owned());
            positions.insert_unique(hash, position, |&position| hasher.hash_one(values[position as usize].borrow()));
            position
        });
        pad(codes, row, 0);
        codes.push(position + 1);
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<&T> {
        let position = self.codes.get(row)?.checked_sub(1)?;
        self.values.get(position as usize).map(Borrow::borrow)
    }
}

impl Texts {
    #[inline]
    pub fn push(&mut self, row: usize, text: &str) {
        pad(&mut self.ends, row, self.text.len() as u32);
        self.text.push_str(text);
        self.ends.push(self.text.len().try_into().expect("a batch has far less than 4 GiB of text"));
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<&str> {
        let end = *self.ends.get(row)?;
        let start = self.ends.get(row.wrapping_sub(1)).copied().unwrap_or(0);
        self.text.get(start as usize..end as usize).filter(|text| !text.is_empty())
    }
}

impl Rising {
    #[inline]
    pub fn push(&mut self, row: usize, number: i64) {
        pad(&mut self.0, row, number);
        self.0.push(number);
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<i64> {
        self.0.get(row).copied()
    }
}

/// Fills in the rows before `row` that had no value.
#[inline(always)]
fn pad<T: Copy>(column: &mut Vec<T>, row: usize, filler: T) {
    if column.len() < row {
        column.resize(row, filler);
    }
}

impl<T: ToOwned<Owned: Serialize + DeserializeOwned> + ?Sized> Column for Dictionary<T> {
    fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    fn write(&self, sections: &mut Vec<Vec<u8>>) {
        sections.extend(byte_planes::write(&self.codes));
        sections.push(serialize(&self.values));
    }

    fn read(bytes: &[u8]) -> Result<(Self, &[u8]), Unreadable> {
        let (codes, rest) = byte_planes::read(bytes)?;
        let (values, rest) = postcard::take_from_bytes(rest)?;
        Ok((Self { codes, values, ..Self::default() }, rest))
    }
}

/// Each text is stored as the groups of hex digits that it starts with, and a remainder.
impl Column for Texts {
    fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    fn write(&self, sections: &mut Vec<Vec<u8>>) {
        let (mut group_counts, mut lengths) =
            (Vec::with_capacity(self.ends.len()), Vec::with_capacity(self.ends.len()));
        let (mut groups, mut remainders) = (Vec::new(), Vec::with_capacity(self.text.len()));
        let mut start = 0;
        for &end in &self.ends {
            let text = &self.text.as_bytes()[std::mem::replace(&mut start, end as usize)..end as usize];
            let group_count = hex_groups::decode_leading(text, &mut groups);
            let remainder = &text[group_count * hex_groups::DIGITS..];
            group_counts.push(group_count as u32);
            lengths.push(remainder.len() as u32);
            remainders.extend_from_slice(remainder);
        }
        sections.extend(byte_planes::write(&group_counts).chain(byte_planes::write(&lengths)));
        sections.extend([groups.into_flattened(), remainders]);
    }

    fn read(bytes: &[u8]) -> Result<(Self, &[u8]), Unreadable> {
        let (group_counts, rest) = byte_planes::read(bytes)?;
        let (lengths, mut rest) = byte_planes::read(rest)?;
        let total = |numbers: &[u32]| numbers.iter().map(|&number| number as usize).sum::<usize>();
        let groups = rest.split_off(..total(&group_counts) * hex_groups::BYTES).ok_or(Unreadable::Damaged)?;
        let remainders = rest.split_off(..total(&lengths)).ok_or(Unreadable::Damaged)?;
        let remainders = simdutf8::basic::from_utf8(remainders).map_err(|_| Unreadable::Damaged)?;
        let digits = hex::encode(groups);

        let (mut digits, mut remainders) = (digits.as_str(), remainders);
        let mut text = String::with_capacity(digits.len() + remainders.len());
        let mut ends = Vec::with_capacity(lengths.len());
        for (&group_count, &length) in group_counts.iter().zip(&lengths) {
            move_text(&mut digits, group_count as usize * hex_groups::DIGITS, &mut text)?;
            move_text(&mut remainders, length as usize, &mut text)?;
            ends.push(text.len() as u32);
        }
        Ok((Self { text, ends }, rest))
    }
}

/// Moves so many bytes from the start of `from` to the end of `to`.
#[inline(always)]
fn move_text(from: &mut &str, bytes: usize, to: &mut String) -> Result<(), Unreadable> {
    if bytes > 0 {
        let moved;
        (moved, *from) = from.split_at_checked(bytes).ok_or(Unreadable::Damaged)?;
        to.push_str(moved);
    }
    Ok(())
}

impl Column for Rising {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn write(&self, sections: &mut Vec<Vec<u8>>) {
        // Most logs have whole milliseconds, whose steps are shorter in that unit.
        let has_whole_milliseconds = self.0.iter().all(|number| number % MILLISECOND == 0);
        let unit = if has_whole_milliseconds { MILLISECOND } else { 1 };
        let in_units = self.0.iter().map(|&number| if has_whole_milliseconds { number / MILLISECOND } else { number });
        let mut previous = 0;
        let steps =
            Vec::from_iter(in_units.map(|number| number.wrapping_sub(std::mem::replace(&mut previous, number))));
        sections.extend([serialize(&unit), serialize(&steps)]);
    }

    fn read(bytes: &[u8]) -> Result<(Self, &[u8]), Unreadable> {
        let ((unit, steps), rest): ((i64, Vec<i64>), _) = postcard::take_from_bytes(bytes)?;
        let mut number = 0_i64;
        let numbers = steps.into_iter().map(|step| {
            number = number.wrapping_add(step);
            number.wrapping_mul(unit)
        });
        Ok((Self(numbers.collect()), rest))
    }
}

impl<T: ToOwned + ?Sized> Default for Dictionary<T> {
    fn default() -> Self {
        Self { codes: Vec::new(), values: Vec::new(), positions: HashTable::new(), hasher: RandomState::default() }
    }
}

impl<T: ToOwned + ?Sized> fmt::Debug for Dictionary<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} values in {} rows", self.values.len(), self.codes.len())
    }
}
