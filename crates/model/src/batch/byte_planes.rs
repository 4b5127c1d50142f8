//! Stores small numbers as all their lowest bytes, then all their second bytes, and so on.
//!
//! Bytes of one rank are alike, so they compress well, and a processor moves many at a time.

use crate::packing::{Unreadable, serialize};

/// A section with how many numbers there are and how many bytes the largest has, and then a section for each plane.
pub(super) fn write(numbers: &[u32]) -> impl Iterator<Item = Vec<u8>> {
    let largest = numbers.iter().fold(0, |bits, number| bits | number);
    let width = (u32::BITS - largest.leading_zeros()).div_ceil(8).max(1);
    let plane = |rank: u32| Vec::from_iter(numbers.iter().map(|number| (number >> (8 * rank)) as u8));
    [serialize(&(numbers.len(), width))].into_iter().chain((0..width).map(plane))
}

/// Takes the numbers from the start of `bytes`, and gives the rest.
pub(super) fn read(bytes: &[u8]) -> Result<(Vec<u32>, &[u8]), Unreadable> {
    let ((count, width), mut rest): ((usize, u32), _) = postcard::take_from_bytes(bytes)?;
    let mut next_plane = || rest.split_off(..count).ok_or(Unreadable::Damaged);
    let mut numbers = Vec::from_iter(next_plane()?.iter().copied().map(u32::from));
    for rank in 1..width.min(4) {
        numbers.iter_mut().zip(next_plane()?).for_each(|(number, &byte)| *number |= u32::from(byte) << (8 * rank));
    }
    Ok((numbers, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_take_as_many_planes_as_the_largest_needs() {
        for (numbers, planes) in [([0, 0], 1), ([7, 255], 1), ([256, 7], 2), ([1, u32::MAX], 4)] {
            let sections = Vec::from_iter(write(&numbers));
            assert_eq!(sections.len(), 1 + planes);
            assert_eq!(read(&sections.concat()).unwrap(), (numbers.to_vec(), &[][..]));
        }
    }
}
