//! The parts of a plan, which the planner, a launch and its brief each put together.

use headroom_model::policy::{Limit, Policy};
use headroom_model::time::{MINUTE, SECOND, Time};
use headroom_service::links::Links;
use headroom_service::planning::{Actual, Inputs, State};
use headroom_service::text::Locale;
use headroom_simulate::planner::{AddressCase, Failure, Launch, Plan, Required};
use leptos::prelude::*;

use crate::components::{ForecastChart, Panel, Stat, Table, limit_label, state_badge};
use crate::context::Current;

const REQUIRED_COLUMNS: &[(&str, &str)] =
    &[("column-limit", ""), ("column-today", "number"), ("column-needed", "number"), ("column-allows", "wide")];
const REMEDY_COLUMNS: &[(&str, &str)] = &[("column-change", ""), ("column-failing", "number"), ("column-outcome", "")];
const FAILURE_COLUMNS: &[(&str, &str)] =
    &[("column-step", ""), ("column-refused-by", ""), ("column-failing", "number")];
const ADDRESS_COLUMNS: &[(&str, &str)] =
    &[("column-shared-addresses", ""), ("column-failing", "number"), ("column-outcome", "")];

#[derive(Clone, Copy)]
pub(super) struct PlanParts<'a> {
    pub policy: &'a Policy,
    pub plan: &'a Plan,
    /// The stored launch that it is for.
    pub stored: Option<i64>,
}

impl PlanParts<'_> {
    /// Everything, in the usual order.
    pub fn all(self, start: Option<Time>, actual: Option<&Actual>) -> AnyView {
        let sides = [[self.required(), self.failures()], [self.remedies(), self.addresses()]];
        let sides =
            sides.map(|side| side.iter().any(Option::is_some).then(|| view! { <div class="stack">{side}</div> }));
        let tables = sides.iter().any(Option::is_some).then(|| view! { <div class="pair">{sides}</div> });
        view! { {self.figures()} {tables} <div class="pair">{self.charts(start, actual)} {self.assumptions()}</div> }
            .into_any()
    }

    pub fn figures(self) -> AnyView {
        let (locale, Plan { forecast, launch, .. }) = (Locale::current(), self.plan);
        let (failed, safe, asked) =
            (forecast.failed_users_pct, locale.safe_pace(self.plan), locale.pace(launch, launch.rate()));
        let (first, when) = match &forecast.first_break {
            Some(first) => {
                let after = locale.length(first.after_seconds * SECOND);
                (first.limit.clone(), t!("stat-break-when", after = after, share = locale.pct(first.runs_pct)))
            }
            None => ("–".into(), t!("stat-break-never")),
        };
        let asked = if self.plan.safe_users_per_minute > 0.0 {
            t!("stat-safe-asked", pace = asked)
        } else {
            t!("stat-safe-none")
        };
        let runs = t!(
            "stat-failing-p95",
            margin = locale.margin(forecast.margin_pct),
            p95 = locale.pct(failed.p95),
            runs = forecast.runs
        );
        view! {
            <div class="panel stats figures">
                <Stat label=t!("column-failing") value=locale.pct(failed.mean) detail=runs />
                <Stat label=t!("stat-break") value=first detail=when />
                <Stat label=t!("stat-safe") value=safe detail=asked />
            </div>
        }
        .into_any()
    }

    pub fn required(self) -> Option<AnyView> {
        let (locale, raised) = (Locale::current(), self.plan.raised(self.policy)?);
        let rows = self.plan.required.iter().filter_map(|Required { limit, max, current_max }| {
            let limit = self.own(raised.limit(limit)?);
            let allowance = t!("allowance-per", allowance = locale.allowance(limit), per = limit.per.to_string());
            let row = view! {
                <tr>
                    <td>{limit_label(&limit.name, limit.per)}</td>
                    <td class="number">{locale.number(*current_max)}</td>
                    <td class="number"><strong>{locale.number(*max)}</strong></td>
                    <td class="wide prose muted">{allowance}</td>
                </tr>
            };
            Some(row.into_any())
        });
        table("plan-required", REQUIRED_COLUMNS, rows.collect())
    }

    pub fn remedies(self) -> Option<AnyView> {
        let rows = self.plan.remedies.iter().map(|remedy| {
            self.variation(
                Locale::current().remedy(self.policy, remedy),
                &remedy.launch,
                [remedy.failed_users_pct, remedy.margin_pct],
                remedy.fits,
            )
        });
        table("plan-remedies", REMEDY_COLUMNS, rows.collect())
    }

    pub fn addresses(self) -> Option<AnyView> {
        let rows =
            self.plan.by_shared_ips.iter().map(|&AddressCase { shared_ips, failed_users_pct, margin_pct, fits }| {
                let id =
                    if shared_ips == self.plan.launch.addresses() { "addresses-assumed" } else { "addresses-count" };
                let launch = Launch { shared_ips: Some(shared_ips), ..self.plan.launch.clone() };
                self.variation(t!(id, addresses = shared_ips), &launch, [failed_users_pct, margin_pct], fits)
            });
        table("plan-addresses", ADDRESS_COLUMNS, rows.collect())
    }

    pub fn failures(self) -> Option<AnyView> {
        let rows = self.plan.forecast.failures.iter().filter_map(|Failure { limit, route, users_pct }| {
            let (label, share) = (limit_label(limit, self.policy.limit(limit)?.per), Locale::current().pct(*users_pct));
            Some(
                view! { <tr><td>{route.clone()}</td> <td>{label}</td> <td class="number">{share}</td></tr> }.into_any(),
            )
        });
        table("plan-failures", FAILURE_COLUMNS, rows.collect())
    }

    pub fn charts(self, start: Option<Time>, actual: Option<&Actual>) -> Vec<AnyView> {
        let forecast = &self.plan.forecast;
        let charts = forecast.limits.iter().filter_map(|expected| {
            let limit = self.own(self.policy.limit(&expected.limit)?);
            let allowance =
                t!("allowance-per", allowance = Locale::current().allowance(limit), per = limit.per.to_string());
            let seen = actual
                .filter(|actual| actual.has_data)
                .and_then(|actual| actual.limits.iter().find(|seen| seen.limit == limit.name));
            let actual = seen.map(|seen| seen.peaks.clone()).unwrap_or_default();
            let failed: f64 = forecast.failures.iter().filter(|each| each.limit == limit.name).map(|each| each.users_pct).sum();
            let failing = (failed > 0.0).then(|| {
                view! { <span class="badge" class:is-alert=!forecast.fits>{t!("verdict-failing", failed = Locale::current().pct(failed))}</span> }
            });
            let chart = view! {
                <section class="panel">
                    <header>
                        <div><h2>{limit_label(&limit.name, limit.per)}</h2> <p class="note">{allowance}</p></div>
                        {failing}
                    </header>
                    <ForecastChart forecast=expected.clone() width=forecast.bucket_minutes * MINUTE start actual />
                </section>
            };
            Some(chart.into_any())
        });
        charts.collect()
    }

    pub fn assumptions(self) -> AnyView {
        let items = Locale::current()
            .assumptions(self.policy, &self.plan.launch)
            .into_iter()
            .map(|item| view! { <li>{item}</li> });
        let file = self.plan.launch.to_toml();
        view! {
            <Panel title=t!("plan-assumptions")>
                <div class="advice"><ul>{items.collect_view()}</ul></div>
                <details class="fold launch-file"><summary>{t!("plan-file")}</summary> <pre>{file}</pre></details>
            </Panel>
        }
        .into_any()
    }

    /// The limit as it is for the launch's tenant.
    pub fn own(self, limit: &Limit) -> &Limit {
        limit.for_caller(self.plan.launch.tenant.as_deref(), None)
    }

    /// A row that opens the planner on another launch.
    fn variation(self, words: String, launch: &Launch, [failed_pct, margin_pct]: [f64; 2], fits: bool) -> AnyView {
        let href = Links::current().planner(Some(&Inputs::of(self.policy, launch)), self.stored);
        view! {
            <tr class="row">
                <td class="prose"><a class="row-link" href=href>{words}</a></td>
                <td class="number">{Locale::current().pct(failed_pct)} " " <span class="muted">{Locale::current().margin(margin_pct)}</span></td>
                <td>{fit_badge(fits)}</td>
            </tr>
        }
        .into_any()
    }
}

pub(super) fn fit_badge(fits: bool) -> AnyView {
    if fits { state_badge(State::Fits, t!("state-fits")) } else { state_badge(State::DeployNeeded, t!("does-not-fit")) }
}

fn table(id: &str, columns: &'static [(&'static str, &'static str)], rows: Vec<AnyView>) -> Option<AnyView> {
    let (title, note) = (t!(id), t!(format!("{id}-note")));
    (!rows.is_empty())
        .then(|| view! { <Panel title note><Table columns rows empty=String::new() /></Panel> }.into_any())
}
