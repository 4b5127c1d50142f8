//! Puts into words what the log shows for a cause or a factor, and against a policy.

use headroom_analysis::verdict::Outage;
use headroom_model::cause::{Cause, Factor};
use headroom_model::findings::{Drift, Figures, PoorFit};
use headroom_model::policy::Limit;
use itertools::{Itertools, chain};

use super::Locale;

impl Locale {
    /// Why a window filled.
    pub fn cause_evidence(self, limit: Option<&Limit>, cause: Option<Cause>, figures: &Figures) -> String {
        let Figures { requests, admitted, auth_failures, status_reads, users, callers, busiest_caller, max, .. } =
            *figures;
        let allowance = limit.map_or_else(|| self.number(max), |limit| self.allowance(limit));
        let among_callers = |id| {
            say!(self, id, callers = callers, requests = requests, busiest = busiest_caller, allowance = &allowance)
        };
        match cause {
            Some(Cause::AuthLockout) => {
                say!(self, "evidence-auth_lockout", failures = auth_failures, refused = figures.refused)
            }
            Some(Cause::BadKey) => say!(self, "evidence-bad_key", failures = auth_failures, admitted = admitted),
            Some(Cause::Polling) => {
                say!(self, "evidence-polling", reads = status_reads, requests = requests, allowance = allowance)
            }
            // Only the address of Cloudflare's Workers is known to be shared without the log showing it.
            Some(Cause::SharedIp) if !figures.has_several_callers() => say!(self, "evidence-workers"),
            Some(Cause::SharedIp) if users > 1 => {
                say!(self, "evidence-shared_ip", users = users, requests = requests, allowance = allowance)
            }
            Some(Cause::SharedIp) => among_callers("evidence-several-callers"),
            Some(Cause::SharedKey) => among_callers("evidence-shared_key"),
            Some(Cause::Volume) => {
                let id = if figures.earlier > 0 { "evidence-volume-long" } else { "evidence-volume" };
                say!(self, id, requests = requests + figures.earlier, allowance = allowance)
            }
            Some(cause @ (Cause::Upstream | Cause::LimiterOutage)) => say!(self, format!("evidence-{cause}")),
            None => say!(self, "evidence-unseen"),
        }
    }

    pub fn factor_evidence(self, factor: Factor, figures: &Figures) -> String {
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
            Factor::Preflights if figures.preflights > 0 => {
                say!(self, "evidence-preflights", preflights = figures.preflights, admitted = figures.admitted)
            }
            Factor::ProxyAddress => say!(self, "evidence-proxy_address"),
            _ => say!(self, "evidence-other-window"),
        }
    }

    pub fn outage_evidence(self, outage: &Outage) -> String {
        let Outage { period, callers, refused, allowed } = *outage;
        let (from, to) = (self.clock(period.from), self.clock(period.to));
        say!(self, "evidence-outage", from = from, to = to, callers = callers, refused = refused, allowed = allowed)
    }

    /// Each way in which the log contradicts the policy. It is empty if the policy fits.
    pub fn misfits(self, poor_fit: Option<&PoorFit>, drift: &[Drift]) -> Vec<String> {
        let unexplained = poor_fit
            .filter(|fit| fit.unexplained > 0)
            .map(|fit| say!(self, "misfit-unexplained", unexplained = fit.unexplained, refused = fit.refused));
        let overruns = poor_fit.filter(|fit| fit.allowed_when_full > 0).map(|fit| {
            let limits = fit.limits.iter().map(|limit| format!("“{limit}”")).collect_vec();
            say!(self, "misfit-overruns", allowed = fit.allowed_when_full, limits = self.list(&limits, "or"))
        });
        chain!(drift.iter().map(|drift| self.drift(drift)), unexplained, overruns).collect()
    }

    /// What stands above those.
    pub fn misfit_heading(self) -> String {
        say!(self, "misfit-heading")
    }
}
