//! The one query type behind every page, JSON list and CSV export. It round-trips through the URL.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use chrono::NaiveDateTime;
use chrono_tz::Tz;
use headroom_model::cause::{Basis, Cause, Kind};
use headroom_model::findings::HitRef;
use headroom_model::secrets::key_as_kept;
use headroom_model::subject::Per;
use headroom_model::time::{DAY, Micros, Period, Time, parse_length};
use ipnet::IpNet;

use crate::error::{Error, Result};
use crate::now;

const DEFAULT_PAGE_SIZE: u16 = 100;
const MAX_PAGE_SIZE: u16 = 1_000;

macro_rules! filter {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {
        #[derive(Debug, Clone, Default, PartialEq, utoipa::IntoParams)]
        #[into_params(parameter_in = Query)]
        pub struct Filter {
            $($(#[$doc])* #[param(value_type = Option<String>)] pub $name: Option<$type>,)*
        }

        impl Filter {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// Without the parameters whose names are not kept.
            pub fn only(&self, is_kept: impl Fn(&str) -> bool) -> Self {
                Self { $($name: is_kept(stringify!($name)).then(|| self.$name.to_owned()).flatten(),)* }
            }

            /// Other names are passed over, since a page's address has parameters of its own.
            fn set(&mut self, name: &str, value: &str) -> Result<()> {
                match name {
                    $(stringify!($name) => self.$name = Some(parse(name, value)?),)*
                    _ => {}
                }
                Ok(())
            }

            pub fn pairs(&self) -> Vec<(&'static str, String)> {
                let all = [$(self.$name.as_ref().map(|value| (stringify!($name), value.to_string()))),*];
                all.into_iter().flatten().collect()
            }
        }
    };
}

filter! {
    /// A tenant that was charged or affected.
    tenant: String,
    /// A tenant named by hits that could be neither charged to it nor tied to it.
    claimed: String,
    key: String,
    /// An address or a CIDR range.
    ip: Network,
    /// A request id, in any case, with or without its `-COLO` suffix.
    id: String,
    journey: String,
    idempotency_key: String,
    limit: String,
    /// A route's name in the policy.
    route: String,
    source: String,
    /// The address, tenant or key that a limit counted.
    subject: String,
    /// `ip`, `tenant` or `key`.
    scope: Per,
    /// `rate_limited`, or an idempotency kind.
    kind: Kind,
    /// `idempotency` for all its kinds, or `undecided` for 429s of no known scope.
    group: Group,
    basis: Basis,
    cause: Cause,
    /// One hit, by its `ref`.
    hit: HitRef,
    /// A time near which to look.
    at: Time,
    /// Text to search for.
    q: String,
    /// The start of the period, inclusive.
    from: Time,
    /// The end of the period, exclusive.
    to: Time,
    /// A period that ends now, such as `1h` or `7d`.
    last: Last,
    /// The IANA time zone for times written without an offset, and for times in replies.
    tz: Tz,
    /// The language of a reply, or of what a tenant is told: `en`, `pt-BR` or `es`.
    lang: String,
    /// The `next` of the page before.
    cursor: HitRef,
    /// Up to 1,000; 100 by default.
    page_size: u16,
}

impl Filter {
    /// The parameters that set a period.
    pub const PERIOD: &[&str] = &["from", "to", "last", "tz"];

    /// The parameters that narrow the list with this name, besides its period.
    pub fn conditions_of(list: &str) -> &'static [&'static str] {
        match list {
            "hits" => &[
                "tenant",
                "claimed",
                "key",
                "ip",
                "id",
                "journey",
                "idempotency_key",
                "limit",
                "route",
                "subject",
                "scope",
                "kind",
                "group",
                "basis",
                "cause",
                "hit",
            ],
            "episodes" => &["tenant", "key", "ip", "limit", "subject", "scope", "cause"],
            "tenants" => &["q"],
            "addresses" => &["ip"],
            _ => &[],
        }
    }

    pub fn from_query(query: &str) -> Result<Self> {
        let mut pairs: Vec<(String, String)> =
            serde_urlencoded::from_str(query).map_err(|error| Error::Invalid(error.to_string()))?;
        // The zone comes first, because times written without an offset are in it.
        pairs.sort_by_key(|(name, _)| name != "tz");
        let mut filter = Self::default();
        // A form sends its empty fields too.
        for (name, value) in pairs.iter().filter(|(_, value)| !value.trim().is_empty()) {
            match name.as_str() {
                "from" | "to" | "at" => filter.set(name, &with_offset(value, filter.zone()))?,
                "key" => filter.set(name, &key_as_kept(value.trim()))?,
                _ => filter.set(name, value.trim())?,
            }
        }
        let times = [filter.from, filter.to, filter.at];
        if filter.page_size.is_some_and(|size| !(1..=MAX_PAGE_SIZE).contains(&size)) {
            return Err(Error::Invalid(format!("`page_size` must be from 1 to {MAX_PAGE_SIZE}")));
        }
        if matches!(times, [Some(from), Some(to), _] if from > to) {
            return Err(Error::Invalid("`from` is after `to`".into()));
        }
        Ok(filter)
    }

    pub fn to_query(&self) -> String {
        // Colons are legal in a query, and times are much easier to read with them.
        serde_urlencoded::to_string(self.pairs()).unwrap_or_default().replace("%3A", ":")
    }

    pub fn zone(&self) -> Tz {
        self.tz.unwrap_or(Tz::UTC)
    }

    /// All time, unless it says otherwise.
    pub fn period(&self) -> Period {
        let all = Time::PLAUSIBLE;
        let ending_now = self.last.map(Last::period).unwrap_or(all);
        let within_all = |time: Time| time.clamp(all.from, all.to);
        Period {
            from: within_all(self.from.unwrap_or(ending_now.from)),
            to: within_all(self.to.unwrap_or(ending_now.to)),
        }
    }

    pub fn during(self, period: Period) -> Self {
        Self { from: Some(period.from), to: Some(period.to), last: None, ..self }
    }

    pub(crate) fn page_size(&self) -> usize {
        self.page_size.unwrap_or(DEFAULT_PAGE_SIZE).into()
    }
}

pub fn required<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::Invalid(format!("`{name}` is required")))
}

fn parse<T: FromStr<Err: fmt::Display>>(name: &str, value: &str) -> Result<T> {
    if value.contains('\0') {
        return Err(Error::Invalid(format!("`{name}` holds a NUL byte")));
    }
    value.parse().map_err(|error| Error::Invalid(format!("`{name}` cannot be `{value}`: {error}")))
}

/// A time from a browser's date field, or one in RFC 3339.
pub fn local_time(text: &str, zone: Tz) -> Option<Time> {
    with_offset(text, zone).parse().ok()
}

/// Completes a local time as a browser's date field sends it, and restores a `+` sent unescaped.
fn with_offset(time: &str, zone: Tz) -> String {
    let local = ["%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"]
        .iter()
        .find_map(|layout| NaiveDateTime::parse_from_str(time, layout).ok());
    match local.and_then(|local| local.and_local_timezone(zone).earliest()) {
        Some(zoned) => zoned.to_rfc3339(),
        None if time.contains('T') => time.trim().replace(' ', "+"),
        None => time.into(),
    }
}

/// Hits that have no scope to be filtered by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Group {
    Idempotency,
    Undecided,
}

/// An address, or a range of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Network(pub IpNet);

impl FromStr for Network {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let one = text.parse().map(|ip: IpAddr| ip.to_canonical().into());
        let network = one.or_else(|_| text.parse().map(|range: IpNet| range.trunc()));
        network.map(Self).map_err(|_| "expected an IP address or a CIDR range")
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.prefix_len() == self.0.max_prefix_len() { self.0.addr().fmt(f) } else { self.0.fmt(f) }
    }
}

impl serde::Serialize for Network {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The length of a period that ends now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Last(pub Micros);

impl Last {
    /// It takes in the whole of the current minute.
    pub fn period(self) -> Period {
        Period::starting(now().minute().period().to - self.0, self.0)
    }
}

impl FromStr for Last {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse_length(text, 1..=3_660 * DAY).map(Self).ok_or("expected a length such as 1h or 7d")
    }
}

impl fmt::Display for Last {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 % DAY {
            0 => write!(f, "{}d", self.0 / DAY),
            _ => humantime::format_duration(Duration::from_micros(self.0.unsigned_abs())).fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn round_trips_through_a_url() {
        let query = "tenant=a%26b+c&ip=203.0.113.0%2F24&kind=rate_limited&last=90d&tz=America%2FSao_Paulo";
        assert_eq!(Filter::from_query(query).unwrap().to_query(), query);
    }

    #[test]
    fn reads_times_in_the_stated_zone_or_offset() {
        let from = |query| Filter::from_query(query).unwrap().from.unwrap().to_string();
        assert_eq!(from("from=2027-01-01T14:30&tz=America/Sao_Paulo"), "2027-01-01T17:30:00Z");
        assert_eq!(from("from=2027-01-01T14:30:00+01:00"), "2027-01-01T13:30:00Z");
    }

    #[test]
    fn names_the_parameter_that_is_wrong() {
        for (query, name) in [("ip=nope", "`ip`"), ("page_size=1001", "`page_size`"), ("tenant=a%00", "`tenant`")] {
            assert!(Filter::from_query(query).unwrap_err().to_string().starts_with(name), "{query}");
        }
    }
}
