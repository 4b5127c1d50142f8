//! Identity providers and Postgres hosts work as their makers describe them.
