//! The traffic of one address.

use ipnet::IpNet;
use serde::Serialize;

use crate::time::{Grain, Time};

/// The traffic of one address, or of one IPv6 prefix where the policy groups them.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "addresses"))]
pub struct AddressUse {
    pub start: Time,
    /// On any route, limited or not.
    pub requests: i64,
    /// The highest count in one window of the policy's first IP limit.
    pub peak: i64,
    /// Requests refused by any IP limit.
    pub refused: i64,
    /// The most journeys with `step` requests in one minute.
    pub users: i64,
    pub asn: Option<i64>,
    #[serde(skip)]
    pub grain: Grain,
    #[serde(skip)]
    pub api: String,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub network: IpNet,
    /// Tenants with a 2xx from this address.
    pub tenants: Vec<String>,
    /// Those of them for which it acted as a server and not as end users' devices.
    pub servers_of: Vec<String>,
    /// Whose its requests were, if any was refused.
    pub shares: Vec<Share>,
}

/// One tenant's part of an address's requests.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "share"))]
pub struct Share {
    pub tenant: String,
    pub requests: i64,
}
