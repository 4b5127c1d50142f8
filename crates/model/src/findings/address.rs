//! One minute of an address that met a hit, or that a page shows by the minute.

use ipnet::IpNet;
use serde::Serialize;

use crate::findings::address_totals::{AddressEntry, Visitor};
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
    /// Whose its requests were, if any was refused. The largest share is first.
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

impl AddressUse {
    /// Without its shares.
    pub fn new(api: &str, grain: Grain, start: Time, entry: &AddressEntry<impl AsRef<str>>) -> Self {
        let name = |visitor: &Visitor<_>| AsRef::<str>::as_ref(&visitor.tenant).to_owned();
        Self {
            start,
            requests: entry.requests,
            peak: entry.peak,
            refused: entry.refused,
            users: entry.users,
            asn: entry.asn.map(i64::from),
            grain,
            api: api.into(),
            network: entry.network,
            tenants: entry.visitors.iter().map(name).collect(),
            servers_of: entry.visitors.iter().filter(|visitor| visitor.is_server).map(name).collect(),
            shares: Vec::new(),
        }
    }
}
