//! The overrides that a reader may see.

use headroom_model::policy::{Limit, Policy};
use headroom_model::subject::Per;

use super::Reader;
use crate::error::Result;

/// A limit as it is for one tenant or key.
#[derive(Debug, Clone, Copy)]
pub struct Override<'a> {
    pub per: Per,
    pub name: &'a str,
    pub limit: &'a Limit,
}

impl Reader {
    /// A tenant gets those for itself and for the keys that it has used: a policy does not say whose a key is.
    pub async fn overrides<'a>(&self, policy: &'a Policy) -> Result<Vec<Override<'a>>> {
        let by_scope = policy.limits.iter().flat_map(|limit| &limit.overrides);
        let mut all = Vec::from_iter(
            by_scope.flat_map(|(&per, named)| named.iter().map(move |(name, limit)| Override { per, name, limit })),
        );
        if let Some(tenant) = self.own_tenant.as_deref().filter(|_| !all.is_empty()) {
            let keys = sqlx::query_scalar!(
                r#"SELECT sought AS "key!" FROM unnest($3::text[]) AS sought WHERE EXISTS (
                       SELECT FROM usage_parts_ever($1) part, entries_of(part)
                       WHERE $2 BETWEEN first_owner AND last_owner AND sought = ANY(names)
                           AND tenant = $2 AND key = sought AND requests > refused
                   )"#,
                self.api(),
                tenant,
                Vec::from_iter(all.iter().filter(|each| each.per == Per::Key).map(|each| each.name)) as _,
            );
            let keys = keys.fetch_all(&self.pool).await?;
            all.retain(|each| {
                if each.per == Per::Key { keys.iter().any(|key| key == each.name) } else { each.name == tenant }
            });
        }
        Ok(all)
    }
}
