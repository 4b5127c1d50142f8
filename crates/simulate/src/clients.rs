//! The kinds of client that a simulation is made of.

use std::collections::VecDeque;

use headroom_model::route::{Role, Route};
use headroom_model::time::{MINUTE, Micros, SECOND, Time};
use rand::RngExt;

use crate::call::{Call, Caller};
use crate::simulation::{Client, Stage};

/// A stretch of activity that recurs by the clock.
#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    pub every: Micros,
    pub after: Micros,
    pub lasting: Micros,
}

impl Schedule {
    pub const ALWAYS: Self = Self { every: MINUTE, after: 0, lasting: MINUTE };

    pub const fn in_minutes(every: i64, after: i64, lasting: i64) -> Self {
        Self { every: every * MINUTE, after: after * MINUTE, lasting: lasting * MINUTE }
    }

    fn wait_at(self, now: Time) -> Micros {
        let phase = (now.micros() - self.after).rem_euclid(self.every);
        if phase < self.lasting { 0 } else { self.every - phase }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Pace {
    /// A loop with this pause, give or take a little.
    Every(Micros),
    /// Poisson arrivals, this many a minute on average.
    PerMinute(f64),
}

/// Does something again and again while its schedule is on.
pub struct Repeat<Action> {
    pub schedule: Schedule,
    pub pace: Pace,
    pub action: Action,
}

impl<Action: FnMut(&mut Stage) + Send> Client for Repeat<Action> {
    fn act(&mut self, stage: &mut Stage) -> Option<Micros> {
        let asleep = self.schedule.wait_at(stage.now);
        if asleep == 0 {
            (self.action)(stage);
        }
        let pause = match self.pace {
            Pace::Every(pause) => pause as f64 * stage.rng.random_range(0.97..1.03),
            Pace::PerMinute(rate) => -(1.0 - stage.rng.random::<f64>()).ln() * MINUTE as f64 / rate,
        };
        Some(asleep + pause as Micros)
    }
}

/// Makes each call and then waits so long, whatever the answer.
pub struct Script(VecDeque<(Call, Micros)>);

impl Script {
    pub fn new(calls: impl IntoIterator<Item = (Call, Micros)>) -> Self {
        Self(calls.into_iter().collect())
    }
}

impl Client for Script {
    fn act(&mut self, stage: &mut Stage) -> Option<Micros> {
        let (call, wait) = self.0.pop_front()?;
        stage.send(&call).ok();
        Some(wait)
    }
}

/// What a user's device does after a 429.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    GivesUp,
    /// Tries again each second, so many times in all.
    Hammers(u32),
    /// Tries again after `Retry-After`, so many times in all.
    Waits(u32),
}

/// An end user going through one of the policy's flows.
#[derive(Debug)]
pub struct User {
    caller: Caller,
    flow: usize,
    journey: String,
    patience: Patience,
    step: usize,
}

impl User {
    pub const fn new(caller: Caller, flow: usize, journey: String, patience: Patience) -> Self {
        Self { caller, flow, journey, patience, step: 0 }
    }

    /// A step carries the journey's own token and no API key, so it names no tenant.
    fn call(&self, route: &Route) -> Call {
        let segments = route.pattern.split('/').map(|segment| match segment {
            "{journey}" => self.journey.clone(),
            parameter if parameter.starts_with('{') => format!("part_{}", self.step),
            literal => literal.into(),
        });
        let mut call = self.caller.call(route.method.as_deref().unwrap_or("POST"), Vec::from_iter(segments).join("/"));
        call.journey = (!route.pattern.contains("{journey}")).then(|| self.journey.clone());
        if route.role == Some(Role::Step) {
            (call.caller.tenant, call.caller.key) = (None, None);
        }
        call
    }
}

impl Client for User {
    fn act(&mut self, stage: &mut Stage) -> Option<Micros> {
        let policy = stage.policy().clone();
        let steps = &policy.flows[self.flow].steps;
        let Err(retry_after) = stage.send(&self.call(&policy.routes[steps[self.step].route])) else {
            self.step += 1;
            return Some((steps.get(self.step)?.after as f64 * stage.rng.random_range(0.5..1.5)) as Micros);
        };
        let (retries, wait) = match &mut self.patience {
            Patience::GivesUp => return None,
            Patience::Hammers(retries) => (retries, SECOND),
            Patience::Waits(retries) => (retries, Micros::from(retry_after) * SECOND),
        };
        *retries = retries.checked_sub(1)?;
        Some(wait)
    }
}
