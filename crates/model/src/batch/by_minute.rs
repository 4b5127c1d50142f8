//! Sorts events into batches, by minute and source.

use foldhash::HashMap;

use super::Batch;
use crate::event::Event;
use crate::origin::SourceId;
use crate::time::Minute;

/// Batches that each hold one source's events of one minute.
#[derive(Debug, Default)]
pub struct Batches {
    batches: Vec<Batch>,
    /// The position of the batch that takes each minute's and source's next event.
    open: HashMap<(Minute, SourceId), usize>,
}

impl Batches {
    /// The most events in one batch. It bounds the memory that reading one takes.
    pub const MOST_EVENTS: u32 = 1 << 16;

    #[inline]
    pub fn add(&mut self, event: &Event) {
        let position = self.open.entry((event.ts.minute(), event.origin.source)).or_insert(usize::MAX);
        let has_room = self.batches.get(*position).is_some_and(|batch| batch.len() < Self::MOST_EVENTS);
        if !has_room {
            *position = self.batches.len();
            self.batches.push(Batch::default());
        }
        self.batches[*position].push(event);
    }

    pub fn into_vec(self) -> Vec<Batch> {
        self.batches
    }
}

impl<'a> FromIterator<Event<'a>> for Batches {
    fn from_iter<Iter: IntoIterator<Item = Event<'a>>>(events: Iter) -> Self {
        let mut batches = Self::default();
        events.into_iter().for_each(|event| batches.add(&event));
        batches
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::{MINUTE, Time};

    #[test]
    fn a_batch_holds_one_minute_and_is_never_overfull() {
        let at = |minutes| Event { ts: Time::from_micros(minutes * MINUTE), ..Event::default() };
        let busy_minute = std::iter::repeat_n(at(0), Batches::MOST_EVENTS as usize);
        let batches = Batches::from_iter([at(0), at(1)].into_iter().chain(busy_minute).chain([at(1)]));
        assert_eq!(Vec::from_iter(batches.into_vec().iter().map(Batch::len)), [Batches::MOST_EVENTS, 2, 1]);
    }
}
