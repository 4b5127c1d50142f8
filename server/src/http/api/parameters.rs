//! The query parameters that each JSON route takes. Any other is refused, since an answer that ignored it would
//! pass for one that obeyed it.

use axum::extract::{MatchedPath, Request};
use axum::middleware::Next;
use axum::response::Response;
use headroom_store::error::Error;
use headroom_store::filter::Filter;
use itertools::{Itertools, chain};
use utoipa::IntoParams;
use utoipa::openapi::path::ParameterIn;
use utoipa::openapi::{OpenApi, RefOr};

use crate::http::Problem;

const PREFIX: &str = "/api/v1/";
/// These change only how an answer's sentences read, so every route takes them.
const WORDING: [&str; 2] = ["lang", "tz"];
const PAGING: &[&str] = &["cursor", "page_size"];

/// What a route reads from its [`Filter`].
fn taken_by(method: &str, route: &str) -> Vec<&'static str> {
    let route = route.trim_start_matches(PREFIX).trim_start_matches("{api}/");
    let in_period = |more: &[&'static str]| [Filter::PERIOD, more].concat();
    let own = match (method, route) {
        ("POST", "search") => vec!["at", "to"],
        ("POST", "plan") | (_, "journeys/{journey}") => vec!["at"],
        ("POST", "what-ifs") => in_period(&[]),
        ("GET", "launches") => vec!["tenant"],
        (_, "policy") => in_period(&["at"]),
        (_, "hits" | "episodes") => [&in_period(Filter::conditions_of(route)), PAGING].concat(),
        (_, "tenants" | "addresses") => in_period(Filter::conditions_of(route)),
        (_, "hits.csv" | "episodes.csv" | "tenants.csv" | "addresses.csv") => {
            in_period(Filter::conditions_of(route.trim_end_matches(".csv")))
        }
        (_, "episode" | "episode/reply") => vec!["limit", "subject", "at", "tenant"],
        (_, "idempotency-keys/{idempotency_key}") => vec!["key", "tenant", "at"],
        (_, "address") => in_period(&["ip"]),
        (_, "alerts") => in_period(&["page_size"]),
        (_, "sources" | "keys/{key}/usage" | "tenants/{tenant}/diagnosis") => in_period(&[]),
        (_, "tenants/{tenant}/networks" | "tenants/{tenant}/networks.csv") => in_period(&[]),
        (_, "tenants/{tenant}/usage" | "tenants/{tenant}/usage.csv") => in_period(&["key"]),
        (_, "tenants/{tenant}/outlook" | "tenants/{tenant}/fixes") => in_period(&["key"]),
        _ => Vec::new(),
    };
    chain(own, WORDING).unique().collect()
}

pub async fn refuse_others(route: MatchedPath, request: Request, next: Next) -> Result<Response, Problem> {
    if route.as_str().starts_with(PREFIX) {
        let method = if request.method() == "HEAD" { "GET" } else { request.method().as_str() };
        check(request.uri().query().unwrap_or_default(), &taken_by(method, route.as_str()))?;
    }
    Ok(next.run(request).await)
}

fn check(query: &str, taken: &[&str]) -> Result<(), Error> {
    let pairs: Vec<(String, String)> = serde_urlencoded::from_str(query).map_err(Error::invalid)?;
    // An empty filter, as a form sends it, asks for nothing.
    let is_blank =
        |(name, value): &&(String, String)| value.trim().is_empty() && Filter::NAMES.contains(&name.as_str());
    let given = pairs.iter().filter(|pair| !is_blank(pair)).map(|(name, _)| name.as_str()).collect_vec();

    if let Some(name) = given.iter().find(|name| !taken.contains(name)) {
        let takes = taken.join("`, `");
        return Err(Error::Invalid(format!("`{name}` is not a parameter of this route, which takes `{takes}`")));
    }
    if let Some(name) = given.iter().duplicates().next() {
        return Err(Error::Invalid(format!("`{name}` is given more than once")));
    }
    if given.contains(&"last") && given.contains(&"from") {
        return Err(Error::Invalid("`last` and `from` both set the start of the period; give one of them".into()));
    }
    Ok(())
}

/// Makes each operation list the query parameters that it takes, and no others.
pub fn describe_in(document: &mut OpenApi) {
    let filters = Filter::into_params(|| None);
    for (route, item) in document.paths.paths.iter_mut().filter(|(route, _)| route.starts_with(PREFIX)) {
        let operations = [("GET", &mut item.get), ("POST", &mut item.post)];
        for (method, operation) in operations {
            let Some(operation) = operation else { continue };
            let taken = taken_by(method, route);
            let parameters = operation.parameters.get_or_insert_default();
            parameters.retain(|each| !matches!(each, RefOr::T(each) if each.parameter_in == ParameterIn::Query));
            parameters.extend(filters.iter().filter(|each| taken.contains(&each.name.as_str())).cloned().map(RefOr::T));
        }
    }
}
