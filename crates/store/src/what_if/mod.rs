//! What-ifs: feeding a stored period to the engine, and the queue of those that servers run.

mod question;
mod queue;
mod replay;

pub use question::{Change, Question};
pub use queue::{Job, Run, State};
pub use replay::{Replay, Step};
