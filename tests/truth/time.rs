//! A time is understood and shown back, or questioned.
