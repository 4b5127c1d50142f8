//! How do I get this tenant into its portal, and what does it see there?

use headroom_model::time::{DAY, HOUR};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::{Last, required};
use leptos::prelude::*;

use crate::components::{Choice, Content, CredentialTable, Field, Panel, PostForm, outcome};
use crate::context::Current;
use crate::visit::{ApiVisit, Visit};

const LIFETIMES: [i64; 4] = [HOUR, DAY, 7 * DAY, 30 * DAY];

pub async fn tenant_access(ApiVisit { installation, reader, filter, .. }: ApiVisit) -> Result<Content> {
    let tenant = reader.of_tenant(required("tenant", filter.tenant.as_deref())?).await?;
    let admin = installation.store.tenant_admin(Visit::current().scope()?, reader.api()).await?;
    let credentials = admin.links(tenant.id()).await?;
    let lifetimes = LIFETIMES.map(|length| (Last(length).to_string(), Locale::current().length(length))).into();
    let (name, id) = (tenant.name().map(String::from), tenant.id().to_owned());
    let body = view! {
        {outcome()}
        <div class="pair">
            <Panel title=t!("link-new") note=t!("link-new-note")>
                <PostForm action="link">
                    <Field name="label" label=t!("link-label") optional=true />
                    <Choice name="lifetime" label=t!("link-lifetime") options=lifetimes chosen=Last(DAY).to_string() />
                    <button class="button is-primary">{t!("link-create")}</button>
                </PostForm>
            </Panel>
            <div class="stack">
                <Panel title=t!("view-as") note=t!("view-as-note")>
                    <PostForm action="view_as"><button class="button">{t!("view-as")}</button></PostForm>
                </Panel>
                <Panel title=t!("display-name")>
                    <PostForm action="name" class="filters">
                        <Field name="name" label=t!("display-name-of", tenant = id) optional=true value=name />
                        <button class="button">{t!("save")}</button>
                    </PostForm>
                </Panel>
            </div>
        </div>
        <Panel title=t!("links")><CredentialTable credentials empty=t!("no-links") /></Panel>
    };
    Ok(Content::new(tenant.name_or_id(), t!("access-answer"), body).of_kind(t!("access-title")).timeless())
}
