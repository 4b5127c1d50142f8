//! What `explain` tells a person.

use std::cmp::Reverse;
use std::fmt::{self, Write};

use headroom_analysis::draft::Findings;
use headroom_model::cause::Kind;
use headroom_model::findings::{Drift, Episode, Figures, Hit, Measures, PoorFit, Usage};
use headroom_model::policy::Policy;
use headroom_service::text::Locale;
use itertools::Itertools;

const EPISODES_SHOWN: usize = 20;
const TENANTS_SHOWN: usize = 10;

pub fn of(policy: &Policy, findings: &[Findings]) -> Result<String, fmt::Error> {
    let mut summary = Summary { text: String::new(), locale: Locale::default(), policy, findings };
    summary.heading()?;
    summary.fit()?;
    summary.totals()?;
    summary.episodes()?;
    summary.tenants()?;
    Ok(printable(&summary.text))
}

/// The ways in which the log contradicts its policy, if it does.
pub fn fit_warning(findings: &[Findings]) -> Option<String> {
    let locale = Locale::default();
    let drift = Drift::join(findings.iter().flat_map(|found| found.drift.clone()).collect());
    let hits = findings.iter().flat_map(|found| &found.linked.hits);
    let refused = hits.filter(|hit| hit.kind == Kind::RateLimited).map(|hit| hit.weight).sum();
    let poor_fit = PoorFit::of(findings.iter().flat_map(|found| &found.misfits), refused);

    let mut misfits = locale.misfits(poor_fit.as_ref(), &drift);
    misfits.iter_mut().take(drift.len()).for_each(|misfit| misfit.insert_str(0, "Drift: "));
    (!misfits.is_empty()).then(|| printable(&format!("{}\n  {}", locale.misfit_heading(), misfits.join("\n  "))))
}

/// Names come from the log, and must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|next: char| next.is_control() && next != '\n', "\u{fffd}")
}

/// The limit behind a hit or, failing that, what else is known of it.
fn refuser(hit: &Hit) -> String {
    match (&hit.limit, hit.scope, hit.cause) {
        (Some(limit), Some(scope), _) => format!("{limit} (per {scope})"),
        (Some(limit), None, _) => limit.clone(),
        (None, _, Some(cause)) => cause.to_string(),
        (None, _, None) => hit.kind.to_string(),
    }
}

fn grounds(hit: &Hit) -> String {
    match (&hit.limit, hit.cause) {
        (None, Some(cause)) => Locale::default().cause_evidence(None, Some(cause), &Figures::default()),
        _ => hit.basis.to_string(),
    }
}

struct Summary<'a> {
    text: String,
    locale: Locale,
    policy: &'a Policy,
    findings: &'a [Findings],
}

impl Summary<'_> {
    fn heading(&mut self) -> fmt::Result {
        let Self { text, locale, policy, findings } = self;
        let (Some(first), Some(last)) = (findings.first(), findings.last()) else { return Ok(()) };
        let events = locale.number(findings.iter().map(|found| found.volume.events).sum());
        let (from, to) = (locale.minute(first.minute.start()), locale.minute(last.minute.start()));
        writeln!(text, "{}: {events} events from {from} to {to} UTC", policy.api)?;
        if findings.iter().any(|found| found.volume.partial_minutes > 0) {
            writeln!(text, "Some minutes show only refusals or a sample, so some counters cannot be replayed.")?;
        }
        Ok(())
    }

    fn fit(&mut self) -> fmt::Result {
        fit_warning(self.findings).iter().try_for_each(|warning| writeln!(self.text, "\n{warning}"))
    }

    fn totals(&mut self) -> fmt::Result {
        let Self { text, locale, findings, .. } = self;
        if findings.is_empty() {
            return Ok(());
        }
        let hits = findings.iter().flat_map(|found| &found.linked.hits);
        writeln!(text, "\nHits: {}", locale.number(hits.clone().map(|hit| hit.weight).sum()))?;
        let counts = hits.map(|hit| ((refuser(hit), grounds(hit)), hit.weight)).into_grouping_map().sum();
        for ((what, basis), hits) in counts.into_iter().sorted_by_key(|(alike, hits)| (Reverse(*hits), alike.clone())) {
            writeln!(text, "{:>10}  {what:<32} {basis}", locale.number(hits))?;
        }
        Ok(())
    }

    fn episodes(&mut self) -> fmt::Result {
        let Self { text, locale, policy, findings } = self;
        let all = Episode::join(findings.iter().flat_map(|found| found.linked.episodes.clone()).collect());
        match all.len() {
            0 => {}
            count @ ..=EPISODES_SHOWN => writeln!(text, "\nEpisodes: {count}")?,
            count => writeln!(text, "\nEpisodes: the largest {EPISODES_SHOWN} of {count}")?,
        }
        let largest = all.iter().k_largest_by_key(EPISODES_SHOWN, |episode| (episode.hits, Reverse(episode.first_hit)));
        for episode in largest.sorted_by_key(|episode| episode.first_hit) {
            let Episode { limit, subject, hits, cause, factors, figures, tenants, .. } = episode;
            let reasons =
                cause.iter().map(ToString::to_string).chain(factors.iter().map(ToString::to_string)).join(" + ");
            writeln!(
                text,
                "  {}  {limit}  {subject}  {} hits  {reasons}",
                locale.second(episode.first_hit),
                locale.number(*hits)
            )?;
            writeln!(text, "      {}", locale.cause_evidence(episode.limit_in(policy), *cause, figures))?;
            for &factor in factors {
                writeln!(text, "      {}", locale.factor_evidence(factor, figures))?;
            }
            if tenants.iter().any(|tenant| tenant != subject) {
                writeln!(text, "      Tenants: {}", tenants.iter().take(TENANTS_SHOWN).join(", "))?;
            }
        }
        Ok(())
    }

    /// Keys that have no tenant are listed as if each were one.
    fn tenants(&mut self) -> fmt::Result {
        let Self { text, policy, findings, .. } = self;
        let peaks = findings.iter().flat_map(|found| found.usage()).filter_map(|usage| {
            let (tenant, key) = (usage.tenant, usage.key);
            let max = policy.limit(usage.limit)?.for_caller(tenant, key).capacity;
            Some((tenant.or(key)?, usage, max))
        });
        let highest = peaks.sorted_by_key(|&(caller, usage, max)| (Reverse(100 * usage.measures.peak / max), caller));
        let shown = highest.unique_by(|&(caller, ..)| caller).take(TENANTS_SHOWN).collect_vec();
        if !shown.is_empty() {
            let has_tenants = shown.iter().any(|(_, usage, _)| usage.tenant.is_some());
            writeln!(text, "\n{} closest to a limit", if has_tenants { "Tenants" } else { "Keys" })?;
        }
        for (caller, Usage { limit, measures: Measures { peak, .. }, .. }, max) in shown {
            writeln!(text, "{:>9}%  {caller:<32} {limit} peaked at {peak} of {max}", 100 * peak / max)?;
        }
        Ok(())
    }
}
