//! Remembers how the members of a log's objects open.
//!
//! An opening is all from the end of one value to the start of the next, such as `,"status":`. The parser reads each
//! once. After that, the same bytes in the same place must mean the same.

use super::window;
use crate::record::Slot;

const BUCKETS: usize = 128;
/// A log whose names are all different must not make the search long.
const MOST_IN_A_BUCKET: u8 = 8;
/// An opening is sorted into its bucket by so many bytes. Few are shorter, and those are only parsed more often.
const HASHED_BYTES: u32 = 6;

/// Where in a line an opening stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    /// The object that it is in.
    pub parent: Slot,
    /// If so, it starts with the object's brace, and not with a comma.
    pub is_first: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Opening {
    /// In bytes.
    pub length: usize,
    /// Where its value goes, if the source names it.
    pub slot: Option<Slot>,
}

pub(in crate::decoders) struct Openings<'a> {
    known: Vec<Known<'a>>,
    /// For each bucket, how many it has and the position of the latest.
    buckets: [(u8, u16); BUCKETS],
}

struct Known<'a> {
    /// Its first 16 bytes, and ones where it has them.
    head: u128,
    mask: u128,
    /// Any further bytes.
    tail: &'a [u8],
    place: Place,
    opening: Opening,
    /// The position of the one before it in its bucket.
    earlier: u16,
}

impl Default for Openings<'_> {
    fn default() -> Self {
        Self { known: Vec::new(), buckets: [(0, u16::MAX); BUCKETS] }
    }
}

impl<'a> Openings<'a> {
    /// The known opening that `text` starts with.
    #[inline(always)]
    pub(super) fn find(&self, place: Place, text: &str) -> Option<Opening> {
        let (bytes, head) = (text.as_bytes(), head_of(text));
        let (_, mut position) = self.buckets[bucket(place, head)];
        loop {
            let known = self.known.get(usize::from(position))?;
            let has_tail = || known.tail.is_empty() || bytes[window::BYTES..].starts_with(known.tail);
            if head & known.mask == known.head && known.place == place && has_tail() {
                return Some(known.opening);
            }
            position = known.earlier;
        }
    }

    pub(super) fn add(&mut self, place: Place, text: &'a str, slot: Option<Slot>) {
        let head = head_of(text);
        let (count, latest) = &mut self.buckets[bucket(place, head)];
        if *count == MOST_IN_A_BUCKET || text.len() < HASHED_BYTES as usize {
            return;
        }
        let missing_bytes = window::BYTES.saturating_sub(text.len());
        self.known.push(Known {
            head,
            mask: u128::MAX >> (8 * missing_bytes),
            tail: text.as_bytes().get(window::BYTES..).unwrap_or_default(),
            place,
            opening: Opening { length: text.len(), slot },
            earlier: *latest,
        });
        (*count, *latest) = (*count + 1, self.known.len() as u16 - 1);
    }
}

#[inline(always)]
fn head_of(text: &str) -> u128 {
    u128::from_le_bytes(window::at_start_of(text.as_bytes()))
}

#[inline(always)]
const fn bucket(place: Place, head: u128) -> usize {
    // Fibonacci hashing: the highest bits of the product depend on all the others.
    let hashed_bytes = (head as u64) << (u64::BITS - 8 * HASHED_BYTES);
    let product = (hashed_bytes ^ place.parent as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (product >> (u64::BITS - BUCKETS.ilog2())) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACE: Place = Place { parent: 0, is_first: false };

    #[test]
    fn an_opening_is_found_only_whole_and_in_its_place() {
        let mut openings = Openings::default();
        openings.add(PLACE, r#","idempotency_key_a":"#, Some(1));
        openings.add(PLACE, r#","idempotency_key_b":"#, Some(2));
        let slot = |place, text| openings.find(place, text).and_then(|opening| opening.slot);
        assert_eq!(slot(PLACE, r#","idempotency_key_a":1}"#), Some(1));
        assert_eq!(slot(PLACE, r#","idempotency_key_c":1}"#), None);
        assert_eq!(slot(PLACE, r#","idempotency_ke"#), None);
        assert_eq!(slot(Place { is_first: true, ..PLACE }, r#","idempotency_key_a":1}"#), None);
    }
}
