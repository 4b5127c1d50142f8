//! Decides someone's role from what the provider says of them.

use anyhow::{Context, Result, ensure};
use headroom_store::access::{Role, ValidationError};
use serde_json::{Map, Value};

use crate::cli::setting;

/// The operator's settings for who has which role.
pub struct Roles {
    by_group: Vec<(String, Role)>,
    by_email: Vec<(String, Role)>,
    groups_claim: String,
}

/// What a provider has said of someone's groups.
pub enum Groups {
    Listed(Vec<String>),
    /// There is no such claim. Many providers say so that someone is in no group.
    Absent,
    /// They may be in any group: the provider would not list them, or listed them in a form that cannot be read.
    Unknown,
}

impl Roles {
    pub fn from_env() -> Result<Self> {
        let by_group = parse_setting("HEADROOM_OIDC_ROLES", "admin=platform;support=helpdesk")?;
        let by_email = parse_setting("HEADROOM_OIDC_PEOPLE", "admin=ana@example.com;support=bo@example.com")?;
        ensure!(
            !by_group.is_empty() || !by_email.is_empty(),
            "HEADROOM_OIDC_ISSUER is set, so HEADROOM_OIDC_ROLES or HEADROOM_OIDC_PEOPLE must be"
        );
        let groups_claim = setting("HEADROOM_OIDC_GROUPS_CLAIM").unwrap_or_else(|| "groups".into());
        Ok(Self { by_group, by_email, groups_claim })
    }

    /// The role that is set for this one person.
    pub fn of_email(&self, email: &str) -> Option<Role> {
        let entries = self.by_email.iter().filter(|(listed, _)| listed.eq_ignore_ascii_case(email));
        entries.map(|(_, role)| *role).max()
    }

    pub fn of_groups(&self, groups: &Groups) -> Result<Role, ValidationError> {
        match groups {
            Groups::Listed(names) => {
                let entries = self.by_group.iter().filter(|(group, _)| names.contains(group));
                entries.map(|(_, role)| *role).max().ok_or(ValidationError::NoRole)
            }
            Groups::Unknown if !self.by_group.is_empty() => Err(ValidationError::GroupsUnknown),
            Groups::Unknown | Groups::Absent => Err(ValidationError::NoRole),
        }
    }

    pub fn groups_in(&self, claims: &Map<String, Value>) -> Groups {
        match self.find_groups_claim(claims) {
            Some(Value::String(only)) => Groups::Listed(vec![only.clone()]),
            // Zitadel's roles are the keys of an object.
            Some(Value::Object(by_name)) => Groups::Listed(by_name.keys().cloned().collect()),
            None | Some(Value::Null) if self.is_withheld(claims) => Groups::Unknown,
            None | Some(Value::Null) => Groups::Absent,
            Some(many) => serde_json::from_value(many.clone()).map_or(Groups::Unknown, Groups::Listed),
        }
    }

    /// The setting is a claim's name as it stands, or else a path such as `realm_access.roles`.
    fn find_groups_claim<'a>(&self, claims: &'a Map<String, Value>) -> Option<&'a Value> {
        claims.get(&self.groups_claim).or_else(|| {
            let mut path = self.groups_claim.split('.');
            let top = claims.get(path.next()?)?;
            path.try_fold(top, |value, part| value.get(part))
        })
    }

    /// Past 200 groups, Entra ID lists none, and only says that they are to be had elsewhere.
    fn is_withheld(&self, claims: &Map<String, Value>) -> bool {
        let is_elsewhere = claims.get("_claim_names").is_some_and(|names| names.get(&self.groups_claim).is_some());
        is_elsewhere || claims.contains_key("hasgroups")
    }
}

/// Reads a setting of the form `ROLE=NAME;ROLE=NAME`.
fn parse_setting(name: &str, example: &str) -> Result<Vec<(String, Role)>> {
    let text = setting(name).unwrap_or_default();
    let entries = text.split(';').filter(|entry| !entry.trim().is_empty());
    let parsed: Option<_> = entries.map(parse_entry).collect();
    parsed.with_context(|| format!("{name} must be like `{example}`"))
}

fn parse_entry(entry: &str) -> Option<(String, Role)> {
    let (role, name) = entry.split_once('=')?;
    let role: Role = role.trim().parse().ok()?;
    role.is_staff().then(|| (name.trim().to_owned(), role))
}
