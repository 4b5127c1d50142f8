//! Hits as they are stored.
//!
//! An indexed row for each hit would cost Postgres more than all else in an import. Hits come in bursts whose members
//! differ in little but their time and id, so a tenant's hits of one minute are stored together.

mod fields;
mod search_term;

use itertools::Itertools;
pub use search_term::SearchTerm;

use super::Hit;
use crate::cause::Kind;
use crate::packing::{FORMAT, Unreadable};
use crate::time::Time;
use fields::{FIELDS, Names, Numbers};

/// Small enough that a live minute rewrites little, and that the hashes fit in a page of Postgres.
const MOST_HITS: usize = 128;

/// Some of a minute's hits. The `hits` view unpacks them in SQL.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "hit_parts"))]
pub struct HitPart {
    first_hit: Time,
    pub last_hit: Time,
    format: i16,
    /// Whether its hits are 429s. If not, they are idempotency errors.
    is_rate_limited: bool,
    api: String,
    /// The [`Hit::party`] of each.
    party: Option<String>,
    /// The hash of each [`SearchTerm`] of its hits, and the buckets that those are in. Both are in order.
    hashes: Vec<i32>,
    buckets: Vec<i16>,
    /// Each text that its hits have.
    names: Vec<String>,
    /// For each hit, a bit for each of its [`Numbers`] that differs from the hit before, and then those numbers.
    /// All are LEB128 varints.
    numbers: Vec<u8>,
}

impl HitPart {
    /// `hits` must be of one API and minute, and in order of time.
    pub fn pack(hits: &[Hit]) -> Vec<Self> {
        let mut groups = foldhash::HashMap::<_, Vec<&Hit>>::default();
        for hit in hits {
            groups.entry((hit.party(), hit.kind == Kind::RateLimited)).or_default().push(hit);
        }
        let in_order = groups.iter().sorted_unstable_by_key(|(whose, _)| *whose);
        in_order.flat_map(|(_, group)| group.chunks(MOST_HITS)).map(Self::new).collect()
    }

    /// In order of time.
    pub fn hits(&self) -> Result<Vec<Hit>, Unreadable> {
        let mut hits = Vec::new();
        let mut current: Numbers = [0; FIELDS];
        let mut rest = &self.numbers[..];
        while !rest.is_empty() {
            let differing = take_varint(&mut rest)?;
            for field in (0..FIELDS).filter(|field| differing & (1 << field) != 0) {
                current[field] = take_varint(&mut rest)?;
            }
            hits.push(fields::hit_of(&current, &self.names, &self.api, self.first_hit)?);
        }
        Ok(hits)
    }

    /// `hits` must not be empty.
    fn new(hits: &[&Hit]) -> Self {
        let (first, last) = (hits[0], hits[hits.len() - 1]);
        let mut names = Names::default();
        let mut numbers = Vec::new();
        let mut previous: Numbers = [0; FIELDS];
        for hit in hits {
            let current = fields::numbers_of(hit, first.ts, &mut names);
            let differing = (0..FIELDS).filter(|&field| current[field] != previous[field]);
            put_varint(&mut numbers, differing.clone().map(|field| 1 << field).sum());
            differing.for_each(|field| put_varint(&mut numbers, current[field]));
            previous = current;
        }
        let terms = SearchTerm::all_in(hits);
        Self {
            first_hit: first.ts,
            last_hit: last.ts,
            format: FORMAT.into(),
            is_rate_limited: first.kind == Kind::RateLimited,
            api: first.api.clone(),
            party: first.party().map(String::from),
            hashes: terms.iter().map(|term| term.hash()).collect(),
            buckets: terms.iter().map(|term| term.bucket()).dedup().collect(),
            names: names.into_vec(),
            numbers,
        }
    }
}

fn put_varint(bytes: &mut Vec<u8>, number: u64) {
    *bytes = postcard::to_extend(&number, std::mem::take(bytes)).expect("a number can always be written to memory");
}

fn take_varint(bytes: &mut &[u8]) -> Result<u64, Unreadable> {
    let number;
    (number, *bytes) = postcard::take_from_bytes(bytes)?;
    Ok(number)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cause::{Basis, Cause, Factor};
    use crate::event::Event;
    use crate::findings::{Difference, JourneyOutcome};
    use crate::policy::Policy;
    use crate::subject::Per;

    fn bare_hit(micros: i64) -> Hit {
        let policy = Policy::preset("verify").unwrap();
        let event = Event { ts: Time::PLAUSIBLE.from + micros, path: "/", status: 429, ..Event::default() };
        Hit::new(&policy, &policy.route(&event), Kind::RateLimited, Basis::Unexplained)
    }

    fn unpacked(parts: &[HitPart]) -> Vec<Hit> {
        parts.iter().flat_map(|part| part.hits().unwrap()).sorted_by_key(Hit::reference).collect()
    }

    #[test]
    fn every_field_survives_packing() {
        let text = |text: &str| Some(text.to_owned());
        let full = Hit {
            api: "verify".into(),
            ts: Time::PLAUSIBLE.from + 1,
            fingerprint: i64::MIN,
            id: text("id"),
            ip: "2001:db8::7".parse().ok(),
            method: text("POST"),
            path: text("/a,\"é\""),
            route: text("route"),
            status: 503,
            kind: Kind::RateLimited,
            limit: text("limit"),
            scope: Some(Per::Key),
            subject: text(""),
            basis: Basis::Ambiguous,
            candidates: Some(vec!["one".into(), "other".into()]),
            reset_at: Some(Time::PLAUSIBLE.to),
            retry_after: Some(0),
            tenant: text("acme"),
            affected_tenant: text("hurt"),
            claimed_tenant: text("claimed"),
            key: text("key"),
            journey: text("journey"),
            journey_tenant: text("tied"),
            journey_outcome: Some(JourneyOutcome::Lost),
            cause: Some(Cause::SharedKey),
            factors: Some(Vec::<Factor>::new()),
            idempotency_key: text("idempotency key"),
            body_hash: text("body hash"),
            original_id: text("original"),
            original_ts: Some(Time::PLAUSIBLE.from),
            differs: Some(vec![Difference::Path, Difference::Body]),
            user_agent: text("user agent"),
            weight: 7,
            original_status: Some(0),
            client_ip: "198.51.100.9".parse().ok(),
        };
        let sparse = |micros| Hit { tenant: full.tenant.clone(), ..bare_hit(micros) };
        let hits = [sparse(0), full.clone(), sparse(2)];
        let parts = HitPart::pack(&hits);
        assert_eq!(parts.len(), 1);
        assert_eq!(unpacked(&parts), hits);
    }

    #[test]
    fn a_later_hit_changes_only_the_last_part_of_its_tenant() {
        let hits = Vec::from_iter((0..2 * MOST_HITS as i64 + 2).map(bare_hit));
        let (before, after) = (HitPart::pack(&hits[..hits.len() - 1]), HitPart::pack(&hits));
        assert_eq!((after.len(), &after[..2]), (3, &before[..2]));
        assert_eq!(unpacked(&after), hits);
    }
}
