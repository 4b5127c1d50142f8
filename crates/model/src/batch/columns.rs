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

use crate::packing::{Unreadable, serialize};
use crate::time::MILLISECOND;

/// How a column is stored: as two sections, because numbers and text compress best apart.
pub(super) trait Column: Sized {
    fn is_empty(&self) -> bool;
    fn write(&self) -> [Vec<u8>; 2];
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

    fn write(&self) -> [Vec<u8>; 2] {
        [serialize(&self.codes), serialize(&self.values)]
    }

    fn read(bytes: &[u8]) -> Result<(Self, &[u8]), Unreadable> {
        let ((codes, values), rest) = postcard::take_from_bytes(bytes)?;
        Ok((Self { codes, values, ..Self::default() }, rest))
    }
}

impl Column for Texts {
    fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    fn write(&self) -> [Vec<u8>; 2] {
        let mut start = 0;
        let lengths = Vec::from_iter(self.ends.iter().map(|&end| end - std::mem::replace(&mut start, end)));
        [serialize(&lengths), serialize(&self.text)]
    }

    fn read(bytes: &[u8]) -> Result<(Self, &[u8]), Unreadable> {
        let ((lengths, text), rest): ((Vec<u32>, String), _) = postcard::take_from_bytes(bytes)?;
        let mut end = 0_u32;
        let ends = lengths.into_iter().map(|length| {
            end = end.wrapping_add(length);
            end
        });
        Ok((Self { text, ends: ends.collect() }, rest))
    }
}

impl Column for Rising {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn write(&self) -> [Vec<u8>; 2] {
        // Most logs have whole milliseconds, whose steps are shorter in that unit.
        let has_whole_milliseconds = self.0.iter().all(|number| number % MILLISECOND == 0);
        let unit = if has_whole_milliseconds { MILLISECOND } else { 1 };
        let in_units = self.0.iter().map(|&number| if has_whole_milliseconds { number / MILLISECOND } else { number });
        let mut previous = 0;
        let steps =
            Vec::from_iter(in_units.map(|number| number.wrapping_sub(std::mem::replace(&mut previous, number))));
        [serialize(&unit), serialize(&steps)]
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
