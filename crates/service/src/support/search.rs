//! Searches every API for what a ticket holds.

use headroom_model::findings::{Episode, Hit};
use headroom_model::time::{DAY, Time};
use headroom_store::access::Scope;
use headroom_store::database::Store;
use headroom_store::error::{Error, Result};
use headroom_store::filter::Filter;
use headroom_store::now;
use headroom_store::read::{Match, StaffReader, Status};
use itertools::Itertools;
use serde::Serialize;

use super::clues::{Clues, ErrorBody};
use super::moment::{Defaults, Moment, Question, Reading};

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
    /// When the ticket says that it happened. Null if it does not say, or if one of `questions` must be answered first.
    pub at: Option<Time>,
    /// The last minute, if the ticket gives a range or a whole day.
    pub to: Option<Time>,
    #[schema(value_type = String)]
    pub zone: chrono_tz::Tz,
    /// Whether the ticket's time has no zone, and so was read in `zone`.
    pub is_zone_assumed: bool,
    /// What is unknown or ambiguous in the ticket's time.
    pub questions: Vec<Question>,
    pub apis: Vec<ApiSearch>,
}

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct ApiSearch {
    pub api: String,
    pub status: Status,
    pub matches: Vec<Match>,
    /// The episodes of the tenants, keys and addresses found, from `at` to `to`, or else within half an hour of `at`.
    pub episodes: Vec<Episode>,
    /// Whether that time has more episodes than are listed.
    pub has_more_episodes: bool,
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
                    has_more_episodes: false,
                    possible_episodes: Vec::new(),
                    other_hits: Vec::new(),
                },
            ));
        }
        if let Some(word) = typed.as_ref().filter(|_| found.iter().all(|(_, search)| search.matches.is_empty())) {
            for (reader, search) in &mut found {
                search.matches = super::timelines::look_up_unrefused(reader, word).await?;
            }
        }

        let Reading { moment, is_zone_assumed, questions } = match (filter.at, filter.to) {
            (Some(at), Some(to)) if to < at => return Err(Error::Invalid("`at` is after `to`".into())),
            (Some(at), _) if !Time::PLAUSIBLE.contains(at) => {
                return Err(Error::Invalid("`at` must be in the years 2000 to 2099".into()));
            }
            (Some(at), to) => Reading { moment: Some(Moment { at, to, zone: filter.zone() }), ..Reading::default() },
            (None, Some(_)) => return Err(Error::Invalid("`to` needs `at`".into())),
            (None, None) => read_time(ticket, &Vec::from_iter(found.iter().map(|(_, search)| search)), filter.zone()),
        };
        let mut apis = Vec::new();
        for (reader, mut search) in found {
            if let Some(moment) = moment {
                search.gather(&reader, moment).await?;
            }
            apis.push(search);
        }
        Ok(Self {
            request_ids,
            typed,
            words_searched: words.len(),
            body,
            at: moment.map(|moment| moment.at),
            to: moment.and_then(|moment| moment.to),
            zone: moment.map_or(filter.zone(), |moment| moment.zone),
            is_zone_assumed,
            questions,
            apis,
        })
    }

    pub fn moment(&self) -> Option<Moment> {
        self.at.map(|at| Moment { at, to: self.to, zone: self.zone })
    }

    pub fn matches(&self) -> impl Iterator<Item = (&str, &Match)> + Clone {
        self.apis.iter().flat_map(|search| search.matches.iter().map(|found| (search.api.as_str(), found)))
    }

    /// The one thing that the ticket is about, if there is no doubt and nothing more to say.
    pub fn answer(&self) -> Option<(&str, &Match)> {
        let hits = self.matches().filter(|(_, found)| matches!(found, Match::Hit { .. }));
        let keys = self.matches().filter(|(_, found)| found.is_idempotency_key());
        let is_bare_name = self.typed.is_some() && self.at.is_none() && self.questions.is_empty();
        match (hits.at_most_one(), self.body) {
            (Ok(Some(hit)), _) => Some(hit),
            (Err(_), _) => None,
            (Ok(None), Some(ErrorBody::Idempotency)) => {
                keys.exactly_one().ok().filter(|(_, used)| self.may_be_senders(used))
            }
            (Ok(None), _) => self.matches().exactly_one().ok().filter(|_| is_bare_name),
        }
    }

    /// Whether a use of an idempotency key can be that of whoever sent the ticket.
    fn may_be_senders(&self, used: &Match) -> bool {
        let callers = self.matches().map(|(_, found)| found).filter(|found| found.is_caller()).collect_vec();
        callers.is_empty() || callers.iter().any(|caller| used.is_use_by(caller))
    }
}

fn read_time(ticket: &str, apis: &[&ApiSearch], zone: chrono_tz::Tz) -> Reading {
    // In an old log, "14:30" is on the log's last day.
    let matched = apis.iter().filter(|search| !search.matches.is_empty());
    let old_end = matched.filter_map(|search| search.status.last_event).max().filter(|&last| now() - last > DAY);
    let defaults = Defaults { now: now(), latest: old_end.unwrap_or_else(now), zone };

    // A tenant may be called Phoenix or Domingo. If the ticket names nothing else, that word is its name.
    let names = apis.iter().flat_map(|search| &search.matches).filter_map(|found| match found {
        Match::Tenant { tenant: name } | Match::Key { key: name, .. } => Some(name.to_lowercase()),
        _ => None,
    });
    let mut words = ticket.split(' ').collect_vec();
    if let Ok(name) = names.unique().exactly_one()
        && name.chars().all(char::is_alphabetic)
        && let Some(position) = words.iter().position(|word| word.to_lowercase() == name)
    {
        words.remove(position);
    }
    Reading::of(&words.join(" "), defaults)
}

impl ApiSearch {
    async fn gather(&mut self, reader: &StaffReader, moment: Moment) -> Result<()> {
        let at = moment.at;
        let near = Filter { page_size: Some(MOST_NEARBY), ..Filter::default() }.during(moment.period());
        let filters = self.matches.iter().filter_map(|found| match found.clone() {
            // A key is refused by its address's limits too, and those episodes know only the tenant.
            Match::Tenant { tenant } | Match::Key { tenant: Some(tenant), .. } => {
                Some(Filter { tenant: Some(tenant), ..near.clone() })
            }
            Match::Key { key, tenant: None } => Some(Filter { key: Some(key), ..near.clone() }),
            Match::Address { ip, .. } => Some(Filter { ip: ip.parse().ok(), ..near.clone() }),
            _ => None,
        });
        for filter in Vec::from_iter(filters.take(MOST_FOLLOWED)) {
            let (episodes, hits) = tokio::try_join!(reader.episodes(&filter), reader.hits(&filter))?;
            self.has_more_episodes |= episodes.next.is_some();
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
