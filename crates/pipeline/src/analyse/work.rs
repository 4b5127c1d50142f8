//! Chooses the pending minutes that one pass takes on.

use headroom_model::time::{Micros, Minute, SECOND};
use headroom_store::database::Connection;
use headroom_store::error::Result;
use headroom_store::pending::{self, Due, Stage};
use itertools::Itertools;

/// Bounds on one pass: its blocks are all in memory, compressed, and its rows are one transaction.
pub(super) const MOST_MINUTES: usize = 2_880;
pub(super) const MOST_EVENTS: i64 = 4_000_000;
const MOST_RELINKED_HITS: i64 = 20_000;
/// A minute with so many events could take more memory than the process may have.
const HEAVY_MINUTE_EVENTS: i64 = 500_000;
/// Nearly every pass over a busy live minute outdates the one before. So while there are events to analyse, a relink
/// waits this long for each of its hits, which is some ten times what it takes.
const WAIT_FOR_EACH_HIT: Micros = 200;
const LONGEST_WAIT: Micros = 5 * SECOND;

/// Each list is in order.
#[derive(Debug, Default)]
pub(super) struct Work {
    pub analyses: Vec<Minute>,
    /// Minutes of which only the hits' journeys have changed.
    pub relinks: Vec<Minute>,
    /// Those of the analyses that read a very large minute.
    pub heavy: Vec<Minute>,
    /// Whether pending minutes were left out for want of room.
    pub has_more: bool,
}

impl Work {
    pub async fn due(db: &mut Connection, api: &str) -> Result<Self> {
        Ok(Self::among(&pending::due(db, api, MOST_MINUTES as i64 + 1).await?))
    }

    pub fn minutes(&self) -> impl Iterator<Item = Minute> {
        self.analyses.iter().merge(&self.relinks).copied()
    }

    fn among(due: &[Due]) -> Self {
        let has_analyses = due.iter().any(|due| due.stage == Stage::Analyse);
        let mut work = Self { has_more: due.len() > MOST_MINUTES, ..Self::default() };
        let (mut room_for_events, mut room_for_hits) = (MOST_EVENTS, MOST_RELINKED_HITS);
        for &Due { minute, stage, waited, size } in due.iter().take(MOST_MINUTES) {
            let (minutes, room) = match stage {
                Stage::Link if has_analyses && waited < LONGEST_WAIT.min(size * WAIT_FOR_EACH_HIT) => continue,
                Stage::Link => (&mut work.relinks, &mut room_for_hits),
                _ => (&mut work.analyses, &mut room_for_events),
            };
            if *room <= 0 {
                work.has_more = true;
                continue;
            }
            minutes.push(minute);
            *room -= size;
            if stage == Stage::Analyse && size >= HEAVY_MINUTE_EVENTS {
                work.heavy.extend(minute.with_neighbours());
            }
        }
        work.relinks.sort();
        work.heavy.retain(|minute| work.analyses.binary_search(minute).is_ok());
        work
    }
}

#[cfg(test)]
mod tests {
    use headroom_model::time::Time;

    use super::*;

    fn minute(number: i64) -> Minute {
        Time::default().minute().plus(number)
    }

    fn due(number: i64, stage: Stage, size: i64) -> Due {
        Due { minute: minute(number), stage, waited: SECOND, size }
    }

    #[test]
    fn a_pass_stops_taking_minutes_once_it_is_full() {
        let work = Work::among(&[0, 1, 2].map(|number| due(number, Stage::Analyse, MOST_EVENTS / 2)));
        assert_eq!((work.analyses, work.has_more), (vec![minute(0), minute(1)], true));
    }

    #[test]
    fn a_large_relink_waits_only_while_there_are_events_to_analyse() {
        let relinks = [due(0, Stage::Link, 10_000), due(1, Stage::Link, 10)];
        assert_eq!(Work::among(&relinks).relinks, [minute(0), minute(1)]);
        assert_eq!(Work::among(&[relinks[0], relinks[1], due(2, Stage::Analyse, 1)]).relinks, [minute(1)]);
    }

    #[test]
    fn a_very_large_minute_makes_its_neighbours_heavy_too() {
        let sizes = [(0, 1), (1, HEAVY_MINUTE_EVENTS), (5, 1)];
        let work = Work::among(&sizes.map(|(number, size)| due(number, Stage::Analyse, size)));
        assert_eq!(work.heavy, [minute(0), minute(1)]);
    }
}
