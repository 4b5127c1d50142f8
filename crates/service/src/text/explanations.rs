//! What a customer is told about a hit, in a reply or in the portal.
//!
//! It is built from figures and never from names that other callers left in the window, so it cannot
//! name another tenant. No message in the catalogues offers a higher limit.

use headroom_analysis::proof::blame::Blame;
use headroom_model::cause::{Basis, Cause, Factor};
use headroom_model::findings::Difference;
use headroom_model::policy::{Limit, Policy};
use headroom_model::subject::Per;
use headroom_model::time::Time;
use itertools::{Itertools, chain};

use super::Locale;

/// A window that filled, as one of its callers stands to it.
#[derive(Debug, Clone, Copy)]
pub struct Spending<'a> {
    pub cause: Option<Cause>,
    pub factors: &'a [Factor],
    pub blame: Blame,
}

/// What is known of a refusal that no limit of the policy is known to have made.
#[derive(Debug, Clone, Copy)]
pub struct OpenVerdict<'a> {
    pub status: i32,
    pub cause: Option<Cause>,
    /// The limit that the API named, which the policy lacks.
    pub limit: Option<&'a str>,
    pub candidates: Option<&'a [String]>,
}

/// The first use of an idempotency key, and how a later request differed from it.
#[derive(Debug, Clone, Copy)]
pub struct Collision<'a> {
    pub first_use: Option<Time>,
    pub id: Option<&'a str>,
    pub status: Option<i32>,
    pub differs: Option<&'a [Difference]>,
}

impl Locale {
    pub fn which_limit(self, limit: &Limit, status: i32, basis: Basis) -> String {
        let id = if basis == Basis::Deduced { "reply-limit-likely" } else { "reply-limit" };
        let before_auth = (limit.before_auth && limit.per == Per::Ip).then(|| say!(self, "reply-before-auth"));
        chain!([say!(self, id, status = status, limit = self.described(limit))], before_auth).join(" ")
    }

    /// For a limit whose value the log contradicts.
    pub fn which_limit_without_value(self, limit: &Limit, status: i32) -> String {
        say!(self, "reply-limit-stale", status = status, per = limit.per.to_string(), name = &limit.name)
    }

    /// Says no more than is known.
    pub fn what_is_known(self, policy: &Policy, verdict: OpenVerdict) -> String {
        let OpenVerdict { status, cause, limit, candidates } = verdict;
        let candidates = candidates.into_iter().flatten().filter_map(|name| policy.limit(name));
        let candidates = candidates.map(|limit| self.described(limit)).collect_vec();
        match (cause, limit, &candidates[..]) {
            (Some(cause @ (Cause::Upstream | Cause::LimiterOutage)), ..) => {
                say!(self, format!("reply-{cause}"), status = status)
            }
            (_, Some(name), _) => say!(self, "reply-unlisted", limit = name),
            (_, None, []) => say!(self, "reply-unexplained", status = status),
            (_, None, [only]) => say!(self, "reply-unseen", status = status, limit = only),
            (_, None, several) => say!(self, "reply-ambiguous", limits = self.list(several, "or")),
        }
    }

    pub fn whose_doing(self, spending: Spending) -> String {
        match (spending.cause, spending.blame) {
            (None, _) => say!(self, "cause-unseen"),
            (Some(Cause::BadKey), Blame::PossiblyRecipient) => say!(self, "cause-address-failures"),
            (Some(cause @ Cause::SharedIp), _) | (Some(cause), Blame::Recipient | Blame::PossiblyRecipient) => {
                say!(self, format!("cause-{cause}"))
            }
            (_, Blame::Neighbours) => say!(self, "cause-neighbours"),
            (_, Blame::Unknown) => say!(self, "cause-address"),
        }
    }

    /// Why the window filled, and what the reader can change.
    pub fn why_it_filled(self, policy: &Policy, spending: Spending) -> (Option<String>, Vec<String>) {
        let Spending { cause, factors, blame } = spending;
        let Some(cause) = cause else { return (None, vec![say!(self, "remedy-wait")]) };
        if cause == Cause::SharedIp && factors.contains(&Factor::ProxyAddress) {
            return (Some(say!(self, "reply-proxy")), self.factor_remedies(policy, Factor::ProxyAddress));
        }

        // A proxy affects everyone behind it. Other factors describe the whole window, and may be a neighbour's.
        let (shared, own): (Vec<Factor>, _) = factors.iter().partition(|&&factor| factor == Factor::ProxyAddress);
        let remedies_for =
            |factors: Vec<Factor>| factors.into_iter().flat_map(|factor| self.factor_remedies(policy, factor));
        let what_happened = say!(self, format!("reply-{cause}"));
        let if_own = chain!(self.remedies(policy, cause), remedies_for(own)).collect_vec();
        let if_not_own = vec![say!(self, "remedy-wait"), say!(self, "remedy-own-address")];

        let (why, mut remedies) = match blame {
            Blame::Recipient => (what_happened, if_own),
            _ if cause == Cause::SharedIp => (what_happened, self.remedies(policy, cause)),
            Blame::PossiblyRecipient => {
                let why = [what_happened, say!(self, "reply-possibly-yours")].join(" ");
                let if_own = say!(self, "remedy-if-yours", remedies = if_own.join(" "));
                let if_not_own = say!(self, "remedy-if-not-yours", remedies = if_not_own.join(" "));
                (why, vec![if_own, if_not_own])
            }
            Blame::Neighbours => (say!(self, "reply-neighbours"), if_not_own),
            Blame::Unknown => (say!(self, "reply-whose-unknown"), if_not_own),
        };
        remedies.extend(remedies_for(shared));
        (Some(why), remedies)
    }

    pub fn collision(self, collision: Collision) -> Vec<String> {
        let Collision { first_use, id, status, differs } = collision;
        let original = first_use.map(|first| match id {
            Some(id) => say!(self, "reply-original", id = id, time = self.second(first)),
            None => say!(self, "reply-original-unnamed", time = self.second(first)),
        });
        let failure = status.filter(|&status| status >= 400);
        let failure = failure.map(|status| say!(self, "reply-original-failed", status = status));
        let differs = differs.filter(|parts| !parts.is_empty());
        let differs = differs.map(|parts| say!(self, "reply-differs", parts = self.differences(parts)));
        chain!(original, failure, differs).collect()
    }

    fn described(self, limit: &Limit) -> String {
        say!(
            self,
            "reply-allowance",
            allowance = self.allowance(limit),
            per = limit.per.to_string(),
            name = &limit.name
        )
    }
}
