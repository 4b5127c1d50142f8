//! Identity providers and Postgres hosts work as their makers describe them.

mod managed_postgres;
mod postgres;
mod single_sign_on;
