use axum::Json;
use axum::response::Response;
use headroom_model::findings::{Hit, HitRef};
use headroom_service::support::{HitCase, Reply};
use headroom_service::text::Locale;
use headroom_store::filter::Filter;
use headroom_store::read::{OwnHit, Page, Reader};
use serde::Serialize;

use super::extract::{ApiPath, HitPath, Named, Read, StaffRead};
use super::{Answer, csv};
use crate::http::Problem;

#[derive(Serialize, utoipa::ToSchema)]
#[serde(untagged)]
pub enum ListedHit {
    ForStaff {
        #[serde(rename = "ref")]
        reference: HitRef,
        #[serde(flatten)]
        hit: Box<Hit>,
    },
    ForTenant(Box<OwnHit>),
}

async fn page(reader: Reader, filter: Filter) -> headroom_store::error::Result<Page<ListedHit>> {
    Ok(match reader.own_tenant() {
        Some(own) => reader.of_tenant(own).await?.hits(&filter).await?.map(|hit| ListedHit::ForTenant(hit.into())),
        None => {
            let listed = |hit: Hit| ListedHit::ForStaff { reference: hit.reference(), hit: hit.into() };
            reader.into_staff()?.hits(&filter).await?.map(listed)
        }
    })
}

/// Hits, newest first
#[utoipa::path(get, path = "/api/v1/{api}/hits", operation_id = "hits", params(ApiPath, Filter), responses((status = 200, body = Page<ListedHit>)))]
pub async fn list(Read(reader, filter): Read) -> Answer<Page<ListedHit>> {
    Ok(Json(page(reader, filter).await?))
}

/// Every matching hit, as CSV
#[utoipa::path(get, path = "/api/v1/{api}/hits.csv", operation_id = "hits_csv", params(ApiPath, Filter), responses((status = 200, body = String, content_type = "text/csv")))]
pub async fn export(Read(reader, filter): Read) -> Result<Response, Problem> {
    csv::pages("hits", filter, move |filter| page(reader.clone(), filter)).await
}

/// One hit, with its verdict in words and the proof
#[utoipa::path(get, path = "/api/v1/{api}/hits/{ref}", operation_id = "hit", params(ApiPath, HitPath, Filter), responses((status = 200, body = HitCase)))]
pub async fn one(Read(reader, filter): StaffRead, Named(path): Named<HitPath>) -> Answer<HitCase> {
    Ok(Json(HitCase::open(&reader, path.reference, Locale::default().asked_by(&filter)?).await?))
}

/// A reply to the customer about one hit, in `lang` and `tz`
#[utoipa::path(get, path = "/api/v1/{api}/hits/{ref}/reply", operation_id = "hit_reply", params(ApiPath, HitPath, Filter), responses((status = 200, body = Reply)))]
pub async fn reply(Read(reader, filter): StaffRead, Named(path): Named<HitPath>) -> Answer<Reply> {
    let locale = Locale::default().asked_by(&filter)?;
    Ok(Json(HitCase::open(&reader, path.reference, locale).await?.reply(&reader, locale).await?))
}
