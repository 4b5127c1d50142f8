//! What a tenant may know of the address and the API key in each of its hits.

use std::net::IpAddr;

use foldhash::{HashMap, HashSet};
use headroom_model::findings::Hit;
use headroom_model::subject::Per;
use headroom_model::time::Minute;
use itertools::Itertools;
use sqlx::PgConnection;

use crate::error::Result;

/// A hit, and for a tenant what it takes to show it.
pub(super) struct Found {
    pub hit: Hit,
    pub is_own_server: bool,
    /// Whether the tenant has used the hit's API key.
    pub is_own_key: bool,
    /// For an IP hit: the tenant's requests from the address in that minute, and everyone's.
    pub share: Option<(i64, i64)>,
}

/// The tenant that is asking.
#[derive(Debug, Clone, Copy)]
pub(super) struct Viewer<'a> {
    pub api: &'a str,
    pub tenant: &'a str,
    /// How much of an IPv6 address the policy counts as one.
    pub ipv6_prefix: u8,
}

/// An address, a minute and, for an IP hit, the network that was counted. Hits come in bursts, so these are far fewer.
type Occasion<'a> = (IpAddr, Minute, Option<&'a str>);

#[derive(Debug, Clone, Copy, Default)]
struct AtAddress {
    is_own_server: bool,
    share: Option<(i64, i64)>,
}

impl Found {
    pub const fn by_staff(hit: Hit) -> Self {
        Self { hit, is_own_server: false, is_own_key: false, share: None }
    }
}

impl Viewer<'_> {
    pub async fn with_context(self, db: &mut PgConnection, hits: Vec<Hit>) -> Result<Vec<Found>> {
        let addresses = self.at_addresses(db, &hits).await?;
        let uncharged = hits.iter().filter(|hit| hit.tenant.is_none());
        let own_keys = self.own_keys(db, uncharged.filter_map(|hit| hit.key.as_deref()).unique().collect()).await?;
        Ok(Vec::from_iter(hits.into_iter().zip(addresses).map(|(hit, AtAddress { is_own_server, share })| {
            let is_own_key = hit.key.as_ref().is_some_and(|key| own_keys.contains(key));
            Found { hit, is_own_server, is_own_key, share }
        })))
    }

    /// Those of the keys that the tenant has used.
    pub async fn own_keys(self, db: &mut PgConnection, keys: Vec<&str>) -> Result<HashSet<String>> {
        if keys.is_empty() {
            return Ok(HashSet::default());
        }
        let own = sqlx::query_scalar!(
            r#"SELECT key AS "key!" FROM unnest($3::text[]) AS key WHERE is_key_of($1, $2, key)"#,
            self.api,
            self.tenant,
            keys as _,
        );
        Ok(own.fetch_all(db).await?.into_iter().collect())
    }

    /// One for each hit.
    async fn at_addresses(self, db: &mut PgConnection, hits: &[Hit]) -> Result<Vec<AtAddress>> {
        let occasions = hits.iter().filter_map(occasion).unique().collect_vec();
        let (ips, minutes, networks): (Vec<_>, Vec<_>, Vec<_>) = occasions.iter().copied().multiunzip();
        let rows = sqlx::query!(
            r#"SELECT is_server_of($1::text, $2, ip, $3, minute) AS "is_own_server!", own AS "own?", requests AS "requests?"
               FROM unnest($4::inet[], $5::timestamptz[], $6::text[]) WITH ORDINALITY AS occasion (ip, minute, counted, position)
               LEFT JOIN LATERAL (
                   SELECT requests, (SELECT requests FROM unnest(shares) WHERE tenant = $2) AS own FROM addresses
                   WHERE api = $1 AND grain = 'minute' AND start = minute AND network = counted::inet
                   LIMIT 1
               ) traffic ON true
               ORDER BY position"#,
            self.api,
            self.tenant,
            i32::from(self.ipv6_prefix),
            ips as _,
            minutes as _,
            networks as _,
        );
        let answers = rows.fetch_all(db).await?.into_iter().map(|row| AtAddress {
            is_own_server: row.is_own_server,
            // The hit itself is the tenant's, whatever else is.
            share: row.requests.map(|all| (row.own.unwrap_or(1), all)),
        });
        let answers = HashMap::from_iter(occasions.into_iter().zip(answers));
        Ok(hits.iter().map(|hit| occasion(hit).map(|occasion| answers[&occasion]).unwrap_or_default()).collect())
    }
}

fn occasion(hit: &Hit) -> Option<Occasion<'_>> {
    let counted = hit.subject.as_deref().filter(|_| hit.scope == Some(Per::Ip));
    Some((hit.ip?, hit.ts.minute(), counted))
}
