//! Replays an API's limits over its requests and explains each refusal.
//!
//! Everything here is a pure function of a [`Policy`] and some [`Event`]s: no I/O, clock or async.
//! The unit of work is the minute: [`Traffic`] → [`Draft`] → [`Findings`].

#[macro_use]
mod word;

mod addresses;
pub mod alerts;
mod analysis;
mod blame;
mod carry;
mod causes;
mod drift;
mod episode;
mod event;
mod feed;
mod findings;
mod flood;
mod gauge;
mod habits;
mod harm;
mod hit;
mod limiter;
mod links;
mod misfit;
mod origin;
mod pairing;
mod policy;
mod proof;
mod request;
mod request_line;
pub mod secrets;
mod shares;
#[cfg(feature = "sql")]
mod sql;
mod subject;
mod time;
mod traffic;
mod trend;
mod usage;
mod verdict;
pub mod what_if;

pub use addresses::AddressUse;
pub use analysis::Draft;
pub use blame::{Blame, Recipient, Senders};
pub use carry::Carry;
pub use causes::{Cause, Factor, Figures};
pub use drift::Drift;
pub use episode::{EPISODE_GAP, Episode};
pub use event::{Event, Place};
pub use feed::{Feed, Lack};
pub use findings::{Findings, HitCount, Tally, Volume};
pub use flood::{FLOOD_REFUSALS, Survey, Thinning};
pub use habits::{HabitSample, Habits};
pub use harm::{Blockage, Harm};
pub use hit::{Difference, Hit, HitRef, JourneyOutcome, Kind};
pub use limiter::{Limiter, Refused};
pub use links::{
    FirstUses, Groundwork, JOURNEY_REACH_MINUTES, JourneyIndex, JourneyIndexes, KeyIndex, KeyStep, Linked, Lookups,
    Pattern, Suspect,
};
pub use misfit::{Misfit, PoorFit};
pub use origin::{Coverage, Identity, Origin, SourceId};
pub use pairing::PAIRING_GAP;
pub use policy::{
    Algorithm, Answer, Binding, Cap, Ceiling, Counts, Flow, Idempotency, Limit, LimitId, OwnAdvice, Policy,
    PolicyError, Role, Route, Setting, Step, Versions,
};
pub use proof::{GateProof, Proof, Spender, WindowProof};
pub use request::{Events, Request};
pub use request_line::RequestLine;
pub use shares::Share;
pub use subject::Per;
pub use time::{DAY, Grain, HOUR, MILLISECOND, MINUTE, Micros, Minute, Period, SECOND, Time, parse_length};
pub use traffic::{Around, Traffic};
pub use trend::Trend;
pub use usage::{NEAR_LIMIT_PCT, Usage};
pub use verdict::{Basis, Gate, Outage};
