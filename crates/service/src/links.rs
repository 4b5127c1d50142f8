//! The addresses of pages. Every link keeps the period and time zone of the page that it is on.

use headroom_model::findings::{Episode, HitRef};
use headroom_model::time::{MINUTE, Period, Time};
use headroom_store::filter::{Filter, Network};

use crate::planning::Inputs;

/// How much to show on each side of a moment that a link is about.
const SURROUNDINGS: i64 = 30 * MINUTE;

#[derive(Debug, Clone)]
pub struct Links {
    api: String,
    is_portal: bool,
    kept: Filter,
}

impl Links {
    pub fn new(api: &str, filter: &Filter) -> Self {
        let Filter { from, to, last, tz, .. } = *filter;
        Self { api: api.into(), is_portal: false, kept: Filter { from, to, last, tz, ..Filter::default() } }
    }

    /// These keep the tenant and the language too: in a frame, a browser may keep no preference.
    pub fn in_portal(api: &str, filter: &Filter) -> Self {
        let Self { api, kept, .. } = Self::new(api, filter);
        Self { api, is_portal: true, kept: Filter { tenant: filter.tenant.clone(), lang: filter.lang.clone(), ..kept } }
    }

    pub fn api(&self) -> &str {
        &self.api
    }

    pub fn of_api(&self, api: &str) -> Self {
        Self::new(api, &self.kept)
    }

    /// The same links, to pages that show the time around `period`.
    pub fn around(&self, period: Period) -> Self {
        Self::new(&self.api, &self.kept.clone().during(period.widened(SURROUNDINGS).rounded_out(MINUTE)))
    }

    pub fn near(&self, time: Time) -> Self {
        self.around(Period::starting(time, 1))
    }

    /// `page` is empty for the overview. A period in `filter` replaces the one kept.
    pub fn to(&self, page: &str, filter: Filter) -> String {
        let Filter { from, to, last, .. } =
            if filter.from.is_some() || filter.last.is_some() { filter.clone() } else { self.kept.clone() };
        let Filter { tz, tenant, lang, .. } = self.kept.clone();
        with_query(&self.path(page), &Filter { from, to, last, tz, tenant: filter.tenant.or(tenant), lang, ..filter })
    }

    pub fn path(&self, page: &str) -> String {
        let (area, slash) = (if self.is_portal { "portal" } else { "apis" }, if page.is_empty() { "" } else { "/" });
        format!("/{area}/{}{slash}{page}", self.api)
    }

    pub fn csv(&self, list: &str, filter: &Filter) -> String {
        if self.is_portal {
            let whole = Filter { cursor: None, page_size: None, ..filter.clone() };
            return with_query(&self.path(&format!("{list}.csv")), &whole);
        }
        // The JSON API refuses a parameter that it would ignore.
        let filter = Filter { last: filter.last.filter(|_| filter.from.is_none()), ..filter.clone() };
        let is_taken = |name: &str| Filter::PERIOD.contains(&name) || Filter::conditions_of(list).contains(&name);
        with_query(&format!("/api/v1/{}/{list}.csv", self.api), &filter.only(is_taken))
    }

    pub fn hits(&self, filter: Filter) -> String {
        self.to("hits", filter)
    }

    pub fn hit(&self, hit: HitRef) -> String {
        self.to("hit", Filter { hit: Some(hit), ..Filter::default() })
    }

    pub fn episode(&self, episode: &Episode, tenant: Option<&str>) -> String {
        self.episode_at(&episode.limit, &episode.subject, episode.first_hit, tenant)
    }

    pub fn episode_at(&self, limit: &str, subject: &str, at: Time, tenant: Option<&str>) -> String {
        let (limit, subject, tenant) = (Some(limit.into()), Some(subject.into()), tenant.map(String::from));
        self.to("episode", Filter { limit, subject, at: Some(at), tenant, ..Filter::default() })
    }

    pub fn tenant(&self, tenant: &str) -> String {
        self.to("tenant", Filter { tenant: Some(tenant.into()), ..Filter::default() })
    }

    pub fn key(&self, tenant: Option<&str>, key: &str) -> String {
        self.to("tenant", Filter { tenant: tenant.map(String::from), key: Some(key.into()), ..Filter::default() })
    }

    pub fn address(&self, network: impl Into<ipnet::IpNet>) -> String {
        self.to("address", Filter { ip: Some(Network(network.into())), ..Filter::default() })
    }

    /// `page` is empty, or `/brief`.
    pub fn launch(&self, id: i64, page: &str) -> String {
        self.to(&format!("launches/{id}{page}"), Filter::default())
    }

    /// `stored` is the launch that saving would change.
    pub fn planner(&self, inputs: Option<&Inputs>, stored: Option<i64>) -> String {
        let (stored, zone) = (stored.map(|id| id.to_string()), self.kept.tz.map(|zone| zone.name()));
        let rest =
            [("launch", stored.as_deref()), ("tz", zone)].into_iter().filter_map(|(name, value)| Some((name, value?)));
        let pairs = Vec::from_iter(inputs.into_iter().flat_map(Inputs::pairs).chain(rest));
        format!("{}?{}", self.path("planner"), serde_urlencoded::to_string(pairs).unwrap_or_default())
    }

    pub fn journey(&self, journey: &str, at: Time) -> String {
        self.to("journey", Filter { journey: Some(journey.into()), at: Some(at), ..Filter::default() })
    }

    /// `tenant` and `key` say whose uses are wanted, since several callers may have chosen one idempotency key.
    pub fn idempotency_key(&self, name: &str, tenant: Option<&str>, key: Option<&str>, at: Option<Time>) -> String {
        let (idempotency_key, tenant, key) = (Some(name.into()), tenant.map(String::from), key.map(String::from));
        self.to("idempotency-key", Filter { idempotency_key, tenant, key, at, ..Filter::default() })
    }
}

/// It keeps the period and time zone of `filter`.
pub fn what_if_link(api: &str, id: i64, filter: &Filter) -> String {
    Links::new(api, filter).to("what-if", Filter { id: Some(id.to_string()), ..Filter::default() })
}

pub fn with_query(path: &str, filter: &Filter) -> String {
    match filter.to_query() {
        query if query.is_empty() => path.into(),
        query => format!("{path}?{query}"),
    }
}
