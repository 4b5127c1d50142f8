//! One function for each thing that a user asks. Pages, JSON and commands all call these, and so agree.

#[macro_use]
pub mod text;

pub mod alerts;
pub mod links;
pub mod planning;
pub mod portal;
pub mod support;
