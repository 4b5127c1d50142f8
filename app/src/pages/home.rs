//! Where do I start?

use headroom_engine::Kind;
use headroom_store::{Filter, Result};
use leptos::prelude::*;

use super::getting_started::GettingStarted;
use crate::components::{Layout, freshness};
use crate::links::Links;
use crate::text::Voice;
use crate::visit::{Visit, with_period};

pub async fn home(visit: Visit) -> Result<AnyView> {
    let mut cards = Vec::new();
    for api in visit.apis().await? {
        cards.push(card(&visit, &api).await?);
    }
    if cards.is_empty() {
        return Ok(view! {
            <Layout title=t!("start-title")>
                <div class="heading"><h1>{t!("start-title")}</h1></div>
                <div class="stack">
                    <p class="answer">{t!("start-no-api")}</p>
                    <GettingStarted url=visit.installation.url policy=None />
                </div>
            </Layout>
        }
        .into_any());
    }
    Ok(view! {
        <Layout title=t!("home-title") has_search=false>
            <div class="stack home">
                <h1>{t!("home-title")}</h1>
                <form class="ticket" role="search" method="post" action="/search">
                    <label for="ticket">{t!("home-how")}</label>
                    <textarea id="ticket" name="q" rows="4" required autofocus spellcheck="false" placeholder=t!("home-placeholder")></textarea>
                    <button class="button is-primary">{t!("home-submit")}</button>
                </form>
                <div class="cards">{cards}</div>
            </div>
        </Layout>
    }
    .into_any())
}

async fn card(visit: &Visit, api: &str) -> Result<AnyView> {
    let reader = visit.installation.store.reader(visit.scope()?, api).await?.into_staff()?;
    let status = reader.status().await?;
    let filter = with_period(Filter::default(), &status);
    let totals = reader.hit_totals(filter.period(), None).await?;
    let hits = |is_429| {
        totals.iter().filter(|total| (total.kind == Kind::RateLimited) == is_429).map(|total| total.hits).sum::<i64>()
    };
    let summary = match status.events {
        0 => t!("home-no-events"),
        _ => t!("home-hits", refusals = hits(true), errors = hits(false), when = Voice::current().when(&filter)),
    };
    Ok(view! {
        <section class="panel row">
            <h2><a class="row-link" href=Links::new(api, &Filter::default()).to("", Filter::default())>{api.to_owned()}</a></h2>
            <p>{summary}</p>
            <p class="note">{freshness(&status)}</p>
        </section>
    }
    .into_any())
}
