//! What one pass keeps for the next. A live minute is analysed several times a second, and little of its input is new.

use headroom_store::derived::revision::Revision;

use super::linking::Indexes;
use crate::minute::loaded::Loaded;

/// For one API. It only saves work: whatever another process has changed meanwhile is read again.
#[derive(Default)]
pub struct Recent {
    /// Each block's id shows whether it is still current.
    pub(super) loaded: Loaded,
    /// They are current for as long as the API has this revision.
    pub(super) indexes: Option<(Revision, Indexes)>,
}

impl Recent {
    /// How many it holds in memory.
    pub fn requests(&self) -> usize {
        self.loaded.requests()
    }
}
