//! What a tenant is told of why it got a 429.

use headroom_analysis::proof::blame::Blame;
use headroom_model::cause::{Cause, Factor};
use headroom_model::policy::Policy;
use headroom_store::read::{AddressRefusals, OwnHit, OwnShare, RefusedNetwork};

use crate::support::Advice;
use crate::text::{Locale, Spending};

/// What is known of one 429, or of several alike.
#[derive(Debug, Clone, Copy)]
pub struct Refusal<'a> {
    pub cause: Option<Cause>,
    pub factors: &'a [Factor],
    pub own_share: OwnShare,
}

enum Explanation<'a> {
    /// A limit was used up.
    Spent(Spending<'a>),
    /// No limit is known to have been. This is the id of a title, which has a `-why` and a `-remedy`.
    Blameless(&'static str),
}

impl<'a> Refusal<'a> {
    fn explanation(self) -> Explanation<'a> {
        let Self { cause, factors, own_share } = self;
        let blame = match (cause, own_share) {
            (None, _) => return Explanation::Blameless("own-cause-unknown"),
            (Some(Cause::Upstream), _) => return Explanation::Blameless("own-cause-upstream"),
            (Some(Cause::LimiterOutage), _) => return Explanation::Blameless("own-cause-outage"),
            // A call that fails authentication names no tenant, so shares do not show whose it was.
            (Some(Cause::AuthLockout | Cause::BadKey), _) => Blame::PossiblyRecipient,
            (_, OwnShare::Most) => Blame::Recipient,
            (_, OwnShare::HalfOrLess) => Blame::Neighbours,
            (_, OwnShare::KnownInPart) => Blame::PossiblyRecipient,
            (_, OwnShare::Unknown) => Blame::Unknown,
        };
        Explanation::Spent(Spending { cause, factors, blame })
    }

    pub fn title(self, locale: Locale) -> String {
        match self.explanation() {
            Explanation::Spent(spending) => locale.whose_doing(spending),
            Explanation::Blameless(id) => say!(locale, id),
        }
    }

    pub fn advice(self, locale: Locale, policy: &Policy) -> Advice {
        match self.explanation() {
            Explanation::Spent(spending) => Advice::on_spending(locale, policy, spending),
            Explanation::Blameless(id) => Advice {
                title: say!(locale, id),
                evidence: say!(locale, format!("{id}-why")),
                remedies: vec![say!(locale, format!("{id}-remedy"))],
            },
        }
    }

    const fn at_address(cause: Option<Cause>, is_proxy: bool, own_share: OwnShare) -> Self {
        Self { cause, factors: if is_proxy { &[Factor::ProxyAddress] } else { &[] }, own_share }
    }
}

impl<'a> From<&'a OwnHit> for Refusal<'a> {
    fn from(hit: &'a OwnHit) -> Self {
        let factors = hit.factors.as_deref().unwrap_or_default();
        Self { cause: hit.cause, factors, own_share: hit.own_share }
    }
}

impl From<&RefusedNetwork> for Refusal<'_> {
    fn from(network: &RefusedNetwork) -> Self {
        Self::at_address(network.cause, network.is_proxy, network.own_share)
    }
}

impl From<&AddressRefusals> for Refusal<'_> {
    fn from(refusals: &AddressRefusals) -> Self {
        Self::at_address(refusals.cause, refusals.is_proxy, refusals.own_share)
    }
}
