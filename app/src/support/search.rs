//! Searches every API for what a ticket holds.

use headroom_engine::{DAY, Episode, Hit, MINUTE, Period, Time};
use headroom_store::read::{Match, StaffReader, Status};
use headroom_store::{Filter, Result, Scope, Store, now};
use itertools::Itertools;
use serde::Serialize;

use super::clues::{Clues, ErrorBody};
use super::moment::{moment, says_yesterday};

/// How far either way "around" reaches.
const AROUND: i64 = 30 * MINUTE;
const MOST_NEARBY: u16 = 20;
/// A long ticket may name many things. Only the likeliest are followed up.
const MOST_FOLLOWED: usize = 5;

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct Search {
    /// The request ids in the ticket.
    pub request_ids: Vec<String>,
    /// The whole of a short query, less any time in it.
    pub typed: Option<String>,
    pub words_searched: usize,
    /// The kind of error body that the ticket quotes.
    pub body: Option<ErrorBody>,
    /// When the ticket says that it happened.
    pub at: Option<Time>,
    #[schema(value_type = String)]
    pub zone: chrono_tz::Tz,
    pub apis: Vec<ApiSearch>,
}

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct ApiSearch {
    pub api: String,
    pub status: Status,
    pub matches: Vec<Match>,
    /// The episodes of the tenants, keys and addresses found, within half an hour of `at`.
    pub episodes: Vec<Episode>,
    /// IP episodes in that time that are tied to no tenant, on addresses that those tenants used.
    pub possible_episodes: Vec<Episode>,
    /// Their hits in that time that belong to no episode.
    pub other_hits: Vec<Hit>,
}

impl Search {
    pub async fn run(store: &Store, scope: &Scope, ticket: &str, filter: &Filter) -> Result<Self> {
        let Clues { request_ids, typed, words, body } = Clues::of(ticket);
        let mut found = Vec::new();
        for api in store.apis(scope).await? {
            let reader = store.reader(scope, &api).await?.into_staff()?;
            let (status, matches) = tokio::try_join!(reader.status(), reader.look_up(&words))?;
            found.push((
                reader,
                ApiSearch {
                    api,
                    status,
                    matches,
                    episodes: Vec::new(),
                    possible_episodes: Vec::new(),
                    other_hits: Vec::new(),
                },
            ));
        }
        if let Some(word) = typed.as_ref().filter(|_| found.iter().all(|(_, search)| search.matches.is_empty())) {
            for (reader, search) in &mut found {
                search.matches = reader.look_up_unrefused(word).await?;
            }
        }

        // In an old log, "14:30" is on the log's last day.
        let matched = found.iter().filter(|(_, search)| !search.matches.is_empty());
        let today = matched.filter_map(|(_, search)| search.status.last_event).max().filter(|&last| now() - last > DAY);
        let said = moment(ticket, today.filter(|_| !says_yesterday(ticket)).unwrap_or_else(now), filter.zone());
        let at = filter.at.or(said.map(|said| said.at)).filter(|&at| Time::PLAUSIBLE.contains(at));
        let mut apis = Vec::new();
        for (reader, mut search) in found {
            if let Some(at) = at {
                search.gather_near(&reader, at).await?;
            }
            apis.push(search);
        }
        Ok(Self {
            request_ids,
            typed,
            words_searched: words.len(),
            body,
            at,
            zone: said.map_or(filter.zone(), |said| said.zone),
            apis,
        })
    }

    pub fn matches(&self) -> impl Iterator<Item = (&str, &Match)> + Clone {
        self.apis.iter().flat_map(|search| search.matches.iter().map(|found| (search.api.as_str(), found)))
    }

    /// The one thing that the ticket is about, if there is no doubt and nothing more to say.
    pub fn answer(&self) -> Option<(&str, &Match)> {
        let hits = self.matches().filter(|(_, found)| matches!(found, Match::Hit { .. }));
        let keys = self.matches().filter(|(_, found)| matches!(found, Match::IdempotencyKey { .. }));
        match (hits.at_most_one(), self.body) {
            (Ok(Some(hit)), _) => Some(hit),
            (Err(_), _) => None,
            (Ok(None), Some(ErrorBody::Idempotency)) => keys.exactly_one().ok(),
            (Ok(None), _) => self.matches().exactly_one().ok().filter(|_| self.typed.is_some() && self.at.is_none()),
        }
    }
}

impl ApiSearch {
    async fn gather_near(&mut self, reader: &StaffReader, at: Time) -> Result<()> {
        let near = Filter { page_size: Some(MOST_NEARBY), ..Filter::default() }
            .during(Period::starting(at, 1).widened(AROUND));
        let filters = self.matches.iter().filter_map(|found| match found.clone() {
            // A key is refused by its address's limits too, and those episodes know only the tenant.
            Match::Tenant { tenant } | Match::Key { tenant, .. } => {
                Some(Filter { tenant: Some(tenant), ..near.clone() })
            }
            Match::Address { ip, .. } => Some(Filter { ip: ip.parse().ok(), ..near.clone() }),
            _ => None,
        });
        for filter in Vec::from_iter(filters.take(MOST_FOLLOWED)) {
            let (episodes, hits) = tokio::try_join!(reader.episodes(&filter), reader.hits(&filter))?;
            self.episodes.extend(episodes.items);
            if let Some(tenant) = &filter.tenant {
                self.possible_episodes.extend(reader.possible_episodes(filter.period(), tenant).await?);
            }
            self.other_hits.extend(hits.items.into_iter().filter(|hit| hit.limit.is_none()));
        }
        let distance = |episode: &Episode| (episode.first_hit - at).max(at - episode.last_hit).max(0);
        for episodes in [&mut self.episodes, &mut self.possible_episodes] {
            episodes.sort_by_key(|episode| (distance(episode), episode.example()));
            episodes.dedup();
        }
        self.other_hits.sort_by_key(|hit| ((hit.ts - at).abs(), hit.reference()));
        self.other_hits.dedup();
        Ok(())
    }
}
