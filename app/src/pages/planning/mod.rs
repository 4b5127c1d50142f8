//! The planner, and the launches that are stored.

mod brief;
mod launch;
mod list;
mod plan_parts;
mod planner;

use headroom_service::planning::{ListedLaunch, State};
use headroom_service::text::Locale;
use headroom_store::error::{Error, Result};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use crate::components::state_badge;
use crate::context::Current;
use crate::visit::Visit;

pub use brief::brief;
pub use launch::launch;
pub use list::launches;
pub use planner::planner;

fn launch_in_path() -> Result<i64> {
    use_params_map().read_untracked().get("id").and_then(|id| id.parse().ok()).ok_or_else(Error::no_launch)
}

fn may_change_launches() -> bool {
    Visit::current().scope().is_ok_and(|scope| scope.role().plans())
}

fn state_of(launch: &ListedLaunch) -> AnyView {
    let state = launch.own.state;
    let text = match state {
        State::DeployNeeded if launch.deployed_at.is_some() => t!("state-still-fails"),
        State::DeployNeeded if launch.own.is_over() => t!("state-not-deployed"),
        State::DeployNeeded => t!("state-deploy-by", date = Locale::current().day(launch.deploy_by)),
        _ => t!(format!("state-{state}")),
    };
    state_badge(state, text)
}
