//! A tenant is told of all its 429s, and is blamed only for its own requests.
