use axum::Json;
use axum::response::Response;
use headroom_model::findings::Episode;
use headroom_service::support::{EpisodeCase, Reply};
use headroom_service::text::Locale;
use headroom_store::filter::Filter;
use headroom_store::read::Page;

use super::extract::{ApiPath, Read, StaffRead};
use super::{Answer, csv};
use crate::http::Problem;

/// Episodes, the one with the latest hit first
#[utoipa::path(get, path = "/api/v1/{api}/episodes", operation_id = "episodes", params(ApiPath, Filter), responses((status = 200, body = Page<Episode>)))]
pub async fn list(Read(reader, filter): StaffRead) -> Answer<Page<Episode>> {
    Ok(Json(reader.episodes(&filter).await?))
}

/// Every matching episode, as CSV
#[utoipa::path(get, path = "/api/v1/{api}/episodes.csv", operation_id = "episodes_csv", params(ApiPath, Filter), responses((status = 200, body = String, content_type = "text/csv")))]
pub async fn export(Read(reader, filter): StaffRead) -> Result<Response, Problem> {
    csv::pages("episodes", filter, move |filter| {
        let reader = reader.clone();
        async move { reader.episodes(&filter).await }
    })
    .await
}

/// The episode of `limit` and `subject` at the time `at`, with its cause and remedy in words
#[utoipa::path(get, path = "/api/v1/{api}/episode", operation_id = "episode", params(ApiPath, Filter), responses((status = 200, body = EpisodeCase)))]
pub async fn one(Read(reader, filter): StaffRead) -> Answer<EpisodeCase> {
    Ok(Json(EpisodeCase::open(&reader, &filter, Locale::default().asked_by(&filter)?).await?))
}

/// A reply about that episode to `tenant`, by default the one that it hit most, in `lang` and `tz`
#[utoipa::path(get, path = "/api/v1/{api}/episode/reply", operation_id = "episode_reply", params(ApiPath, Filter), responses((status = 200, body = Reply)))]
pub async fn reply(Read(reader, filter): StaffRead) -> Answer<Reply> {
    let locale = Locale::default().asked_by(&filter)?;
    Ok(Json(EpisodeCase::open(&reader, &filter, locale).await?.reply(&reader, filter.tenant.as_deref(), locale).await?))
}
