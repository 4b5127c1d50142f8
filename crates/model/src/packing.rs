//! Turns a value into compact bytes for storage, and back.
//!
//! The bytes are one that gives the format's version, and then a zstd frame with a checksum.

use std::cell::RefCell;
use std::io::{self, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::Decompressor;
use zstd::zstd_safe::{CCtx, CParameter, get_frame_content_size};

/// The version of the storage format. Version 1 was that of release 0.1.0, and did not have this byte.
pub const FORMAT: u8 = 2;
const ZSTD_LEVEL: i32 = 1;
/// A window of 4 MiB holds most blocks whole. zstd is slower once it has to slide the window along.
const WINDOW_LOG: u32 = 22;
/// A shorter section does not repay an entropy table of its own.
const LONG_SECTION_BYTES: usize = 256;
/// Postgres stores no larger value, so a frame that claims more is damaged.
const MOST_BYTES: u64 = 1 << 30;

thread_local! {
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// Why stored bytes could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("stored data is in format {0}, and this release reads format {FORMAT}")]
    OtherFormat(u8),
    #[error("stored data is damaged")]
    Damaged,
}

impl From<postcard::Error> for Unreadable {
    fn from(_: postcard::Error) -> Self {
        Self::Damaged
    }
}

pub fn pack(value: &impl Serialize) -> Vec<u8> {
    compress(&[serialize(value)])
}

pub fn unpack<T: DeserializeOwned>(packed: &[u8]) -> Result<T, Unreadable> {
    Ok(postcard::from_bytes(&decompress(packed)?)?)
}

pub(crate) fn serialize(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data can always be written to memory")
}

/// Compresses the sections as one run of bytes. Each long one is coded apart, since digits and text differ so much.
pub(crate) fn compress(sections: &[Vec<u8>]) -> Vec<u8> {
    let write = |context: &mut CCtx<'static>| -> io::Result<Vec<u8>> {
        let mut frame = zstd::Encoder::with_context(vec![FORMAT], context);
        frame.set_parameter(CParameter::CompressionLevel(ZSTD_LEVEL))?;
        frame.window_log(WINDOW_LOG)?;
        frame.include_checksum(true)?;
        frame.set_pledged_src_size(Some(sections.iter().map(|section| section.len() as u64).sum()))?;
        for section in sections {
            frame.write_all(section)?;
            if section.len() >= LONG_SECTION_BYTES {
                frame.flush()?;
            }
        }
        frame.finish()
    };
    COMPRESSOR.with_borrow_mut(write).expect("compressing in memory cannot fail")
}

pub(crate) fn decompress(packed: &[u8]) -> Result<Vec<u8>, Unreadable> {
    let (&format, frame) = packed.split_first().ok_or(Unreadable::Damaged)?;
    if format != FORMAT {
        return Err(Unreadable::OtherFormat(format));
    }
    let size = get_frame_content_size(frame).ok().flatten();
    let size = size.filter(|&size| size <= MOST_BYTES).ok_or(Unreadable::Damaged)?;
    DECOMPRESSOR.with_borrow_mut(|context| context.decompress(frame, size as usize)).map_err(|_| Unreadable::Damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_flipped_bit_gives_another_value() {
        let value = Vec::from_iter((0..300_u32).map(|n| n * n));
        let packed = pack(&value);
        assert_eq!(unpack::<Vec<u32>>(&packed).unwrap(), value);
        for bit in 0..8 * packed.len() {
            let mut damaged = packed.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(unpack::<Vec<u32>>(&damaged).ok().is_none_or(|read| read == value), "bit {bit}");
        }
    }
}
