//! What passes from a decoder to a mapping: the values of one line, under the names that a source asks for.

use bumpalo::Bump;

use crate::scalar::Scalar;
use crate::secrets::squashed;

/// A name's place in a [`Record`].
pub(crate) type Slot = usize;
pub(crate) const ROOT: Slot = 0;

/// Some slots, as a bit for each. Those beyond the 64th share bits, so a set can only show that a slot is not in it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Slots(u64);

impl Slots {
    #[inline(always)]
    pub const fn add(&mut self, slot: Slot) {
        self.0 |= 1 << (slot % 64);
    }
}

/// The tree of dotted names that a source reads. `a.b` is found in `{"a":{"b":1}}` and in
/// `{"a.b":1}`, in any letter case, and with `-`, `_` and a space alike.
#[derive(Debug)]
pub(crate) struct Names(Vec<Children>);

/// Every name below one slot, by its length: most of a line's names are then passed over unread.
type Children = Vec<Vec<(Box<[u8]>, Slot)>>;

const FOLDED: [u8; 256] = {
    let (mut folded, mut byte) = ([0; 256], 0);
    while byte < folded.len() {
        folded[byte] = if matches!(byte as u8, b'-' | b' ') { b'_' } else { (byte as u8).to_ascii_lowercase() };
        byte += 1;
    }
    folded
};

impl Default for Names {
    fn default() -> Self {
        Self(vec![Children::new()])
    }
}

impl Names {
    pub fn add(&mut self, name: &str) -> Slot {
        // Each slot on the way down, and where the rest of the name starts below it.
        let mut ancestors = vec![(ROOT, 0)];
        for end in name.match_indices('.').map(|(dot, _)| dot).chain([name.len()]) {
            let slot = self.find(ROOT, &name[..end]).unwrap_or_else(|| {
                let slot = self.0.len();
                self.0.push(Children::new());
                for &(ancestor, start) in &ancestors {
                    let (children, rest) = (&mut self.0[ancestor], &name[start..end]);
                    children.resize(children.len().max(rest.len() + 1), Vec::new());
                    children[rest.len()].push((rest.bytes().map(|byte| FOLDED[usize::from(byte)]).collect(), slot));
                }
                slot
            });
            ancestors.push((slot, end + 1));
        }
        ancestors[ancestors.len() - 1].0
    }

    #[inline]
    pub fn find(&self, parent: Slot, name: &str) -> Option<Slot> {
        let is_name = |known: &[u8]| known.iter().zip(name.bytes()).all(|(a, b)| *a == FOLDED[usize::from(b)]);
        self.0[parent].get(name.len())?.iter().find(|(known, _)| is_name(known)).map(|(_, slot)| *slot)
    }

    /// Also disregards punctuation, as people write `Duration (ms)` for `duration_ms`.
    pub fn find_heading(&self, heading: &str) -> Option<Slot> {
        let wanted = squashed(heading);
        let is_wanted =
            |known: &[u8]| known.iter().copied().filter(|byte| !byte.is_ascii_punctuation()).eq(wanted.bytes());
        let loosely = || self.0[ROOT].iter().flatten().find(|(known, _)| is_wanted(known)).map(|(_, slot)| *slot);
        self.find(ROOT, heading).or_else(loosely)
    }

    pub fn has_children(&self, slot: Slot) -> bool {
        !self.0[slot].is_empty()
    }
}

#[derive(Clone)]
pub(crate) struct Record<'a> {
    pub names: &'a Names,
    /// Holds the few texts that are not in the input word for word.
    pub arena: &'a Bump,
    first: Vec<Option<Scalar<'a>>>,
    /// Those that the line has, with a value or without.
    filled: Slots,
    /// The further values of a list or of a repeated header.
    repeats: Vec<(Slot, Scalar<'a>)>,
    /// The names that were logged with no value, as a dash or an empty cell.
    blanks: Vec<Slot>,
}

impl<'a> Record<'a> {
    pub fn new(names: &'a Names, arena: &'a Bump) -> Self {
        let first = vec![None; names.0.len()];
        Self { names, arena, first, filled: Slots::default(), repeats: Vec::new(), blanks: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.first.fill(None);
        self.filled = Slots::default();
        self.repeats.clear();
        self.blanks.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, slot: Slot, value: Option<Scalar<'a>>) {
        self.filled.add(slot);
        match (&mut self.first[slot], value) {
            (_, None) => self.blanks.push(slot),
            (first @ None, _) => *first = value,
            (Some(_), Some(value)) => self.repeats.push((slot, value)),
        }
    }

    pub fn push_named(&mut self, name: &str, value: Option<Scalar<'a>>) {
        if let Some(slot) = self.names.find(ROOT, name) {
            self.push(slot, value);
        }
    }

    /// Takes from `wider` the values that this record lacks.
    pub fn inherit(&mut self, wider: &Self) {
        self.first.iter_mut().zip(&wider.first).for_each(|(own, wider)| *own = own.or(*wider));
        self.filled.0 |= wider.filled.0;
    }

    /// If not, none of the slots has a value. Most lines lack most fields, and this is the quickest way to tell.
    #[inline(always)]
    pub const fn may_have(&self, slots: Slots) -> bool {
        self.filled.0 & slots.0 != 0
    }

    #[inline]
    pub fn first(&self, slot: Slot) -> Option<&Scalar<'a>> {
        self.first[slot].as_ref()
    }

    pub fn is_blank(&self, slot: Slot) -> bool {
        self.blanks.contains(&slot)
    }

    /// The items of a list, whether it was logged as an array or with commas.
    pub fn items(&self, slot: Slot) -> impl DoubleEndedIterator<Item = &'a str> {
        let repeats = self.repeats.iter().filter(move |(of, _)| *of == slot).map(|(_, value)| value);
        let texts = self.first(slot).into_iter().chain(repeats).filter_map(|value| match value {
            Scalar::Flag(flag) => Some(if *flag { "true" } else { "false" }),
            _ => value.text("", self.arena).ok(),
        });
        texts.flat_map(|text| text.split([','])).map(str::trim_ascii)
    }
}
