//! Tells from its name whether a field holds a secret.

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
