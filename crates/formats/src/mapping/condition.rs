//! A test of one logged value.

use serde::Deserialize;

use crate::record::{Names, Record, Slot};

/// As a source file spells it. With neither list, any value will do.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConditionTable {
    pub field: String,
    is: Option<Vec<String>>,
    #[serde(default)]
    is_not: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Condition {
    slot: Slot,
    table: ConditionTable,
}

impl Condition {
    pub fn new(table: ConditionTable, names: &mut Names) -> Self {
        Self { slot: names.add(&table.field), table }
    }

    /// It never holds of a value that is absent: people choose which fields to log.
    pub fn holds(&self, record: &Record) -> bool {
        let is_among = |words: &[String]| {
            record.items(self.slot).any(|item| words.iter().any(|word| word.eq_ignore_ascii_case(item)))
        };
        record.first(self.slot).is_some()
            && self.table.is.as_deref().is_none_or(is_among)
            && !is_among(&self.table.is_not)
    }
}
