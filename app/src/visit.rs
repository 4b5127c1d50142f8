//! What a page is given: who is asking, for what, and over which period.

use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use headroom_engine::{DAY, HOUR, MINUTE, Period};
use headroom_store::read::{StaffReader, Status};
use headroom_store::{Error, Filter, Last, Result, Scope, Store};
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use leptos_router::hooks::use_params_map;
use serde::Deserialize;

use crate::components::{Content, Section, api_layout};
use crate::links::Links;
use crate::pages;
use crate::text::Voice;

const DEFAULT_LAST: Last = Last(HOUR);

/// The server puts this in the context of every page.
#[derive(Debug, Clone)]
pub struct Installation {
    pub store: Store,
    /// The public address, with no slash at its end.
    pub url: String,
}

/// On a request: the server has turned it away, and wants a page that says so.
#[derive(Debug, Clone, Copy)]
pub struct Refusal(pub StatusCode);

/// On a request: the search form was posted with this text.
#[derive(Clone, Deserialize)]
pub struct Pasted {
    pub q: String,
}

#[derive(Debug, Clone)]
pub(crate) struct Visit {
    pub installation: Installation,
    request: Parts,
}

/// A staff member's visit to a page about one API.
pub(crate) struct ApiVisit {
    pub installation: Installation,
    pub reader: StaffReader,
    /// Always has a period: the one asked for, or else one that has data.
    pub filter: Filter,
    pub period: Period,
    pub status: Status,
}

impl Visit {
    pub fn current() -> Self {
        Self { installation: expect_context(), request: expect_context() }
    }

    pub fn scope(&self) -> Result<&Scope> {
        self.request.extensions.get().ok_or(Error::Forbidden)
    }

    pub fn path(&self) -> &str {
        self.request.uri.path()
    }

    pub fn query(&self) -> &str {
        self.request.uri.query().unwrap_or_default()
    }

    pub fn filter(&self) -> Result<Filter> {
        Filter::from_query(self.query())
    }

    pub fn pasted(&self) -> Option<&str> {
        self.request.extensions.get().map(|Pasted { q }| q.as_str())
    }

    pub fn refusal(&self) -> Option<StatusCode> {
        self.request.extensions.get().map(|Refusal(status)| *status)
    }

    /// A bad filter is reported by the page, so here it only means the default voice.
    pub fn voice(&self) -> Voice {
        Voice { zone: self.filter().unwrap_or_default().zone(), ..Voice::default() }
    }

    pub async fn apis(&self) -> Result<Vec<String>> {
        self.installation.store.apis(self.scope()?).await
    }
}

impl ApiVisit {
    /// What addresses' peaks are measured against.
    pub fn address_max(&self) -> Option<i64> {
        let policy = self.reader.policy_during(self.period);
        policy.address_limit().map(|id| policy.limits[id].capacity)
    }
}

pub const fn status_of(error: &Error) -> StatusCode {
    match error {
        Error::NotFound(_) => StatusCode::NOT_FOUND,
        Error::Forbidden => StatusCode::FORBIDDEN,
        Error::Invalid(_) => StatusCode::BAD_REQUEST,
        Error::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
        Error::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

pub(crate) fn redirect(to: &str) -> AnyView {
    let response = expect_context::<ResponseOptions>();
    response.set_status(StatusCode::SEE_OTHER);
    HeaderValue::from_str(to).into_iter().for_each(|to| response.insert_header(header::LOCATION, to));
    ().into_any()
}

/// Renders a page once its data is loaded, or else says what went wrong.
pub(crate) fn page<Loading>(load: impl FnOnce(Visit) -> Loading + Send + 'static) -> AnyView
where
    Loading: Future<Output = Result<AnyView>> + Send + 'static,
{
    let loaded = async move {
        load(Visit::current()).await.unwrap_or_else(|error| {
            let status = status_of(&error);
            if status.is_server_error() {
                tracing::error!(%error, "a page failed");
            }
            pages::refusal(status, status.is_client_error().then(|| error.to_string()))
        })
    };
    view! { <Suspense>{Suspend::new(loaded)}</Suspense> }.into_any()
}

pub(crate) fn api_page<Loading>(section: Section, load: fn(ApiVisit) -> Loading) -> AnyView
where
    Loading: Future<Output = Result<Content>> + Send + 'static,
{
    let api = use_params_map().read_untracked().get("api").unwrap_or_default();
    provide_context(Links::new(&api, &Visit::current().filter().unwrap_or_default()));
    page(async move |visit| {
        let reader = visit.installation.store.reader(visit.scope()?, &api).await?.into_staff()?;
        let (status, apis) = tokio::try_join!(reader.status(), visit.apis())?;
        let filter = with_period(visit.filter()?, &status);
        let visit = ApiVisit {
            installation: visit.installation,
            reader,
            period: filter.period(),
            filter: filter.clone(),
            status: status.clone(),
        };
        Ok(api_layout(section, apis, &filter, &status, load(visit).await?))
    })
}

/// The last hour or, if the data is older than that, its last day. An open end stops at the data.
pub(crate) fn with_period(filter: Filter, status: &Status) -> Filter {
    let recent = DEFAULT_LAST.period();
    let data = status
        .first_minute
        .zip(status.last_event)
        .map(|(from, last)| Period { from, to: last + 1 }.rounded_out(MINUTE));
    match (filter.from, filter.to, filter.last, data) {
        (Some(_), Some(_), ..) | (_, _, Some(_), _) => filter,
        (Some(from), None, ..) => filter.during(Period { from, to: recent.to.max(from + MINUTE) }),
        (None, Some(to), ..) => filter.during(Period { from: data.map_or(to, |data| data.from).min(to - MINUTE), to }),
        (.., Some(data)) if !recent.widened(MINUTE).contains(data.to) => {
            filter.during(Period { from: data.from.max(data.to - DAY), ..data })
        }
        _ => Filter { last: Some(DEFAULT_LAST), ..filter },
    }
}
