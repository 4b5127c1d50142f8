//! Changes a policy's limits, and says how two policies differ.

use std::str::FromStr;

use itertools::Itertools;
use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::{Algorithm, Limit, Policy};
use crate::time::SECOND;

/// One key of one limit, written `ip.max=200`. An empty value removes the key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setting {
    limit: String,
    key: String,
    value: String,
}

impl Setting {
    pub fn new(name: &str, value: &str) -> Result<Self, String> {
        let (limit, key) = name.trim().rsplit_once('.').ok_or_else(|| format!("`{name}` is not like `ip.max`"))?;
        Ok(Self { limit: limit.into(), key: key.into(), value: value.trim().into() })
    }

    fn apply(&self, table: &mut dyn TableLike) {
        let Self { key, value, .. } = self;
        if key == "algorithm" && !value.parse().is_ok_and(Algorithm::is_bucket) {
            table.remove("burst");
        }
        if value.is_empty() {
            table.remove(key);
        } else {
            // Words and lengths of time are not TOML until they are quoted.
            *table.entry(key).or_insert(Item::None) = value.parse().unwrap_or_else(|_| Value::from(value)).into();
        }
    }
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or_else(|| format!("`{text}` is not like `ip.max=200`"))?;
        Self::new(name, value)
    }
}

impl Policy {
    /// The text keeps its comments and order, so that it can be applied as the next version.
    pub fn with(&self, settings: &[Setting]) -> Result<Self, String> {
        let mut document: DocumentMut = self.text.parse().map_err(|error| format!("{error}"))?;
        for setting @ Setting { limit, .. } in settings {
            let table = self.limit_id(limit).and_then(|id| document["limits"].get_mut(id)?.as_table_like_mut());
            let names = || self.limits.iter().map(|limit| &limit.name).join(", ");
            setting.apply(table.ok_or_else(|| format!("no limit is named `{limit}`; there are {}", names()))?);
        }
        document.to_string().parse().map_err(|error: super::PolicyError| error.message)
    }

    /// Such as `ip.max: 100 → 200`, in the policy file's own words.
    pub fn changes_from(&self, old: &Self) -> Vec<String> {
        let removed = old.limits.iter().filter(|limit| self.limit(&limit.name).is_none());
        let mut changes = Vec::from_iter(removed.map(|limit| format!("− {}", limit.name)));
        for new @ Limit { name, .. } in &self.limits {
            let Some(old) = old.limit(name) else {
                changes.push(format!("+ {name}"));
                continue;
            };
            let keys = old.keys().into_iter().zip(new.keys()).filter(|(old, new)| old != new);
            changes.extend(keys.map(|((key, old), (_, new))| format!("{name}.{key}: {old} → {new}")));
            changes.extend((old.override_sizes() != new.override_sizes()).then(|| format!("{name}.overrides")));
        }
        let order = |of: &Self, other: &Self| {
            of.limits.iter().map(|limit| &limit.name).filter(|name| other.limit(name).is_some()).join(", ")
        };
        let (old_order, new_order) = (order(old, self), order(self, old));
        changes.extend((old_order != new_order).then(|| format!("limits: {old_order} → {new_order}")));
        let routes = |of: &Self| of.routes.iter().map(|route| format!("{} {route}", route.name)).sorted().collect_vec();
        changes.extend((routes(old) != routes(self)).then(|| "routes".into()));
        changes
    }
}

impl Limit {
    fn keys(&self) -> [(&'static str, String); 9] {
        let has_burst = self.capacity != self.max;
        [
            ("per", self.per.to_string()),
            ("routes", self.routes.iter().sorted().join(", ")),
            ("max", self.max.to_string()),
            ("window", format!("{}s", self.window / SECOND)),
            ("algorithm", self.algorithm.to_string()),
            ("burst", if has_burst { self.capacity.to_string() } else { "max".into() }),
            ("counts", self.counts.to_string()),
            ("before_auth", self.before_auth.to_string()),
            ("ipv6_prefix", self.ipv6_prefix.to_string()),
        ]
    }

    fn override_sizes(&self) -> Vec<(&str, i64, i64)> {
        self.overrides.values().flatten().map(|(whose, limit)| (whose.as_str(), limit.max, limit.capacity)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verify_with(settings: &[&str]) -> Result<Policy, String> {
        Policy::preset("verify")
            .unwrap()
            .with(&settings.iter().map(|text| text.parse()).collect::<Result<Vec<_>, _>>()?)
    }

    #[test]
    fn settings_change_their_keys_and_nothing_else() {
        let old = verify_with(&[]).unwrap();
        assert_eq!(old.text, Policy::preset("verify").unwrap().text);
        let new = verify_with(&[
            "ip.max=200",
            "ip.ipv6_prefix=64",
            "tenant-init.window=2m",
            "tenant-submit.algorithm=sliding_log",
        ])
        .unwrap();
        assert_eq!(
            new.changes_from(&old),
            [
                "ip.max: 100 → 200",
                "ip.ipv6_prefix: 128 → 64",
                "tenant-init.window: 60s → 120s",
                "tenant-submit.algorithm: fixed → sliding_log"
            ]
        );
        assert!(new.text.starts_with("# Identity verification"));
    }

    #[test]
    fn a_burst_goes_with_its_bucket() {
        let bucket = verify_with(&["ip.algorithm=token_bucket", "ip.burst=20"]).unwrap();
        assert_eq!(bucket.limits[0].capacity, 20);
        assert_eq!(bucket.with(&["ip.algorithm=fixed".parse().unwrap()]).unwrap().limits[0].capacity, 100);
    }

    #[test]
    fn a_wrong_setting_is_explained() {
        for (setting, why) in [
            ("ip.max=0", "`max` must be"),
            ("ip.most=1", "unknown field"),
            ("nope.max=1", "no limit is named"),
            ("max=1", "is not like"),
        ] {
            assert!(verify_with(&[setting]).unwrap_err().contains(why), "{setting}");
        }
    }
}
