//! Reads a policy from TOML, naming the line of every mistake.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::str::FromStr;

use ipnet::IpNet;
use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

use super::advice::{OwnAdvice, Remedies};
use super::limit_table::LimitTable;
use super::routes::Router;
use super::{Answer, Cap, Flow, Idempotency, Limit, Policy, Step};
use crate::route::{Role, Route};
use crate::secrets::key_as_kept;
use crate::subject::Per;
use crate::time::{DAY, MINUTE, Micros, parse_length};

const MAX_FLOW_STEPS: usize = 10_000;

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct PolicyError {
    pub line: usize,
    pub message: String,
}

/// A mistake, and the byte of the file where it is.
pub(super) struct Mistake(usize, String);

pub(super) type Checked<T> = Result<T, Mistake>;
pub(super) type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PolicyFile {
    api: Text,
    #[serde(default)]
    fixed: bool,
    routes: BTreeMap<Text, Text>,
    #[serde(default)]
    roles: BTreeMap<Role, Vec<Text>>,
    #[serde(default)]
    limits: Vec<LimitTable>,
    idempotency: Option<IdempotencyTable>,
    #[serde(default)]
    flows: Vec<FlowTable>,
    #[serde(default)]
    caps: Vec<Cap>,
    #[serde(default)]
    assumptions: Vec<String>,
    #[serde(default)]
    proxies: Vec<IpNet>,
    #[serde(default)]
    advice: BTreeMap<Text, Remedies>,
    #[serde(default)]
    translations: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IdempotencyTable {
    routes: Vec<Text>,
    methods: Vec<String>,
    per: Spanned<Per>,
    kept: Text,
    keeps_errors: Option<bool>,
    max_key_length: usize,
    conflict: Answer,
    in_progress: Answer,
    unsupported: Option<Answer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FlowTable {
    name: Text,
    steps: Vec<Spanned<StepTable>>,
    quoted_users_per_ip: Option<i64>,
    option: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepTable {
    route: Option<Text>,
    after: Option<Text>,
    times: Option<u16>,
    steps: Option<Vec<Spanned<StepTable>>>,
}

impl FromStr for Policy {
    type Err = PolicyError;

    fn from_str(text: &str) -> Result<Self, PolicyError> {
        toml::from_str::<PolicyFile>(text)
            .map_err(|error| Mistake(error.span().map_or(0, |span| span.start), error.message().into()))
            .and_then(|file| file.check(text))
            .map_err(|Mistake(byte, message)| {
                let newlines = text.bytes().take(byte).filter(|&byte| byte == b'\n');
                PolicyError { line: 1 + newlines.count(), message }
            })
    }
}

impl PolicyFile {
    /// A policy's text is stored and shown, so a secret that an override names becomes its fingerprint, in comments too.
    fn without_secrets(&self, text: &str) -> String {
        let keys = self.limits.iter().flat_map(LimitTable::overridden_keys);
        // One secret may be the start of another.
        let longest_first = keys.sorted_by_key(|key| Reverse(key.len()));
        longest_first.fold(text.to_owned(), |text, key| match key_as_kept(key) {
            Cow::Borrowed(_) => text,
            Cow::Owned(fingerprint) => text.replace(key, &fingerprint),
        })
    }

    fn check(self, text: &str) -> Checked<Policy> {
        let text = self.without_secrets(text);
        let mut declared = Vec::from_iter(self.routes);
        declared.sort_by_key(|(name, _)| name.span().start);
        let mut routes: Vec<Route> = declared.iter().map(|(name, rule)| route(name, rule)).collect::<Checked<_>>()?;
        let router = Router::new(&routes).map_err(|(id, error)| mistake(&declared[id].1, error))?;

        for (role, names) in &self.roles {
            for name in names {
                let id = route_id(&routes, name)?;
                if routes[id].role.replace(*role).is_some() {
                    return Err(mistake(name, format!("route `{name}` already has a role")));
                }
            }
        }
        let mut limits: Vec<Limit> = Vec::new();
        for table in self.limits {
            if limits.iter().any(|limit| &limit.name == table.name.get_ref()) {
                return Err(mistake(&table.name, format!("two limits are named `{}`", table.name)));
            }
            for name in table.routes.get_ref() {
                let id = route_id(&routes, name)?;
                routes[id].limits.push(limits.len());
                routes[id].limits.dedup();
            }
            limits.push(table.check(self.fixed)?);
        }
        let idempotency = self.idempotency.map(|table| table.check(&mut routes)).transpose()?;
        let flows = self.flows.into_iter().map(|flow| flow.check(&routes)).collect::<Checked<_>>()?;

        Ok(Policy {
            api: name(&self.api)?,
            fixed: self.fixed,
            routes,
            limits,
            idempotency,
            flows,
            caps: self.caps,
            assumptions: self.assumptions,
            proxies: self.proxies,
            advice: OwnAdvice::check(self.advice)?,
            translations: self.translations,
            text,
            router,
        })
    }
}

impl IdempotencyTable {
    fn check(self, routes: &mut [Route]) -> Checked<Idempotency> {
        for name in &self.routes {
            routes[route_id(routes, name)?].honours_idempotency = true;
        }
        if *self.per.get_ref() == Per::Ip {
            return Err(mistake(&self.per, "idempotency keys belong to a `key` or a `tenant`"));
        }
        Ok(Idempotency {
            methods: self.methods.iter().map(|method| method.to_ascii_uppercase()).collect(),
            per: self.per.into_inner(),
            kept: length(&self.kept, MINUTE..=7 * DAY, "from 1m to 7d")?,
            keeps_errors: self.keeps_errors.unwrap_or(true),
            max_key_length: self.max_key_length,
            conflict: self.conflict,
            in_progress: self.in_progress,
            unsupported: self.unsupported,
        })
    }
}

impl FlowTable {
    fn check(self, routes: &[Route]) -> Checked<Flow> {
        let steps = unrolled(&self.steps, routes)?;
        if steps.is_empty() {
            return Err(mistake(&self.name, "a flow needs at least one step"));
        }
        let Self { quoted_users_per_ip, option, .. } = self;
        Ok(Flow { name: name(&self.name)?, steps, quoted_users_per_ip, option })
    }
}

fn unrolled(tables: &[Spanned<StepTable>], routes: &[Route]) -> Checked<Vec<Step>> {
    let mut steps = Vec::new();
    for table in tables {
        let once = match table.get_ref() {
            StepTable { route: Some(route), steps: None, after, .. } => {
                let after = after.as_ref().map(|after| length(after, 0..=DAY, "up to 1d"));
                vec![Step { route: route_id(routes, route)?, after: after.transpose()?.unwrap_or(0) }]
            }
            StepTable { route: None, steps: Some(inner), after: None, .. } => unrolled(inner, routes)?,
            _ => return Err(mistake(table, "a step has `route` and `after`, or `steps` to repeat")),
        };
        let times = table.get_ref().times.map_or(1, usize::from);
        if steps.len() + once.len() * times > MAX_FLOW_STEPS {
            return Err(mistake(table, format!("a flow has at most {MAX_FLOW_STEPS} requests")));
        }
        steps.extend(once.repeat(times));
    }
    Ok(steps)
}

fn route(route_name: &Text, rule: &Text) -> Checked<Route> {
    match rule.get_ref().split_whitespace().collect::<Vec<_>>()[..] {
        [method, pattern] if pattern.starts_with('/') => Ok(Route {
            name: name(route_name)?,
            method: (method != "*").then(|| method.to_ascii_uppercase()),
            pattern: pattern.into(),
            role: None,
            limits: Vec::new(),
            honours_idempotency: false,
        }),
        _ => Err(mistake(rule, "a route is a method or `*`, then a path: \"GET /v1/orders/{id}\"")),
    }
}

fn route_id(routes: &[Route], name: &Text) -> Checked<usize> {
    let id = routes.iter().position(|route| &route.name == name.get_ref());
    id.ok_or_else(|| mistake(name, format!("no route is named `{name}`")))
}

/// Names appear in URLs and shell commands, where these characters need no quoting.
pub(super) fn name(text: &Text) -> Checked<String> {
    let name = text.get_ref();
    let is_plain = name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|next| next.is_ascii_alphanumeric() || "-_.".contains(next));
    let problem = || format!("`{name}` is not a name: use up to 64 letters, digits, `-`, `_` or `.`");
    is_plain.then(|| name.clone()).ok_or_else(|| mistake(text, problem()))
}

pub(super) fn length(text: &Text, allowed: RangeInclusive<Micros>, in_words: &str) -> Checked<Micros> {
    parse_length(text.get_ref(), allowed)
        .ok_or_else(|| mistake(text, format!("`{text}` is not a length of time {in_words}")))
}

pub(super) fn within<T>(value: &Spanned<T>, allowed: RangeInclusive<T>, key: &str) -> Checked<T>
where
    T: Copy + PartialOrd + std::fmt::Display,
{
    let problem = || format!("`{key}` must be from {} to {}", allowed.start(), allowed.end());
    Some(*value.get_ref()).filter(|value| allowed.contains(value)).ok_or_else(|| mistake(value, problem()))
}

pub(super) fn mistake<T>(at: &Spanned<T>, message: impl ToString) -> Mistake {
    Mistake(at.span().start, message.to_string())
}
