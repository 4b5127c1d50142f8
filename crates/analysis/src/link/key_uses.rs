//! Reads the history of an idempotency key: what each use of it came to.

use foldhash::HashMap;
use headroom_model::cause::Kind;
use headroom_model::findings::Hit;
use headroom_model::policy::Policy;
use headroom_model::time::Time;
use serde::Serialize;

use crate::request_line::RequestLine;

/// What one use of a key came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum KeyStep {
    FirstUse,
    /// It ran and failed, which leaves the key free.
    Failed,
    /// It ran and failed, or was given up on, and the API may have kept an answer under the key.
    FailedAndHeld,
    /// It ran and succeeded after a failure, or after the kept answer expired.
    Reused,
    Replayed,
    InProgress,
    Conflict,
    Unsupported,
    /// A rate limit or authentication stopped it before its key was read.
    TurnedAway,
}

impl KeyStep {
    /// Names each use of a key, given in order of time with the hit that it was, if any.
    pub fn of_each<'a>(uses: impl Iterator<Item = (&'a RequestLine, Option<&'a Hit>)>, policy: &Policy) -> Vec<Self> {
        let rules = policy.idempotency.as_ref();
        // For each owner that has run a call under the key, until when an answer is kept.
        let mut kept_until = HashMap::<&str, Time>::default();
        Vec::from_iter(uses.map(|(line, hit)| {
            let owner = rules.map_or("", |rules| rules.owner(line.key.as_deref(), line.tenant.as_deref()));
            let is_kept = kept_until.get(owner).is_some_and(|&until| line.ts < until);
            match (hit.map(|hit| hit.kind), line.status) {
                (Some(Kind::IdempotencyConflict), _) => Self::Conflict,
                (Some(Kind::IdempotencyInProgress), _) => Self::InProgress,
                (Some(Kind::IdempotencyUnsupported), _) => Self::Unsupported,
                (_, status) if status == 401 || line.is_rate_limited => Self::TurnedAway,
                (_, 200..300) if line.replayed || is_kept => Self::Replayed,
                (_, 200..300) => match kept_until.insert(owner, line.ts + rules.map_or(0, |rules| rules.kept)) {
                    Some(_) => Self::Reused,
                    None => Self::FirstUse,
                },
                (_, status) => {
                    kept_until.entry(owner).or_insert(line.ts);
                    if rules.is_some_and(|rules| rules.may_keep(status)) { Self::FailedAndHeld } else { Self::Failed }
                }
            }
        }))
    }
}
