//! Puts limits, and their drift from the policy, into words.

use headroom_model::findings::Drift;
use headroom_model::policy::{Counts, Limit};
use headroom_model::time::{DAY, HOUR, MINUTE, SECOND};

use super::Locale;

impl Locale {
    /// Such as "100 requests a minute".
    pub fn allowance(self, limit: &Limit) -> String {
        let id = if limit.counts == Counts::AuthFailures { "allowance-failures" } else { "allowance" };
        let rate = say!(self, id, max = limit.max, each = self.each_window(limit.window / SECOND));
        match limit.algorithm {
            algorithm if algorithm.is_bucket() => say!(self, "allowance-burst", rate = rate, burst = limit.capacity),
            _ => rate,
        }
    }

    /// Such as "a minute".
    pub fn each_window(self, seconds: i64) -> String {
        let units = [("each-days", DAY), ("each-hours", HOUR), ("each-minutes", MINUTE)];
        let (id, unit) =
            units.into_iter().find(|(_, unit)| seconds * SECOND % unit == 0).unwrap_or(("each-seconds", SECOND));
        say!(self, id, count = seconds * SECOND / unit)
    }

    pub fn drift(self, drift: &Drift) -> String {
        let id = match (drift.is_excess(), drift.is_steady) {
            (true, true) => "drift-steady",
            (true, false) => "drift-varying",
            (false, _) => "drift-short",
        };
        say!(
            self,
            id,
            limit = &drift.limit,
            max = drift.max,
            observed = drift.observed,
            since = self.minute(drift.since),
            last = self.minute(drift.last_seen),
            subject = &drift.subject
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Language;

    #[test]
    fn a_window_is_named_in_its_largest_whole_unit() {
        assert_eq!(
            [1, 90, 60, 900, 3_600, 7_200, 86_400].map(|seconds| Locale::default().each_window(seconds)),
            ["a second", "every 90 seconds", "a minute", "every 15 minutes", "an hour", "every 2 hours", "a day"]
        );
        assert_eq!(Locale { language: Language::Spanish, ..Locale::default() }.each_window(3_600), "por hora");
    }
}
