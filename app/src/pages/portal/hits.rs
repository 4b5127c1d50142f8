//! Which of my requests were refused, and what do I change?

use headroom_model::cause::Kind;
use headroom_model::subject::Per;
use headroom_service::links::Links;
use headroom_service::portal::{Fixes, HitSplit, Refusal};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::read::{Buckets, OwnHit};
use leptos::prelude::*;

use super::PortalVisit;
use super::notices::one_key;
use crate::components::{AdviceList, Content, Coverage, HitsChart, Pager, Panel, Table, refuser_label, weight_badge};
use crate::context::Current;
use crate::pages::list_filter::list_filter;

const PAGE_SIZE: u16 = 25;
const COLUMNS: &[(&str, &str)] = &[
    ("column-time", ""),
    ("column-refused-by", ""),
    ("column-cause", ""),
    ("filter-id", "roomy"),
    ("column-step", "roomy"),
    ("column-from", "wide"),
];

pub async fn hits(PortalVisit { reader, filter, .. }: PortalVisit) -> Result<Content> {
    let reader = reader.of_key(filter.key.as_deref());
    let (locale, period, buckets) = (Locale::current(), filter.period(), Buckets::over(filter.period()));
    let paged = Filter { page_size: Some(PAGE_SIZE), ..filter.clone() };
    let (fixes, page, totals, hits, seen) = tokio::try_join!(
        Fixes::of(&reader, period, locale),
        reader.hits(&paged),
        reader.hit_totals(period, Some(reader.id())),
        reader.hits_over_time(buckets, Some(reader.id())),
        reader.coverage(buckets),
    )?;
    let policy = reader.policy_during(period).clone();
    let split = HitSplit::of(&totals);
    let answer = t!("own-hits-answer", hits = split.all_429s(), when = locale.when(&filter));
    let mut details = split.sentences(locale);
    details.extend((fixes.duplicates_prevented > 0).then(|| t!("own-duplicates", count = fixes.duplicates_prevented)));
    let details = (!details.is_empty()).then(|| view! { <p class="muted">{details.join(" ")}</p> });
    let before_auth = policy.limits.iter().any(|limit| limit.per == Per::Ip && limit.before_auth);
    let caveat = before_auth.then(|| view! { <p class="note">{t!("own-hits-caveat")}</p> });
    let one_key = one_key("hits", &filter);
    if totals.is_empty() {
        return Ok(Content::new(t!("portal-section-hits"), answer, view! { {details} {one_key} {caveat} }).live());
    }

    let fields: &[_] = if policy.idempotency.is_some() { &["limit", "kind"] } else { &["limit"] };
    let form = list_filter(&filter, &policy, fields, &["tenant", "key"]);
    let (export, table) = (Links::current().csv("hits", &filter), own_hit_table(&page.items));
    let coverage = Coverage::of(&reader, buckets, seen);
    let body = view! {
        {details} {one_key}
        <div class="pair">
            <Panel title=t!("fixes-title")><AdviceList advice=fixes.advice are_peers=true /></Panel>
            <Panel title=t!("own-hits-over-time") note=t!("drag-to-zoom")>
                <HitsChart coverage hits policy />
            </Panel>
        </div>
        <section class="panel">
            <header>{form} <a class="more" href=export>{t!("export")}</a></header>
            {table}
            <Pager filter next=page.next />
        </section>
        {caveat}
    };
    Ok(Content::new(t!("portal-section-hits"), answer, body))
}

pub(super) fn own_hit_table(hits: &[OwnHit]) -> AnyView {
    let (locale, links) = (Locale::current(), Links::current());
    let rows = hits.iter().map(|hit| {
        let cause = match (hit.kind, hit.differs.as_deref()) {
            (Kind::RateLimited, _) => Some(Refusal::from(hit).title(locale)),
            (_, Some(parts @ [_, ..])) => Some(t!("differs-in", parts = locale.differences(parts))),
            _ => None,
        };
        view! {
            <tr class="row">
                <td><a class="row-link time" href=links.hit(hit.reference)><span class="muted day">{locale.day(hit.ts)}</span> {locale.clock(hit.ts)}</a></td>
                <td>{refuser_label(hit.kind, hit.limit.as_deref(), hit.scope)} {weight_badge(hit.weight)}</td>
                <td class="prose">{cause}</td>
                <td class="roomy code clipped">{hit.id.clone()}</td>
                <td class="roomy">{hit.route.clone()}</td>
                <td class="wide code">{hit.ip.map(|network| network.to_string())}</td>
            </tr>
        }
        .into_any()
    });
    view! { <Table columns=COLUMNS rows=rows.collect() empty=t!("no-hits") /> }.into_any()
}
