//! Events as columns: the form in which they are analysed and, compressed, stored.

mod by_minute;
mod byte_planes;
mod columns;
mod hex_groups;

use std::net::IpAddr;

pub use by_minute::Batches;
use columns::{Column, Dictionary, Rising, Texts};

use crate::event::{Event, Place};
use crate::origin::Origin;
use crate::packing::{self, Unreadable};
use crate::request::Events;
use crate::time::Time;

/// Declares [`Batch`] with these columns, and how it is packed. Each is stored under its number.
macro_rules! batch {
    ($($number:literal $name:ident: $kind:ty,)*) => {
        /// Some events, with a column for each field.
        #[derive(Debug, Default)]
        pub struct Batch {
            len: u32,
            $($name: $kind,)*
        }

        impl Batch {
            /// The number of events, and then the number and content of each column that is not empty.
            pub fn pack(&self) -> Vec<u8> {
                let mut sections = vec![packing::serialize(&self.len)];
                $(if !self.$name.is_empty() {
                    sections.push(vec![$number]);
                    self.$name.write(&mut sections);
                })*
                packing::compress(&sections)
            }

            pub fn unpack(packed: &[u8]) -> Result<Self, Unreadable> {
                let bytes = packing::decompress(packed)?;
                let (len, mut rest) = postcard::take_from_bytes(&bytes)?;
                let mut batch = Self { len, ..Self::default() };
                while let Some((number, content)) = rest.split_first() {
                    match number {
                        $($number => (batch.$name, rest) = Column::read(content)?,)*
                        _ => return Err(Unreadable::Damaged),
                    }
                }
                Ok(batch)
            }
        }
    };
}

// A column may be added, but the number and kind of one that has been released must never change.
batch! {
    0 ts: Rising,
    1 origin: Dictionary<Origin>,
    2 status: Dictionary<u16>,
    3 path: Texts,
    4 id: Texts,
    5 stream: Dictionary<u64>,
    6 line: Rising,
    7 ip: Dictionary<IpAddr>,
    8 method: Dictionary<str>,
    9 tenant: Dictionary<str>,
    10 key: Dictionary<str>,
    11 journey: Texts,
    12 error: Dictionary<str>,
    13 retry_after: Dictionary<u32>,
    14 limit: Dictionary<str>,
    15 idempotency_key: Texts,
    16 body_hash: Texts,
    17 replayed: Dictionary<bool>,
    18 content_type: Dictionary<str>,
    19 duration_ms: Dictionary<u32>,
    20 request_bytes: Dictionary<u64>,
    21 user_agent: Dictionary<str>,
    22 asn: Dictionary<u32>,
    23 country: Dictionary<str>,
    24 refusal_status: Dictionary<u16>,
    25 upstream_status: Dictionary<u16>,
    26 host: Dictionary<str>,
    27 client_ip: Dictionary<IpAddr>,
    28 folded: Dictionary<u32>,
}

impl Batch {
    pub const fn len(&self) -> u32 {
        self.len
    }

    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn events(&self) -> impl Iterator<Item = Event<'_>> + Clone {
        (0..self.len).map(|row| self.get(row))
    }

    /// The time of its earliest event.
    pub fn earliest(&self) -> Option<Time> {
        (0..self.len).map(|row| self.get(row).ts).min()
    }

    /// How many of its events are 429s.
    pub fn refusals(&self) -> usize {
        (0..self.len).filter(|&row| self.get(row).is_rate_limited()).count()
    }

    /// It copies the event's text, so the event can then be dropped.
    #[inline]
    pub fn push(&mut self, event: &Event) {
        let row = self.len as usize;
        self.len += 1;
        self.ts.push(row, event.ts.micros());
        self.status.push(row, &event.status);
        self.path.push(row, event.path);
        if event.origin != Origin::default() {
            self.origin.push(row, &event.origin);
        }
        if event.folded != 0 {
            self.folded.push(row, &event.folded);
        }
        if let Some(Place { stream, line }) = event.place {
            self.stream.push(row, &stream);
            self.line.push(row, line.cast_signed());
        }
        macro_rules! push_optional {
            ($($field:ident)*) => {$(
                if let Some(value) = &event.$field {
                    self.$field.push(row, value);
                }
            )*};
        }
        push_optional!(
            id ip method tenant key journey error retry_after limit idempotency_key body_hash replayed content_type
            duration_ms request_bytes user_agent asn country refusal_status upstream_status host client_ip
        );
    }
}

impl Events for Batch {
    /// It is always inlined, so a caller pays only for the fields that it reads.
    #[inline(always)]
    fn get(&self, row: u32) -> Event<'_> {
        let row = row as usize;
        let place = self.stream.get(row).zip(self.line.get(row));
        Event {
            ts: Time::from_micros(self.ts.get(row).unwrap_or_default()),
            origin: self.origin.get(row).copied().unwrap_or_default(),
            status: self.status.get(row).copied().unwrap_or_default(),
            path: self.path.get(row).unwrap_or_default(),
            id: self.id.get(row),
            place: place.map(|(&stream, line)| Place { stream, line: line.cast_unsigned() }),
            ip: self.ip.get(row).copied(),
            method: self.method.get(row),
            tenant: self.tenant.get(row),
            key: self.key.get(row),
            journey: self.journey.get(row),
            error: self.error.get(row),
            retry_after: self.retry_after.get(row).copied(),
            limit: self.limit.get(row),
            idempotency_key: self.idempotency_key.get(row),
            body_hash: self.body_hash.get(row),
            replayed: self.replayed.get(row).copied(),
            content_type: self.content_type.get(row),
            duration_ms: self.duration_ms.get(row).copied(),
            request_bytes: self.request_bytes.get(row).copied(),
            user_agent: self.user_agent.get(row),
            asn: self.asn.get(row).copied(),
            country: self.country.get(row),
            refusal_status: self.refusal_status.get(row).copied(),
            upstream_status: self.upstream_status.get(row).copied(),
            host: self.host.get(row),
            client_ip: self.client_ip.get(row).copied(),
            folded: self.folded.get(row).copied().unwrap_or_default(),
        }
    }
}

impl<'a> FromIterator<Event<'a>> for Batch {
    fn from_iter<Iter: IntoIterator<Item = Event<'a>>>(events: Iter) -> Self {
        let mut batch = Self::default();
        events.into_iter().for_each(|event| batch.push(&event));
        batch
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::origin::{Coverage, Identity, SourceId};

    #[test]
    fn every_field_survives_packing() {
        let full = Event {
            ts: "2027-01-01T12:04:59.123456Z".parse().unwrap(),
            id: Some("8f3a0c1d2e4b5a69-GRU"),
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
            body_hash: Some("0123456789abcdef0123456789abcdef"),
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

    #[test]
    fn words_survive_a_long_gap_and_a_large_dictionary() {
        let agents = Vec::from_iter((0..40_000).map(|n| (n >= 20_000).then(|| format!("agent/{n:0100}"))));
        assert_survive(&Vec::from_iter(agents.iter().map(|agent| Event {
            path: "/",
            user_agent: agent.as_deref(),
            ..Event::default()
        })));
    }

    fn assert_survive(written: &[Event]) {
        let read = Batch::unpack(&Batch::from_iter(written.iter().copied()).pack()).unwrap();
        assert_eq!(Vec::from_iter(read.events()), written);
    }
}
