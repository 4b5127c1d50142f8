//! A launch as the fields of a form, which are also the planner's address.
//!
//! Fields have the names of the launch file's keys, but shares are percentages, and a choice says which of
//! the others count: a form sends its hidden fields too.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use headroom_model::policy::Policy;
use headroom_simulate::planner::{Arrivals, Flaw, Launch, Mistake};
use headroom_store::now;
use headroom_store::read::StaffReader;

/// Comes before a flow's name. The values are weights, since sliders cannot be made to add up.
pub const MIX: &str = "mix.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Inputs(BTreeMap<String, String>);

impl Inputs {
    /// What an empty form offers.
    pub fn example(policy: &Policy) -> Self {
        let mix = Launch::choices(policy).first().map(|&name| (name.into(), 1.0)).into_iter().collect();
        let launch = match policy.flows[..] {
            [] => Launch { job_size: Some(5_000), job_per_second: Some(15.0), mix, ..Launch::default() },
            _ => Launch {
                minutes: Some(30.0),
                users_per_minute: Some(20.0),
                shared_fraction: 0.5,
                mix,
                ..Launch::default()
            },
        };
        Self::of(policy, &launch)
    }

    /// The policy that the planner works under, and its fields before any is sent: a stored launch's, or the example.
    pub async fn start(
        reader: &StaffReader,
        stored: Option<i64>,
    ) -> headroom_store::error::Result<(Arc<Policy>, Self)> {
        let Some(id) = stored else {
            let policy = reader.policy_at(now());
            return Ok((policy.clone(), Self::example(policy)));
        };
        let stored = reader.launch(id).await?;
        let mut launch: Launch = serde_json::from_str(&stored.inputs)?;
        let policy = reader.policy_at(stored.starts_at);
        // The policy may have dropped a flow since.
        let names = policy.flows.iter().map(|flow| &flow.name).chain(policy.routes.iter().map(|route| &route.name));
        launch.mix.retain(|flow, _| names.clone().any(|name| name == flow));
        Ok((policy.clone(), Self::of(policy, &launch)))
    }

    pub fn of(policy: &Policy, launch: &Launch) -> Self {
        let number = |value: f64| ((value * 1e4).round() / 1e4).to_string();
        let optional = |value: Option<f64>| value.map(number).unwrap_or_default();
        let fields = [
            ("tenant", launch.tenant.clone().unwrap_or_default()),
            ("shape", if launch.is_job() { "job".into() } else { launch.arrivals.to_string() }),
            ("minutes", number(launch.minutes.unwrap_or(30.0))),
            ("users_per_minute", number(launch.users_per_minute.unwrap_or(20.0))),
            ("spike_minutes", number(launch.spike_delay_minutes())),
            ("job_size", launch.job_size.unwrap_or(5_000).to_string()),
            ("job_per_second", number(launch.job_per_second.unwrap_or(15.0))),
            ("keys", launch.keys.to_string()),
            ("shared_pct", number(100.0 * launch.shared_fraction)),
            ("shared_ips", optional(launch.shared_ips.map(f64::from))),
            ("retries", launch.retries.to_string()),
            ("retry_seconds", optional(launch.retry_seconds)),
            ("starts_from", launch.starts_from.to_string()),
            ("results", if launch.poll_seconds.is_some() { "polling" } else { "webhooks" }.into()),
            ("poll_seconds", number(launch.poll_seconds.unwrap_or(0.5))),
            ("result_seconds", number(launch.result_seconds)),
            ("servers", launch.servers.to_string()),
            ("baseline_users_per_minute", number(launch.baseline_users_per_minute)),
            ("neighbour_requests_per_minute", number(launch.neighbour_requests_per_minute)),
            ("jitter", number(launch.jitter)),
            ("seed", launch.seed.to_string()),
        ];
        let unused = Launch::choices(policy).into_iter().map(|name| (name, 0.0));
        let mix = unused.chain(launch.mix.iter().map(|(name, share)| (name.as_str(), *share)));
        let mix = mix.map(|(name, share)| (format!("{MIX}{name}"), number(100.0 * share)));
        Self(fields.into_iter().map(|(name, value)| (name.into(), value)).chain(mix).collect())
    }

    /// With the fields that were sent in place of these. A mix replaces the whole mix.
    pub fn overlaid(mut self, sent: &[(String, String)]) -> Self {
        if sent.iter().any(|(name, _)| name.starts_with(MIX)) {
            self.0.iter_mut().filter(|(name, _)| name.starts_with(MIX)).for_each(|(_, weight)| *weight = "0".into());
        }
        for (name, value) in sent {
            self.0.get_mut(name).into_iter().for_each(|field| *field = value.trim().into());
        }
        self
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// The flows in the mix, used or not.
    pub fn flows(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|name| name.strip_prefix(MIX))
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn launch(&self, policy: &Policy) -> Result<Launch, Mistake> {
        let is_job = self.get("shape") == "job";
        let arrivals = if is_job { Arrivals::Steady } else { self.required("shape")? };
        let retries = self.required("retries")?;
        let shared_pct: f64 = if is_job { 0.0 } else { self.required("shared_pct")? };
        if !(0.0..=100.0).contains(&shared_pct) {
            return Err(Mistake { key: "shared_pct", flaw: Flaw::OutOfRange { least: 0.0, most: 100.0 } });
        }
        let launch = Launch {
            tenant: self.optional("tenant")?,
            minutes: self.required_if(!is_job, "minutes")?,
            users_per_minute: self.required_if(!is_job, "users_per_minute")?,
            arrivals,
            spike_minutes: self.required_if(arrivals == Arrivals::Spike, "spike_minutes")?,
            job_size: self.required_if(is_job, "job_size")?,
            job_per_second: self.required_if(is_job, "job_per_second")?,
            keys: self.required("keys")?,
            shared_fraction: shared_pct / 100.0,
            shared_ips: self.optional("shared_ips")?,
            retries,
            retry_seconds: self.optional("retry_seconds")?.filter(|_| retries > 0),
            starts_from: self.required("starts_from")?,
            poll_seconds: self.required_if(self.get("results") == "polling", "poll_seconds")?,
            result_seconds: self.required("result_seconds")?,
            servers: self.required("servers")?,
            baseline_users_per_minute: self.required("baseline_users_per_minute")?,
            neighbour_requests_per_minute: self.required("neighbour_requests_per_minute")?,
            jitter: self.required("jitter")?,
            seed: self.required("seed")?,
            mix: self.mix().ok_or(Mistake { key: "mix", flaw: Flaw::NotShares })?,
            overlaps: Vec::new(),
        };
        launch.checked(policy)
    }

    fn mix(&self) -> Option<BTreeMap<String, f64>> {
        let weight = |flow| match self.get(&format!("{MIX}{flow}")) {
            "" => Some(0.0),
            text => text.parse::<f64>().ok().filter(|weight| *weight >= 0.0),
        };
        let weights: Vec<_> = self.flows().map(|flow| Some((flow, weight(flow)?))).collect::<Option<_>>()?;
        let whole: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let used = weights.into_iter().filter(|(_, weight)| *weight > 0.0);
        (whole > 0.0).then(|| used.map(|(flow, weight)| (flow.into(), (1e4 * weight / whole).round() / 1e4)).collect())
    }

    fn optional<T: FromStr>(&self, key: &'static str) -> Result<Option<T>, Mistake> {
        let text = Some(self.get(key)).filter(|text| !text.is_empty());
        text.map(|text| text.parse().map_err(|_| Mistake { key, flaw: Flaw::Unreadable })).transpose()
    }

    fn required<T: FromStr>(&self, key: &'static str) -> Result<T, Mistake> {
        self.optional(key)?.ok_or(Mistake { key, flaw: Flaw::Missing })
    }

    fn required_if<T: FromStr>(&self, counts: bool, key: &'static str) -> Result<Option<T>, Mistake> {
        counts.then(|| self.required(key)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_comes_back_from_its_fields_unchanged() {
        let policy = Policy::preset("verify").unwrap();
        let busy =
            "tenant = 'acme'; minutes = 12.5; users_per_minute = 40; arrivals = 'spike'; spike_minutes = 2; keys = 2
            shared_fraction = 0.35; shared_ips = 7; retries = 2; retry_seconds = 1.5; starts_from = 'backend'
            poll_seconds = 1; result_seconds = 3; servers = 4; baseline_users_per_minute = 5; jitter = 0.2; seed = 9
            neighbour_requests_per_minute = 11; mix = { liveness = 0.25, status = 0.75 }";
        for keys in [busy, "minutes = 1; users_per_minute = 2", "job_size = 9; job_per_second = 0.5"] {
            let launch = Launch::from_toml(&keys.replace(';', "\n"), &policy).unwrap();
            assert_eq!(Inputs::of(&policy, &launch).launch(&policy), Ok(launch));
        }
    }
}
