//! Puts a what-if into words.

use headroom_model::time::Period;
use headroom_model::what_if::{Move, Report, Shift};
use headroom_store::read::Reader;

use super::Locale;

impl Locale {
    pub fn changes(self, changes: &[String]) -> String {
        if changes.is_empty() { say!(self, "what-if-unchanged") } else { changes.join("; ") }
    }

    pub fn what_if(self, Report { total, events, .. }: &Report) -> String {
        let Shift { before, after, vanished, appeared, moved } = *total;
        if total.changed() == 0 {
            return say!(self, "what-if-same", hits = before, events = *events);
        }
        let parts = [("vanished", vanished), ("appeared", appeared), ("moved", moved)]
            .into_iter()
            .filter(|(_, hits)| *hits > 0);
        let parts = Vec::from_iter(parts.map(|(what, hits)| say!(self, format!("what-if-{what}"), hits = hits)));
        say!(self, "what-if-answer", before = before, after = after, events = *events, parts = self.list(&parts, "and"))
    }

    pub fn moved(self, Move { from, to, hits }: &Move) -> String {
        let [from, to] = [from, to].map(|limit| limit.clone().unwrap_or_else(|| say!(self, "what-if-undecided")));
        say!(self, "what-if-move", hits = *hits, from = from, to = to)
    }

    /// What the report cannot show. The first always holds.
    pub fn caveats(self, reader: &Reader, period: Period, report: &Report) -> Vec<String> {
        let has_versions = !reader.policy_changes(Period { from: period.from + 1, ..period }).is_empty();
        let all = [
            Some(say!(self, "caveat-later-steps")),
            (report.unreproduced > 0).then(|| say!(self, "caveat-unreproduced", requests = report.unreproduced)),
            (report.unchecked > 0).then(|| say!(self, "caveat-unchecked", hits = report.unchecked)),
            report.is_spaced_evenly.then(|| say!(self, "caveat-whole-seconds")),
            has_versions.then(|| say!(self, "caveat-versions")),
        ];
        all.into_iter().flatten().collect()
    }
}
