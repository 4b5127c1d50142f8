//! Tells what may be a secret, and what is kept of one.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

const PREFIX: &str = "fp_";
const FINGERPRINT_BYTES: usize = 8;
const SCHEMES: [&str; 5] = ["Bearer", "Basic", "Token", "ApiKey", "Api-Key"];
/// A name that a person chose is seldom longer, and a generated secret seldom as short.
pub(crate) const LONGEST_PLAIN_NAME: usize = 20;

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

pub(crate) fn is_fingerprint(text: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    text.strip_prefix(PREFIX).is_some_and(|digits| digits.len() == 2 * FINGERPRINT_BYTES && is_hex(digits))
}

fn split_scheme(text: &str) -> Option<(&str, &str)> {
    let (scheme, secret) = text.split_once(' ')?;
    SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme)).then(|| (scheme, secret.trim_ascii()))
}

/// Whether a value gives itself away, whatever its field is called.
#[inline]
pub(crate) fn looks_secret(text: &str) -> bool {
    let starts_so = |start: &str| text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start));
    text.len() > LONGEST_PLAIN_NAME && ["sk_", "sk-", "Bearer ", "eyJhbGci"].into_iter().any(starts_so)
}

/// Whether a header, parameter or field of this name holds a secret. `api_key_id` only names one.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let name = squashed(name);
    let has_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let ends_in_any = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
    if has_any(&["authorization", "cookie", "session", "secret", "passw", "bearer"]) {
        return true;
    }
    let is_harmless = name == "key" || has_any(&["idempoten", "routekey"]) || ends_in_any(&["id", "name"]);
    !is_harmless
        && (has_any(&["apikey", "token", "jwt", "signature", "credential", "assertion"])
            || ends_in_any(&["key", "auth", "authentication"]))
}

/// Letters and digits alone, so that `API Key`, `apiKey` and `api_key` are one name.
pub(crate) fn squashed(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
