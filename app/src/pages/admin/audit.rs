use headroom_service::text::Locale;
use headroom_store::access::{Action, Admin, AuditEntry, AuditQuery};
use headroom_store::error::{Error, Result};
use leptos::prelude::*;
use strum::VariantArray;

use crate::components::{Choice, Field, Table};
use crate::context::Current;
use crate::visit::Visit;

const PAGE_SIZE: usize = 50;
const COLUMNS: &[(&str, &str)] = &[
    ("column-time", ""),
    ("column-actor", ""),
    ("column-action", ""),
    ("column-tenant", "wide"),
    ("column-address", "roomy"),
];

pub async fn audit(visit: Visit, admin: Admin) -> Result<AnyView> {
    let unreadable = |name| Error::Invalid(format!("`{name}` is not one that the log has"));
    let query = AuditQuery {
        action: visit.parameter("action").map(|text| text.parse()).transpose().map_err(|_| unreadable("action"))?,
        before: visit.parameter("before").map(|text| text.parse()).transpose().map_err(|_| unreadable("before"))?,
        tenant: visit.filter()?.tenant,
    };
    let mut entries = admin.audit(&query, PAGE_SIZE as i64 + 1).await?;
    let (chosen, tenant) = (query.action.map(|action| action.to_string()), query.tenant);
    let older = (entries.len() > PAGE_SIZE).then(|| {
        entries.truncate(PAGE_SIZE);
        let before = entries.last().map(|last| last.id.to_string());
        let query = serde_urlencoded::to_string([("action", &chosen), ("tenant", &tenant), ("before", &before)]);
        let href = format!("?{}", query.unwrap_or_default());
        view! { <nav class="pager" aria-label=t!("pages")><a class="button" href=href>{t!("page-older")}</a></nav> }
    });
    let actions = Action::VARIANTS.iter().map(|action| (action.to_string(), t!(format!("action-{action}"))));
    let actions = [(String::new(), t!("filter-any"))].into_iter().chain(actions).collect();
    Ok(view! {
        <section class="panel">
            <header>
                <form class="filters">
                    <Choice name="action" label=t!("column-action") options=actions chosen />
                    <Field name="tenant" label=t!("column-tenant") optional=true value=tenant />
                    <button class="button">{t!("filter")}</button>
                </form>
            </header>
            <Table columns=COLUMNS rows=entries.into_iter().map(row).collect() empty=t!("no-entries") />
            {older}
        </section>
    }
    .into_any())
}

fn row(AuditEntry { at, actor, ip, action, api, tenant, detail, .. }: AuditEntry) -> AnyView {
    let locale = Locale::current();
    view! {
        <tr>
            <td class="time"><span class="muted day">{locale.date(at)}</span> {locale.clock(at)}</td>
            <td class="prose">{actor}</td>
            <td class="prose">{t!(format!("action-{action}"))} <div class="note">{detail}</div></td>
            <td class="wide prose">{tenant} <div class="note">{api}</div></td>
            <td class="roomy code">{ip.map(|ip| ip.to_string())}</td>
        </tr>
    }
    .into_any()
}
