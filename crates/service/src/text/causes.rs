//! Puts the remedy for each cause and factor into words.
//!
//! Headroom's own remedies are true of every API. A policy's `[advice]` takes their place.

use std::fmt::Display;

use headroom_model::cause::{Cause, Factor, Kind};
use headroom_model::findings::Pattern;
use headroom_model::policy::{Counts, Limit, Policy};
use headroom_model::time::MINUTE;
use itertools::Itertools;

use super::Locale;

impl Locale {
    /// What to change, addressed to whoever makes the calls.
    pub fn remedies(self, policy: &Policy, cause: Cause) -> Vec<String> {
        let is_long_lockout = |limit: &Limit| limit.counts == Counts::AuthFailures && limit.memory() > MINUTE;
        let ours = match cause {
            Cause::AuthLockout if policy.limits.iter().any(is_long_lockout) => vec![say!(self, "remedy-long-lockout")],
            Cause::SharedIp => vec![say!(self, "remedy-shared_ip"), say!(self, "remedy-own-address")],
            Cause::Volume => vec![say!(self, "remedy-volume"), say!(self, "remedy-tell-us")],
            _ => vec![say!(self, format!("remedy-{cause}"))],
        };
        let mut remedies = self.own_advice(policy, cause).unwrap_or(ours);
        if cause == Cause::SharedIp {
            remedies.extend(self.costly_option(policy));
        }
        remedies
    }

    pub fn factor_remedies(self, policy: &Policy, factor: Factor) -> Vec<String> {
        self.own_advice(policy, factor).unwrap_or_else(|| vec![say!(self, format!("remedy-{factor}"))])
    }

    pub fn pattern_remedies(self, policy: &Policy, pattern: Pattern) -> Vec<String> {
        let kind = match pattern {
            Pattern::RetriedTooSoon => Kind::IdempotencyInProgress,
            Pattern::MultipartUpload => Kind::IdempotencyUnsupported,
            _ => Kind::IdempotencyConflict,
        };
        self.own_advice(policy, kind).unwrap_or_else(|| vec![say!(self, format!("remedy-{kind}"))])
    }

    fn own_advice(self, policy: &Policy, topic: impl Display) -> Option<Vec<String>> {
        policy.advice.on(topic, &self.language.to_string()).map(<[String]>::to_vec)
    }

    /// Sets the heaviest flow against the lightest, in the figures that the API's own docs quote.
    fn costly_option(self, policy: &Policy) -> Option<String> {
        let (light, heavy) = policy.flows.iter().minmax_by_key(|flow| flow.steps.len()).into_option()?;
        let users =
            |flow: &headroom_model::policy::Flow| flow.quoted_users_per_ip.or(policy.ceiling(flow).users_per_ip);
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
