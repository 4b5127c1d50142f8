//! The stylesheet and the islands, embedded in the binary and served under a hash of their content.

use std::sync::LazyLock;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use leptos::config::LeptosOptions;
use rust_embed::Embed;

use super::{Problem, Server};

const HASH: &str = env!("ASSETS_HASH");

#[derive(Embed)]
#[folder = "$OUT_DIR/assets"]
struct Assets;

pub fn routes() -> Router<Server> {
    Router::new().route("/assets/{hash}/{file}", get(asset))
}

pub fn leptos_options() -> LeptosOptions {
    static OPTIONS: LazyLock<LeptosOptions> = LazyLock::new(|| {
        LeptosOptions::builder().output_name("islands").site_pkg_dir(format!("assets/{HASH}")).build()
    });
    OPTIONS.clone()
}

/// False if the build had no wasm target.
pub fn has_islands() -> bool {
    Assets::get("islands.js").is_some()
}

async fn asset(Path((hash, file)): Path<(String, String)>) -> Result<impl IntoResponse, Problem> {
    let found = Assets::get(&file).filter(|_| hash == HASH);
    let asset = found.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "no such file in this version"))?;
    let headers = [
        (header::CONTENT_TYPE, asset.metadata.mimetype().to_owned()),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable".into()),
    ];
    Ok((headers, asset.data))
}
