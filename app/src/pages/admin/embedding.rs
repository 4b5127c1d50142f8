use headroom_store::access::Admin;
use headroom_store::error::Result;
use leptos::prelude::*;

use crate::components::{Confirm, Field, Panel, PostForm, Table};
use crate::visit::Visit;

const COLUMNS: &[(&str, &str)] = &[("column-origin", ""), ("column-actions", "actions")];

pub async fn embedding(visit: Visit, _: Admin) -> Result<AnyView> {
    let (origins, apis) = tokio::try_join!(visit.installation.store.embedding_origins(), visit.apis())?;
    let rows = origins.into_iter().map(|origin| {
        view! {
            <tr>
                <td class="prose code">{origin.clone()}</td>
                <td class="actions"><Confirm action="remove" id=origin label=t!("remove") question=t!("origin-remove-question") /></td>
            </tr>
        }
        .into_any()
    });
    let (url, api) = (&visit.installation.url, apis.first().map_or("API", String::as_str));
    let steps = [
        ("embed-token", format!("TOKEN=$(headroom token create --role portal --api {api})")),
        (
            "embed-ask",
            format!("curl -X POST {url}/api/v1/{api}/tenants/acme/links -H \"Authorization: Bearer $TOKEN\""),
        ),
        ("embed-use", r#"<iframe src="URL" title="API usage" width="100%" height="900"></iframe>"#.into()),
    ];
    let rows = rows.collect();
    Ok(view! {
        <Panel title=t!("origins")>
            <PostForm action="allow" class="filters">
                <Field name="origin" label=t!("column-origin") kind="url" placeholder="https://app.example.com" />
                <button class="button is-primary">{t!("origin-allow")}</button>
            </PostForm>
            <Table columns=COLUMNS rows empty=t!("no-origins") />
        </Panel>
        {crate::pages::getting_started::steps(steps)}
    }
    .into_any())
}
