//! Looks at 16 bytes of a line at once.

use wide::u8x16;

pub(super) const BYTES: usize = 16;

/// The first bytes, with zeros after the last if there are too few.
#[inline(always)]
pub(super) fn at_start_of(bytes: &[u8]) -> [u8; BYTES] {
    bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; BYTES];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    })
}

/// How many bytes come before the first quote, backslash or control character, or else before the end.
#[inline(always)]
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    loop {
        let window = u8x16::from_array(at_start_of(&bytes[length..]));
        let is = |byte| window.simd_eq(u8x16::splat(byte));
        let is_control = window.min(u8x16::splat(b' ' - 1)).simd_eq(window);
        let stops = (is(b'"') | is(b'\\') | is_control).to_bitmask();
        if stops != 0 {
            return length + stops.trailing_zeros() as usize;
        }
        length += BYTES;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_ends_at_the_same_byte_wherever_the_windows_fall() {
        for length in 0..3 * BYTES {
            for end in ["", "\"", "\\n", "\t", "\u{1f}"] {
                let text = ["é".repeat(length / 2), " ".repeat(length % 2), end.into()].concat();
                assert_eq!(plain_length(text.as_bytes()), length, "{text:?}");
            }
        }
    }
}
