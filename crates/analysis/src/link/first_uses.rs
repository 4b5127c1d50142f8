//! Finds the call that a request met under its idempotency key.

use foldhash::HashMap;
use headroom_model::policy::Idempotency;
use headroom_model::request::Request;
use headroom_model::time::{MILLISECOND, Micros, SECOND, Time};

/// Whole seconds and jitter can stamp a call up to this much after the retry that met it.
pub(super) const STAMP_ERROR: Micros = SECOND;
/// How many calls back to look for one still running. It keeps a flood on one key linear.
const RECENT_USES: usize = 16;

/// The call that an idempotency hit collided with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct FirstUse {
    pub ts: Time,
    pub id: Option<String>,
    pub method: Option<String>,
    pub path: String,
    pub body_hash: Option<String>,
    pub duration: Micros,
    pub status: u16,
}

/// The calls that ran under some keys in one stretch of traffic, by key and owner. It outlasts the traffic, so a key
/// that collides for hours has its first minute read once.
#[derive(Debug, Default)]
pub struct FirstUses(HashMap<String, HashMap<String, Uses>>);

/// In order of time.
#[derive(Debug, Default)]
struct Uses {
    successes: Vec<FirstUse>,
    failures: Vec<FirstUse>,
    /// Those of the failures whose answer the API may have kept.
    kept_failures: Vec<FirstUse>,
}

impl FirstUses {
    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// Takes the calls under `keys` from `requests`, which must be the same each time.
    pub fn learn<'a>(
        &mut self,
        keys: impl IntoIterator<Item = String>,
        rules: &Idempotency,
        requests: impl IntoIterator<Item = &'a Request<'a>>,
    ) {
        let mut fresh =
            HashMap::<_, HashMap<String, Uses>>::from_iter(keys.into_iter().map(|key| (key, HashMap::default())));
        if fresh.is_empty() {
            return;
        }
        for request in requests {
            let by_owner = request.idempotency_key().and_then(|key| fresh.get_mut(key));
            if let Some(by_owner) = by_owner.filter(|_| rules.ran(request) && rules.key_of(request).is_some()) {
                let uses = by_owner.entry(rules.owner_of(request).into()).or_default();
                let call = FirstUse::new(request);
                if request.is_success() {
                    uses.successes.push(call);
                } else {
                    uses.kept_failures.extend(rules.may_keep(call.status).then(|| call.clone()));
                    uses.failures.push(call);
                }
            }
        }
        self.0.extend(fresh);
    }

    /// The call that a request at `ts` met: a kept success, or a failure that was still running.
    /// The times as logged are tried before any error in them is allowed for.
    pub(super) fn met(&self, key: &str, owner: &str, ts: Time, kept: Micros) -> Option<&FirstUse> {
        let Uses { successes, failures, .. } = self.0.get(key)?.get(owner)?;
        [0, STAMP_ERROR].into_iter().find_map(|error| {
            let success = successes.get(successes.partition_point(|call| call.ts < ts - kept));
            let started = &failures[..failures.partition_point(|call| call.ts <= ts + error)];
            let running = || started.iter().rev().take(RECENT_USES).find(|call| ts < call.ts + call.duration + error);
            success.filter(|call| call.ts <= ts + error).or_else(running)
        })
    }

    /// The earliest failure whose answer may still have been kept at `ts`.
    pub(super) fn kept_failure(&self, key: &str, owner: &str, ts: Time, kept: Micros) -> Option<&FirstUse> {
        let failures = &self.0.get(key)?.get(owner)?.kept_failures;
        failures.get(failures.partition_point(|call| call.ts < ts - kept)).filter(|call| call.ts <= ts)
    }
}

impl FirstUse {
    fn new(request: &Request) -> Self {
        let event = request.event();
        Self {
            ts: event.ts,
            id: event.id.map(String::from),
            method: event.method.map(String::from),
            path: event.path.into(),
            body_hash: event.body_hash.map(String::from),
            duration: event.duration_ms.map_or(0, |ms| Micros::from(ms) * MILLISECOND),
            status: event.status,
        }
    }
}
