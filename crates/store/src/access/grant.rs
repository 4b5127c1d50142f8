//! Roles, and what a credential is to allow.

use serde::{Deserialize, Serialize};

use super::ValidationError;
use crate::error::Result;

const MAX_NAME_BYTES: usize = 256;

/// The staff roles come last, each able to do at least as much to the installation as the one before.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    sqlx::Type,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "role", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Sends events, and reads nothing.
    Ingest,
    /// The API's own backend: it names tenants, and asks for their single-use links.
    Portal,
    /// Scrapes `/metrics`, which names no tenant or address.
    Metrics,
    /// Reads one tenant's own data.
    Tenant,
    Ops,
    Support,
    Admin,
}

impl Role {
    pub const STAFF: [Self; 3] = [Self::Support, Self::Ops, Self::Admin];

    pub const fn is_staff(self) -> bool {
        matches!(self, Self::Support | Self::Ops | Self::Admin)
    }

    pub const fn reads(self) -> bool {
        !matches!(self, Self::Ingest | Self::Portal | Self::Metrics)
    }

    pub const fn monitors(self) -> bool {
        self.is_staff() || matches!(self, Self::Metrics)
    }

    /// Whether it may change launches, and try out changes to the limits.
    pub const fn plans(self) -> bool {
        matches!(self, Self::Ops | Self::Admin)
    }

    /// Whether it may let people into a tenant's portal, and go in itself.
    pub const fn helps_tenants(self) -> bool {
        matches!(self, Self::Support | Self::Admin)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grant {
    pub role: Role,
    /// `None` allows every API.
    pub api: Option<String>,
    pub tenant: Option<String>,
    /// The feed that an ingest token sends.
    pub source: Option<String>,
}

impl Grant {
    pub const fn of(role: Role) -> Self {
        Self { role, api: None, tenant: None, source: None }
    }

    pub fn of_tenant(api: &str, tenant: &str) -> Self {
        Self { api: Some(api.into()), tenant: Some(tenant.into()), ..Self::of(Role::Tenant) }
    }

    /// Ignoring a stray tenant would hand out far more than was asked for.
    pub fn check(&self) -> Result<()> {
        let is_tenants = self.role == Role::Tenant;
        ValidationError::TenantNeeded.unless(!is_tenants || (self.tenant.is_some() && self.api.is_some()))?;
        ValidationError::TenantUnwanted.unless(is_tenants || self.tenant.is_none())?;
        ValidationError::SourceUnwanted.unless(self.role == Role::Ingest || self.source.is_none())?;
        [&self.api, &self.tenant, &self.source].into_iter().flatten().try_for_each(|name| check_name(name))
    }
}

/// Names are shown on pages and in terminals, and must fit an index.
pub(crate) fn check_name(name: &str) -> Result<()> {
    ValidationError::NotAName.unless((1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control))
}
