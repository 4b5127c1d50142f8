//! One tenant's view of an API. Everything that the portal shows comes through here.

use std::ops::Deref;

use super::Reader;
use crate::error::Result;

/// A reader that sees what one tenant may, whoever holds it.
#[derive(Debug, Clone)]
pub struct TenantReader {
    reader: Reader,
    tenant: String,
    name: Option<String>,
    /// Veils the `ref` of each hit.
    pub(super) salt: Vec<u8>,
}

impl Reader {
    pub async fn of_tenant(&self, tenant: &str) -> Result<TenantReader> {
        let row = sqlx::query!(
            r#"SELECT uuid_send(salt) AS "salt!", (SELECT name FROM tenant_names WHERE api = $1 AND tenant = $2)
               FROM apis WHERE name = $1"#,
            self.api(),
            self.tenant(Some(tenant))?,
        );
        let row = row.fetch_one(&self.pool).await?;
        let reader = Self { own_tenant: Some(tenant.into()), ..self.clone() };
        Ok(TenantReader { reader, tenant: tenant.into(), name: row.name, salt: row.salt })
    }

    pub(super) async fn is_key_of(&self, tenant: &str, key: &str) -> Result<bool> {
        let is_its = sqlx::query_scalar!(r#"SELECT is_key_of($1, $2, $3) AS "is_its!""#, self.api(), tenant, key);
        Ok(is_its.fetch_one(&self.pool).await?)
    }
}

impl TenantReader {
    pub fn id(&self) -> &str {
        &self.tenant
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn name_or_id(&self) -> &str {
        self.name().unwrap_or(&self.tenant)
    }

    /// With a key, a reader whose usage and counts of hits are those of that key alone.
    pub fn of_key(&self, key: Option<&str>) -> Self {
        let reader = Reader { key: key.map(String::from), ..self.reader.clone() };
        Self { reader, ..self.clone() }
    }

    pub async fn has_key(&self, key: &str) -> Result<bool> {
        self.is_key_of(&self.tenant, key).await
    }
}

impl Deref for TenantReader {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}
