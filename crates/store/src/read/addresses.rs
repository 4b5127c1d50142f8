//! The busiest addresses, and who is behind them.

use std::net::IpAddr;

use headroom_model::findings::AddressUse;
use headroom_model::time::{MINUTE, Period, Time};
use ipnet::IpNet;
use serde::Serialize;

use super::{Buckets, StaffReader};
use crate::error::Result;
use crate::filter::Network;

const MAX_MINUTES: i64 = 60;

/// An address's traffic in the minutes when it was among the busiest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct AddressTotal {
    #[schema(value_type = String)]
    pub network: IpNet,
    pub requests: i64,
    /// The highest count in one window of the policy's first IP limit.
    pub peak: i64,
    pub refused: i64,
    /// The most end users in one minute.
    pub users: i64,
    pub asn: Option<i64>,
}

/// Figures for all the addresses of a period, however few of them a list shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AddressCount {
    pub addresses: i64,
    /// Those of them that an IP limit refused.
    pub refused: i64,
    /// The most end users at one address in one minute.
    pub users: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct AddressTraffic {
    /// The start of each bucket, its peak window and its refusals.
    #[schema(value_type = Vec<(String, i64, i64)>)]
    pub peaks: Vec<(Time, i64, i64)>,
    /// The latest minutes, newest first.
    pub minutes: Vec<AddressUse>,
    /// Tenants with a 2xx from it, the most often seen first.
    pub tenants: Vec<String>,
}

impl StaffReader {
    /// The most refused first, then the busiest.
    pub async fn addresses(&self, period: Period, within: Option<Network>, most: i64) -> Result<Vec<AddressTotal>> {
        let rows = sqlx::query_as!(
            AddressTotal,
            r#"SELECT network AS "network!", sum(requests)::bigint AS "requests!", max(peak) AS "peak!",
                      sum(refused)::bigint AS "refused!", max(users) AS "users!", max(asn) AS asn
               FROM addresses_in($1, $2) WHERE $3::inet IS NULL OR network <<= $3
               GROUP BY 1 ORDER BY 4 DESC, 2 DESC, 1 LIMIT $4"#,
            self.api(),
            self.spans(period) as _,
            within.map(|network| self.as_counted(network, period)),
            most,
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }

    pub async fn address_count(&self, period: Period, within: Option<Network>) -> Result<AddressCount> {
        let count = sqlx::query_as!(
            AddressCount,
            r#"SELECT count(DISTINCT network) AS "addresses!", coalesce(max(users), 0) AS "users!",
                      count(DISTINCT network) FILTER (WHERE refused > 0) AS "refused!"
               FROM addresses_in($1, $2) WHERE $3::inet IS NULL OR network <<= $3"#,
            self.api(),
            self.spans(period) as _,
            within.map(|network| self.as_counted(network, period)),
        );
        Ok(count.fetch_one(&self.pool).await?)
    }

    pub async fn address_traffic(&self, buckets: Buckets, network: Network) -> Result<AddressTraffic> {
        let (period, network) = (buckets.period.rounded_out(MINUTE), self.as_counted(network, buckets.period));
        let peaks = sqlx::query!(
            r#"SELECT date_bin($4, start, 'epoch') AS "start!", max(peak) AS "peak!", sum(refused)::bigint AS "refused!"
               FROM addresses_in($1, $2) WHERE network <<= $3 GROUP BY 1 ORDER BY 1"#,
            self.api(),
            self.bucket_spans(buckets) as _,
            network,
            buckets.interval(),
        );
        let minutes = sqlx::query_scalar!(
            r#"SELECT addresses AS "minute!" FROM addresses
               WHERE api = $1 AND network <<= $2 AND grain = 'minute' AND start >= $3 AND start < $4
                 -- Only an equal address is in order of time in the index.
                 AND (network = $2 OR $2 <> host($2)::inet)
               ORDER BY start DESC, requests DESC LIMIT $5"#,
            self.api(),
            network,
            period.from,
            period.to,
            MAX_MINUTES,
        );
        let peaks = peaks.fetch_all(&self.pool).await?.into_iter().map(|row| (row.start, row.peak, row.refused));
        Ok(AddressTraffic {
            peaks: peaks.collect(),
            minutes: minutes.fetch_all(&self.pool).await?,
            tenants: self.tenants_behind(network, period).await?,
        })
    }

    /// The tenants that used an address around the time of a refusal that is tied to none of them.
    pub async fn possibly_affected(&self, ip: IpAddr, at: Time) -> Result<Vec<String>> {
        let period = at.minute().period().widened(MINUTE);
        self.tenants_behind(self.as_counted(Network(ip.into()), period), period).await
    }

    async fn tenants_behind(&self, network: IpNet, period: Period) -> Result<Vec<String>> {
        let tenants = sqlx::query_scalar!(
            r#"SELECT tenant AS "tenant!" FROM addresses_in($1, $2), unnest(tenants) AS tenant
               WHERE network <<= $3 GROUP BY 1 ORDER BY count(*) DESC, 1"#,
            self.api(),
            self.spans(period) as _,
            network,
        );
        Ok(tenants.fetch_all(&self.pool).await?)
    }

    /// Widens an IPv6 address to the prefix that the policy counts as one.
    pub(super) fn as_counted(&self, Network(network): Network, period: Period) -> IpNet {
        let bits = network.prefix_len().min(self.policy_during(period).ipv6_prefix());
        if network.addr().is_ipv6() { IpNet::new_assert(network.addr(), bits).trunc() } else { network }
    }
}
