//! Shows the figures of the chart column under the pointer, and zooms to the columns dragged across.
//!
//! One island serves every chart on a page, so charts can be replaced by a live refresh.

use leptos::ev::{self, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, UrlSearchParams};

const BRUSHED: &str = "is-brushed";
const TIP_MARGIN_PX: i32 = 12;

#[island]
pub fn ChartPointer() -> impl IntoView {
    let tip = NodeRef::<Div>::new();
    Effect::new(move || {
        let pressed = StoredValue::new_local(None::<Element>);
        window_event_listener(ev::pointerdown, move |event| {
            // A touch only shows the figures: it may be the start of a scroll.
            let zooms = event.button() == 0 && event.pointer_type() != "touch";
            pressed.set_value(column(&event).filter(|column| zooms && column.has_attribute("data-from")));
            tip.get_untracked().and_then(|tip| show_tip(&tip, &event));
        });
        window_event_listener(ev::pointermove, move |event| {
            tip.get_untracked().and_then(|tip| show_tip(&tip, &event));
            pressed.get_value().map(|start| brush(&start, column(&event).as_ref()));
        });
        window_event_listener(ev::pointerup, move |event| {
            let start = pressed.try_update_value(Option::take).flatten();
            start.and_then(|start| zoom(&brush(&start, column(&event).as_ref())));
        });
    });
    view! { <div class="tip" node_ref=tip hidden></div> }
}

fn column(event: &PointerEvent) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok().filter(|target| target.has_attribute("data-tip"))
}

fn show_tip(tip: &HtmlElement, event: &PointerEvent) -> Option<()> {
    let text = column(event).and_then(|column| column.get_attribute("data-tip"));
    tip.set_hidden(text.is_none());
    tip.set_text_content(Some(&text?));
    let rightmost = document().document_element()?.client_width() - tip.offset_width() - TIP_MARGIN_PX;
    let left = (event.client_x() + TIP_MARGIN_PX).min(rightmost);
    let top = (event.client_y() - tip.offset_height() - TIP_MARGIN_PX).max(0);
    HtmlElement::style(tip).set_property("translate", &format!("{left}px {top}px")).ok()
}

/// Highlights the columns from `start` to `end`, and gives them. Off the chart, there are none.
fn brush(start: &Element, end: Option<&Element>) -> Vec<Element> {
    let end = end.filter(|end| end.parent_element() == start.parent_element());
    let first = start.parent_element().and_then(|columns| columns.first_element_child());
    let (mut brushed, mut ends_met) = (Vec::new(), 0);
    for column in std::iter::successors(first, Element::next_element_sibling) {
        let was_inside = ends_met == 1;
        let ends_here = usize::from(column == *start) + usize::from(Some(&column) == end);
        ends_met += ends_here;
        let is_inside = end.is_some() && (was_inside || ends_here > 0);
        column.class_list().toggle_with_force(BRUSHED, is_inside).ok();
        brushed.extend(is_inside.then_some(column));
    }
    brushed
}

fn zoom(columns: &[Element]) -> Option<()> {
    let query = UrlSearchParams::new_with_str(&location().search().ok()?).ok()?;
    query.set("from", &columns.first()?.get_attribute("data-from")?);
    query.set("to", &columns.last()?.get_attribute("data-to")?);
    query.delete("last");
    query.delete("cursor");
    location().set_search(&String::from(query.to_string())).ok()
}
