//! The fields that describe a launch, in the planner and in a tenant's announcement.

use headroom_model::policy::{Counts, Policy};
use headroom_model::route::Role;
use headroom_model::subject::Per;
use headroom_service::planning::{Inputs, MIX};
use headroom_simulate::planner::Launch;
use itertools::{Itertools, chain};
use leptos::prelude::*;

use super::Choice;
use crate::visit::Visit;

/// A field's name, the choice without which it is hidden, and its slider's start, usual end and step.
type Slider = (&'static str, &'static str, [f64; 3]);

const USERS: [Slider; 5] = [
    ("users_per_minute", "for-users", [1.0, 200.0, 1.0]),
    ("minutes", "for-users", [1.0, 240.0, 1.0]),
    ("spike_minutes", "for-spike", [0.5, 30.0, 0.5]),
    ("job_size", "for-job", [100.0, 50_000.0, 100.0]),
    ("job_per_second", "for-job", [0.5, 100.0, 0.5]),
];
const PERCENT: [f64; 3] = [0.0, 100.0, 1.0];
const SHARED: Slider = ("shared_pct", "for-users", PERCENT);
const ADDRESSES: [Slider; 2] =
    [("shared_ips", "for-users", [1.0, 100.0, 1.0]), ("neighbour_requests_per_minute", "for-users", [0.0, 200.0, 1.0])];
const RETRIES: [Slider; 2] = [("retries", "", [0.0, 10.0, 1.0]), ("retry_seconds", "", [0.0, 120.0, 1.0])];
const POLLING: [Slider; 2] =
    [("poll_seconds", "for-polling", [0.1, 5.0, 0.1]), ("result_seconds", "for-polling", [0.5, 20.0, 0.5])];
const SERVERS: Slider = ("servers", "", [1.0, 20.0, 1.0]);
const KEYS: Slider = ("keys", "", [1.0, 20.0, 1.0]);
const BASELINE: Slider = ("baseline_users_per_minute", "", [0.0, 100.0, 0.5]);

/// Only those that can matter under the policy. A tenant is asked only what it can know.
pub fn launch_fields(policy: &Policy, inputs: &Inputs, is_for_tenant: bool) -> AnyView {
    let has_role = |role| policy.routes.iter().any(|route| route.role == Some(role));
    let (has_flows, is_staff) = (!policy.flows.is_empty(), !is_for_tenant);
    let counts_by = |per| policy.limits.iter().any(|limit| limit.per == per && limit.counts != Counts::AuthFailures);

    let slider =
        |(name, class, range): Slider| number(inputs, name, t!(format!("input-{name}")), class, range, is_staff);
    let sliders =
        |is_wanted: bool, sliders: &[Slider]| sliders.iter().copied().filter(|_| is_wanted).map(slider).collect_vec();
    let choice = |is_wanted: bool, name: &'static str, values: &[&str]| {
        let options = values.iter().map(|&value| (value.into(), t!(format!("input-{name}-{value}")))).collect();
        is_wanted.then(|| {
            view! { <Choice name label=t!(format!("input-{name}")) options chosen=inputs.get(name).to_owned() /> }
                .into_any()
        })
    };
    let shapes =
        if has_flows && is_for_tenant { &["steady", "ramp", "spike"][..] } else { &["steady", "ramp", "spike", "job"] };
    let flows = inputs.flows().sorted_by_key(|name| Launch::choices(policy).iter().position(|choice| choice == name));
    let groups = [
        (
            "inputs-arrivals",
            chain!(choice(true, "shape", shapes), sliders(true, &USERS), sliders(is_staff, &[BASELINE])).collect_vec(),
        ),
        (
            "input-mix",
            flows.map(|flow| number(inputs, &format!("{MIX}{flow}"), flow.into(), "", PERCENT, is_staff)).collect(),
        ),
        (
            "inputs-addresses",
            chain!(sliders(counts_by(Per::Ip), &[SHARED]), sliders(counts_by(Per::Ip) && is_staff, &ADDRESSES))
                .collect(),
        ),
        (
            "inputs-client",
            chain!(
                sliders(counts_by(Per::Key), &[KEYS]),
                choice(has_role(Role::Start), "starts_from", &["device", "backend"]),
                choice(has_role(Role::Status), "results", &["webhooks", "polling"]),
                sliders(has_role(Role::Status), &POLLING[..if is_staff { 2 } else { 1 }]),
                sliders(counts_by(Per::Ip), &[SERVERS]),
                sliders(is_staff, &RETRIES),
            )
            .collect(),
        ),
    ];
    let groups = groups.into_iter().filter(|(_, fields)| !fields.is_empty());
    groups.map(|(id, fields)| view! { <fieldset class:for-users=id == "inputs-addresses"><legend>{t!(id)}</legend> {fields}</fieldset> }).collect_view().into_any()
}

/// The number is what the form sends. The slider beside it is shown by the island that ties the two together.
fn number(
    inputs: &Inputs,
    name: &str,
    label: String,
    class: &str,
    [least, most, step]: [f64; 3],
    has_slider: bool,
) -> AnyView {
    let value = inputs.get(name).to_owned();
    let placeholder = ["shared_ips", "retry_seconds"].contains(&name).then(|| t!(format!("input-{name}-empty")));
    let at = value.parse::<f64>().ok().filter(|at| at.is_finite()).unwrap_or(least);
    let most = if at > most { 2.0 * at } else { most };
    let slider = has_slider
        .then(|| view! { <input type="range" min=least max=most step=step value=at aria-label=label.clone() /> });
    view! {
        <div class=format!("number-field {class}")>
            <label><span>{label}</span> <input type="number" name=name.to_owned() value=value min="0" step="any" placeholder=placeholder /></label>
            {slider}
        </div>
    }
    .into_any()
}

#[component]
pub fn NoteField(label: String, #[prop(optional)] value: String) -> impl IntoView {
    let value = Visit::current().typed("note").unwrap_or(value);
    view! { <label class="is-long">{label} <input name="note" value=value maxlength="2000" autocomplete="off" /></label> }.into_any()
}
