use axum::response::Response;
use headroom_app::request::Outcome;
use headroom_service::links::with_query;
use headroom_service::planning::{Entry, Inputs};
use headroom_service::support::zone_named;
use headroom_simulate::planner::Launch;
use headroom_store::access::ValidationError;
use headroom_store::error::{Error, Result};
use headroom_store::filter::{Filter, local_time};
use headroom_store::now;
use serde::Deserialize;

use super::{Done, FormPage, Submission, filled};
use crate::http::api::{ApiPath, LaunchPath, Named};

type Fields = Vec<(String, String)>;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum LaunchForm {
    Review,
    Deployed,
    Remove,
}

pub(super) async fn announce(
    Named(ApiPath { api }): Named<ApiPath>,
    Submission(page, fields): Submission<Fields>,
) -> Response {
    let done = async {
        let (store, scope) = (&page.server.store, page.scope()?);
        let (admin, asked) = (store.launch_admin(scope, &api).await?, in_address(&page));
        // A form left open must not speak for whoever signed in next.
        let tenant = field(&asked, "tenant").or(scope.tenant()).ok_or(Error::Forbidden)?;
        let reader = store.reader(scope, &api).await?.of_tenant(tenant).await?;
        let policy = reader.policy_at(now());
        match Inputs::example(policy).overlaid(&fields).launch(policy) {
            Ok(launch) => admin.announce(&entry(&fields, launch)?.announcement(&reader)?).await.map(|_| Done::Saved),
            Err(mistake) => Ok(Done::Shown(Outcome::Mistake(mistake))),
        }
    };
    let done = done.await;
    page.answer(done).await
}

/// The launch's figures are in the address, and the rest is in the body.
pub(super) async fn save(
    Named(ApiPath { api }): Named<ApiPath>,
    Submission(page, posted): Submission<Fields>,
) -> Response {
    let done = async {
        let (store, scope) = (&page.server.store, page.scope()?);
        let (admin, reader) = (store.launch_admin(scope, &api).await?, store.reader(scope, &api).await?.into_staff()?);
        let fields = [in_address(&page), posted].concat();
        let stored = field(&fields, "launch").map(str::parse).transpose().map_err(|_| Error::no_launch())?;
        let (policy, start) = Inputs::start(&reader, stored).await?;
        match start.overlaid(&fields).launch(&policy) {
            Ok(launch) => {
                let id = admin.save(stored, &entry(&fields, launch)?.draft(&reader)?).await?;
                Ok(Done::Moved(in_same_zone(&page, &format!("/apis/{api}/launches/{id}"))))
            }
            Err(mistake) => Ok(Done::Shown(Outcome::Mistake(mistake))),
        }
    };
    let done = done.await;
    page.answer(done).await
}

pub(super) async fn change(
    Named(ApiPath { api }): Named<ApiPath>,
    Named(LaunchPath { id }): Named<LaunchPath>,
    Submission(page, form): Submission<LaunchForm>,
) -> Response {
    let done = async {
        let admin = page.server.store.launch_admin(page.scope()?, &api).await?;
        match form {
            LaunchForm::Review => admin.review(id, false).await.map(|()| Done::Saved),
            LaunchForm::Deployed => admin.review(id, true).await.map(|()| Done::Saved),
            LaunchForm::Remove => {
                admin.remove(id).await.map(|()| Done::Moved(in_same_zone(&page, &format!("/apis/{api}/launches"))))
            }
        }
    };
    let done = done.await;
    page.answer(done).await
}

fn entry(fields: &Fields, launch: Launch) -> Result<Entry> {
    let zone = zone_named(field(fields, "tz").unwrap_or("UTC")).ok_or(ValidationError::NotATime)?;
    let time =
        |name| field(fields, name).map(|text| local_time(text, zone).ok_or(ValidationError::NotATime)).transpose();
    let text = |name| field(fields, name).unwrap_or_default().to_owned();
    Ok(Entry {
        name: text("name"),
        note: text("note"),
        starts_at: time("starts_at")?.ok_or(ValidationError::NotATime)?,
        deploy_by: time("deploy_by")?,
        launch,
    })
}

fn field<'a>(fields: &'a Fields, name: &str) -> Option<&'a str> {
    fields.iter().rfind(|(each, _)| each == name).and_then(|(_, value)| filled(value))
}

fn in_address(page: &FormPage) -> Fields {
    serde_urlencoded::from_str(page.parts.uri.query().unwrap_or_default()).unwrap_or_default()
}

fn in_same_zone(page: &FormPage, path: &str) -> String {
    with_query(path, &Filter { tz: field(&in_address(page), "tz").and_then(zone_named), ..Filter::default() })
}
