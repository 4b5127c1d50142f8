use headroom_analysis::proof::blame::Recipient;
use headroom_model::findings::{Episode, HitRef};
use headroom_model::subject::Per;
use headroom_pipeline::replay;
use headroom_store::error::{Error, Result};
use headroom_store::filter::{Filter, required};
use headroom_store::read::{EpisodeShare, Outcomes, StaffReader};
use serde::Serialize;

use super::reply::Refusals;
use super::{Advice, Reply};
use crate::text::Locale;

/// One episode, with its cause in words and whom it hurt.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct EpisodeCase {
    #[serde(flatten)]
    pub episode: Episode,
    pub summary: String,
    /// The cause, then each factor.
    pub advice: Vec<Advice>,
    pub shares: Vec<EpisodeShare>,
    /// If some of an IP episode's hits are tied to no tenant: those that used the address then.
    pub possibly_affected: Vec<String>,
    /// The first hit of the window that `figures` describes.
    pub example: HitRef,
}

impl EpisodeCase {
    pub async fn open(reader: &StaffReader, filter: &Filter, locale: Locale) -> Result<Self> {
        let subject = filter.subject.as_deref().unwrap_or_default();
        let episode =
            reader.episode(required("limit", filter.limit.as_deref())?, subject, required("at", filter.at)?).await?;
        let Episode { limit, scope, hits, cause, factors, figures, first_hit, last_hit, .. } = &episode;
        let shares = reader.episode_shares(&episode).await?;
        let has_untied = *scope == Per::Ip && episode.untied_hits > 0;
        let possibly_affected = match subject.parse::<headroom_store::filter::Network>() {
            Ok(network) if has_untied => reader.possibly_affected(network.0.addr(), episode.example_ts).await?,
            _ => Vec::new(),
        };
        let (who, length) = (locale.subject(*scope, Some(subject)), locale.length(*last_hit - *first_hit));
        let policy = reader.policy_at(*first_hit);
        Ok(Self {
            summary: say!(locale, "episode-summary", limit = limit, hits = *hits, who = who, length = length),
            advice: Advice::on_window(locale, policy, episode.limit_in(policy), *cause, factors, figures),
            shares,
            possibly_affected,
            example: episode.example(),
            episode,
        })
    }

    /// The share of the tenant asked for, or else the largest that has a tenant. One that was only
    /// possibly affected has none.
    pub fn share(&self, tenant: Option<&str>) -> Option<&EpisodeShare> {
        self.shares
            .iter()
            .find(|share| share.tenant.as_deref().is_some_and(|own| tenant.is_none_or(|asked| asked == own)))
    }

    pub async fn reply(&self, reader: &StaffReader, tenant: Option<&str>, locale: Locale) -> Result<Reply> {
        let Self { episode, .. } = self;
        let policy = reader.policy_at(episode.example_ts);
        let limit =
            episode.limit_in(policy).ok_or_else(|| Error::NotFound("the policy no longer has this limit".into()))?;
        let share = self.share(tenant);
        let (from, to, zone) = (locale.second(episode.first_hit), locale.second(episode.last_hit), locale.zone.name());
        let (example, proof) = tokio::try_join!(reader.hit(self.example), replay::proof(reader, self.example))?;
        let outcomes = share.map(|share| share.outcomes).filter(|outcomes| outcomes.interrupted > 0);
        let refusals = Refusals {
            opening: match share {
                Some(share) => say!(locale, "reply-episode", hits = share.hits, from = from, to = to, zone = zone),
                None => say!(locale, "reply-episode-untied", from = from, to = to, zone = zone),
            },
            policy,
            limit,
            subject: Some(episode.subject.as_str()).filter(|subject| !subject.is_empty()),
            status: example.status,
            basis: example.basis,
            recipient: Recipient { tenant: share.and_then(|share| share.tenant.as_deref()), ..Recipient::default() },
            cause: episode.cause,
            factors: &episode.factors,
            window: proof.as_ref().and_then(|proof| proof.window.as_ref()),
            period: episode.period(),
            aftermath: outcomes.map(|Outcomes { interrupted, lost, open, .. }| {
                say!(locale, "reply-harm", interrupted = interrupted, unfinished = lost + open)
            }),
        };
        refusals.reply(reader, locale).await
    }
}
