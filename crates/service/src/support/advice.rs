use headroom_model::cause::{Cause, Factor};
use headroom_model::findings::{Figures, Pattern};
use headroom_model::policy::{Limit, Policy};
use serde::Serialize;

use crate::text::{Locale, Spending};

/// A cause, factor or idempotency pattern, with its evidence and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, utoipa::ToSchema)]
pub struct Advice {
    pub title: String,
    pub evidence: String,
    pub remedies: Vec<String>,
}

impl Advice {
    /// The cause first, then each factor.
    pub(super) fn on_window(
        locale: Locale,
        policy: &Policy,
        limit: Option<&Limit>,
        cause: Option<Cause>,
        factors: &[Factor],
        figures: &Figures,
    ) -> Vec<Self> {
        let on_cause = Self {
            title: cause.map_or_else(|| say!(locale, "cause-unseen"), |cause| say!(locale, format!("cause-{cause}"))),
            evidence: locale.cause_evidence(limit, cause, figures),
            remedies: cause.map(|cause| locale.remedies(policy, cause)).unwrap_or_default(),
        };
        let on_factors = factors.iter().map(|&factor| Self {
            title: say!(locale, format!("factor-{factor}")),
            evidence: locale.factor_evidence(factor, figures),
            remedies: locale.factor_remedies(policy, factor),
        });
        [on_cause].into_iter().chain(on_factors).collect()
    }

    /// For the caller, and so without figures that may be a neighbour's.
    pub fn on_spending(locale: Locale, policy: &Policy, spending: Spending) -> Self {
        let (why, remedies) = locale.why_it_filled(policy, spending);
        Self {
            title: locale.whose_doing(spending),
            evidence: why.unwrap_or_else(|| say!(locale, "evidence-unseen")),
            remedies,
        }
    }

    pub fn on_pattern(locale: Locale, policy: &Policy, pattern: Pattern) -> Self {
        Self {
            title: say!(locale, format!("pattern-{pattern}")),
            evidence: say!(locale, format!("evidence-{pattern}")),
            remedies: locale.pattern_remedies(policy, pattern),
        }
    }
}
