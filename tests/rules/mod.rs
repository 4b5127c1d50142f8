//! Each rule of the presets and of the verdicts. A test first shows that the limiter refuses what
//! the API would, and then that the analysis explains it.

mod causes;
mod idempotency;
mod messaging;
mod policies;
mod verdicts;
mod verify;

use headroom_model::findings::Hit;
use itertools::Itertools;

/// How many hits there are for each limit and basis, as `ip counted ×3`.
fn verdicts(hits: &[Hit]) -> Vec<String> {
    let verdicts = hits.iter().map(|hit| format!("{} {}", hit.limit.as_deref().unwrap_or("-"), hit.basis));
    verdicts.sorted().dedup_with_count().map(|(count, verdict)| format!("{verdict} ×{count}")).collect()
}
