//! Changes limits in a policy's own text, so that everything else in the file stays as it was written.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

use super::limit_table::LimitTable;
use crate::policy::Policy;
use crate::policy::file::PolicyError;
use crate::route::LimitId;

#[derive(Deserialize)]
struct LimitTables {
    #[serde(default)]
    limits: Vec<LimitTable>,
}

impl Policy {
    /// This policy with new values of `max`: in the tenant's override, where it has one.
    pub fn with_maxes(
        &self,
        tenant: Option<&str>,
        maxes: impl IntoIterator<Item = (LimitId, i64)>,
    ) -> Result<Self, PolicyError> {
        let LimitTables { limits } = toml::from_str(&self.text).expect("a policy was parsed from its text");
        let edits = maxes.into_iter().map(|(id, max)| (Spanned::span(limits[id].max_for(tenant)), max));
        let mut text = self.text.clone();
        for (span, max) in edits.sorted_by_key(|(span, _)| Reverse(span.start)) {
            text.replace_range(span, &max.to_string());
        }
        text.parse()
    }
}
