//! What the planner, a launch's state and a what-if say holds.

mod plans;
mod replays;
mod states;
