use headroom_model::alerts::Rule;
use headroom_service::alerts::Message;
use headroom_service::text::{Language, Locale};
use headroom_store::access::Admin;
use headroom_store::alerts::{Delivery, Destination, Format, Notice, RuleSetting};
use headroom_store::error::Result;
use leptos::prelude::*;
use strum::VariantArray;

use crate::components::{Choice, Confirm, Field, Panel, PostForm, Table};
use crate::context::Current;
use crate::visit::Visit;

const DELIVERIES: i64 = 20;
const DESTINATION_COLUMNS: &[(&str, &str)] =
    &[("column-destination", ""), ("column-format", "wide"), ("column-api", "wide"), ("column-actions", "actions")];
const DELIVERY_COLUMNS: &[(&str, &str)] = &[("column-message", ""), ("column-outcome", "")];

pub async fn alerts(visit: Visit, admin: Admin) -> Result<AnyView> {
    let (destinations, rules, deliveries, apis) =
        tokio::try_join!(admin.destinations(), admin.alert_rules(), admin.deliveries(DELIVERIES), visit.apis())?;
    let formats =
        Format::VARIANTS.iter().map(|format| (format.to_string(), t!(format!("destination-{format}")))).collect();
    let apis =
        [(String::new(), t!("every-api"))].into_iter().chain(apis.into_iter().map(|api| (api.clone(), api))).collect();
    let languages = Language::VARIANTS.iter().map(|language| (language.to_string(), language.name().into())).collect();
    let language = visit.typed("lang").unwrap_or_else(|| Locale::current().language.to_string());
    Ok(view! {
        <Panel title=t!("destinations")>
            <Table columns=DESTINATION_COLUMNS rows=destinations.into_iter().map(destination).collect() empty=t!("no-destinations") />
        </Panel>
        <div class="pair">
            <Panel title=t!("destination-add") note=t!("destination-add-note")>
                <PostForm action="add">
                    <Field name="name" label=t!("column-name") placeholder="on-call" />
                    <Field name="url" label=t!("destination-url") kind="url" placeholder="https://" />
                    <Choice name="format" label=t!("column-format") options=formats />
                    <Choice name="api" label=t!("column-api") options=apis />
                    <Choice name="lang" label=t!("language") options=languages chosen=language />
                    <button class="button is-primary">{t!("destination-add")}</button>
                </PostForm>
            </Panel>
            <Panel title=t!("rules") note=t!("rules-note")>{rules.into_iter().map(rule).collect_view()}</Panel>
        </div>
        <Panel title=t!("deliveries") note=t!("deliveries-note")>
            <Table columns=DELIVERY_COLUMNS rows=deliveries.into_iter().map(delivery).collect() empty=t!("no-deliveries") />
        </Panel>
    }
    .into_any())
}

fn destination(Destination { name, format, origin, api, language, is_gone }: Destination) -> AnyView {
    let gone = is_gone.then(|| view! { <div class="status is-error">{t!("destination-gone")}</div> });
    let (to_test, to_remove) = (name.clone(), name.clone());
    view! {
        <tr>
            <td class="prose">{name} <div class="note">{origin}</div> {gone}</td>
            <td class="wide">
                {t!(format!("destination-{format}"))} <div class="note">{language.parse().ok().map(Language::name)}</div>
            </td>
            <td class="wide">{api.unwrap_or_else(|| t!("every-api"))}</td>
            <td class="actions">
                <PostForm action="test" id=to_test class="row-action"><button>{t!("destination-test")}</button></PostForm>
                <Confirm action="remove" id=to_remove label=t!("remove") question=t!("destination-remove-question") />
            </td>
        </tr>
    }
    .into_any()
}

fn rule(setting @ RuleSetting { rule, is_on, threshold }: RuleSetting) -> AnyView {
    let input = Rule::thresholds(rule).map(|(_, allowed)| {
        let (least, most) = allowed.into_inner();
        let label = t!("rule-threshold", rule = t!(format!("rule-{rule}")));
        view! { <input type="number" name="threshold" required min=least max=most value=threshold aria-label=label /> }
    });
    view! {
        <PostForm action="set_rule" id=rule.to_string() class="rule">
            <label>
                <input type="checkbox" name="is_on" checked=is_on />
                <span>{t!(format!("rule-{rule}"))} <span class="note">{Locale::current().alert_rule(setting)}</span></span>
            </label>
            {input}
            <button class="button">{t!("save")}</button>
        </PostForm>
    }
    .into_any()
}

fn delivery(delivery: Delivery) -> AnyView {
    let (locale, state) = (Locale::current(), delivery.state());
    let Delivery { id, created_at, destination, notice, alert, attempts, next_attempt, last_failure, .. } = delivery;
    let retry = next_attempt
        .filter(|_| attempts > 0)
        .map(|time| t!("delivery-next", attempts = attempts, time = locale.second(time)));
    let resend = (state == "failed" && notice != Notice::Test).then(|| {
        view! { <PostForm action="resend" id=id.to_string() class="row-action"><button>{t!("delivery-resend")}</button></PostForm> }
    });
    view! {
        <tr>
            <td class="prose">
                {locale.notice(notice, alert.as_ref(), Message::IN_QUOTES)}
                <div class="note">{destination} " · " {locale.second(created_at)}</div>
            </td>
            <td class="prose delivery">
                <span class="status" class:is-error=last_failure.is_some()>{t!(format!("delivery-{state}"))}</span>
                <div class="note">{last_failure.clone()}</div> <div class="note">{retry}</div> {resend}
            </td>
        </tr>
    }
    .into_any()
}
