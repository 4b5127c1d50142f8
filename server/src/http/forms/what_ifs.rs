use axum::response::Response;
use headroom_app::request::Outcome;
use headroom_app::visit::with_period;
use headroom_model::policy::Setting;
use headroom_service::links::what_if_link;
use headroom_store::error::{Error, Result};
use headroom_store::filter::Filter;
use headroom_store::what_if::Change;
use serde::Deserialize;

use super::{Done, FormPage, Id, Submission};
use crate::http::api::{ApiPath, Named};

#[derive(Deserialize)]
pub(super) struct CancelForm {
    id: Id,
}

/// A field is `policy`, or a key of a limit such as `ip.max`.
pub(super) async fn start(
    Named(ApiPath { api }): Named<ApiPath>,
    Submission(page, fields): Submission<Vec<(String, String)>>,
) -> Response {
    let done = match queue(&page, &api, fields).await {
        Err(Error::Invalid(why)) => Ok(Done::Shown(Outcome::NotStarted(why))),
        done => done,
    };
    page.answer(done).await
}

pub(super) async fn cancel(
    Named(ApiPath { api }): Named<ApiPath>,
    Submission(page, CancelForm { id: Id(id) }): Submission<CancelForm>,
) -> Response {
    let done = async {
        page.server.store.cancel_what_if(page.scope()?, &api, id).await?;
        Ok(Done::Moved(what_if_link(&api, id, &filter_of(&page)?)))
    };
    let done = done.await;
    page.answer(done).await
}

async fn queue(page: &FormPage, api: &str, fields: Vec<(String, String)>) -> Result<Done> {
    let (store, mut change) = (&page.server.store, Change::default());
    let reader = store.reader(page.scope()?, api).await?;
    let filter = with_period(filter_of(page)?, reader.extent().await?);
    for (name, value) in fields {
        match name.as_str() {
            "action" => {}
            "policy" => change.toml = Some(value.replace("\r\n", "\n")),
            _ => change.settings.push(Setting::new(&name, &value).map_err(Error::Invalid)?),
        }
    }
    let run = store.start_what_if(page.scope()?, api, filter.period(), &change).await?;
    Ok(Done::Moved(what_if_link(api, run.id, &filter_of(page)?)))
}

fn filter_of(page: &FormPage) -> Result<Filter> {
    Filter::from_query(page.parts.uri.query().unwrap_or_default())
}
