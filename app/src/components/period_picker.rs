//! Chooses the period and time zone of a page.

use headroom_model::time::{DAY, HOUR, Micros};
use headroom_service::links::with_query;
use headroom_service::support::zone_label;
use headroom_service::text::Locale;
use headroom_store::filter::{Filter, Last};
use leptos::prelude::*;

use crate::context::Current;
use crate::visit::Visit;

const PRESETS: [Micros; 6] = [HOUR, 6 * HOUR, DAY, 7 * DAY, 30 * DAY, 90 * DAY];
/// Only suggestions: the field takes any name of a zone.
const ZONES: [&str; 14] = [
    "UTC",
    "America/Sao_Paulo",
    "America/Argentina/Buenos_Aires",
    "America/Santiago",
    "America/Bogota",
    "America/Lima",
    "America/Mexico_City",
    "America/New_York",
    "America/Los_Angeles",
    "Europe/London",
    "Europe/Madrid",
    "Asia/Kolkata",
    "Asia/Tokyo",
    "Australia/Sydney",
];

#[component]
pub fn PeriodPicker(filter: Filter) -> impl IntoView {
    let (locale, visit, period) = (Locale::current(), Visit::current(), filter.period());
    let rest = Filter { from: None, to: None, last: None, cursor: None, ..filter.clone() };
    let presets = PRESETS.map(|length| {
        let href = with_query(visit.path(), &Filter { last: Some(Last(length)), ..rest.clone() });
        view! { <a href=href aria-current=(filter.last == Some(Last(length))).then_some("true")>{locale.length(length)}</a> }
    });
    let time_field = |name: &'static str, time| {
        view! {
            <label>{t!(format!("period-{name}"))} <input type="datetime-local" name=name required value=locale.format(time, "%Y-%m-%dT%H:%M") /></label>
        }
    };
    // The zone has a form of its own, which carries the period as instants. So changing it moves nothing.
    let zone_form = view! {
        <details class="popover zone">
            <summary class="button" title=t!("period-zone")>{zone_label(locale.zone)}</summary>
            <form class="fields" action=visit.path().to_owned()>
                {hidden_fields(&Filter { tz: None, ..filter.clone() })}
                <ZoneField zone=locale.zone />
                <button class="button is-primary">{t!("apply")}</button>
            </form>
        </details>
    };
    view! {
        <div class="period">
            <nav class="segments" aria-label=t!("period")>{presets.collect_view()}</nav>
            <details class="popover">
                <summary class="button" class:is-current=filter.last.is_none()>{t!("period-custom")}</summary>
                <form class="fields" action=visit.path().to_owned()>
                    {hidden_fields(&rest)} {time_field("from", period.from)} {time_field("to", period.to)}
                    <p class="note">{t!("times-in", zone = zone_label(locale.zone))}</p>
                    <button class="button is-primary">{t!("apply")}</button>
                </form>
            </details>
        </div>
        {zone_form.into_any()}
    }
    .into_any()
}

#[component]
pub fn ZoneField(zone: chrono_tz::Tz) -> impl IntoView {
    view! {
        <label>{t!("period-zone")} <input name="tz" list="zones" value=zone_label(zone) autocomplete="off" spellcheck="false" /></label>
        <datalist id="zones">{ZONES.map(|zone| view! { <option value=zone></option> }).collect_view()}</datalist>
    }
    .into_any()
}

/// Carries a filter through a form that changes only part of it.
pub fn hidden_fields(filter: &Filter) -> AnyView {
    let fields =
        filter.pairs().into_iter().map(|(name, value)| view! { <input type="hidden" name=name value=value /> });
    fields.collect_view().into_any()
}
