//! What a page is given: who is asking, for what, and over which period.

use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use headroom_model::time::{DAY, HOUR, MINUTE, Period};
use headroom_service::links::Links;
use headroom_service::support::zone_named;
use headroom_service::text::{Language, Locale};
use headroom_store::access::{Scope, ValidationError};
use headroom_store::database::Store;
use headroom_store::error::{Error, Result};
use headroom_store::filter::{Filter, Last};
use headroom_store::read::{Extent, StaffReader, Status};
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use leptos_router::hooks::use_params_map;

use crate::components::{Content, Section, api_layout};
use crate::context::Current;
use crate::pages;
use crate::request::{Chosen, Embedders, Outcome, Pasted, Refusal, Trial, Typed, is_in_portal};

const DEFAULT_LAST: Last = Last(HOUR);

/// The server puts this in the context of every page.
#[derive(Debug, Clone)]
pub struct Installation {
    pub store: Store,
    /// The public address, with no slash at its end.
    pub url: String,
    /// Whether staff can sign in through OpenID Connect.
    pub has_provider: bool,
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

    /// The path and query, without the notice of an earlier form.
    pub fn own_address(&self) -> String {
        let is_notice = |pair: &str| ["saved", "failed"].contains(&pair.split('=').next().unwrap_or_default());
        let query = self.query().split('&').filter(|pair| !pair.is_empty() && !is_notice(pair)).collect::<Vec<_>>();
        if query.is_empty() { self.path().into() } else { format!("{}?{}", self.path(), query.join("&")) }
    }

    pub fn is_in_portal(&self) -> bool {
        is_in_portal(self.path())
    }

    pub fn is_framed(&self) -> bool {
        self.request.headers.get("sec-fetch-dest").is_some_and(|destination| destination == "iframe")
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        self.parameters().into_iter().find(|(each, value)| each == name && !value.is_empty()).map(|(_, value)| value)
    }

    pub fn parameters(&self) -> Vec<(String, String)> {
        serde_urlencoded::from_str(self.query()).unwrap_or_default()
    }

    /// An unknown zone is left out, and the page says so. The portal's language may be a browser's, and unknown too.
    pub fn filter(&self) -> Result<Filter> {
        let pairs = self.parameters().into_iter().filter_map(|(name, value)| match name.as_str() {
            "tz" => Some((name, zone_named(&value)?.name().to_owned())),
            "lang" if self.is_in_portal() && value.parse::<Language>().is_err() => None,
            _ => Some((name, value)),
        });
        Filter::from_query(&serde_urlencoded::to_string(Vec::from_iter(pairs)).unwrap_or_default())
    }

    pub fn has_unknown_zone(&self) -> bool {
        self.parameter("tz").is_some_and(|name| zone_named(&name).is_none())
    }

    /// What came of the form that was posted here, or of the one that redirected here.
    pub fn outcome(&self) -> Option<Outcome> {
        let redirected = self.parameters().into_iter().find_map(|(name, value)| match name.as_str() {
            "saved" => Some(Outcome::Saved),
            "failed" => Some(Outcome::Validation(value.parse().unwrap_or(ValidationError::Spent))),
            _ => None,
        });
        self.request.extensions.get().cloned().or(redirected)
    }

    pub fn typed(&self, field: &str) -> Option<String> {
        self.all_typed().iter().find(|(name, _)| name == field).map(|(_, value)| value.clone())
    }

    pub fn all_typed(&self) -> &[(String, String)] {
        self.request.extensions.get().map_or(&[], |Typed(fields)| fields)
    }

    pub fn embedders(&self) -> &[String] {
        self.request.extensions.get().map_or(&[], |Embedders(origins)| origins)
    }

    pub fn pasted(&self) -> Option<&str> {
        self.request.extensions.get().map(|Pasted { q }| q.as_str())
    }

    pub fn trial(&self) -> Option<&Trial> {
        self.request.extensions.get()
    }

    pub fn refusal(&self) -> Option<StatusCode> {
        self.request.extensions.get().map(|Refusal(status)| *status)
    }

    /// A bad filter is reported by the page, so here it only means the default locale.
    pub fn locale(&self) -> Locale {
        // On the staff's pages, `lang` is the language of a reply.
        let asked = self.parameter("lang").filter(|_| self.is_in_portal()).and_then(|lang| lang.parse().ok());
        let chosen = self.request.extensions.get().map(|Chosen(language)| *language);
        let accepted = || Language::accepted(self.request.headers.get(header::ACCEPT_LANGUAGE)?.to_str().ok()?);
        let language = asked.or(chosen).or_else(accepted).unwrap_or_default();
        Locale { language, zone: self.filter().unwrap_or_default().zone() }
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
        Error::Validation(ValidationError::Throttled) => StatusCode::TOO_MANY_REQUESTS,
        Error::Invalid(_) | Error::Validation(_) => StatusCode::BAD_REQUEST,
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
            pages::refusal(status, status.is_client_error().then(|| Locale::current().error(&error)))
        })
    };
    view! { <Suspense>{Suspend::new(loaded)}</Suspense> }.into_any()
}

pub(crate) fn api_in_path() -> String {
    use_params_map().read_untracked().get("api").unwrap_or_default()
}

pub(crate) fn api_page<Loading>(section: Section, load: fn(ApiVisit) -> Loading) -> AnyView
where
    Loading: Future<Output = Result<Content>> + Send + 'static,
{
    let api = api_in_path();
    provide_context(Links::new(&api, &Visit::current().filter().unwrap_or_default()));
    page(async move |visit| {
        let reader = visit.installation.store.reader(visit.scope()?, &api).await?.into_staff()?;
        let (status, apis) = tokio::try_join!(reader.status(), visit.apis())?;
        let filter = with_period(visit.filter()?, status.extent());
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
pub fn with_period(filter: Filter, extent: Extent) -> Filter {
    let (recent, data) = (DEFAULT_LAST.period(), extent.period());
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
