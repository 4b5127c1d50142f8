//! Writes the reply to a ticket: what happened, the tenant's own numbers, and what to change.

use headroom_engine::{Algorithm, Cause, Factor, Hit, Limit, MINUTE, Pattern, Per, Period, Policy, WindowProof};
use headroom_store::Result;
use headroom_store::read::{LimitUsage, Reader};
use itertools::{Itertools, chain};
use serde::Serialize;

use crate::text::{Language, Spending, Voice};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Reply {
    pub language: Language,
    /// Plain text, ready to paste.
    pub text: String,
}

/// One 429 or a run of them, on one limit.
pub(super) struct Refusals<'a> {
    pub opening: String,
    pub policy: &'a Policy,
    pub limit: &'a Limit,
    pub subject: Option<&'a str>,
    /// Whom the reply is for, if the log shows it.
    pub tenant: Option<&'a str>,
    pub cause: Option<Cause>,
    pub factors: &'a [Factor],
    pub window: Option<&'a WindowProof>,
    pub period: Period,
    pub aftermath: Option<String>,
}

impl Reply {
    fn new(
        voice: Voice,
        paragraphs: impl IntoIterator<Item = String>,
        remedies: Vec<String>,
        closing: Option<String>,
    ) -> Self {
        let bullets = remedies.iter().map(|remedy| format!("- {remedy}"));
        let changes = (!remedies.is_empty()).then(|| chain!([say!(voice, "reply-changes")], bullets).join("\n"));
        let all = chain!([say!(voice, "reply-greeting")], paragraphs, changes, closing);
        Self { language: voice.language, text: all.filter(|paragraph| !paragraph.is_empty()).join("\n\n") }
    }

    pub(super) fn on_idempotency(voice: Voice, opening: String, hit: &Hit, pattern: Pattern) -> Self {
        let collision = voice.collision(hit.original_ts, hit.original_id.as_deref(), hit.differs.as_deref());
        let what = [opening, say!(voice, format!("reply-{}", hit.kind), status = hit.status)].join(" ");
        let detail = chain!(collision, (pattern == Pattern::ConstantKey).then(|| say!(voice, "reply-constant-key")));
        Self::new(voice, [what, { detail }.join(" ")], vec![voice.pattern_remedy(pattern)], None)
    }

    pub(super) fn on_open_verdict(voice: Voice, opening: String, policy: &Policy, hit: &Hit) -> Self {
        let policy = policy.for_caller(hit.claimed_tenant.as_deref(), hit.key.as_deref());
        let what = voice.which_limits_fit(&policy, hit.candidates.as_deref());
        Self::new(voice, [format!("{opening} {what}")], vec![say!(voice, "remedy-wait")], None)
    }
}

impl Refusals<'_> {
    pub async fn reply(self, reader: &Reader, voice: Voice) -> Result<Reply> {
        let spending = Spending { cause: self.cause, factors: self.factors, is_mostly_own: self.is_mostly_own() };
        let (why, remedies) = voice.why_it_filled(self.policy, spending);
        let paragraphs = [
            format!("{} {}", self.opening, voice.which_limit(self.limit)),
            chain!(why, self.aftermath.clone()).join(" "),
            self.own_numbers(reader, voice).await?.join(" "),
        ];
        Ok(Reply::new(voice, paragraphs, remedies, self.policy.fixed.then(|| say!(voice, "reply-fixed"))))
    }

    async fn own_numbers(&self, reader: &Reader, voice: Voice) -> Result<Vec<String>> {
        let is_address = self.limit.per == Per::Ip;
        // End users' addresses stay out of a reply. A tenant's own server is named, so that it can be found.
        let sent = self.own_requests().filter(|_| self.is_mostly_own() && self.cause != Some(Cause::SharedIp));
        // Only a count that covers the whole window, and that decides by itself, can be set against its `max`.
        let is_whole = self.window.is_some_and(|window| window.figures.earlier == 0);
        let sent = sent.filter(|_| {
            is_whole && !matches!(self.limit.algorithm, Algorithm::SlidingCounter | Algorithm::TokenBucket)
        });
        let sent = sent.zip(self.subject).map(|(requests, subject)| {
            say!(
                voice,
                "reply-sent",
                per = self.limit.per.to_string(),
                subject = subject,
                requests = requests,
                max = self.limit.max
            )
        });
        let has_failures = matches!(self.cause, Some(Cause::AuthLockout | Cause::BadKey));
        let address = self.subject.filter(|_| is_address && sent.is_none() && has_failures);
        let sent = sent.or(address.map(|address| say!(voice, "reply-address", address = address)));
        let usage = match self.tenant {
            Some(tenant) if is_address => reader.usage(self.period.rounded_out(MINUTE), tenant).await?,
            _ => Vec::new(),
        };
        let highest = LimitUsage::tightest(&usage).map(|limit| {
            let (_, peak, max) = limit.closest();
            let each = match limit.algorithm {
                Algorithm::TokenBucket => say!(voice, "at-once"),
                _ => voice.each_window(limit.window_secs),
            };
            let share = voice.share(peak, max);
            say!(voice, "reply-own-limits", share = share, peak = peak, max = max, each = each, limit = &limit.limit)
        });
        Ok(chain!(sent, highest).collect())
    }

    /// The tenant's requests among those that spent the window.
    fn own_requests(&self) -> Option<i64> {
        let window = self.window.filter(|window| window.figures.admitted > 0)?;
        let own =
            window.by_tenant.iter().find(|spender| spender.name.is_some() && spender.name.as_deref() == self.tenant);
        own.map(|spender| spender.requests)
    }

    /// With no tenant to tell apart, a reply is for whoever is behind the address.
    fn is_mostly_own(&self) -> bool {
        let all = self.window.map_or(0, |window| window.figures.requests);
        self.limit.per != Per::Ip || self.tenant.is_none() || 2 * self.own_requests().unwrap_or(0) > all
    }
}
