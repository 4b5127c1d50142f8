use headroom_analysis::proof::Proof;
use headroom_analysis::proof::blame::Recipient;
use headroom_model::cause::{Cause, Kind};
use headroom_model::findings::{Hit, HitRef, Pattern};
use headroom_model::route::Role;
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, Period};
use headroom_pipeline::replay;
use headroom_store::error::Result;
use headroom_store::read::StaffReader;
use serde::Serialize;

use super::reply::Refusals;
use super::{Advice, Reply};
use crate::text::Locale;

/// One hit, with its verdict in words and the evidence for it.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct HitCase {
    #[serde(flatten)]
    pub hit: Hit,
    pub verdict: String,
    pub grounds: String,
    /// What would settle an ambiguous or unexplained verdict.
    pub would_settle: Vec<String>,
    /// The cause and each factor, or the idempotency pattern.
    pub advice: Vec<Advice>,
    pub pattern: Option<Pattern>,
    /// For an IP hit that is tied to no tenant: those that used the address in those minutes.
    pub possibly_affected: Vec<String>,
    /// For a 429.
    pub proof: Option<Proof>,
}

impl HitCase {
    pub async fn open(reader: &StaffReader, reference: HitRef, locale: Locale) -> Result<Self> {
        let hit = reader.hit(reference).await?;
        let policy = reader.policy_at(hit.ts);
        let (proof, pattern) = match hit.kind {
            Kind::RateLimited => (replay::proof(reader, reference).await?, None),
            _ => (None, Some(reader.pattern(&hit).await?)),
        };
        let advice = match (pattern, &hit.limit, proof.as_ref().and_then(|proof| proof.window.as_ref())) {
            (Some(pattern), ..) => vec![Advice::on_pattern(locale, policy, pattern)],
            (None, Some(limit), Some(window)) if *limit == window.limit => Advice::on_window(
                locale,
                policy,
                hit.limit_in(policy, limit),
                hit.cause,
                hit.factors.as_deref().unwrap_or_default(),
                &window.figures,
            ),
            (None, None, _) => Vec::from_iter(hit.cause.map(|cause| outside_limits(locale, cause, proof.as_ref()))),
            _ => Vec::new(),
        };
        let possibly_affected = match hit.ip {
            Some(ip) if hit.scope == Some(Per::Ip) && hit.party().is_none() => {
                reader.possibly_affected(ip, hit.ts).await?
            }
            _ => Vec::new(),
        };
        Ok(Self {
            verdict: locale.verdict(policy, &hit),
            grounds: locale.grounds(&hit, proof.as_ref()),
            would_settle: proof.as_ref().map(|proof| locale.would_settle(&hit, proof)).unwrap_or_default(),
            advice,
            pattern,
            possibly_affected,
            proof,
            hit,
        })
    }

    pub async fn reply(&self, reader: &StaffReader, locale: Locale) -> Result<Reply> {
        let Self { hit, .. } = self;
        let policy = reader.policy_at(hit.ts);
        let (date, time, zone) = (locale.date(hit.ts), locale.clock(hit.ts), locale.zone.name());
        let opening = match &hit.id {
            Some(id) => say!(locale, "reply-request", id = id, date = date, time = time, zone = zone),
            None => say!(locale, "reply-request-unnamed", date = date, time = time, zone = zone),
        };
        if let Some(pattern) = self.pattern {
            return Ok(Reply::on_idempotency(locale, opening, policy, hit, pattern));
        }
        let Some(limit) = hit.limit.as_deref().and_then(|limit| hit.limit_in(policy, limit)) else {
            return Ok(Reply::on_open_verdict(locale, opening, policy, hit));
        };
        let route = policy.routes.iter().find(|route| hit.route.as_ref() == Some(&route.name));
        let refusals = Refusals {
            opening,
            policy,
            limit,
            subject: hit.subject.as_deref(),
            status: hit.status,
            basis: hit.basis,
            recipient: Recipient {
                tenant: hit.party(),
                key: hit.key.as_deref(),
                user_agent: hit.user_agent.as_deref(),
                is_polling: Some(route.is_some_and(|route| route.role == Some(Role::Status))),
            },
            cause: hit.cause,
            factors: hit.factors.as_deref().unwrap_or_default(),
            window: self.proof.as_ref().and_then(|proof| proof.window.as_ref()),
            period: Period::starting(hit.ts, 1),
            aftermath: hit.reset_at.map(|reset| match reset - hit.ts {
                ..=MINUTE => say!(locale, "reply-reset", time = locale.clock(reset)),
                // It may be on another day, and may not have come yet.
                _ => say!(locale, "reply-reset-later", time = locale.second(reset)),
            }),
        };
        refusals.reply(reader, locale).await
    }
}

/// For staff, on a cause that lies outside the policy's limits.
fn outside_limits(locale: Locale, cause: Cause, proof: Option<&Proof>) -> Advice {
    let outage = proof.and_then(|proof| proof.outage.as_ref());
    Advice {
        title: say!(locale, format!("cause-{cause}")),
        evidence: outage
            .map_or_else(|| say!(locale, format!("evidence-{cause}")), |outage| locale.outage_evidence(outage)),
        remedies: vec![say!(locale, format!("check-{cause}"))],
    }
}
