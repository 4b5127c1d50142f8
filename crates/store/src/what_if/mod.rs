//! What-ifs: what is asked, and the queue of those that servers run.

mod question;
mod queue;

pub use question::{Change, Question};
pub use queue::{Job, Run, State};
