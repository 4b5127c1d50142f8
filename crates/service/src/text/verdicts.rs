//! Puts a verdict and its basis into words.

use headroom_analysis::proof::Proof;
use headroom_analysis::verdict::Gate;
use headroom_model::cause::{Basis, Cause, Kind};
use headroom_model::findings::{Difference, Hit};
use headroom_model::policy::{Counts, Policy};
use headroom_model::subject::Per;
use itertools::Itertools;

use super::Locale;

impl Locale {
    /// One plain sentence.
    pub fn verdict(self, policy: &Policy, hit: &Hit) -> String {
        let limit = hit.limit.as_deref();
        match (hit.kind, limit.map(|name| (name, hit.limit_in(policy, name))), &hit.candidates) {
            (Kind::RateLimited, Some((name, Some(limit))), _) => {
                let id = match (hit.basis, limit.counts) {
                    (Basis::Deduced, _) => "verdict-deduced",
                    (_, Counts::AuthFailures) => "verdict-lockout",
                    _ => "verdict-limit",
                };
                let who = self.subject(limit.per, hit.subject.as_deref());
                say!(self, id, limit = name, who = who, allowance = self.allowance(limit))
            }
            (Kind::RateLimited, Some((name, None)), _) => say!(self, "verdict-unknown-limit", limit = name),
            (Kind::RateLimited, None, Some(candidates)) => {
                let id = if candidates.len() == 1 { "verdict-unseen" } else { "verdict-ambiguous" };
                let names = candidates.iter().map(|name| format!("“{name}”")).collect_vec();
                say!(self, id, limits = self.list(&names, "or"))
            }
            (Kind::RateLimited, None, None) => match hit.cause {
                Some(cause) => say!(self, format!("verdict-{cause}")),
                None => say!(self, "verdict-unexplained"),
            },
            (Kind::IdempotencyConflict, ..) => match hit.differs.as_deref() {
                Some(parts @ [_, ..]) => say!(self, "verdict-conflict", parts = self.differences(parts)),
                _ => say!(self, "verdict-conflict-unseen"),
            },
            (Kind::IdempotencyInProgress, ..) => say!(self, "verdict-in-progress"),
            (Kind::IdempotencyUnsupported, ..) => say!(self, "verdict-unsupported"),
        }
    }

    /// Why the verdict can be believed.
    pub fn grounds(self, hit: &Hit, proof: Option<&Proof>) -> String {
        let id = match (hit.basis, proof) {
            (Basis::Reported, _) if hit.kind == Kind::RateLimited => "grounds-reported",
            (Basis::Reported, _) => "grounds-error-code",
            (Basis::Counted, _) => "grounds-counted",
            (Basis::Deduced, _) if hit.kind == Kind::IdempotencyUnsupported => "grounds-multipart",
            (Basis::Deduced, _) if hit.kind != Kind::RateLimited => "grounds-earlier-use",
            (Basis::Deduced, Some(proof)) if proof.gates.len() == 1 => "grounds-only-limit",
            (Basis::Deduced, Some(Proof { was_authenticated: Some(true), .. })) => "grounds-authenticated",
            (Basis::Deduced, Some(Proof { was_authenticated: Some(false), .. })) => "grounds-unauthenticated",
            (Basis::Deduced, _) => "grounds-others-had-room",
            (Basis::Ambiguous, _) if has_one_candidate(hit) => "grounds-unseen",
            (Basis::Ambiguous, _) => "grounds-ambiguous",
            (Basis::Unexplained, _) if hit.cause == Some(Cause::Upstream) => "grounds-upstream",
            (Basis::Unexplained, _) if hit.cause == Some(Cause::LimiterOutage) => "grounds-limiter_outage",
            (Basis::Unexplained, _) if hit.route.is_none() => "grounds-no-route",
            (Basis::Unexplained, _) => "grounds-unexplained",
        };
        say!(self, id)
    }

    /// The missing fields or feeds that would settle an open verdict.
    pub fn would_settle(self, hit: &Hit, proof: &Proof) -> Vec<String> {
        if !matches!(hit.basis, Basis::Ambiguous | Basis::Unexplained) || hit.cause.is_some() {
            return Vec::new();
        }
        let in_doubt = proof.gates.iter().filter(|gate| matches!(gate.outcome, Gate::Undecided | Gate::Unknown));
        let missing = in_doubt.filter(|gate| gate.subject.is_none()).map(|gate| gate.scope).unique();
        let is_unexplained = hit.basis == Basis::Unexplained;
        let steps = [
            ("settle-route", proof.gates.is_empty()),
            ("settle-allowed", !proof.is_complete && !proof.gates.is_empty()),
            ("settle-earlier", has_one_candidate(hit)),
            ("settle-times", proof.is_complete && proof.is_tied && !is_unexplained),
            ("settle-feeds", is_unexplained && !proof.gates.is_empty()),
            ("settle-policy", is_unexplained),
            ("settle-limit-field", true),
        ];
        let fields = missing.map(|per| say!(self, "settle-field", field = per.to_string()));
        fields.chain(steps.into_iter().filter(|(_, applies)| *applies).map(|(id, _)| say!(self, id))).collect()
    }

    /// Such as "the address 203.0.113.7".
    pub fn subject(self, per: Per, name: Option<&str>) -> String {
        match name.filter(|name| !name.is_empty()) {
            Some(name) => say!(self, "subject", per = per.to_string(), name = name),
            None => say!(self, "subject-unnamed", per = per.to_string()),
        }
    }

    pub fn differences(self, parts: &[Difference]) -> String {
        self.list(&Vec::from_iter(parts.iter().map(|part| say!(self, "difference", part = part.to_string()))), "and")
    }

    /// `joint` is `and` or `or`.
    pub fn list(self, items: &[String], joint: &str) -> String {
        match items {
            [most @ .., last] if !most.is_empty() => {
                say!(self, "list", joint = joint, most = most.join(", "), last = last)
            }
            _ => items.concat(),
        }
    }
}

/// One limit alone is still ambiguous when the log began too late to show its counter.
fn has_one_candidate(hit: &Hit) -> bool {
    hit.candidates.as_ref().is_some_and(|candidates| candidates.len() == 1)
}
