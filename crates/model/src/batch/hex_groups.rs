//! Ids and hashes are mostly random hex digits. As bytes they take half the room, which zstd is slow to approach.

pub(super) const BYTES: usize = 8;
pub(super) const DIGITS: usize = 2 * BYTES;

/// Decodes each whole group of digits that the text starts with, and gives how many there were.
/// Capitals do not count, since they would come back in lower case.
#[inline]
pub(super) fn decode_leading(text: &[u8], decoded: &mut Vec<[u8; BYTES]>) -> usize {
    // Without an early exit, all of a group's bytes are tested at once.
    let is_hex = |group: &&[u8; DIGITS]| {
        group.iter().fold(true, |so_far, byte| so_far & (byte.is_ascii_digit() | (b'a'..=b'f').contains(byte)))
    };
    let before = decoded.len();
    let leading = text.as_chunks::<DIGITS>().0.iter().take_while(is_hex);
    decoded.extend(leading.map_while(|group| hex::decode_to_array(group).ok()));
    decoded.len() - before
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_groups_of_lower_case_digits_are_taken() {
        let groups_in = |text: &str| decode_leading(text.as_bytes(), &mut Vec::new());
        assert_eq!(groups_in("0123456789abcdef-GRU"), 1);
        assert_eq!(groups_in("0123456789abcdef0123456789abcdef0123"), 2);
        assert_eq!(groups_in("0123456789ABCDEF0123456789abcdef"), 0);
        assert_eq!(groups_in("0123456789abcde"), 0);
    }
}
