//! `GET /metrics`, for Prometheus, and the measuring and logging of each request.
//!
//! The encoder escapes nothing, so every label's value is a route's pattern or a name that has been checked.

use std::time::Instant;

use axum::Extension;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use headroom_model::time::SECOND;
use headroom_store::access::Scope;
use headroom_store::upkeep::vitals::{ApiVitals, RECENT_MINUTES, SourceVitals};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use tracing::Instrument;

use super::{Problem, Server};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const BUCKET_SECONDS: [f64; 7] = [0.01, 0.05, 0.25, 1.0, 2.5, 10.0, 30.0];

type Labels = Vec<(&'static str, String)>;

/// What this process has answered since it started.
#[derive(Clone)]
pub struct Answers {
    counts: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
}

impl Default for Answers {
    fn default() -> Self {
        Self { counts: Family::default(), durations: Family::new_with_constructor(|| Histogram::new(BUCKET_SECONDS)) }
    }
}

/// Goes by the route's pattern, since an address may hold a secret or a tenant.
pub async fn observe(State(server): State<Server>, request: Request, next: Next) -> Response {
    let route = request.extensions().get().map_or("unknown", MatchedPath::as_str).to_owned();
    let (span, started) = (tracing::error_span!("request", method = %request.method(), route), Instant::now());
    let response = next.run(request).instrument(span.clone()).await;
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    span.in_scope(|| tracing::debug!(status, seconds, "answered"));
    server.answers.durations.get_or_create(&vec![("route", route.clone())]).observe(seconds);
    server.answers.counts.get_or_create(&vec![("route", route), ("status", status.to_string())]).inc();
    response
}

pub async fn scrape(State(server): State<Server>, Extension(scope): Extension<Scope>) -> Result<Response, Problem> {
    let (in_use, most) = server.store.connections();
    let (apis, database) = (server.store.api_vitals(&scope).await?, server.store.database_vitals().await?);
    let mut registry = Registry::with_prefix("headroom");
    let single = |value: i64| -> Gauge {
        let gauge = Gauge::default();
        gauge.set(value);
        gauge
    };
    // A gauge, since scrapers of the older text format refuse the `info` type.
    let build = registry.sub_registry_with_label(("version".into(), env!("CARGO_PKG_VERSION").into()));
    build.register("build_info", "The release", single(1));
    registry.register("http_requests", "Requests that this process answered", server.answers.counts.clone());
    registry.register("http_request_duration_seconds", "Time until an answer began", server.answers.durations.clone());
    registry.register("database_connections", "Connections that this process is using", single(in_use.into()));
    registry.register("database_connections_max", "Connections that it may use", single(most.into()));
    registry.register("database_size_bytes", "The database on disk", single(database.bytes));
    if let Some(bytes) = resident_bytes() {
        registry.register("resident_memory_bytes", "This process's memory", single(bytes));
    }
    register_apis(&mut registry, &apis);
    let mut text = String::new();
    encode(&mut text, &registry).map_err(Problem::internal)?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text).into_response())
}

/// All are gauges: a late event, a new policy or retention changes any total, and a counter must never fall.
fn register_apis(registry: &mut Registry, apis: &[ApiVitals]) {
    let mut gauge = |name: &str, help: &str, values: &dyn Fn(&ApiVitals) -> Vec<(Labels, i64)>| {
        let family = Family::<Labels, Gauge>::default();
        for vitals in apis {
            for (labels, value) in values(vitals) {
                family.get_or_create(&[vec![("api", vitals.api.clone())], labels].concat()).set(value);
            }
        }
        registry.register(name, help, family);
    };
    let whole = |value| vec![(Labels::new(), value)];
    let by_source = |api: &ApiVitals, value: fn(&SourceVitals) -> Option<i64>| {
        api.sources.iter().filter_map(|source| Some((vec![("source", source.name.clone())], value(source)?))).collect()
    };
    let recent = |what| format!("{what} in the last {RECENT_MINUTES} whole minutes");
    gauge("pending_minutes", "Minutes that wait for analysis", &|api| whole(api.pending_minutes));
    gauge("failing_minutes", "Minutes whose analysis has failed", &|api| whole(api.failing_minutes));
    gauge("recent_events", &recent("Events"), &|api| whole(api.recent_events));
    gauge("recent_hits", &recent("Hits"), &|api| {
        Vec::from_iter(api.recent_hits.iter().map(|((kind, limit), &hits)| {
            (vec![("kind", kind.to_string()), ("limit", limit.clone().unwrap_or_default())], hits)
        }))
    });
    gauge("source_last_post_timestamp_seconds", "When a source last posted", &|api| {
        by_source(api, |source| Some(source.last_received?.micros() / SECOND))
    });
    gauge("source_lag_seconds", "How old the newest event of that post was", &|api| {
        by_source(api, |source| Some(source.lag_ms? / 1_000))
    });
    gauge("source_rejected_lines_today", "Lines that a source could not read today", &|api| {
        by_source(api, |source| Some(source.rejected_today))
    });
}

/// Only Linux has this file.
fn resident_bytes() -> Option<i64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<i64>().ok()? * 1_024)
}
