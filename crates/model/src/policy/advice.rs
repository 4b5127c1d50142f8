//! An API's own advice to its callers, which takes the place of Headroom's.

use std::collections::BTreeMap;
use std::fmt::Display;

use itertools::{Itertools, chain};
use serde::Deserialize;
use strum::VariantArray;

use super::file::{Checked, Text, mistake};
use crate::cause::{Cause, Factor, Kind};

/// The remedies for each topic: a cause, a factor or a kind of idempotency error.
#[derive(Debug, Clone, Default)]
pub struct OwnAdvice(BTreeMap<String, Remedies>);

/// One topic's remedies in each language, as an `[advice.TOPIC]` table has them.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Remedies {
    en: Option<Vec<String>>,
    #[serde(rename = "pt-BR")]
    pt_br: Option<Vec<String>>,
    es: Option<Vec<String>>,
}

impl OwnAdvice {
    pub(super) fn check(tables: BTreeMap<Text, Remedies>) -> Checked<Self> {
        let topics = topics();
        if let Some(unknown) = tables.keys().find(|topic| !topics.contains(topic.get_ref())) {
            let known = topics.join(", ");
            return Err(mistake(unknown, format!("there is no advice on `{unknown}`; the topics are {known}")));
        }
        Ok(Self(tables.into_iter().map(|(topic, remedies)| (topic.into_inner(), remedies)).collect()))
    }

    /// Nothing, unless the policy has advice on this topic in this language.
    pub fn on(&self, topic: impl Display, language: &str) -> Option<&[String]> {
        let remedies = self.0.get(&topic.to_string())?;
        match language {
            "en" => remedies.en.as_deref(),
            "pt-BR" => remedies.pt_br.as_deref(),
            "es" => remedies.es.as_deref(),
            _ => None,
        }
    }
}

fn topics() -> Vec<String> {
    let causes = Cause::VARIANTS.iter().map(ToString::to_string);
    let factors = Factor::VARIANTS.iter().map(ToString::to_string);
    let idempotency_errors = Kind::VARIANTS.iter().filter(|&&kind| kind != Kind::RateLimited).map(ToString::to_string);
    chain!(causes, factors, idempotency_errors).collect_vec()
}
