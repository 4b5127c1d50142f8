//! Finds what a word from a ticket names.

use headroom_model::findings::HitRef;
use headroom_model::secrets::key_as_kept;
use headroom_model::subject::Per;
use headroom_model::time::Time;
use itertools::Itertools;
use serde::Serialize;

use super::StaffReader;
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
            r#"SELECT what AS "what!", name AS "name!", tenant, ts, fingerprint, key
               FROM unnest($2::text[]) WITH ORDINALITY AS words (word, position),
               LATERAL (
                   (SELECT 'hit' AS what, id AS name, NULL AS tenant, ts, fingerprint, NULL AS key FROM hits
                    WHERE api IS NOT DISTINCT FROM $1 AND is_same_id(id, word) LIMIT 20)
                   UNION ALL
                   (SELECT 'journey', journey, NULL, ts, NULL, NULL FROM hits WHERE api IS NOT DISTINCT FROM $1 AND is_same_text(journey, word) LIMIT 1)
                   UNION ALL
                   (SELECT 'idempotency_key', word, tenant, max(ts), NULL, key FROM (
                        SELECT ts, claimed_tenant AS tenant, CASE WHEN $4 OR claimed_tenant IS NULL THEN key END AS key
                        FROM hits WHERE api IS NOT DISTINCT FROM $1 AND is_same_text(idempotency_key, word)
                    ) refused GROUP BY tenant, key)
                   UNION ALL
                   (SELECT 'key', word, tenant, NULL, NULL, NULL FROM tenants_of_key($1, word) AS tenant LIMIT 20)
                   UNION ALL
                   (SELECT 'tenant', known, NULL, NULL, NULL, NULL FROM (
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
                   (SELECT 'tenant', tenant, NULL, NULL, NULL, NULL FROM tenant_names
                    WHERE api = $1 AND lower(name) = lower(word) AND tenant <> lower(word) AND tenant <> word LIMIT 20)
               ) found
               ORDER BY position, ts DESC"#,
            self.api(),
            &spellings,
            self.spans(Time::PLAUSIBLE) as _,
            self.idempotency_scope(None) == Some(Per::Key),
        );
        let rows = rows.fetch_all(&self.pool).await?.into_iter();
        let mut found = Vec::from_iter(rows.filter_map(|row| {
            Some(match row.what.as_str() {
                "hit" => Match::Hit { id: row.name, hit: HitRef { ts: row.ts?, fingerprint: row.fingerprint? } },
                "journey" => Match::Journey { journey: row.name, at: row.ts? },
                "idempotency_key" => {
                    Match::IdempotencyKey { idempotency_key: row.name, at: row.ts?, tenant: row.tenant, key: row.key }
                }
                "key" => Match::Key { key: row.name, tenant: row.tenant },
                _ => Match::Tenant { tenant: row.name },
            })
        }));
        keep_uses_by_named_callers(&mut found);
        for network in words.iter().filter_map(|word| word.parse::<Network>().ok()) {
            found.extend(
                self.last_seen(network).await?.map(|last_seen| Match::Address { ip: network.to_string(), last_seen }),
            );
        }
        Ok(found)
    }
}
