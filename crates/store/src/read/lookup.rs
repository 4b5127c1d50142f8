//! Finds what a word from a ticket names.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use headroom_model::findings::{Hit, HitRef, SearchTerm};
use headroom_model::request_id;
use headroom_model::secrets::key_as_kept;
use headroom_model::subject::Per;
use headroom_model::time::Time;
use itertools::Itertools;
use serde::Serialize;

use super::StaffReader;
use super::folded_ids::MOST_HITS_WITH_ONE_ID;
use super::hit_parts::Sought;
use crate::error::Result;
use crate::filter::Network;

/// Something that a searched word names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Match {
    Hit {
        id: String,
        hit: HitRef,
    },
    Tenant {
        tenant: String,
    },
    Key {
        key: String,
        tenant: Option<String>,
    },
    Address {
        ip: String,
        last_seen: Time,
    },
    Journey {
        journey: String,
        at: Time,
    },
    /// One match for each tenant, or API key, that was refused under it.
    IdempotencyKey {
        idempotency_key: String,
        at: Time,
        tenant: Option<String>,
        key: Option<String>,
    },
}

impl Match {
    /// Whether this is a use of an idempotency key by the tenant or API key that `named` is.
    pub fn is_use_by(&self, named: &Self) -> bool {
        let Self::IdempotencyKey { tenant: own_tenant, key: own_key, .. } = self else { return false };
        match (named, own_key) {
            (Self::Key { key, .. }, Some(own_key)) => key == own_key,
            (Self::Key { tenant: Some(tenant), .. } | Self::Tenant { tenant }, _) => {
                own_tenant.as_ref() == Some(tenant)
            }
            _ => false,
        }
    }

    pub const fn is_idempotency_key(&self) -> bool {
        matches!(self, Self::IdempotencyKey { .. })
    }

    pub const fn is_caller(&self) -> bool {
        matches!(self, Self::Tenant { .. } | Self::Key { .. })
    }
}

/// Several callers may use one idempotency key. If the words name some of them, this drops the uses of the others.
fn keep_uses_by_named_callers(found: &mut Vec<Match>) {
    let callers = Vec::from_iter(found.iter().filter(|each| each.is_caller()).cloned());
    let is_named_use = |each: &Match| callers.iter().any(|caller| each.is_use_by(caller));
    if found.iter().any(is_named_use) {
        found.retain(|each| !each.is_idempotency_key() || is_named_use(each));
    }
}

impl StaffReader {
    /// What any of `words` names among hits, tenants, keys and addresses, at any time.
    pub async fn look_up(&self, words: &[String]) -> Result<Vec<Match>> {
        // A key that could be a secret is stored as its fingerprint.
        let spellings =
            words.iter().flat_map(|word| [word.clone(), key_as_kept(word).into_owned()]).unique().collect_vec();
        // No index serves `IS NOT DISTINCT FROM`. With `=`, the planner may go through all the API's rows in hope of a match.
        let rows = sqlx::query!(
            r#"SELECT what AS "what!", name AS "name!", tenant, position AS "position!"
               FROM unnest($2::text[]) WITH ORDINALITY AS words (word, position),
               LATERAL (
                   (SELECT 'key' AS what, word AS name, tenant FROM tenants_of_key($1, word) AS tenant LIMIT 20)
                   UNION ALL
                   (SELECT 'tenant', known, NULL FROM (
                        SELECT DISTINCT word AS known UNION SELECT lower(word)
                    ) spellings
                    WHERE EXISTS (
                        SELECT FROM usage_parts_ever($1) part, entries_of(part)
                        WHERE known BETWEEN first_owner AND last_owner AND known = ANY(names) AND tenant = known
                    ) OR EXISTS (
                        SELECT FROM unnest($3::span[]) AS span, LATERAL (
                            SELECT FROM (
                                SELECT api, grain, start, tenant FROM hit_counts
                                UNION ALL SELECT api, grain, start, claimed_tenant FROM hit_counts
                            ) seen
                            WHERE tenant = known AND grain = span.grain AND start >= since AND start < until
                              AND api IS NOT DISTINCT FROM $1
                            LIMIT 1
                        ) found
                    ))
                   UNION ALL
                   (SELECT 'tenant', tenant, NULL FROM tenant_names
                    WHERE api = $1 AND lower(name) = lower(word) AND tenant <> lower(word) AND tenant <> word LIMIT 20)
               ) found
               ORDER BY position"#,
            self.api(),
            &spellings,
            self.spans(Time::PLAUSIBLE) as _,
        );
        let callers = rows.fetch_all(&self.pool).await?.into_iter().map(|row| {
            let caller = match row.what.as_str() {
                "key" => Match::Key { key: row.name, tenant: row.tenant },
                _ => Match::Tenant { tenant: row.name },
            };
            (row.position as usize - 1, caller)
        });
        let among_hits = self.look_up_among_hits(&spellings).await?;
        let in_order = callers.chain(among_hits).sorted_by_key(|(word, _)| *word);
        let mut found = Vec::from_iter(in_order.map(|(_, each)| each));
        keep_uses_by_named_callers(&mut found);
        for network in words.iter().filter_map(|word| word.parse::<Network>().ok()) {
            found.extend(
                self.last_seen(network).await?.map(|last_seen| Match::Address { ip: network.to_string(), last_seen }),
            );
        }
        Ok(found)
    }

    /// The hits, journeys and idempotency keys that the words name, the latest first. Each comes with its word's position.
    async fn look_up_among_hits(&self, words: &[String]) -> Result<Vec<(usize, Match)>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let terms = words.iter().flat_map(|word| [SearchTerm::id(word), SearchTerm::text(word)]).collect();
        let keys_own_idempotency = self.idempotency_scope(None) == Some(Per::Key);
        let mut mentions = Vec::from_iter(words.iter().map(|word| Mentions::of(word)));
        let note = |hit| mentions.iter_mut().for_each(|word| word.note(&hit, keys_own_idempotency));
        self.for_each_hit(&Sought { terms, ..Sought::during(Time::PLAUSIBLE) }, note).await?;
        let ids = Vec::from_iter(words.iter().map(String::as_str));
        for (position, stand_in) in self.stand_ins_for(&ids, Time::PLAUSIBLE).await? {
            mentions[position].as_id.push((stand_in, words[position].clone()));
        }
        let by_word = mentions.into_iter().map(Mentions::into_matches).enumerate();
        Ok(by_word.flat_map(|(position, matches)| matches.map(move |each| (position, each))).collect())
    }
}

/// Where hits have one word.
struct Mentions<'a> {
    word: &'a str,
    plain_id: Cow<'a, str>,
    as_id: Vec<(HitRef, String)>,
    as_journey: Option<Time>,
    /// The latest use by each tenant and API key.
    as_idempotency_key: BTreeMap<(Option<String>, Option<String>), Time>,
}

impl<'a> Mentions<'a> {
    fn of(word: &'a str) -> Self {
        let plain_id = request_id::plain(word);
        Self { word, plain_id, as_id: Vec::new(), as_journey: None, as_idempotency_key: BTreeMap::new() }
    }

    fn note(&mut self, hit: &Hit, keys_own_idempotency: bool) {
        if let Some(id) = &hit.id
            && request_id::plain(id) == self.plain_id
            && self.as_id.len() < MOST_HITS_WITH_ONE_ID
        {
            self.as_id.push((hit.reference(), id.clone()));
        }
        if hit.journey.as_deref() == Some(self.word) {
            self.as_journey = self.as_journey.max(Some(hit.ts));
        }
        if hit.idempotency_key.as_deref() == Some(self.word) {
            let key = hit.key.clone().filter(|_| keys_own_idempotency || hit.claimed_tenant.is_none());
            let latest = self.as_idempotency_key.entry((hit.claimed_tenant.clone(), key)).or_default();
            *latest = hit.ts.max(*latest);
        }
    }

    /// The latest first.
    fn into_matches(self) -> impl Iterator<Item = Match> {
        let word = self.word;
        let hits = self.as_id.into_iter().map(|(hit, id)| (hit.ts, Match::Hit { id, hit }));
        let journey = self.as_journey.map(|at| (at, Match::Journey { journey: word.into(), at }));
        let uses = self
            .as_idempotency_key
            .into_iter()
            .map(|((tenant, key), at)| (at, Match::IdempotencyKey { idempotency_key: word.into(), at, tenant, key }));
        hits.chain(journey).chain(uses).sorted_by_key(|(at, _)| Reverse(*at)).map(|(_, each)| each)
    }
}
