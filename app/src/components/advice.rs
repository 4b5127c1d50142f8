use headroom_service::support::Advice;
use leptos::prelude::*;

/// A cause and its factors, each with its evidence and remedies.
#[component]
pub fn AdviceList(
    advice: Vec<Advice>,
    /// Whether each is a cause of its own.
    #[prop(optional)]
    are_peers: bool,
) -> impl IntoView {
    let items = advice.into_iter().enumerate().map(|(position, Advice { title, evidence, remedies })| {
        let role = (position > 0 && !are_peers).then(|| view! { <span class="badge">{t!("factor")}</span> });
        view! {
            <div class="advice">
                <h3>{title} {role}</h3>
                <p>{evidence}</p>
                {(!remedies.is_empty()).then(|| view! { <ul>{remedies.into_iter().map(|remedy| view! { <li>{remedy}</li> }).collect_view()}</ul> })}
            </div>
        }
    });
    items.collect_view().into_any()
}
