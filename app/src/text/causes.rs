//! Puts causes and factors into words: the evidence for each, and its remedy.

use headroom_engine::{Cause, Counts, Factor, Figures, Limit, MINUTE, Pattern, Per, Policy};
use itertools::Itertools;

use super::Voice;

impl Voice {
    pub fn cause_evidence(self, limit: Option<&Limit>, cause: Option<Cause>, figures: &Figures) -> String {
        let Figures { requests, admitted, auth_failures, status_reads, users, callers, busiest_caller, max, .. } =
            *figures;
        let allowance = limit.map_or_else(|| self.number(max), |limit| self.allowance(limit));
        match cause {
            Some(Cause::AuthLockout) => {
                say!(self, "evidence-auth_lockout", failures = auth_failures, refused = figures.refused)
            }
            Some(Cause::BadKey) => say!(self, "evidence-bad_key", failures = auth_failures, admitted = admitted),
            Some(Cause::Polling) => {
                say!(self, "evidence-polling", reads = status_reads, requests = requests, allowance = allowance)
            }
            Some(Cause::SharedIp) => {
                say!(self, "evidence-shared_ip", users = users, requests = requests, allowance = allowance)
            }
            Some(Cause::SharedKey) => {
                say!(
                    self,
                    "evidence-shared_key",
                    callers = callers,
                    requests = requests,
                    busiest = busiest_caller,
                    allowance = allowance
                )
            }
            Some(Cause::Volume) => {
                let id = if figures.earlier > 0 { "evidence-volume-long" } else { "evidence-volume" };
                say!(self, id, requests = requests + figures.earlier, allowance = allowance)
            }
            None => say!(self, "evidence-unseen"),
        }
    }

    pub(crate) fn factor_evidence(self, factor: Factor, figures: &Figures) -> String {
        match factor {
            Factor::EarlyRetries if figures.early_retries > 0 => {
                say!(self, "evidence-early_retries", repeats = figures.early_retries)
            }
            Factor::FutileRetries if figures.futile_retries > 0 => {
                say!(self, "evidence-futile_retries", repeats = figures.futile_retries)
            }
            Factor::SpeculativeInit if figures.unused_starts > 0 => {
                say!(self, "evidence-speculative_init", unused = figures.unused_starts, starts = figures.starts)
            }
            Factor::BoundaryBurst if figures.across_edge > figures.max => {
                say!(self, "evidence-boundary_burst", admitted = figures.across_edge, max = figures.max)
            }
            Factor::ProxyAddress => say!(self, "evidence-proxy_address"),
            _ => say!(self, "evidence-other-window"),
        }
    }

    /// What to change, addressed to whoever makes the calls.
    pub(crate) fn remedies(self, policy: &Policy, cause: Cause) -> Vec<String> {
        let is_long_lockout = |limit: &Limit| limit.counts == Counts::AuthFailures && limit.memory() > MINUTE;
        let mut remedies = vec![match cause {
            Cause::AuthLockout if policy.limits.iter().any(is_long_lockout) => say!(self, "remedy-long-lockout"),
            _ => say!(self, format!("remedy-{cause}")),
        }];
        match cause {
            Cause::SharedIp => {
                remedies.extend(self.costly_option(policy));
                remedies.push(say!(self, "remedy-announce"));
            }
            Cause::Polling => remedies.push(say!(self, "remedy-secret-key")),
            Cause::Volume => {
                let has_keys = policy.limits.iter().any(|limit| limit.per == Per::Key);
                remedies.extend(has_keys.then(|| say!(self, "remedy-campaigns")));
                remedies.push(say!(self, "remedy-tell-us"));
            }
            _ => {}
        }
        remedies
    }

    pub(crate) fn factor_remedy(self, factor: Factor, cause: Option<Cause>) -> String {
        // Only end users' devices upload.
        let is_on_devices = factor == Factor::EarlyRetries && cause == Some(Cause::SharedIp);
        [say!(self, format!("remedy-{factor}"))]
            .into_iter()
            .chain(is_on_devices.then(|| say!(self, "remedy-uploads")))
            .join(" ")
    }

    pub(crate) fn pattern_remedy(self, pattern: Pattern) -> String {
        match pattern {
            Pattern::RetriedTooSoon => say!(self, "remedy-in-progress"),
            Pattern::MultipartUpload => say!(self, "remedy-unsupported"),
            _ => say!(self, "remedy-conflict"),
        }
    }

    /// Sets the heaviest flow against the lightest, in the figures that the API's own docs quote.
    fn costly_option(self, policy: &Policy) -> Option<String> {
        let (light, heavy) = policy.flows.iter().minmax_by_key(|flow| flow.steps.len()).into_option()?;
        let users = |flow: &headroom_engine::Flow| flow.quoted_users_per_ip.or(policy.ceiling(flow).users_per_ip);
        let times = heavy.steps.len() / light.steps.len();
        Some(say!(
            self,
            "remedy-option",
            option = heavy.option.as_ref()?,
            times = times,
            with = users(heavy)?,
            without = users(light)?
        ))
    }
}
