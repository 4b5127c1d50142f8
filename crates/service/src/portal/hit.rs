use headroom_model::findings::HitRef;
use headroom_model::policy::Policy;
use headroom_store::error::Result;
use headroom_store::read::{OwnHit, TenantReader};
use itertools::{Itertools, chain};
use serde::Serialize;

use super::Refusal;
use crate::support::Advice;
use crate::text::{Collision, Locale, OpenVerdict};

/// One of a tenant's hits, with what happened in words and what to change.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct OwnHitCase {
    #[serde(flatten)]
    pub hit: OwnHit,
    pub verdict: String,
    pub advice: Advice,
}

impl OwnHitCase {
    pub async fn open(reader: &TenantReader, reference: HitRef, locale: Locale) -> Result<Self> {
        let (hit, pattern) = reader.hit(reference).await?;
        let policy = &reader.policy_at(hit.ts).for_caller(Some(reader.id()), hit.key.as_deref());
        let verdict = match pattern {
            Some(_) => chain!(
                [say!(locale, format!("reply-{}", hit.kind), status = hit.status)],
                locale.collision(Collision {
                    first_use: hit.original_ts,
                    id: hit.original_id.as_deref(),
                    status: hit.original_status,
                    differs: hit.differs.as_deref(),
                }),
            )
            .join(" "),
            None => verdict(&hit, policy, locale),
        };
        let advice = match pattern {
            Some(pattern) => Advice::on_pattern(locale, policy, pattern),
            None => Refusal::from(&hit).advice(locale, policy),
        };
        Ok(Self { hit, verdict, advice })
    }
}

/// Which limit refused a 429, as far as that is known.
fn verdict(hit: &OwnHit, policy: &Policy, locale: Locale) -> String {
    if let Some(limit) = hit.limit.as_deref().and_then(|name| policy.limit(name)) {
        return locale.which_limit(limit, hit.status, hit.basis);
    }
    let (limit, candidates) = (hit.limit.as_deref(), hit.candidates.as_deref());
    let known = locale.what_is_known(policy, OpenVerdict { status: hit.status, cause: hit.cause, limit, candidates });
    let unknown = hit.cause.is_none().then(|| say!(locale, "own-verdict-unknown"));
    chain!([known], unknown).join(" ")
}
