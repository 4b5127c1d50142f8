//! Puts alerts and their rules into words.

use headroom_model::alerts::{Alert, Evidence, Rule, Trouble};
use headroom_store::alerts::{Notice, RuleSetting};

use super::Locale;
use crate::alerts::Quote;

const MOST_NAME_CHARS: usize = 100;
const MOST_TENANTS: usize = 3;

impl Locale {
    pub fn alert_rule(self, RuleSetting { rule, threshold, .. }: RuleSetting) -> String {
        say!(self, format!("rule-{rule}-when"), threshold = threshold.unwrap_or_default())
    }

    /// A message to a destination.
    pub fn notice(self, notice: Notice, alert: Option<&Alert>, quote: Quote) -> String {
        let Some(alert @ Alert { api, trouble, .. }) = alert else { return say!(self, "notice-test") };
        let what = match (notice, trouble.rule()) {
            (Notice::Ended, Rule::SilentSource) => {
                say!(self, "trouble-source-back", source = self.troubled(trouble, quote))
            }
            _ => self.alert(alert, quote),
        };
        say!(self, format!("notice-{notice}"), api = quote(api), what = what)
    }

    pub fn alert(self, Alert { trouble, ended_at, .. }: &Alert, quote: Quote) -> String {
        match (&trouble.evidence, &trouble.limit) {
            // The policy may say something else by now.
            (&Evidence::Drift { observed, max }, Some(limit)) if ended_at.is_some() => {
                say!(self, "trouble-drift-ended", limit = quote(limit), observed = observed, max = max)
            }
            _ => self.trouble(trouble, quote),
        }
    }

    fn trouble(self, trouble: &Trouble, quote: Quote) -> String {
        let (subject, limit) = (self.troubled(trouble, quote), quote(trouble.limit.as_deref().unwrap_or_default()));
        match trouble.evidence {
            Evidence::NearLimit { peak, max, ref key } if key.is_some() && *key == trouble.subject => {
                let share = self.share(peak, max);
                say!(
                    self,
                    "trouble-near_limit-key",
                    key = subject,
                    limit = limit,
                    share = share,
                    peak = peak,
                    max = max
                )
            }
            Evidence::NearLimit { peak, max, ref key } => {
                let share = self.share(peak, max);
                let near = say!(
                    self,
                    "trouble-near_limit",
                    tenant = subject,
                    limit = limit,
                    share = share,
                    peak = peak,
                    max = max
                );
                let key = key.as_deref().map(|key| say!(self, "trouble-key", key = quote(&on_one_line(key))));
                sentences([Some(near), key])
            }
            Evidence::LostJourneys { lost, hits, cause, ref tenants } => {
                let lost =
                    say!(self, "trouble-lost_journeys", subject = subject, limit = limit, lost = lost, hits = hits);
                let cause =
                    cause.map(|cause| say!(self, "trouble-cause", cause = say!(self, format!("cause-{cause}"))));
                let is_news = tenants.iter().any(|tenant| Some(tenant) != trouble.subject.as_ref());
                let mut named =
                    Vec::from_iter(tenants.iter().take(MOST_TENANTS).map(|tenant| quote(&on_one_line(tenant))));
                named.extend((tenants.len() > MOST_TENANTS).then(|| say!(self, "trouble-others")));
                let hurt = is_news.then(|| say!(self, "trouble-hurt", tenants = self.list(&named, "and")));
                sentences([Some(lost), hurt, cause])
            }
            Evidence::IdempotencySpike { errors_a_minute, errors_the_day_before } => {
                say!(
                    self,
                    "trouble-idempotency_spike",
                    tenant = subject,
                    errors = errors_a_minute,
                    before = errors_the_day_before
                )
            }
            Evidence::Drift { observed, max } => {
                say!(self, "trouble-drift", limit = limit, observed = observed, max = max)
            }
            Evidence::SilentSource => {
                let since = format!("{} {}", self.minute(trouble.since), self.zone.name());
                say!(self, "trouble-silent_source", source = subject, since = since)
            }
        }
    }

    fn troubled(self, trouble: &Trouble, quote: Quote) -> String {
        trouble
            .subject
            .as_deref()
            .map_or_else(|| format!("({})", say!(self, "not-logged")), |name| quote(&on_one_line(name)))
    }
}

fn sentences<const N: usize>(all: [Option<String>; N]) -> String {
    Vec::from_iter(all.into_iter().flatten()).join(" ")
}

/// Whoever calls the watched API chooses these names, and they go to chat rooms and terminals.
fn on_one_line(name: &str) -> String {
    let plain = name.chars().map(|next| if next.is_control() || next.is_whitespace() { ' ' } else { next });
    plain.take(MOST_NAME_CHARS).chain(name.chars().nth(MOST_NAME_CHARS).map(|_| '…')).collect()
}
