//! Traffic for the presets: ordinary tenants, and one example of every cause and factor each hour.

mod messaging;
mod verify;

use std::net::Ipv4Addr;
use std::sync::Arc;

use headroom_model::policy::Policy;
use headroom_model::time::{DAY, MILLISECOND, MINUTE, Time};
use rand::RngExt;

use crate::api::{Api, RetryAfter};
use crate::call::{Call, Caller};
use crate::clients::{Pace, Repeat, Schedule};
use crate::simulation::{Simulation, Stage};

/// As many copies of a cast as have addresses of their own.
pub const MAX_SCALE: u16 = 512;

/// How many visits a day a quiet tenant gets, on average.
const QUIET_VISITS: f64 = 4.0;

/// Makes a quiet tenant's next call.
type Visit = fn(&str, &mut Stage);

/// How large a simulation is.
#[derive(Debug, Clone, Copy)]
pub struct Size {
    /// Copies of the preset's cast, each with its own tenants and servers.
    pub scale: u16,
    /// Further tenants that call now and then: the nth is n times quieter than the first.
    pub quiet_tenants: u32,
}

impl From<u16> for Size {
    fn from(scale: u16) -> Self {
        Self { scale, quiet_tenants: 0 }
    }
}

/// Nothing if there is no such preset.
pub fn preset_traffic(preset: &str, start: Time, size: impl Into<Size>, seed: u64) -> Option<Simulation> {
    let Size { scale, quiet_tenants } = size.into();
    let (retry_after, enter, visit): (_, fn(&mut Cast), Visit) = match preset {
        "verify" => (RetryAfter::WholeWindow, verify::enter, verify::visit),
        "messaging" => (RetryAfter::UntilReset, messaging::enter, messaging::visit),
        _ => return None,
    };
    let mut simulation = Simulation::new(Api::new(Arc::new(Policy::preset(preset)?), retry_after), seed);
    for copy in 0..scale.min(MAX_SCALE) {
        enter(&mut Cast { simulation: &mut simulation, start, copy, members: 0 });
    }
    if quiet_tenants > 0 {
        let tenants = f64::from(quiet_tenants);
        let pace = Pace::PerMinute(tenants * QUIET_VISITS / (DAY / MINUTE) as f64);
        let action = move |stage: &mut Stage| {
            let rank = (tenants + 1.0).powf(stage.rng.random()) as u32;
            visit(&format!("quiet-{rank}"), stage);
        };
        simulation.add(start, Repeat { schedule: Schedule::ALWAYS, pace, action });
    }
    Some(simulation)
}

/// An address in the range that carriers give to their subscribers.
fn any_subscriber(stage: &mut Stage, user_agent: &'static str) -> Caller {
    Caller::new(Ipv4Addr::from_bits(0x6440_0000 + stage.rng.random_range(1..1 << 22)).into(), user_agent)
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
