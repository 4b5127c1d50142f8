//! What would these lines become? Nothing that is pasted here is stored.

use headroom_formats::chunks::Chunks;
use headroom_formats::guess::likely_format;
use headroom_formats::source::Source;
use headroom_formats::tally::Tally;
use headroom_model::event::Event;
use headroom_model::findings::Lack;
use headroom_model::policy::Policy;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::read::{SourceHealth, StaffReader};
use itertools::{Itertools, chain};
use leptos::prelude::*;
use serde_json::Value;

use crate::components::{Choice, CodeField, Panel, PostForm, Table};
use crate::context::Current;
use crate::request::Trial;
use crate::visit::Visit;

const MOST_SHOWN: usize = 20;
const COLUMNS: &[(&str, &str)] = &[("column-time", "wide"), ("column-status", ""), ("column-request", "")];
/// These have columns of their own.
const MAIN_FIELDS: [&str; 4] = ["ts", "status", "method", "path"];

pub(super) async fn trial(reader: &StaffReader, sources: &[SourceHealth]) -> Result<AnyView> {
    let result = match Visit::current().trial() {
        Some(Trial { source, lines }) => Some(result(reader, &reader.source(&source.replace('\0', "")).await?, lines)),
        None => None,
    };
    let names =
        chain!(sources.iter().map(|source| source.name.as_str()), Source::preset_names().map(|name| name as &str));
    let options = names.unique().map(|name| (name.into(), name.into())).collect();
    Ok(view! {
        <Panel title=t!("trial-title") note=t!("trial-note")>
            <PostForm action="try">
                <Choice name="source" label=t!("trial-source") options />
                <CodeField name="lines" label=t!("trial-lines") />
                <button class="button is-primary">{t!("trial-submit")}</button>
            </PostForm>
            {result}
        </Panel>
    }
    .into_any())
}

fn result(reader: &StaffReader, source: &Source, lines: &str) -> AnyView {
    let (mut tally, mut rows) = (Tally::default(), Vec::new());
    for chunk in Chunks::of_file(lines.as_bytes(), source).flatten() {
        tally.merge(chunk.decode(|event| {
            rows.extend((rows.len() < MOST_SHOWN).then(|| row(reader.policy_at(event.ts), event)));
        }));
    }
    let likely = (tally.accepted <= tally.rejected()).then(|| likely_format(lines.as_bytes())).flatten();
    let answer = chain!(
        [t!("trial-answer", events = tally.accepted, rejected = tally.rejected())],
        (tally.accepted > MOST_SHOWN as u64).then(|| t!("trial-cut", shown = MOST_SHOWN)),
        likely.filter(|likely| *likely != source.format).map(|likely| t!("trial-likely", format = likely)),
    )
    .join(" ");
    let rejected = tally.by_reason().sorted_by_key(|(.., lines)| *lines).map(|(reason, count, lines)| {
        t!(
            "trial-rejected",
            count = count,
            lines = lines.iter().take(MOST_SHOWN).join(", "),
            reason = reason.to_string()
        )
    });
    let unread = tally.unread_fields().map(|(reason, lines)| {
        let numbers = lines.numbers.iter().take(MOST_SHOWN).join(", ");
        t!("trial-unread-field", count = lines.count, lines = numbers, reason = reason.to_string())
    });
    let ignored =
        tally.ignored_by_reason().map(|(why, count)| t!("trial-ignored", count = count, why = why.to_string()));
    let skipped = Vec::from_iter(chain!(rejected, unread, ignored).map(|text| view! { <li>{text}</li> }));
    let table = (!rows.is_empty()).then(|| view! { <Table columns=COLUMNS rows empty=String::new() /> });
    view! {
        <div class="advice trial" role="status" tabindex="-1" autofocus><h3>{answer}</h3> {(!skipped.is_empty()).then(|| view! { <ul>{skipped}</ul> })}</div>
        {table}
    }
    .into_any()
}

fn row(policy: &Policy, event: &Event) -> AnyView {
    let (locale, request) = (Locale::current(), policy.route(event));
    let Value::Object(fields) = serde_json::json!(event) else { unreachable!("an event is a struct") };
    let fields = fields.into_iter().filter(|(name, _)| !MAIN_FIELDS.contains(&name.as_str())).map(|(name, value)| {
        let value = value.as_str().map_or_else(|| value.to_string(), String::from);
        view! { <span><span class="muted">{name}</span> " " {value}</span> }
    });
    let route = request.route_name().map(|route| view! { <span class="badge">{route.to_owned()}</span> });
    let lacks = Lack::all_in(policy, &request).iter().map(|lack| t!(format!("lack-{lack}"))).join(", ");
    view! {
        <tr>
            <td class="wide time"><span class="muted day">{locale.date(event.ts)}</span> {locale.instant(event.ts)}</td>
            <td><span class="status" class:is-error={event.status >= 400}>{event.status}</span></td>
            <td class="prose">
                <span class="code">{event.method.map(String::from)} " " {event.path.to_owned()}</span> " " {route}
                <div class="pairs code">{fields.collect_view()}</div>
                {(!lacks.is_empty()).then(|| view! { <div class="note">{t!("column-missing")} ": " {lacks}</div> })}
            </td>
        </tr>
    }
    .into_any()
}
