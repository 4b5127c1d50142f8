//! Every message that the code asks for exists, and replies exist in every language.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

use crate::harness::project_file;

fn text_under(dir: &Path) -> String {
    let read =
        |path: std::path::PathBuf| if path.is_dir() { text_under(&path) } else { fs::read_to_string(path).unwrap() };
    fs::read_dir(dir).unwrap().map(|entry| read(entry.unwrap().path())).collect()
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
    let (code, english) = (text_under(&project_file("app/src")), text_under(&project_file("app/locales/en")));
    let (english, asked) =
        (messages(&english), Regex::new(r#"\b(?:t!\(|say!\(\s*\w+,|fact\()\s*"([\w-]+)"|"(column-[\w-]+)""#).unwrap());
    let asked = Vec::from_iter(asked.captures_iter(&code).map(|found| found.extract::<1>().1[0]));
    assert!(asked.len() > 200);
    assert_eq!(Vec::from_iter(asked.into_iter().filter(|id| !english.contains_key(id))), Vec::<&str>::new());
}

#[test]
fn what_a_reply_is_made_of_is_translated_with_the_same_variables() {
    for file in ["replies.ftl", "remedies.ftl", "words.ftl", "limiters.ftl"] {
        let read = |language| fs::read_to_string(project_file(&format!("app/locales/{language}/{file}"))).unwrap();
        for language in ["pt-BR", "es"] {
            assert_eq!(messages(&read(language)), messages(&read("en")), "{language}/{file}");
        }
    }
}
