//! Exports any list as CSV, with the fields of its JSON as columns.

use std::io;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, TryStreamExt, stream};
use headroom_store::filter::Filter;
use headroom_store::read::Page;
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;
use tokio::task::spawn_blocking;

use crate::http::Problem;

/// Without it, Excel reads the file in a legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";
const ROWS_AT_A_TIME: u16 = 1_000;

pub fn list(name: &str, items: &[impl Serialize]) -> Result<Response, Problem> {
    Ok(download(name, rows(items, true).map_err(Problem::internal)?.into()))
}

/// Streams every page of a list, so that an export of any length takes a few pages of memory.
pub async fn pages<T, Fetch>(
    name: &str,
    filter: Filter,
    fetch: impl Fn(Filter) -> Fetch + Send + 'static,
) -> Result<Response, Problem>
where
    T: Serialize + Send + 'static,
    Fetch: Future<Output = headroom_store::error::Result<Page<T>>> + Send,
{
    let filter = Filter { page_size: Some(ROWS_AT_A_TIME), ..filter };
    // The first page is fetched before answering, so that a refusal can still set the status.
    let first = fetch(filter.clone()).await?;
    let head = rows(&first.items, true);
    let pages = stream::try_unfold((first.next, filter, fetch), |(cursor, filter, fetch)| async move {
        let Some(cursor) = cursor else { return Ok(None) };
        let page = fetch(Filter { cursor: Some(cursor), ..filter.clone() }).await.map_err(io::Error::other)?;
        io::Result::Ok(Some((page.items, (page.next, filter, fetch))))
    });
    // One page is written while the next is fetched.
    let rest = pages.map(|items| async { spawn_blocking(|| rows(&items?, false)).await? }).buffered(2);
    let all = stream::iter([head]).chain(rest).inspect_err(|error| tracing::warn!(%error, "an export broke off"));
    Ok(download(name, Body::from_stream(all)))
}

fn download(name: &str, body: Body) -> Response {
    let disposition = format!("attachment; filename=\"{name}.csv\"");
    ([(header::CONTENT_TYPE, "text/csv; charset=utf-8".into()), (header::CONTENT_DISPOSITION, disposition)], body)
        .into_response()
}

fn rows(items: &[impl Serialize], starts_file: bool) -> io::Result<Vec<u8>> {
    let start = if starts_file { BYTE_ORDER_MARK } else { "" };
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::from(start));
    let mut cells = Vec::new();
    for (position, item) in items.iter().enumerate() {
        let item = serde_json::to_value(item)?;
        if starts_file && position == 0 {
            writer.write_record(names("", &item))?;
        }
        add_cells(item, &mut cells);
        writer.write_record(cells.drain(..))?;
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// A nested object's fields become columns of their own.
fn names(name: &str, value: &Value) -> Vec<String> {
    let Value::Object(fields) = value else { return vec![name.into()] };
    let dot = if name.is_empty() { "" } else { "." };
    fields.iter().flat_map(|(field, value)| names(&format!("{name}{dot}{field}"), value)).collect()
}

fn add_cells(value: Value, cells: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields.into_iter().for_each(|(_, value)| add_cells(value, cells)),
        Value::Number(number) => cells.push(number.to_string()),
        other => cells.push(as_text(plain(other))),
    }
}

fn plain(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(items) => items.into_iter().map(plain).join(" "),
        other => other.to_string(),
    }
}

/// Puts an apostrophe before what a spreadsheet would run as a formula, or damage as a number: an id
/// like `1234567890123e45` or `007`.
fn as_text(text: String) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    let is_number = text.starts_with(|first: char| first.is_ascii_digit()) && text.parse::<f64>().is_ok();
    let survives_as_number = text.parse::<u32>().is_ok_and(|number| number.to_string() == text);
    if is_formula || (is_number && !survives_as_number) { format!("'{text}") } else { text }
}
