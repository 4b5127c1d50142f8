//! A named pattern of requests, and the limits that guard it.

use std::fmt;

use serde::Deserialize;

/// A limit's position in its policy, so a lower one is checked earlier.
pub type LimitId = usize;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    pub name: String,
    /// `None` matches every method.
    pub method: Option<String>,
    pub pattern: String,
    pub role: Option<Role>,
    /// The limits that a request on this route meets, in order.
    pub limits: Vec<LimitId>,
    pub honours_idempotency: bool,
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.method.as_deref().unwrap_or("*"), self.pattern)
    }
}

/// The part that a route plays in a journey.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Start,
    Step,
    Finish,
    Status,
}
