use headroom_engine::{Cause, Factor, Figures, Limit, Pattern, Policy};
use serde::Serialize;

use crate::text::{Spending, Voice};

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
        voice: Voice,
        policy: &Policy,
        limit: Option<&Limit>,
        cause: Option<Cause>,
        factors: &[Factor],
        figures: &Figures,
    ) -> Vec<Self> {
        let on_cause = Self {
            title: cause.map_or_else(|| say!(voice, "cause-unseen"), |cause| say!(voice, format!("cause-{cause}"))),
            evidence: voice.cause_evidence(limit, cause, figures),
            remedies: cause.map(|cause| voice.remedies(policy, cause)).unwrap_or_default(),
        };
        let on_factors = factors.iter().map(|&factor| Self {
            title: say!(voice, format!("factor-{factor}")),
            evidence: voice.factor_evidence(factor, figures),
            remedies: voice.factor_remedies(policy, factor),
        });
        [on_cause].into_iter().chain(on_factors).collect()
    }

    /// For the caller, and so without figures that may be a neighbour's.
    pub(crate) fn on_spending(voice: Voice, policy: &Policy, spending: Spending) -> Self {
        let (why, remedies) = voice.why_it_filled(policy, spending);
        Self {
            title: voice.whose_doing(spending),
            evidence: why.unwrap_or_else(|| say!(voice, "evidence-unseen")),
            remedies,
        }
    }

    pub(crate) fn on_pattern(voice: Voice, policy: &Policy, pattern: Pattern) -> Self {
        Self {
            title: say!(voice, format!("pattern-{pattern}")),
            evidence: say!(voice, format!("evidence-{pattern}")),
            remedies: voice.pattern_remedies(policy, pattern),
        }
    }
}
