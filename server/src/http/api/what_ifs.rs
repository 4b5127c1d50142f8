use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use headroom_model::policy::Setting;
use headroom_service::text::Locale;
use headroom_store::access::Scope;
use headroom_store::error::Error;
use headroom_store::filter::Filter;
use headroom_store::read::StaffReader;
use headroom_store::what_if::{Change, Run};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Answer;
use super::extract::{ApiPath, JsonBody, Named, Read, StaffRead};
use crate::http::{Problem, Server};

#[derive(Default, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WhatIfRequest {
    /// Keys of limits to change, such as `{"ip.max": 200}`.
    set: BTreeMap<String, Value>,
    /// A whole policy, as TOML. By default, the one in effect at the end of the period.
    policy: Option<String>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct WhatIfAnswer {
    #[serde(flatten)]
    run: Run,
    /// Changes whenever there is something new to show.
    revision: i64,
    /// What the report cannot show, in `lang`.
    caveats: Vec<String>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct WhatIfs {
    items: Vec<Run>,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct WhatIfPath {
    id: i64,
}

/// Start replaying the period, by default all that is stored, under a changed policy
#[utoipa::path(post, path = "/api/v1/{api}/what-ifs", operation_id = "start_what_if", params(ApiPath, Filter), request_body = Option<WhatIfRequest>, responses((status = 202, body = WhatIfAnswer)))]
pub async fn start(
    State(server): State<Server>,
    Extension(scope): Extension<Scope>,
    Read(reader, filter): StaffRead,
    JsonBody(request): JsonBody<Option<WhatIfRequest>>,
) -> Result<(StatusCode, Json<WhatIfAnswer>), Problem> {
    let (WhatIfRequest { set, policy }, locale) = (request.unwrap_or_default(), Locale::default().asked_by(&filter)?);
    let settings = set
        .iter()
        .map(|(name, value)| Setting::new(name, &value.as_str().map_or_else(|| value.to_string(), String::from)));
    let change = Change { toml: policy, settings: settings.collect::<Result<_, _>>().map_err(Error::Invalid)? };
    let run = server.store.start_what_if(&scope, reader.api(), filter.period(), &change).await?;
    Ok((StatusCode::ACCEPTED, answer(&reader, run, locale)))
}

/// The newest 50 what-ifs
#[utoipa::path(get, path = "/api/v1/{api}/what-ifs", operation_id = "what_ifs", params(ApiPath), responses((status = 200, body = WhatIfs)))]
pub async fn list(Read(reader, _): StaffRead) -> Answer<WhatIfs> {
    Ok(Json(WhatIfs { items: reader.what_ifs().await? }))
}

/// A what-if's progress and, once it is done, its report
#[utoipa::path(get, path = "/api/v1/{api}/what-ifs/{id}", operation_id = "what_if", params(ApiPath, WhatIfPath), responses((status = 200, body = WhatIfAnswer)))]
pub async fn one(Read(reader, filter): StaffRead, Named(WhatIfPath { id }): Named<WhatIfPath>) -> Answer<WhatIfAnswer> {
    Ok(answer(&reader, reader.what_if(id).await?, Locale::default().asked_by(&filter)?))
}

/// Cancel a what-if. One that is over stays as it is
#[utoipa::path(post, path = "/api/v1/{api}/what-ifs/{id}/cancel", operation_id = "cancel_what_if", params(ApiPath, WhatIfPath), responses((status = 200, body = WhatIfAnswer)))]
pub async fn cancel(
    State(server): State<Server>,
    Extension(scope): Extension<Scope>,
    Read(reader, filter): StaffRead,
    Named(WhatIfPath { id }): Named<WhatIfPath>,
) -> Answer<WhatIfAnswer> {
    let locale = Locale::default().asked_by(&filter)?;
    Ok(answer(&reader, server.store.cancel_what_if(&scope, reader.api(), id).await?, locale))
}

fn answer(reader: &StaffReader, run: Run, locale: Locale) -> Json<WhatIfAnswer> {
    let caveats = run.report.as_ref().map(|report| locale.caveats(reader, run.period(), report)).unwrap_or_default();
    Json(WhatIfAnswer { revision: run.revision(), caveats, run })
}
