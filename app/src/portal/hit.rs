use headroom_engine::HitRef;
use headroom_store::Result;
use headroom_store::read::{OwnHit, TenantReader};
use itertools::{Itertools, chain};
use serde::Serialize;

use crate::support::Advice;
use crate::text::{Spending, Voice};

/// One of a tenant's hits, with what happened in words and what to change.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct OwnHitCase {
    #[serde(flatten)]
    pub hit: OwnHit,
    pub verdict: String,
    pub advice: Advice,
}

impl OwnHitCase {
    pub async fn open(reader: &TenantReader, reference: HitRef, voice: Voice) -> Result<Self> {
        let (hit, pattern) = reader.hit(reference).await?;
        let policy = &reader.policy_at(hit.ts).for_caller(Some(reader.id()), hit.key.as_deref());
        let verdict = match (pattern, hit.limit.as_deref().and_then(|name| policy.limit(name))) {
            (Some(_), _) => chain!(
                [say!(voice, format!("reply-{}", hit.kind), status = hit.status)],
                voice.collision(hit.original_ts, hit.original_id.as_deref(), hit.differs.as_deref()),
            )
            .join(" "),
            (None, Some(limit)) => voice.which_limit(limit),
            (None, None) => voice.which_limits_fit(policy, hit.candidates.as_deref()),
        };
        let advice = match pattern {
            Some(pattern) => Advice::on_pattern(voice, pattern),
            None => Advice::on_spending(voice, policy, spending(&hit)),
        };
        Ok(Self { hit, verdict, advice })
    }
}

pub(crate) fn spending(hit: &OwnHit) -> Spending<'_> {
    Spending {
        cause: hit.cause,
        factors: hit.factors.as_deref().unwrap_or_default(),
        is_mostly_own: hit.is_mostly_own(),
    }
}
