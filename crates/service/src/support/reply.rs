//! Writes the reply to a ticket: what happened, the tenant's own numbers, and what to change.

use headroom_analysis::proof::WindowProof;
use headroom_analysis::proof::blame::{Blame, Recipient};
use headroom_model::cause::{Basis, Cause, Factor};
use headroom_model::findings::{Hit, Pattern};
use headroom_model::policy::{Limit, Policy};
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, Period};
use headroom_store::error::Result;
use headroom_store::read::{LimitUsage, Reader, StaffReader};
use itertools::{Itertools, chain};
use serde::Serialize;

use crate::text::{Collision, Language, Locale, OpenVerdict, Spending};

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
    pub status: i32,
    pub basis: Basis,
    pub recipient: Recipient<'a>,
    pub cause: Option<Cause>,
    pub factors: &'a [Factor],
    pub window: Option<&'a WindowProof>,
    pub period: Period,
    pub aftermath: Option<String>,
}

impl Reply {
    fn new(
        locale: Locale,
        paragraphs: impl IntoIterator<Item = String>,
        remedies: Vec<String>,
        closing: Option<String>,
    ) -> Self {
        let bullets = remedies.iter().map(|remedy| format!("- {remedy}"));
        let changes = (!remedies.is_empty()).then(|| chain!([say!(locale, "reply-changes")], bullets).join("\n"));
        let all = chain!([say!(locale, "reply-greeting")], paragraphs, changes, closing);
        Self { language: locale.language, text: all.filter(|paragraph| !paragraph.is_empty()).join("\n\n") }
    }

    pub(super) fn on_idempotency(
        locale: Locale,
        opening: String,
        policy: &Policy,
        hit: &Hit,
        pattern: Pattern,
    ) -> Self {
        let what = [opening, say!(locale, format!("reply-{}", hit.kind), status = hit.status)].join(" ");
        let mut detail = locale.collision(Collision {
            first_use: hit.original_ts,
            id: hit.original_id.as_deref(),
            status: hit.original_status,
            differs: hit.differs.as_deref(),
        });
        if pattern == Pattern::ConstantKey {
            detail.push(say!(locale, "reply-constant-key"));
        }
        Self::new(locale, [what, detail.join(" ")], locale.pattern_remedies(policy, pattern), None)
    }

    pub(super) fn on_open_verdict(locale: Locale, opening: String, policy: &Policy, hit: &Hit) -> Self {
        let policy = policy.for_caller(hit.claimed_tenant.as_deref(), hit.key.as_deref());
        let verdict = OpenVerdict {
            status: hit.status,
            cause: hit.cause,
            limit: hit.limit.as_deref(),
            candidates: hit.candidates.as_deref(),
        };
        let what = [opening, locale.what_is_known(&policy, verdict)].join(" ");
        Self::new(locale, [what], vec![say!(locale, "remedy-back-off")], None)
    }
}

impl Refusals<'_> {
    pub async fn reply(self, reader: &StaffReader, locale: Locale) -> Result<Reply> {
        let spending = Spending { cause: self.cause, factors: self.factors, blame: self.blame() };
        let (why, remedies) = locale.why_it_filled(self.policy, spending);
        let fit = reader.policy_fit_near(self.period.from).await?;
        let has_drifted = fit.drift.iter().any(|drift| drift.limit == self.limit.name);
        let (which, sent) = if has_drifted {
            (locale.which_limit_without_value(self.limit, self.status), None)
        } else {
            (locale.which_limit(self.limit, self.status, self.basis), self.what_was_sent(locale))
        };
        let sent = sent.or_else(|| self.failing_address(locale));
        let paragraphs = [
            [self.opening.clone(), which].join(" "),
            chain!(why, self.aftermath.clone()).join(" "),
            chain!(sent, self.use_of_own_limits(reader, locale).await?).join(" "),
        ];
        Ok(Reply::new(locale, paragraphs, remedies, self.policy.fixed.then(|| say!(locale, "reply-fixed"))))
    }

    fn blame(&self) -> Blame {
        match (self.limit.per, self.window, self.cause) {
            (Per::Tenant | Per::Key, ..) => Blame::Recipient,
            (Per::Ip, Some(window), Some(cause)) => window.senders.blame(cause, self.recipient, window.figures.earlier),
            (Per::Ip, ..) => Blame::Unknown,
        }
    }

    /// The recipient's own count, set against the limit's `max`.
    fn what_was_sent(&self, locale: Locale) -> Option<String> {
        let window = self.window.filter(|window| window.figures.admitted > 0)?;
        // End users' addresses stay out of a reply. A tenant's own server is named, so that it can be found.
        let is_own = self.blame() == Blame::Recipient && self.cause != Some(Cause::SharedIp);
        let covers_window = window.figures.earlier == 0;
        let count_decides = self.limit.algorithm.counts_exactly();
        if !(is_own && covers_window && count_decides) {
            return None;
        }
        let tenant = self.recipient.tenant;
        let requests = match self.limit.per {
            Per::Ip => {
                window.by_tenant.iter().find(|each| tenant.is_some() && each.name.as_deref() == tenant)?.requests
            }
            Per::Tenant | Per::Key => window.figures.requests,
        };
        if window.figures.requests <= self.limit.max {
            return None;
        }
        let (per, max) = (self.limit.per.to_string(), self.limit.max);
        Some(say!(locale, "reply-sent", per = per, subject = self.subject?, requests = requests, max = max))
    }

    /// Where a job with a wrong key is to be looked for.
    fn failing_address(&self, locale: Locale) -> Option<String> {
        let has_failures = matches!(self.cause, Some(Cause::AuthLockout | Cause::BadKey));
        let may_be_own = matches!(self.blame(), Blame::Recipient | Blame::PossiblyRecipient);
        let address = self.subject.filter(|_| self.limit.per == Per::Ip && has_failures && may_be_own)?;
        Some(say!(locale, "reply-address", address = address))
    }

    /// Shows a tenant that an IP limit refused how near it came to its own limits.
    async fn use_of_own_limits(&self, reader: &Reader, locale: Locale) -> Result<Option<String>> {
        let Some(tenant) = self.recipient.tenant.filter(|_| self.limit.per == Per::Ip) else { return Ok(None) };
        let usage = reader.usage(self.period.rounded_out(MINUTE), tenant).await?;
        Ok(LimitUsage::tightest(&usage).map(|limit| {
            let (_, peak, max) = limit.closest();
            let each = match limit.algorithm {
                algorithm if algorithm.is_bucket() => say!(locale, "at-once"),
                _ => locale.each_window(limit.window_secs),
            };
            let share = locale.share(peak, max);
            say!(locale, "reply-own-limits", share = share, peak = peak, max = max, each = each, limit = &limit.limit)
        }))
    }
}
