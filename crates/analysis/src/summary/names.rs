//! A set of names that mostly has just one, as an address mostly has one tenant.

use smallvec::SmallVec;

#[derive(Debug, Default)]
pub(super) struct Names<'a>(SmallVec<[&'a str; 1]>);

impl<'a> Names<'a> {
    /// Only a repeat of the last name is dropped here. The others go when the set is read.
    #[inline]
    pub fn add(&mut self, name: Option<&'a str>) {
        if let Some(name) = name.filter(|name| self.0.last() != Some(name)) {
            self.0.push(name);
        }
    }

    /// In order.
    pub fn distinct(&mut self) -> &[&'a str] {
        self.0.sort_unstable();
        self.0.dedup();
        &self.0
    }
}
