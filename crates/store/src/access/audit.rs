//! The audit log. Each entry is written in the transaction of what it records.

use std::net::IpAddr;

use headroom_model::time::Time;
use serde::Serialize;
use sqlx::PgExecutor;

use super::scope::Actor;
use super::{Admin, Grant};
use crate::error::Result;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    sqlx::Type,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    SignedIn,
    SignInRefused,
    SignedOut,
    ViewedAs,
    LinkCreated,
    TokenCreated,
    Revoked,
    PolicyApplied,
    SourceApplied,
    KeysLoaded,
    RetentionSet,
    Erased,
    AccountAdded,
    RoleChanged,
    PasswordSet,
    AccountReset,
    AccountRemoved,
    OriginAllowed,
    OriginRemoved,
    TenantsNamed,
    LaunchAdded,
    LaunchChanged,
    LaunchDeployed,
    LaunchRemoved,
    DestinationAdded,
    DestinationRemoved,
    AlertRuleSet,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct AuditEntry {
    pub id: i64,
    pub at: Time,
    pub actor: String,
    pub ip: Option<IpAddr>,
    pub action: Action,
    pub api: Option<String>,
    pub tenant: Option<String>,
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AuditQuery {
    pub action: Option<Action>,
    pub tenant: Option<String>,
    /// The id of the last entry already seen.
    pub before: Option<i64>,
}

/// An entry on its way into the log.
#[derive(Debug)]
pub(crate) struct NewAuditEntry<'a> {
    pub action: Action,
    pub api: Option<&'a str>,
    pub tenant: Option<&'a str>,
    pub detail: Option<String>,
}

impl<'a> NewAuditEntry<'a> {
    pub fn new(action: Action, detail: impl ToString) -> Self {
        Self { action, api: None, tenant: None, detail: Some(detail.to_string()).filter(|detail| !detail.is_empty()) }
    }

    pub fn in_api(self, api: &'a str) -> Self {
        Self { api: Some(api), ..self }
    }

    pub fn under(self, grant: &'a Grant) -> Self {
        Self { api: grant.api.as_deref(), tenant: grant.tenant.as_deref(), ..self }
    }

    pub async fn record(self, db: impl PgExecutor<'_>, actor: &Actor) -> Result<()> {
        sqlx::query!(
            "INSERT INTO audit (actor, ip, action, api, tenant, detail) VALUES ($1, $2, $3, $4, $5, $6)",
            actor.name,
            actor.ip as _,
            self.action as _,
            self.api,
            self.tenant,
            self.detail,
        )
        .execute(db)
        .await?;
        Ok(())
    }
}

impl Admin {
    /// Newest first.
    pub async fn audit(&self, query: &AuditQuery, most: i64) -> Result<Vec<AuditEntry>> {
        let entries = sqlx::query_as!(
            AuditEntry,
            r#"SELECT id, at, actor, ip AS "ip: IpAddr", action AS "action: Action", api, tenant, detail FROM audit
               WHERE ($1::text IS NULL OR action = $1) AND ($2::text IS NULL OR tenant = $2)
                 AND ($3::bigint IS NULL OR id < $3)
               ORDER BY id DESC LIMIT $4"#,
            query.action as _,
            query.tenant,
            query.before,
            most,
        );
        Ok(entries.fetch_all(&self.pool).await?)
    }
}
