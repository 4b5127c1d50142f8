use headroom_store::{Admin, Result};
use leptos::prelude::*;

use crate::components::{Choice, Panel};
use crate::visit::Visit;

pub async fn names(visit: Visit, _: Admin) -> Result<AnyView> {
    let apis = visit.apis().await?.into_iter().map(|api| (api.clone(), api)).collect();
    Ok(view! {
        <div class="pair">
            <Panel title=t!("names-load") note=t!("names-load-note")>
                <form class="fields" method="post" action="/admin/names" enctype="multipart/form-data">
                    <Choice name="api" label=t!("column-api") options=apis />
                    <label>{t!("names-file")} <input type="file" name="file" accept=".csv,.tsv,.txt" required /></label>
                    <button class="button is-primary">{t!("names-load")}</button>
                </form>
            </Panel>
            <Panel title=t!("names-layout") note=t!("names-layout-note")>
                <div class="advice"><pre>"tenant,name\nacme,Acme Ltda\nglobex,\"Globex, Inc.\""</pre></div>
            </Panel>
        </div>
    }
    .into_any())
}
