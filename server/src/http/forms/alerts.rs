use axum::response::Response;
use headroom_app::request::Outcome;
use headroom_model::alerts::Rule;
use headroom_store::access::ValidationError;
use headroom_store::alerts::Format;
use headroom_store::error::Result;
use serde::Deserialize;

use super::{Done, FormPage, Id, Submission, filled};

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum AlertsForm {
    Add { name: String, url: String, format: Format, api: String, lang: String },
    Test { id: String },
    Remove { id: String },
    SetRule { id: Rule, is_on: Option<String>, threshold: Option<String> },
    Resend { id: Id },
}

pub(super) async fn alerts(Submission(page, form): Submission<AlertsForm>) -> Response {
    let done = act(&page, form).await;
    page.answer(done).await
}

async fn act(page: &FormPage, form: AlertsForm) -> Result<Done> {
    let (admin, webhook_sender) = (page.admin()?, &page.server.settings.webhook_sender);
    match form {
        AlertsForm::Add { name, url, format, api, lang } => {
            let language = lang.parse().unwrap_or_default();
            let secret =
                webhook_sender.add_destination(&admin, (name.trim(), &url), format, filled(&api), language).await?;
            return Ok(
                secret.map_or(Done::Saved, |secret| Done::Shown(Outcome::Revealed { what: "signing-secret", secret }))
            );
        }
        AlertsForm::Test { id: name } => {
            let failure = webhook_sender.deliver(&page.server.store, &admin.test_parcel(&name).await?).await?;
            return Ok(Done::Shown(Outcome::Tested { failure }));
        }
        AlertsForm::Remove { id: name } => admin.remove_destination(&name).await?,
        AlertsForm::SetRule { id: rule, is_on, threshold } => {
            let threshold =
                threshold.map(|text| text.trim().parse()).transpose().map_err(|_| ValidationError::Threshold)?;
            admin.set_alert_rule(rule, Some(is_on.is_some()), threshold).await?;
        }
        AlertsForm::Resend { id: Id(id) } => admin.resend(id).await?,
    }
    Ok(Done::Saved)
}
