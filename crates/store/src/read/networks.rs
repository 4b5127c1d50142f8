//! The addresses at which an IP limit refused a tenant's requests, as the tenant may see them.

use headroom_model::cause::Cause;
use headroom_model::time::{Period, Time};
use serde::Serialize;

use super::TenantReader;
use super::own_hits::shown;
use super::own_share::{OwnShare, long_limits};
use crate::error::Result;
use crate::filter::Network;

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
    #[serde(skip)]
    pub own_share: OwnShare,
    /// That of the most refusals.
    pub cause: Option<Cause>,
    pub last_hit: Time,
}

/// A tenant's IP refusals that call for the same advice, at however many addresses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AddressRefusals {
    pub cause: Option<Cause>,
    pub is_proxy: bool,
    pub own_share: OwnShare,
    pub hits: i64,
}

impl TenantReader {
    /// Empty for a reader of one key, since an address's traffic is not kept by key.
    pub async fn address_refusals(&self, period: Period) -> Result<Vec<AddressRefusals>> {
        if self.key.is_some() {
            return Ok(Vec::new());
        }
        let rows = sqlx::query!(
            r#"SELECT cause, is_proxy AS "is_proxy!", 2 * own > nullif(everyones, 0) AS is_mostly_own,
                      limit_name = ANY($4) AS "has_long_window!", sum(hits)::bigint AS "hits!"
               FROM (
                   SELECT cause, is_proxy, limit_name, hits, sum(requests) OVER address AS everyones,
                          greatest(sum(own_requests) OVER address, sum(hits) OVER address) AS own
                   FROM blockages_in($1, $3) WHERE tenant = $2 AND scope = 'ip'
                   WINDOW address AS (PARTITION BY subject)
               ) refusals
               GROUP BY 1, 2, 3, 4"#,
            self.api(),
            self.id(),
            self.spans(period) as _,
            &long_limits(&self.versions),
        );
        Ok(Vec::from_iter(rows.fetch_all(&self.pool).await?.into_iter().map(|row| AddressRefusals {
            cause: row.cause,
            is_proxy: row.is_proxy,
            own_share: OwnShare::at_address(row.is_mostly_own, row.has_long_window),
            hits: row.hits,
        })))
    }

    /// The most refused first, one for each address even where two are shown as the same range.
    pub async fn refused_networks(&self, period: Period) -> Result<Vec<RefusedNetwork>> {
        let rows = sqlx::query!(
            r#"SELECT network AS "network!", refused AS "refused!", users AS "users!", cause, last_hit AS "last_hit!",
                      is_server_of($1, $2, network, masklen(network), last_hit) AS "is_own_server!",
                      is_proxy AS "is_proxy!", own AS "own!", requests AS "requests!", asn,
                      has_long_window AS "has_long_window!"
               FROM (
                   SELECT subject::inet AS network, sum(hits)::bigint AS refused, max(last_hit) AS last_hit,
                          sum(users)::bigint AS users, sum(own_requests)::bigint AS own, sum(requests)::bigint AS requests,
                          (array_agg(cause ORDER BY cause IS NULL, hits_of_cause DESC, cause))[1] AS cause,
                          bool_or(is_proxy) AS is_proxy, max(asn) AS asn, bool_or(limit_name = ANY($4)) AS has_long_window
                   FROM (SELECT *, sum(hits) OVER (PARTITION BY subject, cause) AS hits_of_cause
                         FROM blockages_in($1, $3) WHERE tenant = $2 AND scope = 'ip') own
                   GROUP BY subject
               ) by_address
               ORDER BY refused DESC, last_hit DESC"#,
            self.api(),
            self.id(),
            self.spans(period) as _,
            &long_limits(&self.versions),
        );
        Ok(Vec::from_iter(rows.fetch_all(&self.pool).await?.into_iter().map(|row| {
            // A journey that began long before is tied to its tenant in hits alone.
            let own_requests = row.own.max(row.refused);
            let other_requests = (row.requests - own_requests).max(0);
            RefusedNetwork {
                network: shown(row.network, row.is_own_server),
                is_own_server: row.is_own_server,
                is_proxy: row.is_proxy,
                asn: row.asn,
                refused: row.refused,
                users: row.users,
                own_requests,
                other_requests,
                own_share: OwnShare::at_address(Some(own_requests > other_requests), row.has_long_window),
                cause: row.cause,
                last_hit: row.last_hit,
            }
        })))
    }
}
