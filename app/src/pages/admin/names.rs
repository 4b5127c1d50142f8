use headroom_store::access::Admin;
use headroom_store::error::Result;
use leptos::prelude::*;

use crate::components::{Choice, Panel, UploadForm};
use crate::visit::Visit;

pub async fn names(visit: Visit, _: Admin) -> Result<AnyView> {
    let apis = visit.apis().await?.into_iter().map(|api| (api.clone(), api)).collect();
    Ok(view! {
        <div class="pair">
            <Panel title=t!("names-load") note=t!("names-load-note")>
                <UploadForm submit=t!("names-load")><Choice name="api" label=t!("column-api") options=apis /></UploadForm>
            </Panel>
            <Panel title=t!("names-layout") note=t!("names-layout-note")>
                <div class="advice"><pre>"tenant,name\nacme,Acme Ltda\nglobex,\"Globex, Inc.\""</pre></div>
            </Panel>
        </div>
    }
    .into_any())
}
