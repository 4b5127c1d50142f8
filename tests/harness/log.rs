//! Builds logs by calling a simulated API, and analyses them in memory.

use std::sync::Arc;

use headroom_analysis::draft::Findings;
use headroom_formats::chunks::Chunks;
use headroom_formats::source::Source;
use headroom_model::batch::Batches;
use headroom_model::event::Event;
use headroom_model::findings::{Hit, Usage};
use headroom_model::policy::Policy;
use headroom_model::time::{MILLISECOND, MINUTE, Time};
use headroom_pipeline::analyse;
use headroom_simulate::api::{Api, RetryAfter};
use headroom_simulate::call::{Call, Caller};
use headroom_simulate::scenarios::preset_traffic;
use headroom_store::blocks::Block;
use serde_json::{Value, json};

use super::ndjson;

/// A time of day on 1 January 2027, such as `12:04:59.5`.
pub fn at(clock: &str) -> Time {
    format!("2027-01-01T{clock}Z").parse().unwrap()
}

pub fn phone(ip: &str) -> Caller {
    Caller::new(ip.parse().unwrap(), "test")
}

/// Calls must be made in order of time.
pub struct Log {
    api: Api,
    pub events: Vec<Value>,
}

impl Log {
    pub fn of(preset: &str) -> Self {
        Self::under(Policy::preset(preset).unwrap())
    }

    pub fn under(policy: Policy) -> Self {
        let retry_after = if policy.fixed { RetryAfter::WholeWindow } else { RetryAfter::UntilReset };
        Self { api: Api::new(Arc::new(policy), retry_after), events: Vec::new() }
    }

    /// Gives the status that the call got.
    pub fn send(&mut self, ts: Time, call: &Call) -> u16 {
        let id = format!("{:016x}-GRU", 0xa000_0000_0000_0000 + self.events.len());
        let event = self.api.answer(Event { ts, id: Some(&id), ..call.event() }).event;
        self.events.push(json!(event));
        event.status
    }

    /// Sends `count` calls `gap_ms` apart, and gives how many of them a limit refused.
    pub fn burst(&mut self, from: Time, count: i64, gap_ms: i64, call: impl Fn(i64) -> Call) -> usize {
        (0..count).filter(|&n| self.send(from + n * gap_ms * MILLISECOND, &call(n)) == 429).count()
    }

    pub fn last_id(&self) -> String {
        self.events.last().unwrap()["id"].as_str().unwrap().into()
    }

    /// As a log that does not record these fields would have it.
    pub fn without(mut self, fields: &[&str]) -> Self {
        for event in &mut self.events {
            event.as_object_mut().unwrap().retain(|field, _| !fields.contains(&field.as_str()));
        }
        self
    }

    pub fn text(&self) -> String {
        ndjson(&self.events)
    }

    pub async fn findings(&self) -> Vec<Findings> {
        findings(self.api.policy().clone(), &self.text()).await
    }

    pub async fn hits(&self) -> Vec<Hit> {
        self.findings().await.into_iter().flat_map(|found| found.linked.hits).collect()
    }

    pub async fn usage(&self) -> Vec<Usage<'static>> {
        self.findings().await.leak().iter().flat_map(Findings::usage).collect()
    }
}

pub async fn findings(policy: Arc<Policy>, log: &str) -> Vec<Findings> {
    analyse::in_memory(policy, blocks(log)).await.unwrap()
}

pub fn blocks(log: &str) -> Vec<Block> {
    let mut batch = Batches::default();
    for chunk in Chunks::of_file(log.as_bytes(), &Source::native()) {
        assert_eq!(chunk.unwrap().decode(|event| batch.add(event)).first_rejections(), []);
    }
    Block::all_of(batch)
}

/// The demo's traffic. Each 429 has the limit that really refused it in `truth`, which readers ignore.
pub fn simulated(preset: &str, from: Time, minutes: i64, seed: u64) -> Vec<Value> {
    let (policy, mut events) = (Policy::preset(preset).unwrap(), Vec::new());
    preset_traffic(preset, from, 1, seed).unwrap().run_until(from + minutes * MINUTE, |answer| {
        let mut event = json!(answer.event);
        event["truth"] = json!(answer.refused.map(|refused| &policy.limits[refused.limit].name));
        events.push(event);
    });
    events
}
