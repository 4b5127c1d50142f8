//! Makes one attempt at one message.

use std::error::Error;
use std::iter;
use std::time::{Duration, SystemTime};

use axum_extra::headers::{Date, Header};
use headroom_model::time::{Micros, SECOND};
use headroom_service::text::Language;
use headroom_store::access::{Admin, Secret};
use headroom_store::alerts::{Failure, Format, NewDestination, Parcel};
use headroom_store::database::Store;
use headroom_store::error::Result;
use headroom_store::now;
use reqwest::header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use reqwest::{Client, StatusCode, redirect};

use super::payload;
use super::reach::{self, Reach};
use crate::http::{PublicUrl, networks};

const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct WebhookSender {
    client: Client,
    reach: Reach,
    site: PublicUrl,
}

impl WebhookSender {
    pub fn from_env(site: PublicUrl) -> anyhow::Result<Self> {
        let reach = Reach(networks(reach::SETTING, "")?.into());
        // A redirect or a proxy would lead to an address that nothing has checked.
        let client = Client::builder().redirect(redirect::Policy::none()).no_proxy().dns_resolver(reach.clone().into());
        let client = client.timeout(TIMEOUT).user_agent(concat!("Headroom/", env!("CARGO_PKG_VERSION")));
        Ok(Self { client: client.build()?, reach, site })
    }

    /// Gives the secret that the receiver verifies messages with, if the format is signed.
    pub async fn add_destination(
        &self,
        admin: &Admin,
        (name, url): (&str, &str),
        format: Format,
        api: Option<&str>,
        language: Language,
    ) -> Result<Option<Secret>> {
        let new = NewDestination { name, format, url: self.reach.check(url)?, api, language: language.to_string() };
        let signing_key = admin.add_destination(new).await?;
        Ok((format == Format::Webhook).then(|| payload::secret(&signing_key).as_str().into()))
    }

    /// Gives the reason, if it was not delivered.
    pub async fn deliver(&self, store: &Store, parcel: &Parcel) -> Result<Option<String>> {
        let failure = self.send(parcel).await.err();
        store.record_attempt(parcel, failure.as_ref()).await?;
        Ok(failure.map(|failure| failure.reason))
    }

    async fn send(&self, parcel: &Parcel) -> Result<(), Failure> {
        let failure = |reason: String| Failure { reason, ..Failure::default() };
        let url = self.reach.check(parcel.url.reveal()).map_err(|_| failure(reach::REFUSAL.into()))?;
        let body = payload::body(parcel, &self.site.to_string());
        let mut request = self.client.post(url).header(CONTENT_TYPE, "application/json");
        if parcel.format == Format::Webhook {
            let seconds = now().micros() / SECOND;
            request = request.header("webhook-id", &parcel.message_id).header("webhook-timestamp", seconds).header(
                "webhook-signature",
                payload::signature(&parcel.signing_key, &parcel.message_id, seconds, &body),
            );
        }
        // The answer's body is never read, so a destination cannot be used to fetch anything.
        let response = request.body(body).send().await.map_err(|error| failure(root_cause(&error.without_url())))?;
        match response.status() {
            status if status.is_success() => Ok(()),
            status => Err(Failure {
                reason: format!("it answered {status}"),
                retry_after: response.headers().get(RETRY_AFTER).and_then(wait_asked),
                is_gone: status == StatusCode::GONE,
            }),
        }
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

/// `Retry-After` is seconds, or a date.
fn wait_asked(value: &HeaderValue) -> Option<Micros> {
    let until_date =
        || SystemTime::from(Date::decode(&mut iter::once(value)).ok()?).duration_since(SystemTime::now()).ok();
    let wait = value.to_str().ok()?.parse().ok().map(Duration::from_secs).or_else(until_date)?;
    Some(wait.as_micros().try_into().unwrap_or(Micros::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_to_come() {
        let wait = |text| wait_asked(&HeaderValue::from_static(text));
        assert_eq!(
            ["7", "soon", "-1", "Thu, 01 Jan 2015 00:00:00 GMT"].map(wait),
            [Some(7 * SECOND), None, None, None]
        );
        assert!(wait("Fri, 01 Jan 2100 00:00:00 GMT") > Some(0));
    }
}
