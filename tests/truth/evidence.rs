//! A verdict, cause or factor stands only if nothing in the log contradicts it.
