//! Tells an API key's secret from its id, and makes the fingerprint that is kept of a secret.
//!
//! Logs, policies and searches all name keys. They agree because each goes through [`key_as_kept`].

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

const PREFIX: &str = "fp_";
const FINGERPRINT_BYTES: usize = 8;
const SCHEMES: [&str; 5] = ["Bearer", "Basic", "Token", "ApiKey", "Api-Key"];
/// A name that a person chose is seldom longer, and a generated secret seldom as short.
pub const LONGEST_PLAIN_NAME: usize = 20;

/// A key with this much randomness could be a secret: 18 hex digits, or 13 letters and digits in both cases.
/// An id has less, since it need only be unique.
const SECRET_BITS: f64 = 72.0;
/// No shorter text holds that much.
const SHORTEST_SECRET: usize = 13;
const SHORTEST_WORD: usize = 3;
const LONGEST_WORD: usize = 15;
/// As in `mobile2027`.
const MOST_DIGITS_AFTER_WORDS: usize = 4;

/// `fp_` and the first 16 hex digits of the secret's SHA-256. A key has one fingerprint whether it
/// came bare, as a bearer token or as a Basic user.
pub fn fingerprint(secret: &str) -> String {
    if is_fingerprint(secret) {
        return secret.into();
    }
    let (scheme, secret) = split_scheme(secret).unwrap_or(("", secret));
    let basic = scheme.eq_ignore_ascii_case("Basic").then(|| BASE64_STANDARD.decode(secret).ok()).flatten();
    let secret = basic.as_deref().map_or(secret.as_bytes(), |pair| pair.strip_suffix(b":").unwrap_or(pair));
    let mut digits = [0; 2 * FINGERPRINT_BYTES];
    hex::encode_to_slice(&Sha256::digest(secret)[..FINGERPRINT_BYTES], &mut digits).expect("the sizes agree");
    [PREFIX, str::from_utf8(&digits).expect("hex is ASCII")].concat()
}

pub fn is_fingerprint(text: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    text.strip_prefix(PREFIX).is_some_and(|digits| digits.len() == 2 * FINGERPRINT_BYTES && is_hex(digits))
}

/// An API key as Headroom stores and shows it: an id as it is, and anything that could be a secret as its fingerprint.
#[inline]
pub fn key_as_kept(key: &str) -> Cow<'_, str> {
    if is_plainly_secret(key) || could_be_secret(key) { fingerprint(key).into() } else { key.into() }
}

/// Whether a value gives itself away, whatever its field is called. This is the only test for a tenant,
/// whose id is often as random as a secret.
#[inline]
pub fn is_plainly_secret(text: &str) -> bool {
    let starts_so = |start: &str| text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start));
    text.len() > LONGEST_PLAIN_NAME && ["sk_", "sk-", "Bearer ", "eyJhbGci"].into_iter().any(starts_so)
}

fn split_scheme(text: &str) -> Option<(&str, &str)> {
    let (scheme, secret) = text.split_once(' ')?;
    SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme)).then(|| (scheme, secret.trim_ascii()))
}

/// Whether its parts that are not words hold enough randomness between them. Gateways name their credentials by UUID.
fn could_be_secret(key: &str) -> bool {
    if key.len() < SHORTEST_SECRET || is_uuid(key) {
        return false;
    }
    let parts = key.split(|letter: char| !letter.is_ascii_alphanumeric());
    let bits: f64 = parts.filter(|part| !is_words(part)).map(random_bits).sum();
    bits >= SECRET_BITS
}

fn is_uuid(text: &str) -> bool {
    let groups = text.split('-');
    groups.clone().map(str::len).eq([8, 4, 4, 4, 12])
        && groups.flat_map(str::bytes).all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a person could have written it: `billing`, `PROD`, `mobileAppV2` or `MobileApp2027`.
fn is_words(part: &str) -> bool {
    let letters = part.trim_end_matches(|letter: char| letter.is_ascii_digit()).as_bytes();
    if part.len() - letters.len() > MOST_DIGITS_AFTER_WORDS {
        return false;
    }
    if letters.iter().all(u8::is_ascii_uppercase) {
        return is_word(letters);
    }
    let without_version = letters.strip_suffix(b"V").unwrap_or(letters);
    without_version.chunk_by(|_, next| next.is_ascii_lowercase()).all(is_word)
}

/// A short word that fails this test costs nothing, since it adds only a few bits.
fn is_word(letters: &[u8]) -> bool {
    let has_vowel = letters.iter().any(|letter| b"aeiouy".contains(&letter.to_ascii_lowercase()));
    has_vowel && letters.iter().all(u8::is_ascii_alphabetic) && (SHORTEST_WORD..=LONGEST_WORD).contains(&letters.len())
}

/// What it would hold if it were drawn at random from the kinds of character that it has.
fn random_bits(part: &str) -> f64 {
    let has = |is_kind: fn(&u8) -> bool| part.as_bytes().iter().any(is_kind);
    if !has(u8::is_ascii_alphabetic) {
        // Zeros that pad a serial number are not random.
        return part.trim_start_matches('0').len() as f64 * 10_f64.log2();
    }
    let alphabet: u8 = if part.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        16
    } else if has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase) {
        62
    } else {
        36
    };
    part.len() as f64 * f64::from(alphabet).log2()
}
