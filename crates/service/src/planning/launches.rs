//! Stored launches with their forecasts: whole for staff, and cut down for their tenants.

use std::sync::Arc;

use headroom_model::policy::Policy;
use headroom_model::time::{MINUTE, Period, Time};
use headroom_simulate::planner::{Launch, Mistake, Plan, Spread};
use headroom_store::access::LaunchDraft;
use headroom_store::error::{Error, Result};
use headroom_store::filter::required;
use headroom_store::now;
use headroom_store::read::{Reader, StaffReader, StoredLaunch, TenantReader};
use serde::{Deserialize, Serialize, Serializer};

use super::plans::{forecast, plan};
use super::{Actual, with_overlaps};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = LaunchState)]
pub enum State {
    /// Ops has yet to review it, or it cannot be planned.
    Announced,
    Fits,
    /// It does not fit, even if it is marked as deployed.
    DeployNeeded,
    Deployed,
}

/// A launch to store.
#[derive(Debug, Clone, PartialEq, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = LaunchEntry)]
pub struct Entry {
    /// The tenant sees the name and the note.
    pub name: String,
    #[serde(default)]
    pub note: String,
    pub starts_at: Time,
    /// A day before the start by default.
    pub deploy_by: Option<Time>,
    pub launch: Launch,
}

#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
pub struct ListedLaunch {
    #[serde(flatten)]
    pub own: OwnLaunch,
    pub tenant: String,
    pub tenant_name: Option<String>,
    /// When a deploy is due, if one is needed.
    pub deploy_by: Time,
    #[serde(skip)]
    pub has_own_deadline: bool,
    pub deployed_at: Option<Time>,
    pub launch: Launch,
    /// The names of the launches that it is judged together with.
    pub overlaps: Vec<String>,
    /// Under the policy in effect at its start. Null if it cannot be planned.
    pub failed_users_pct: Option<Spread>,
    pub fits: Option<bool>,
    pub binding_limit: Option<String>,
    /// Why it has no forecast or no plan.
    #[serde(serialize_with = "in_words")]
    #[schema(value_type = Option<String>)]
    pub not_planned: Option<Mistake>,
}

/// What a tenant is told. The forecast is left out, because other tenants' load goes into it.
#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
pub struct OwnLaunch {
    pub id: i64,
    pub name: String,
    pub note: String,
    pub starts_at: Time,
    pub ends_at: Time,
    /// Or a job's items.
    pub users: i64,
    pub state: State,
    /// When the limits that it is judged by take effect, if they are not yet today's.
    pub limits_from: Option<Time>,
}

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct LaunchCase {
    #[serde(flatten)]
    pub listed: ListedLaunch,
    pub plan: Option<Plan>,
    /// Null until it starts.
    pub actual: Option<Actual>,
    #[serde(skip)]
    pub policy: Arc<Policy>,
}

impl Entry {
    pub fn draft(self, reader: &Reader) -> Result<LaunchDraft> {
        let policy = reader.policy_at(self.starts_at);
        self.draft_under(policy)
    }

    pub fn draft_under(self, policy: &Policy) -> Result<LaunchDraft> {
        let Self { name, note, starts_at, deploy_by, launch } = self;
        let launch = launch.checked(policy).map_err(Error::invalid)?;
        Ok(LaunchDraft {
            tenant: required("tenant", launch.tenant.clone())?,
            name: name.trim().into(),
            note: note.trim().into(),
            period: Period::starting(starts_at.floor(MINUTE), launch.length()).rounded_out(MINUTE),
            inputs: serde_json::to_string(&launch)?,
            deploy_by,
        })
    }

    /// As its tenant may put it: about itself, and with no deadline for ops.
    pub fn announcement(self, reader: &TenantReader) -> Result<LaunchDraft> {
        let launch = Launch { tenant: Some(reader.id().into()), ..self.launch };
        Self { launch, deploy_by: None, ..self }.draft(reader)
    }
}

impl ListedLaunch {
    pub async fn all(reader: &StaffReader, tenant: Option<&str>) -> Result<Vec<Self>> {
        let mut listed = Vec::new();
        for stored in reader.launches(tenant).await? {
            listed.push(Self::of(reader, stored, true).await?);
        }
        Ok(listed)
    }

    pub async fn one(reader: &StaffReader, id: i64) -> Result<Self> {
        Self::of(reader, reader.launch(id).await?, true).await
    }

    async fn of(reader: &Reader, stored: StoredLaunch, wants_forecast: bool) -> Result<Self> {
        let launch = with_overlaps(reader, &stored, serde_json::from_str(&stored.inputs)?).await?;
        let policy = reader.policy_at(stored.starts_at);
        let planned = if wants_forecast { Some(forecast(policy, &launch).await?) } else { None };
        let not_planned = planned.as_ref().and_then(|planned| planned.as_ref().err()).cloned();
        let forecast = planned.and_then(std::result::Result::ok);
        let fits = forecast.as_ref().map(|forecast| forecast.fits);
        let state = match stored.reviewed_at.and(fits) {
            None => State::Announced,
            Some(false) => State::DeployNeeded,
            Some(true) if stored.deployed_at.is_some() => State::Deployed,
            Some(true) => State::Fits,
        };
        let limits_from = reader.policy_changes(Period { from: now(), to: stored.starts_at + 1 }).pop();
        let (deploy_by, has_own_deadline) = (stored.deadline(), stored.deploy_by.is_some());
        let StoredLaunch { id, tenant, tenant_name, name, note, starts_at, ends_at, deployed_at, .. } = stored;
        Ok(Self {
            own: OwnLaunch {
                id,
                name,
                note,
                starts_at,
                ends_at,
                users: launch.users().round() as i64,
                state,
                limits_from,
            },
            failed_users_pct: forecast.as_ref().map(|forecast| forecast.failed_users_pct),
            binding_limit: forecast.and_then(|forecast| forecast.binding_limit.clone()),
            tenant,
            tenant_name,
            deploy_by,
            has_own_deadline,
            deployed_at,
            overlaps: launch.overlaps.iter().map(|overlap| overlap.name.clone()).collect(),
            not_planned,
            launch,
            fits,
        })
    }

    pub fn tenant_name(&self) -> &str {
        self.tenant_name.as_deref().unwrap_or(&self.tenant)
    }
}

impl OwnLaunch {
    pub async fn all(reader: &TenantReader) -> Result<Vec<Self>> {
        let mut own = Vec::new();
        for stored in reader.launches(None).await? {
            own.push(Self::of(reader, stored).await?);
        }
        Ok(own)
    }

    pub async fn one(reader: &TenantReader, id: i64) -> Result<Self> {
        Self::of(reader, reader.launch(id).await?).await
    }

    /// Only what ops has reviewed is simulated, so a tenant cannot set the server to work.
    async fn of(reader: &TenantReader, stored: StoredLaunch) -> Result<Self> {
        let is_reviewed = stored.reviewed_at.is_some();
        Ok(ListedLaunch::of(reader, stored, is_reviewed).await?.own)
    }

    pub const fn period(&self) -> Period {
        Period { from: self.starts_at, to: self.ends_at }
    }

    pub fn is_over(&self) -> bool {
        self.ends_at <= now()
    }
}

impl LaunchCase {
    pub async fn open(reader: &StaffReader, id: i64) -> Result<Self> {
        let mut listed = ListedLaunch::one(reader, id).await?;
        let policy = reader.policy_at(listed.own.starts_at).clone();
        let planned = match listed.not_planned.take() {
            Some(mistake) => Err(mistake),
            None => plan(&policy, &listed.launch).await?,
        };
        listed.not_planned = planned.as_ref().err().cloned();
        let plan = planned.ok();
        let actual = match &plan {
            Some(plan) if listed.own.starts_at <= now() => Some(Actual::of(reader, &listed, &plan.forecast).await?),
            _ => None,
        };
        Ok(Self { listed, plan, actual, policy })
    }
}

fn in_words<S: Serializer>(mistake: &Option<Mistake>, serializer: S) -> Result<S::Ok, S::Error> {
    mistake.as_ref().map(Mistake::to_string).serialize(serializer)
}
