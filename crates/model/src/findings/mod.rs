//! What the analysis finds. Each type is a row of the table that its `sqlx` attribute names.

mod address;
mod address_totals;
mod counts;
mod drift;
mod episode;
mod feed;
mod figures;
mod folded_ids;
mod harm;
mod hit;
mod hit_part;
mod misfit;
mod pattern;
mod usage;

pub use address::{AddressUse, Share};
pub use address_totals::{AddressEntry, AddressPart, Visitor};
pub use counts::{HitCount, Tally, Volume};
pub use drift::{DRIFT_PAUSE, Drift};
pub use episode::{EPISODE_GAP, Episode};
pub use feed::{Feed, Lack};
pub use figures::Figures;
pub use folded_ids::{FoldedIds, IdHash};
pub use harm::{InterruptedJourneys, RefusalSummary};
pub use hit::{Difference, Hit, HitRef, JOURNEY_REACH_MINUTES, JourneyOutcome};
pub use hit_part::{HitPart, SearchTerm};
pub use misfit::{Misfit, PoorFit};
pub use pattern::Pattern;
pub use usage::{Measures, NEAR_LIMIT_PCT, Usage, UsagePart};
