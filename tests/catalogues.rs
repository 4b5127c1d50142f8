//! Every message that the code asks for exists, in every language.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs;
use std::path::Path;

use headroom_model::alerts::Rule;
use headroom_model::cause::{Basis, Cause, Factor, Kind};
use headroom_model::findings::Lack;
use headroom_model::policy::Algorithm;
use headroom_service::planning::State;
use headroom_simulate::planner::{Arrivals, Change};
use headroom_store::access::{Action, Role, ValidationError};
use headroom_store::alerts::{Format, Notice};
use regex::Regex;
use strum::VariantArray;

use crate::harness::project_file;

fn text_under(dir: &Path) -> String {
    let read =
        |path: std::path::PathBuf| if path.is_dir() { text_under(&path) } else { fs::read_to_string(path).unwrap() };
    fs::read_dir(dir).unwrap().map(|entry| read(entry.unwrap().path())).collect()
}

fn catalogue(language: &str) -> String {
    text_under(&project_file(&format!("crates/service/locales/{language}")))
}

/// Each message's id, and the variables in it.
fn messages(catalogue: &str) -> BTreeMap<&str, BTreeSet<&str>> {
    let (message, variable) =
        (Regex::new(r"(?m)^([a-z][\w-]*) =(.*(?:\n +.*)*)").unwrap(), Regex::new(r"\$\w+").unwrap());
    let messages = message.captures_iter(catalogue).map(|found| found.extract().1);
    messages.map(|[id, body]| (id, variable.find_iter(body).map(|found| found.as_str()).collect())).collect()
}

#[test]
fn every_message_in_the_code_is_in_english() {
    let (code, english) = (text_under(&project_file("app/src")), catalogue("en"));
    let (english, asked) =
        (messages(&english), Regex::new(r#"\b(?:t!\(|say!\(\s*\w+,|fact\()\s*"([\w-]+)"|"(column-[\w-]+)""#).unwrap());
    let asked = Vec::from_iter(asked.captures_iter(&code).map(|found| found.extract::<1>().1[0]));
    assert!(asked.len() > 200);
    assert_eq!(Vec::from_iter(asked.into_iter().filter(|id| !english.contains_key(id))), Vec::<&str>::new());
}

#[test]
fn every_variant_that_is_put_into_words_has_them() {
    fn ids<T: VariantArray + Display>(prefix: &str) -> Vec<String> {
        T::VARIANTS.iter().map(|variant| format!("{prefix}-{variant}")).collect()
    }
    let english = catalogue("en");
    let (english, asked) = (
        messages(&english),
        [
            ids::<Action>("action"),
            ids::<Algorithm>("algorithm"),
            ids::<Basis>("basis"),
            ids::<Cause>("cause"),
            ids::<Change>("change"),
            ids::<State>("state"),
            ids::<State>("own-launch"),
            ids::<Arrivals>("assumed"),
            ids::<Factor>("factor"),
            ids::<Kind>("kind"),
            ids::<Lack>("lack"),
            ids::<Lack>("cost"),
            ids::<ValidationError>("objection"),
            ids::<Role>("role"),
            ids::<Rule>("rule"),
            ids::<Notice>("notice"),
            ids::<Format>("destination"),
        ]
        .concat(),
    );
    assert_eq!(Vec::from_iter(asked.iter().filter(|id| !english.contains_key(id.as_str()))), Vec::<&String>::new());
}

#[test]
fn every_message_is_translated_with_the_same_variables() {
    let [english, translations @ ..] = &["en", "pt-BR", "es"].map(catalogue);
    let english = BTreeSet::from_iter(messages(english));
    for translation in translations {
        let translated = BTreeSet::from_iter(messages(translation));
        assert_eq!(english.symmetric_difference(&translated).collect::<Vec<_>>(), Vec::<&(_, _)>::new());
    }
}
