use axum::response::Response;
use headroom_app::request::Trial;
use headroom_formats::key_table::KeyTable;
use headroom_formats::source::Source;
use headroom_store::error::Error;
use headroom_store::filter::{Filter, required};
use serde::Deserialize;

use super::{Done, Submission, Upload};
use crate::http::api::{ApiPath, Named};

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum SourcesForm {
    Try(Trial),
    Apply { file: String },
}

pub(super) async fn sources(
    Named(ApiPath { api }): Named<ApiPath>,
    Submission(page, form): Submission<SourcesForm>,
) -> Response {
    let file = match form {
        SourcesForm::Try(trial) => return page.show(trial).await,
        SourcesForm::Apply { file } => file,
    };
    let done = async { page.admin()?.apply_source(&api, &file.parse::<Source>().map_err(Error::invalid)?).await }.await;
    page.answer(done.map(|()| Done::Saved)).await
}

pub(super) async fn key_table(Named(ApiPath { api }): Named<ApiPath>, Upload(page, fields): Upload) -> Response {
    let done = async {
        let source = required("source", Filter::from_query(page.parts.uri.query().unwrap_or_default())?.source)?;
        let table = KeyTable::from_csv(fields.bytes("file")).map_err(Error::invalid)?;
        page.admin()?.set_key_table(&api, &source, &table).await
    };
    let done = done.await;
    page.answer(done.map(|()| Done::Saved)).await
}
