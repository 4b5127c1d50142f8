//! The kinds of column that a block has: how each is built, stored and read.

use std::net::IpAddr;

use arrow_array::builder::{ArrayBuilder, BinaryBuilder, PrimitiveBuilder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type, UInt32Type};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, BinaryArray, Int32Array, PrimitiveArray, StringArray};
use arrow_schema::DataType;
use parquet::basic::Encoding;

pub(super) trait Kind {
    type Value<'a>;
    type Builder: ArrayBuilder;
    type Array;
    const TYPE: DataType;
    /// For values that rarely repeat, where a dictionary would cost time and save nothing.
    const ENCODING: Option<Encoding> = None;

    fn builder() -> Self::Builder;
    fn push(builder: &mut Self::Builder, value: Option<Self::Value<'_>>);
    fn open(decoded: &ArrayRef) -> Option<Self::Array>;
    fn get(array: &Self::Array, row: usize) -> Option<Self::Value<'_>>;

    fn decoded_type() -> DataType {
        Self::TYPE
    }
}

/// Text that rarely repeats.
pub(super) struct Text;
/// Text that often does. It is read without being copied out of its dictionary.
pub(super) struct Word;
pub(super) struct Address;
pub(super) struct Primitive<T, const RISES: bool>(T);
pub(super) type Rising = Primitive<Int64Type, true>;
pub(super) type Large = Primitive<Int64Type, false>;
pub(super) type Small = Primitive<UInt32Type, false>;

impl Kind for Text {
    type Value<'a> = &'a str;
    type Builder = StringBuilder;
    type Array = StringArray;
    const TYPE: DataType = DataType::Utf8;
    const ENCODING: Option<Encoding> = Some(Encoding::DELTA_LENGTH_BYTE_ARRAY);

    fn builder() -> StringBuilder {
        StringBuilder::with_capacity(0, 0)
    }

    #[inline]
    fn push(builder: &mut StringBuilder, text: Option<&str>) {
        builder.append_option(text);
    }

    fn open(decoded: &ArrayRef) -> Option<StringArray> {
        decoded.as_string_opt().cloned()
    }

    #[inline]
    fn get(array: &StringArray, row: usize) -> Option<&str> {
        array.is_valid(row).then(|| array.value(row))
    }
}

impl Kind for Word {
    type Value<'a> = &'a str;
    type Builder = StringBuilder;
    type Array = (Int32Array, StringArray);
    const TYPE: DataType = DataType::Utf8;

    fn builder() -> StringBuilder {
        Text::builder()
    }

    #[inline]
    fn push(builder: &mut StringBuilder, word: Option<&str>) {
        Text::push(builder, word);
    }

    fn open(decoded: &ArrayRef) -> Option<Self::Array> {
        let dictionary = decoded.as_dictionary_opt::<Int32Type>()?;
        Some((dictionary.keys().clone(), Text::open(dictionary.values())?))
    }

    #[inline]
    fn get((keys, words): &Self::Array, row: usize) -> Option<&str> {
        keys.is_valid(row).then(|| words.value(keys.value(row) as usize))
    }

    fn decoded_type() -> DataType {
        DataType::Dictionary(DataType::Int32.into(), Self::TYPE.into())
    }
}

impl Kind for Address {
    type Value<'a> = IpAddr;
    type Builder = BinaryBuilder;
    type Array = BinaryArray;
    const TYPE: DataType = DataType::Binary;

    fn builder() -> BinaryBuilder {
        BinaryBuilder::with_capacity(0, 0)
    }

    #[inline]
    fn push(builder: &mut BinaryBuilder, ip: Option<IpAddr>) {
        match ip {
            Some(IpAddr::V4(ip)) => builder.append_value(ip.octets()),
            Some(IpAddr::V6(ip)) => builder.append_value(ip.octets()),
            None => builder.append_null(),
        }
    }

    fn open(decoded: &ArrayRef) -> Option<BinaryArray> {
        decoded.as_binary_opt().cloned()
    }

    #[inline]
    fn get(array: &BinaryArray, row: usize) -> Option<IpAddr> {
        let octets = array.is_valid(row).then(|| array.value(row))?;
        <[u8; 4]>::try_from(octets).map(IpAddr::from).or_else(|_| <[u8; 16]>::try_from(octets).map(IpAddr::from)).ok()
    }
}

impl<T: ArrowPrimitiveType, const RISES: bool> Kind for Primitive<T, RISES> {
    type Value<'a> = T::Native;
    type Builder = PrimitiveBuilder<T>;
    type Array = PrimitiveArray<T>;
    const TYPE: DataType = T::DATA_TYPE;
    const ENCODING: Option<Encoding> = if RISES { Some(Encoding::DELTA_BINARY_PACKED) } else { None };

    fn builder() -> PrimitiveBuilder<T> {
        PrimitiveBuilder::with_capacity(0)
    }

    #[inline]
    fn push(builder: &mut PrimitiveBuilder<T>, number: Option<T::Native>) {
        builder.append_option(number);
    }

    fn open(decoded: &ArrayRef) -> Option<PrimitiveArray<T>> {
        decoded.as_primitive_opt().cloned()
    }

    #[inline]
    fn get(array: &PrimitiveArray<T>, row: usize) -> Option<T::Native> {
        array.is_valid(row).then(|| array.value(row))
    }
}
