//! Where do I start?

use headroom_service::links::Links;
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::read::Buckets;
use leptos::prelude::*;

use super::getting_started::GettingStarted;
use super::overview::answer;
use crate::components::{Coverage, HitsChart, Layout, freshness, live_status};
use crate::islands::LIVE_REGION;
use crate::visit::{Visit, with_period};

pub async fn home(visit: Visit) -> Result<AnyView> {
    let (apis, mut cards, mut revision) = (visit.apis().await?, Vec::new(), 0);
    for api in &apis {
        let (card, its_revision) = card(&visit, api).await?;
        cards.push(card);
        revision += its_revision;
    }
    let needs_account = visit.scope()?.is_admin() && !visit.installation.store.has_accounts().await?;
    let first_account = needs_account
        .then(|| view! { <p class="alert">{t!("first-account")} " " <a href="/account">{t!("account-create-submit")}</a></p> });
    if cards.is_empty() {
        return Ok(view! {
            <Layout title=t!("start-title")>
                <div class="heading"><h1>{t!("start-title")}</h1></div>
                <div class="stack">
                    {first_account}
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
                {first_account}
                <h1>{t!("home-title")}</h1>
                <form class="ticket" role="search" method="post" action="/search">
                    <label for="ticket">{t!("home-how")}</label>
                    <textarea id="ticket" name="q" rows="4" required autofocus spellcheck="false" placeholder=t!("home-placeholder")></textarea>
                    <button class="button is-primary">{t!("home-submit")}</button>
                </form>
                <div class="subheading"><h2>{t!("apis")}</h2> {live_status(&apis, revision)}</div>
                <div id=LIVE_REGION class="cards">{cards}</div>
            </div>
        </Layout>
    }
    .into_any())
}

/// An API's recent hits, and the revision that they are from.
async fn card(visit: &Visit, api: &str) -> Result<(AnyView, i64)> {
    let reader = visit.installation.store.reader(visit.scope()?, api).await?.into_staff()?;
    let status = reader.status().await?;
    let filter = with_period(Filter::default(), status.extent());
    let (period, buckets) = (filter.period(), Buckets::over(filter.period()));
    let (volume, totals, hits) = tokio::try_join!(
        reader.volume(buckets),
        reader.hit_totals(period, None),
        reader.hits_over_time(buckets, None)
    )?;
    let summary = if status.events == 0 { t!("home-no-events") } else { answer(&totals, &volume, &filter) };
    let (coverage, policy) = (Coverage::new(&reader, buckets, &volume), reader.policy_during(period).clone());
    let href = Links::new(api, &Filter::default()).to("", Filter::default());
    let card = view! {
        <section class="panel row">
            <header>
                <div>
                    <h3><a class="row-link" href=href>{api.to_owned()}</a></h3>
                    <p class="summary">{summary}</p>
                    <p class="note">{freshness(status.extent())} " · " {t!("times-in", zone = "UTC")}</p>
                </div>
            </header>
            {(status.events > 0).then(|| view! { <HitsChart coverage hits policy /> })}
        </section>
    };
    Ok((card.into_any(), status.revision))
}
