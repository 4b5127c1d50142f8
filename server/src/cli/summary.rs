//! What `explain` tells a person.

use std::cmp::Reverse;
use std::fmt::{self, Write};

use headroom_app::text::Voice;
use headroom_engine::{Drift, Episode, Findings, Policy};
use itertools::Itertools;

const EPISODES_SHOWN: usize = 20;
const TENANTS_SHOWN: usize = 10;

pub fn of(policy: &Policy, findings: &[Findings]) -> Result<String, fmt::Error> {
    let mut summary = Summary { text: String::new(), voice: Voice::default(), policy, findings };
    summary.totals()?;
    summary.drift()?;
    summary.episodes()?;
    summary.tenants()?;
    // Names come from the log, and must not be able to drive the terminal.
    Ok(summary.text.replace(|next: char| next.is_control() && next != '\n', "\u{fffd}"))
}

struct Summary<'a> {
    text: String,
    voice: Voice,
    policy: &'a Policy,
    findings: &'a [Findings],
}

impl Summary<'_> {
    fn totals(&mut self) -> fmt::Result {
        let Self { text, voice, policy, findings } = self;
        let (Some(first), Some(last)) = (findings.first(), findings.last()) else { return Ok(()) };
        let events = voice.number(findings.iter().map(|found| found.volume.events).sum());
        let hits = findings.iter().flat_map(|found| &found.linked.hits);
        let (from, to) = (voice.minute(first.minute.start()), voice.minute(last.minute.start()));
        writeln!(text, "{}: {events} events from {from} to {to} UTC", policy.api)?;
        if findings.iter().any(|found| found.volume.partial_minutes > 0) {
            writeln!(text, "Some minutes show only refusals or a sample, so some counters cannot be replayed.")?;
        }

        writeln!(text, "\nHits: {}", voice.number(hits.clone().map(|hit| hit.weight).sum()))?;
        let counts = hits
            .map(|hit| ((hit.kind, hit.limit.as_deref(), hit.scope, hit.basis), hit.weight))
            .into_grouping_map()
            .sum();
        for ((kind, limit, scope, basis), hits) in
            counts.into_iter().sorted_by_key(|&(alike, hits)| (Reverse(hits), alike))
        {
            let what = match (limit, scope) {
                (Some(limit), Some(scope)) => format!("{limit} (per {scope})"),
                (limit, _) => limit.map_or_else(|| kind.to_string(), String::from),
            };
            writeln!(text, "{:>10}  {what:<32} {basis}", voice.number(hits))?;
        }
        Ok(())
    }

    fn drift(&mut self) -> fmt::Result {
        let all = Drift::join(self.findings.iter().flat_map(|found| found.drift.clone()).collect());
        for (rank, drift) in all.iter().enumerate() {
            let heading = if rank == 0 { "\nDrift\n" } else { "" };
            writeln!(self.text, "{heading}  {}", self.voice.drift(drift))?;
        }
        Ok(())
    }

    fn episodes(&mut self) -> fmt::Result {
        let Self { text, voice, policy, findings } = self;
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
                voice.second(episode.first_hit),
                voice.number(*hits)
            )?;
            writeln!(text, "      {}", voice.cause_evidence(episode.limit_in(policy), *cause, figures))?;
            if tenants.iter().any(|tenant| tenant != subject) {
                writeln!(text, "      Tenants: {}", tenants.iter().take(TENANTS_SHOWN).join(", "))?;
            }
        }
        Ok(())
    }

    fn tenants(&mut self) -> fmt::Result {
        let Self { text, policy, findings, .. } = self;
        let usage = findings.iter().flat_map(|found| &found.usage);
        let peaks = usage.filter_map(|usage| {
            Some((usage, policy.limit(&usage.limit)?.for_caller(Some(&usage.tenant), usage.key.as_deref()).capacity))
        });
        let highest = peaks.sorted_by_key(|(usage, max)| (Reverse(100 * usage.peak / max), &usage.tenant));
        for (rank, (usage, max)) in highest.unique_by(|(usage, _)| &usage.tenant).take(TENANTS_SHOWN).enumerate() {
            let heading = if rank == 0 { "\nTenants closest to a limit\n" } else { "" };
            let pct = 100 * usage.peak / max;
            writeln!(
                text,
                "{heading}{pct:>9}%  {:<32} {} peaked at {} of {max}",
                usage.tenant, usage.limit, usage.peak
            )?;
        }
        Ok(())
    }
}
