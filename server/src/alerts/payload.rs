//! What is sent, in each format.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use headroom_service::alerts::Message;
use headroom_store::alerts::{Format, Parcel};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;

pub fn body(parcel: &Parcel, site: &str) -> String {
    let message = |quote| Message::new(parcel.notice, parcel.alert.as_ref(), &parcel.language, site, quote);
    let body = match parcel.format {
        Format::Webhook => {
            let Message { text, url, .. } = message(Message::IN_QUOTES);
            let data = json!({ "text": text, "url": url, "alert": parcel.alert });
            json!({ "type": format!("alert.{}", parcel.notice), "timestamp": parcel.created_at, "data": data })
        }
        Format::Slack => {
            let Message { text, url, link_label } = message(as_code);
            let text = format!("{} <{}|{link_label}>", escaped(&text), escaped(&url));
            json!({ "text": text, "parse": "none", "unfurl_links": false })
        }
    };
    body.to_string()
}

/// As Standard Webhooks' libraries take it.
pub fn secret(signing_key: &[u8]) -> String {
    format!("whsec_{}", STANDARD.encode(signing_key))
}

pub fn signature(signing_key: &[u8], message_id: &str, unix_seconds: i64, body: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(signing_key).expect("HMAC takes a key of any length");
    let tag = mac.chain_update(format!("{message_id}.{unix_seconds}.{body}")).finalize();
    format!("v1,{}", STANDARD.encode(tag.into_bytes()))
}

/// Slack has no escape for `*`, `_` and `~`, and its imitators act on a bare `@channel`. Within code, none of them does.
fn as_code(name: &str) -> String {
    format!("`{}`", name.replace('`', "'"))
}

/// Without these, nothing can mention anyone or disguise a link.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
