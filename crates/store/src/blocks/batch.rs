//! Groups events by minute, and encodes them.

use std::collections::BTreeMap;

use headroom_formats::chunk::Chunk;
use headroom_formats::tally::Tally;
use headroom_model::event::Event;
use headroom_model::origin::SourceId;
use headroom_model::time::{Minute, Time};

use super::columns::Columns;
use super::{Block, codec};
use crate::error::Result;

/// Events on their way into blocks. It copies their text, so each can be dropped once it is added.
#[derive(Debug, Default)]
pub struct Batch {
    parts: BTreeMap<(Minute, SourceId), Part>,
}

#[derive(Debug)]
struct Part {
    /// The time of its earliest event.
    since: Time,
    refusals: i64,
    columns: Columns,
}

impl Batch {
    pub fn add(&mut self, event: &Event) {
        let new = || Part { since: event.ts, refusals: 0, columns: Columns::default() };
        let part = self.parts.entry((event.ts.minute(), event.origin.source)).or_insert_with(new);
        part.since = event.ts.min(part.since);
        part.refusals += i64::from(event.is_rate_limited());
        part.columns.push(event);
    }

    /// Adds every event that the chunk holds.
    pub fn add_chunk(&mut self, chunk: &Chunk) -> Tally {
        chunk.decode(|event| self.add(event))
    }

    /// One block for each minute and source.
    pub fn encode(self) -> Result<Vec<Block>> {
        let encode = |((_, source), Part { since, refusals, columns })| {
            let columns = columns.finish()?;
            let (events, parquet) = (columns.num_rows() as i64, codec::encode(&columns)?);
            Ok(Block { id: 0, since, refusals, source, events, parquet, part: None, decoded: None })
        };
        self.parts.into_iter().map(encode).collect()
    }
}

impl<'a> FromIterator<Event<'a>> for Batch {
    fn from_iter<Events: IntoIterator<Item = Event<'a>>>(events: Events) -> Self {
        let mut batch = Self::default();
        events.into_iter().for_each(|event| batch.add(&event));
        batch
    }
}

#[cfg(test)]
mod tests {
    use headroom_model::event::Place;
    use headroom_model::origin::{Coverage, Identity, Origin};
    use itertools::Itertools;

    use super::*;
    use crate::blocks::columns::Rows;

    #[test]
    fn every_field_survives_a_block() {
        let full = Event {
            ts: "2027-01-01T12:04:59.123456Z".parse().unwrap(),
            id: Some("id"),
            ip: "2001:db8::7".parse().ok(),
            method: Some("POST"),
            path: "/caminho/é",
            status: 429,
            refusal_status: Some(503),
            upstream_status: Some(429),
            host: Some("api.example.com"),
            client_ip: "198.51.100.9".parse().ok(),
            place: Some(Place { stream: u64::MAX, line: 7 }),
            tenant: Some("tenant"),
            key: Some("key"),
            journey: Some("journey"),
            error: Some("error"),
            retry_after: Some(60),
            limit: Some("limit"),
            idempotency_key: Some("idempotency key"),
            body_hash: Some("body hash"),
            replayed: Some(false),
            content_type: Some("content type"),
            duration_ms: Some(12),
            request_bytes: Some(u64::MAX),
            user_agent: Some("user agent"),
            asn: Some(u32::MAX),
            country: Some("BR"),
            folded: 7,
            origin: Origin {
                source: SourceId::of("edge"),
                identity: Identity::Authenticated,
                coverage: Coverage::Sampled,
            },
        };
        let bare =
            Event { ts: full.ts + 1, ip: "203.0.113.7".parse().ok(), path: "/", status: 200, ..Event::default() };
        let sparse = Event { origin: Origin { source: full.origin.source, ..bare.origin }, ..bare };
        for written in [vec![full, sparse], vec![sparse, full], vec![bare]] {
            assert_survive(&written);
        }
    }

    /// Parquet gives up on a dictionary past 1 MB, in the middle of a column.
    #[test]
    fn words_survive_a_long_gap_and_a_dictionary_that_overflows() {
        let agents = Vec::from_iter((0..40_000).map(|n| (n >= 20_000).then(|| format!("agent/{n:0100}"))));
        assert_survive(&Vec::from_iter(agents.iter().map(|agent| Event {
            path: "/",
            user_agent: agent.as_deref(),
            ..Event::default()
        })));
    }

    fn assert_survive(written: &[Event]) {
        let block = Batch::from_iter(written.iter().copied()).encode().unwrap().remove(0);
        let rows = block.rows().unwrap();
        assert_eq!(rows.iter().flat_map(Rows::events).collect_vec(), written);
    }
}
