//! The spellings of a request id.

use std::borrow::Cow;

/// The hex digits of a Cloudflare Ray ID. A dash and a data centre's three letters may follow them.
const RAY_ID_DIGITS: usize = 16;

/// What every spelling of one id comes to: it is in lower case, and a Ray ID has no data centre.
pub fn plain(id: &str) -> Cow<'_, str> {
    let id = ray_id_digits(id).unwrap_or(id);
    if id.bytes().any(|byte| byte.is_ascii_uppercase()) { id.to_ascii_lowercase().into() } else { id.into() }
}

fn ray_id_digits(id: &str) -> Option<&str> {
    let (digits, suffix) = id.split_at_checked(RAY_ID_DIGITS)?;
    let data_centre = suffix.strip_prefix('-')?;
    let is_data_centre = data_centre.len() == 3 && data_centre.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_data_centre && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_ray_id_loses_its_suffix() {
        assert_eq!(plain("8F3A0C1D2E4B5A69-GRU"), "8f3a0c1d2e4b5a69");
        assert_eq!(plain("request-of-order-ABC"), "request-of-order-abc");
    }
}
