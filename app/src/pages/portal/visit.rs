//! What a portal page is given.

use headroom_service::links::Links;
use headroom_store::error::{Error, Result};
use headroom_store::filter::Filter;
use headroom_store::read::{Extent, TenantReader};
use leptos::prelude::*;

use super::frame::{PortalSection, portal_layout};
use crate::components::Content;
use crate::visit::{Visit, api_in_path, page, with_period};

pub struct PortalVisit {
    pub reader: TenantReader,
    /// Always has a period.
    pub filter: Filter,
    pub extent: Extent,
}

pub fn portal_page<Loading>(section: PortalSection, load: fn(PortalVisit) -> Loading) -> AnyView
where
    Loading: Future<Output = Result<Content>> + Send + 'static,
{
    let (api, visit) = (api_in_path(), Visit::current());
    let tenant = visit.scope().ok().and_then(|scope| scope.tenant()).map(String::from);
    provide_context(Links::in_portal(&api, &Filter { tenant, ..visit.filter().unwrap_or_default() }));
    page(async move |visit| {
        let (scope, asked) = (visit.scope()?, visit.filter()?);
        // Links name the tenant, so that a tab left open never turns into whoever signed in next.
        let tenant = asked.tenant.as_deref().or(scope.tenant()).ok_or(Error::Forbidden)?;
        let reader = visit.installation.store.reader(scope, &api).await?.of_tenant(tenant).await?;
        let extent = reader.extent().await?;
        let filter = with_period(own_conditions(&reader, &asked).await?, extent);
        let name = reader.name_or_id().to_owned();
        let content = load(PortalVisit { reader, filter: filter.clone(), extent }).await?;
        Ok(portal_layout(section, name, &filter, extent, content))
    })
}

/// A page repeats its filter in its links. So it keeps no text that is not known to be the tenant's
/// own, and a crafted address cannot put words on it.
async fn own_conditions(reader: &TenantReader, asked: &Filter) -> Result<Filter> {
    let Filter { from, to, last, tz, scope, kind, group, cause, hit, cursor, .. } = *asked;
    let key = match &asked.key {
        Some(key) if !reader.has_key(key).await? => return Err(Error::NotFound("no such key".into())),
        key => key.clone(),
    };
    let (tenant, lang) = (Some(reader.id().into()), asked.lang.clone());
    let limit = asked.limit.clone().filter(|limit| reader.policy_during(asked.period()).limit(limit).is_some());
    Ok(Filter {
        tenant,
        key,
        limit,
        lang,
        from,
        to,
        last,
        tz,
        scope,
        kind,
        group,
        cause,
        hit,
        cursor,
        ..Filter::default()
    })
}
