//! The addresses at which an IP limit refused a tenant's requests, as the tenant may see them.

use headroom_engine::{Cause, Period, Time};
use serde::Serialize;

use super::TenantReader;
use super::own_hits::shown;
use crate::{Network, Result};

const MOST: i64 = 200;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct RefusedNetwork {
    /// The address of one of the tenant's servers, or else only the range that it is in.
    #[schema(value_type = String)]
    pub network: Network,
    pub is_own_server: bool,
    /// Whether it is a proxy's, which stands in for everyone behind it.
    pub is_proxy: bool,
    pub asn: Option<i64>,
    /// The tenant's requests that were refused there.
    pub refused: i64,
    /// Its end users among them. One that was refused at several addresses counts at the last.
    pub users: i64,
    /// Requests from the address in the minutes of those refusals, the tenant's and everyone else's.
    pub own_requests: i64,
    pub other_requests: i64,
    /// That of the most refusals.
    pub cause: Option<Cause>,
    pub last_hit: Time,
}

impl TenantReader {
    /// The 200 with the most refusals, one for each address even where two are shown as the same range.
    pub async fn refused_networks(&self, period: Period) -> Result<Vec<RefusedNetwork>> {
        let rows = sqlx::query!(
            r#"SELECT network AS "network!", refused AS "refused!", users AS "users!", cause, last_hit AS "last_hit!",
                      is_server_of($1, $2, network, masklen(network), last_hit) AS "is_own_server!",
                      is_proxy AS "is_proxy!", own AS "own!", requests AS "requests!", asn
               FROM (
                   SELECT subject::inet AS network, sum(hits)::bigint AS refused, max(last_hit) AS last_hit,
                          sum(users)::bigint AS users, sum(own_requests)::bigint AS own, sum(requests)::bigint AS requests,
                          (array_agg(cause ORDER BY cause IS NULL, hits_of_cause DESC, cause))[1] AS cause,
                          bool_or(is_proxy) AS is_proxy, max(asn) AS asn
                   FROM (SELECT *, sum(hits) OVER (PARTITION BY subject, cause) AS hits_of_cause
                         FROM blockages_in($1, $3) WHERE tenant = $2 AND scope = 'ip') own
                   GROUP BY subject ORDER BY refused DESC, last_hit DESC LIMIT $4
               ) worst
               ORDER BY refused DESC, last_hit DESC"#,
            self.api(),
            self.id(),
            self.spans(period) as _,
            MOST,
        );
        Ok(Vec::from_iter(rows.fetch_all(&self.pool).await?.into_iter().map(|row| {
            // A journey that began long before is tied to its tenant in hits alone.
            let own_requests = row.own.max(row.refused);
            RefusedNetwork {
                network: shown(row.network, row.is_own_server),
                is_own_server: row.is_own_server,
                is_proxy: row.is_proxy,
                asn: row.asn,
                refused: row.refused,
                users: row.users,
                own_requests,
                other_requests: (row.requests - own_requests).max(0),
                cause: row.cause,
                last_hit: row.last_hit,
            }
        })))
    }
}
