//! The planner, against arithmetic and against a simulation that shares no code with it.

mod agreement;
mod answers;
mod files;
mod oracle;

use headroom_model::policy::Policy;
use headroom_simulate::planner::{Forecast, Launch, Plan};

fn verify() -> Policy {
    Policy::preset("verify").unwrap()
}

/// Semicolons stand for line ends.
fn launch(policy: &Policy, keys: &str) -> Launch {
    Launch::from_toml(&keys.replace(';', "\n"), policy).unwrap()
}

fn forecast(policy: &Policy, keys: &str) -> Forecast {
    Forecast::of(policy, &launch(policy, keys)).unwrap()
}

fn plan(policy: &Policy, keys: &str) -> Plan {
    Plan::of(policy, &launch(policy, keys)).unwrap()
}
