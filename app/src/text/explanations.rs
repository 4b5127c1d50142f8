//! What a customer is told about a hit, in a reply or in the portal.
//!
//! It is built from figures and never from names that other callers left in the window, so it cannot
//! name another tenant. No message in the catalogues offers a higher limit.

use headroom_engine::{Cause, Difference, Factor, Limit, Per, Policy, Time};
use itertools::{Itertools, chain};

use super::Voice;

/// A window that filled, as one of its callers stands to it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spending<'a> {
    pub cause: Option<Cause>,
    pub factors: &'a [Factor],
    /// Whether the reader made most of its requests.
    pub is_mostly_own: bool,
}

impl Spending<'_> {
    /// A shared address is everyone's doing; the other causes are someone's.
    fn is_neighbours_doing(self) -> bool {
        !self.is_mostly_own && matches!(self.cause, Some(Cause::Polling | Cause::Volume | Cause::BadKey))
    }
}

impl Voice {
    pub(crate) fn which_limit(self, limit: &Limit) -> String {
        let before_auth = (limit.before_auth && limit.per == Per::Ip).then(|| say!(self, "reply-before-auth"));
        chain!([say!(self, "reply-limit", limit = self.described(limit))], before_auth).join(" ")
    }

    /// Says no more than an open verdict knows.
    pub(crate) fn which_limits_fit(self, policy: &Policy, candidates: Option<&[String]>) -> String {
        let candidates = candidates.into_iter().flatten().filter_map(|name| policy.limit(name));
        match Vec::from_iter(candidates.map(|limit| self.described(limit))) {
            limits if limits.is_empty() => say!(self, "reply-unexplained"),
            limits => say!(self, "reply-ambiguous", limits = self.list(&limits, "or")),
        }
    }

    pub(crate) fn whose_doing(self, spending: Spending) -> String {
        match spending.cause {
            _ if spending.is_neighbours_doing() => say!(self, "cause-neighbours"),
            Some(cause) => say!(self, format!("cause-{cause}")),
            None => say!(self, "cause-unseen"),
        }
    }

    /// Why the window filled, and what the reader can change.
    pub(crate) fn why_it_filled(self, policy: &Policy, spending: Spending) -> (Option<String>, Vec<String>) {
        let Spending { cause, factors, is_mostly_own } = spending;
        let (why, mut remedies) = match cause {
            None => (None, vec![say!(self, "remedy-wait")]),
            _ if spending.is_neighbours_doing() => {
                (Some(say!(self, "reply-neighbours")), vec![say!(self, "remedy-neighbours")])
            }
            Some(Cause::SharedIp) if factors.contains(&Factor::ProxyAddress) => {
                (Some(say!(self, "reply-proxy")), Vec::new())
            }
            Some(cause) => (Some(say!(self, format!("reply-{cause}"))), self.remedies(policy, cause)),
        };
        // Factors describe the whole window, so on a shared address they may be someone else's.
        let own_factors = factors.iter().filter(|&&factor| factor == Factor::ProxyAddress || is_mostly_own);
        remedies.extend(own_factors.map(|&factor| self.factor_remedy(factor, cause)));
        (why, remedies)
    }

    /// The first use of an idempotency key, and how a later request differed from it.
    pub(crate) fn collision(
        self,
        first: Option<Time>,
        id: Option<&str>,
        differs: Option<&[Difference]>,
    ) -> Vec<String> {
        let original = first.map(|first| match id {
            Some(id) => say!(self, "reply-original", id = id, time = self.second(first)),
            None => say!(self, "reply-original-unnamed", time = self.second(first)),
        });
        let differs = differs.filter(|parts| !parts.is_empty());
        chain!(original, differs.map(|parts| say!(self, "reply-differs", parts = self.differences(parts)))).collect()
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
