//! What are my limits, and can they be raised?

use headroom_model::policy::Policy;
use headroom_model::subject::Per;
use headroom_model::time::{Period, Time};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::now;
use headroom_store::read::TenantReader;
use leptos::prelude::*;

use super::PortalVisit;
use crate::components::Content;
use crate::context::Current;
use crate::pages::policy::{limit_tables, other_tables};

pub async fn limits(PortalVisit { reader, .. }: PortalVisit) -> Result<Content> {
    let (locale, policy) = (Locale::current(), reader.policy_at(now()));
    let mut answer = vec![t!(if policy.fixed { "own-policy-fixed" } else { "own-policy-adjustable" })];
    let ceilings =
        (!policy.flows.is_empty()).then(|| view! { <p class="note">{t!("own-limits-ceilings")}</p> }.into_any());
    let mut tables = vec![own_limit_tables(&reader, policy).await?];
    tables.extend(ceilings);
    tables.push(other_tables(&policy.for_caller(Some(reader.id()), None)));

    // A launch is judged by the limits of its own day, so those that are scheduled are listed too.
    for change in reader.policy_changes(Period { from: now(), ..Time::PLAUSIBLE }) {
        let date = locale.minute(change);
        answer.push(t!("own-limits-change", date = &date));
        tables.push(view! { <div class="subheading"><h2>{t!("own-limits-from", date = date)}</h2></div> }.into_any());
        tables.push(own_limit_tables(&reader, reader.policy_at(change)).await?);
    }
    Ok(Content::new(t!("section-policy"), answer.join(" "), tables).timeless())
}

async fn own_limit_tables(reader: &TenantReader, policy: &Policy) -> Result<AnyView> {
    // The first table has the tenant's own values already, which leaves those of its keys.
    let mut overrides = reader.overrides(policy).await?;
    overrides.retain(|each| each.per == Per::Key);
    Ok(limit_tables(&policy.for_caller(Some(reader.id()), None), &overrides))
}
