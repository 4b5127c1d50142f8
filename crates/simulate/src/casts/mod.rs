//! Traffic for the presets: ordinary tenants, and one example of every cause and factor each hour.

mod messaging;
mod verify;

use std::net::Ipv4Addr;
use std::sync::Arc;

use headroom_engine::{MILLISECOND, Policy, Time};

use crate::{Api, Call, Caller, Pace, Repeat, RetryAfter, Schedule, Simulation, Stage};

/// As many copies of a cast as have addresses of their own.
pub const MAX_SCALE: u16 = 512;

/// `scale` copies of a preset's cast, each with its own tenants and servers, or nothing if there is
/// no such preset.
pub fn preset_traffic(preset: &str, start: Time, scale: u16, seed: u64) -> Option<Simulation> {
    let (retry_after, enter): (_, fn(&mut Cast)) = match preset {
        "verify" => (RetryAfter::WholeWindow, verify::enter),
        "messaging" => (RetryAfter::UntilReset, messaging::enter),
        _ => return None,
    };
    let mut simulation = Simulation::new(Api::new(Arc::new(Policy::preset(preset)?), retry_after), seed);
    for copy in 0..scale.min(MAX_SCALE) {
        enter(&mut Cast { simulation: &mut simulation, start, copy, members: 0 });
    }
    Some(simulation)
}

struct Cast<'a> {
    simulation: &'a mut Simulation,
    start: Time,
    copy: u16,
    members: i64,
}

impl Cast<'_> {
    fn name(&self, name: &str) -> String {
        if self.copy == 0 { name.into() } else { format!("{name}-{}", self.copy) }
    }

    /// A caller in a range reserved for documentation or, for further copies, for benchmarks.
    fn host(&self, host: u8, user_agent: &'static str) -> Caller {
        let [high, low] = self.copy.to_be_bytes();
        let ip =
            if self.copy == 0 { Ipv4Addr::new(203, 0, 113, host) } else { Ipv4Addr::new(198, 18 + high, low, host) };
        Caller::new(ip.into(), user_agent)
    }

    fn repeat(&mut self, schedule: Schedule, pace: Pace, action: impl FnMut(&mut Stage) + Send + 'static) {
        self.members += 1;
        self.simulation.add(self.start + self.members * 37 * MILLISECOND, Repeat { schedule, pace, action });
    }

    /// A job that sends call after call and never looks at the answers.
    fn job(&mut self, schedule: Schedule, pace: Pace, mut call: impl FnMut(&mut Stage) -> Call + Send + 'static) {
        self.repeat(schedule, pace, move |stage| {
            let call = call(stage);
            stage.send(&call).ok();
        });
    }
}
