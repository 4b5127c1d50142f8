//! Decides which alerts open, grow and end.
//!
//! Late events move an episode's start, stretch it and join it to others, so nothing about it can
//! serve as a key. An alert instead holds a stretch of time that only ever grows, and whatever is
//! sighted within that stretch is the same trouble.

mod rule;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::time::{MINUTE, Micros, Time};

pub use rule::{Evidence, Rule};

/// One rule's finding about one limit and subject, over a stretch of time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Trouble {
    #[serde(flatten)]
    pub evidence: Evidence,
    pub limit: Option<String>,
    /// A tenant, an API key that has none, an episode's subject, or a source.
    pub subject: Option<String>,
    pub since: Time,
    pub last_seen: Time,
    /// It is over at this time, unless it is seen again.
    #[serde(skip)]
    pub until: Time,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Alert {
    pub id: i64,
    pub api: String,
    #[serde(flatten)]
    pub trouble: Trouble,
    pub opened_at: Time,
    pub ended_at: Option<Time>,
}

/// What a look at an API changes.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Review {
    pub opened: Vec<Trouble>,
    /// Alerts as they now stand. Nobody is told of these.
    pub grown: Vec<Alert>,
    pub ended: Vec<Alert>,
}

impl Trouble {
    pub fn new(
        evidence: Evidence,
        limit: Option<String>,
        subject: Option<String>,
        [since, last_seen]: [Time; 2],
    ) -> Self {
        Self { until: last_seen + evidence.rule().pause(), evidence, limit, subject, since, last_seen }
    }

    pub fn lasting_at_least(self, length: Micros) -> Self {
        Self { until: self.until.max(self.last_seen + length), ..self }
    }

    pub const fn rule(&self) -> Rule {
        self.evidence.rule()
    }

    /// Ends it with the minute in which it was last seen, so that whatever is seen later is news.
    fn cut_short(self) -> Self {
        Self { until: self.until.min(self.last_seen + MINUTE), ..self }
    }

    /// What two sightings must share to be one trouble. Drift from a corrected `max` is another than the first.
    fn topic(&self) -> (Rule, Option<&str>, Option<&str>, Option<i64>) {
        let policy_max = if let Evidence::Drift { max, .. } = self.evidence { Some(max) } else { None };
        (self.rule(), self.limit.as_deref(), self.subject.as_deref(), policy_max)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.since < other.until && other.since < self.until
    }

    fn joined(self, other: &Self) -> Self {
        let is_graver = other.evidence.gravity() >= self.evidence.gravity();
        Self {
            since: self.since.min(other.since),
            last_seen: self.last_seen.max(other.last_seen),
            until: self.until.max(other.until),
            evidence: if is_graver { other.evidence.clone() } else { self.evidence },
            ..self
        }
    }
}

impl Review {
    /// `known` must hold the open alerts, and the ended ones that a sighting could overlap. `clock`
    /// is the time up to which the feed has told what happened.
    pub fn of(known: &[Alert], mut sightings: Vec<Trouble>, clock: Time) -> Self {
        sightings.sort_by(|a, b| (a.topic(), a.since).cmp(&(b.topic(), b.since)));
        sightings.dedup_by(|later, kept| {
            let is_same = later.topic() == kept.topic() && later.overlaps(kept);
            if is_same {
                *kept = kept.clone().joined(later);
            }
            is_same
        });
        let sighted = sightings.iter().into_group_map_by(|sighting| sighting.topic());
        let alerted = known.iter().map(|alert| &alert.trouble).into_group_map_by(|trouble| trouble.topic());

        let is_new = |sighting: &&Trouble| {
            !alerted.get(&sighting.topic()).into_iter().flatten().any(|known| known.overlaps(sighting))
        };
        let mut review = Self { opened: sightings.iter().filter(is_new).cloned().collect(), ..Self::default() };
        for alert in known {
            let of_topic = sighted.get(&alert.trouble.topic()).into_iter().flatten().copied();
            let own = of_topic.filter(|sighting| sighting.overlaps(&alert.trouble)).collect_vec();
            let trouble = own.iter().copied().fold(alert.trouble.clone(), Trouble::joined);
            let is_over = if trouble.rule() == Rule::SilentSource { own.is_empty() } else { clock >= trouble.until };
            if is_over && alert.ended_at.is_none() {
                review.ended.push(Alert { trouble, ..alert.clone() });
            } else if trouble != alert.trouble {
                review.grown.push(Alert { trouble, ..alert.clone() });
            }
        }
        review
    }

    /// Ends an open alert at once, because its cause has been put right.
    pub fn end_early(&mut self, alert: &Alert) {
        self.grown.retain(|other| other.id != alert.id);
        self.ended.retain(|other| other.id != alert.id);
        self.ended.push(Alert { trouble: alert.trouble.clone().cut_short(), ..alert.clone() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::DAY;

    fn at(minute: i64) -> Time {
        Time::PLAUSIBLE.from + minute * MINUTE
    }

    fn episode(subject: &str, first: i64, last: i64, lost: i64) -> Trouble {
        let evidence = Evidence::LostJourneys { lost, hits: 9, cause: None, tenants: Vec::new() };
        Trouble::new(evidence, Some("ip".into()), Some(subject.into()), [at(first), at(last)])
    }

    fn open(trouble: Trouble) -> Alert {
        Alert { id: 1, api: "verify".into(), opened_at: at(0), ended_at: None, trouble }
    }

    fn ended(trouble: Trouble) -> Alert {
        Alert { ended_at: Some(trouble.until), ..open(trouble) }
    }

    #[test]
    fn an_episode_that_late_events_move_is_not_new() {
        let review = Review::of(&[open(episode("a", 10, 11, 2))], vec![episode("a", 7, 12, 5)], at(13));
        assert_eq!(review, Review { grown: vec![open(episode("a", 7, 12, 5))], ..Review::default() });
    }

    #[test]
    fn an_ended_alert_takes_in_late_events_and_ends_no_second_time() {
        let review = Review::of(&[ended(episode("a", 10, 11, 2))], vec![episode("a", 10, 12, 3)], at(20));
        assert_eq!((review.opened.len(), review.grown.len(), review.ended.len()), (0, 1, 0));
    }

    #[test]
    fn episodes_that_join_or_split_open_nothing() {
        let (apart, whole) = ([episode("a", 1, 2, 1), episode("a", 5, 6, 1)], episode("a", 1, 6, 2));
        assert_eq!(Review::of(&apart.clone().map(open), vec![whole.clone()], at(7)).opened, []);
        assert_eq!(Review::of(&[open(whole)], apart.into(), at(7)), Review::default());
    }

    #[test]
    fn late_minutes_that_lead_up_to_an_alert_are_part_of_it() {
        let late = Vec::from_iter((4..=10).rev().map(|minute| episode("a", minute, minute, 1)));
        assert_eq!(Review::of(&[open(episode("a", 10, 10, 1))], late, at(11)).opened, []);
    }

    #[test]
    fn another_subject_or_a_whole_gap_is_new() {
        let sightings = vec![episode("a", 13, 13, 1), episode("b", 10, 11, 1)];
        let review = Review::of(&[open(episode("a", 10, 11, 2))], sightings.clone(), at(13));
        assert_eq!((review.opened, review.ended.len()), (sightings, 1));
    }

    #[test]
    fn an_alert_ends_by_the_clock_of_the_feed_even_if_it_is_no_longer_sighted() {
        let known = [open(episode("a", 10, 11, 2))];
        assert_eq!(Review::of(&known, Vec::new(), at(13) - 1).ended, []);
        assert_eq!(Review::of(&known, Vec::new(), at(13)).ended, known);
    }

    #[test]
    fn a_silence_lasts_until_the_next_post() {
        let silence = |minute| Trouble::new(Evidence::SilentSource, None, Some("edge".into()), [at(minute); 2]);
        assert_eq!(Review::of(&[open(silence(0))], vec![silence(0)], at(0) + DAY), Review::default());
        let review = Review::of(&[open(silence(0))], vec![silence(30)], at(60));
        assert_eq!((review.opened, review.ended), (vec![silence(30)], vec![open(silence(0))]));
    }

    #[test]
    fn thresholds_are_above_a_share_and_well_above_the_usual() {
        let near = |peak| Evidence::NearLimit { peak, max: 30, key: None }.passes(80);
        assert_eq!([near(24), near(25)], [false, true]);
        let spike = |errors_a_minute, errors_the_day_before| {
            Evidence::IdempotencySpike { errors_a_minute, errors_the_day_before }.passes(10)
        };
        assert_eq!([spike(9, 0), spike(10, 0), spike(29, 14_400), spike(30, 14_400)], [false, true, false, true]);
    }
}
