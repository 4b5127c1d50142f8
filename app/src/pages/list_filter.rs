//! The form above a list. Its fields are the list's URL parameters.

use std::fmt::Display;

use headroom_model::cause::{Basis, Cause, Kind};
use headroom_model::policy::Policy;
use headroom_service::links::with_query;
use headroom_store::filter::Filter;
use itertools::Itertools;
use leptos::prelude::*;
use strum::VariantArray;

use crate::components::{Choice, Field, hidden_fields};
use crate::visit::Visit;

/// Parameters that say how to show a list, and not what is in it.
const VIEW: [&str; 5] = ["from", "to", "last", "tz", "lang"];

/// Shows a field for each of `names`, and a chip that removes any other condition in the URL
/// but those that are `given`.
pub fn list_filter(filter: &Filter, policy: &Policy, names: &[&'static str], given: &[&str]) -> AnyView {
    let is_kept = |name: &str| VIEW.contains(&name) || given.contains(&name);
    let path = Visit::current().path().to_owned();
    let pairs = Filter { cursor: None, page_size: None, ..filter.clone() }.pairs();
    let keeping = |is_kept: &dyn Fn(&str) -> bool| {
        let query = serde_urlencoded::to_string(pairs.iter().filter(|(name, _)| is_kept(name)).collect_vec());
        Filter::from_query(&query.unwrap_or_default()).unwrap_or_default()
    };
    let fields = names.iter().map(|&name| {
        let value = pairs.iter().find(|(set, _)| *set == name).map(|(_, value)| value.clone()).unwrap_or_default();
        field(name, value, policy)
    });
    let chips = pairs.iter().filter(|(name, _)| !is_kept(name) && !names.contains(name)).map(|(name, value)| {
        let href = with_query(&path, &keeping(&|other| other != *name));
        view! { <a class="chip" href=href title=t!("filter-remove")>{format!("{name}: {value} ×")}</a> }
    });
    let is_filtered = pairs.iter().any(|(name, _)| !is_kept(name));
    let clear = is_filtered.then(|| view! { <a href=with_query(&path, &keeping(&is_kept))>{t!("filter-clear")}</a> });
    view! {
        <form class="filters" action=path.clone()>
            {hidden_fields(&keeping(&|name| !names.contains(&name)))}
            {fields.collect_view()}
            <div class="actions"><button class="button">{t!("filter")}</button> {chips.collect_view()} {clear}</div>
        </form>
    }
    .into_any()
}

fn field(name: &'static str, value: String, policy: &Policy) -> AnyView {
    let options = match name {
        "limit" => policy.limits.iter().map(|limit| (limit.name.clone(), limit.name.clone())).collect(),
        "kind" => variants::<Kind>(name),
        "cause" => variants::<Cause>(name),
        "basis" => variants::<Basis>(name),
        _ => Vec::new(),
    };
    let label = t!(format!("filter-{name}"));
    if options.is_empty() {
        return view! { <Field name label value optional=true /> }.into_any();
    }
    let options = [(String::new(), t!("filter-any"))].into_iter().chain(options).collect();
    view! { <Choice name label options chosen=value /> }.into_any()
}

fn variants<T: VariantArray + Display>(name: &str) -> Vec<(String, String)> {
    T::VARIANTS.iter().map(|variant| (variant.to_string(), t!(format!("{name}-{variant}")))).collect()
}
