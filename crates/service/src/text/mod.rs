//! Every sentence shown to people. The words are in the Fluent catalogues under `locales/`.

/// A message in a given locale: `say!(locale, "hits-count", hits = 3)`.
#[macro_export]
macro_rules! say {
    ($locale:expr, $id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $locale.say($id, [$((stringify!($name), $value.into())),*])
    };
}

mod alerts;
mod causes;
mod credentials;
mod evidence;
mod explanations;
mod limits;
mod plans;
mod quantities;
mod verdicts;
mod what_if;

use std::borrow::Cow;
use std::collections::HashMap;

use chrono_tz::Tz;
use fluent_templates::fluent_bundle::FluentValue;
use fluent_templates::{LanguageIdentifier, Loader, langid};
use headroom_store::error::{Error, Result};
use headroom_store::filter::Filter;
use serde::Serialize;

pub use explanations::{Collision, OpenVerdict, Spending};

fluent_templates::static_loader! {
    static CATALOGUES = {
        locales: "./locales",
        fallback_language: "en",
        customise: |bundle| {
            // Isolation marks are invisible, and would travel with every reply that is copied.
            bundle.set_use_isolating(false);
            bundle.set_formatter(Some(if bundle.locales[0] == Language::English.id() {
                |value, _| quantities::argument(value, Language::English)
            } else {
                |value, _| quantities::argument(value, Language::Spanish)
            }));
        },
    };
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(ascii_case_insensitive)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    #[strum(to_string = "en")]
    English,
    #[serde(rename = "pt-BR")]
    #[strum(to_string = "pt-BR", serialize = "pt")]
    Portuguese,
    #[serde(rename = "es")]
    #[strum(to_string = "es")]
    Spanish,
}

impl Language {
    const fn id(self) -> LanguageIdentifier {
        match self {
            Self::English => langid!("en"),
            Self::Portuguese => langid!("pt-BR"),
            Self::Spanish => langid!("es"),
        }
    }

    /// The first of ours in an `Accept-Language` header, whatever its region.
    pub fn accepted(header: &str) -> Option<Self> {
        accept_language::parse(header).iter().find_map(|tag| tag.split('-').next()?.parse().ok())
    }

    /// Each in its own words, so that a reader can find theirs.
    pub const fn name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Portuguese => "Português",
            Self::Spanish => "Español",
        }
    }
}

/// The language and time zone that a reader is spoken to in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Locale {
    pub language: Language,
    pub zone: Tz,
}

impl Locale {
    /// In the filter's time zone, and in its language if it names one.
    pub fn asked_by(self, filter: &Filter) -> Result<Self> {
        let language = filter.lang.as_deref().map(str::parse).transpose();
        let language = language.map_err(|_| Error::Invalid("`lang` must be `en`, `pt-BR` or `es`".into()))?;
        Ok(Self { language: language.unwrap_or(self.language), zone: filter.zone() })
    }

    /// What went wrong, as a sentence.
    pub fn error(self, error: &Error) -> String {
        match error {
            Error::Validation(why) => say!(self, format!("objection-{why}")),
            other => other.to_string(),
        }
    }

    pub fn say<const N: usize>(self, id: impl AsRef<str>, arguments: [(&'static str, FluentValue); N]) -> String {
        let arguments = HashMap::from(arguments.map(|(name, value)| (Cow::Borrowed(name), value)));
        CATALOGUES.lookup_with_args(&self.language.id(), id.as_ref(), &arguments)
    }
}
