//! Situations in which it would be easy to tell someone what is not so.

mod access;
mod evidence;
mod launches;
mod logs;
mod services;
mod tenants;
mod time;
