//! Who gets in, and what they can see once in.

mod accounts;
mod credentials;
mod neighbours;
mod provider;
mod routes;
