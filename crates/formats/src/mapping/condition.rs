//! A test of one logged value.

use serde::Deserialize;

use crate::record::{Names, Record, Slot};

/// As a source file spells it. With neither `is` nor `is_not`, any value will do.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConditionTable {
    pub field: String,
    is: Option<Vec<String>>,
    #[serde(default)]
    is_not: Vec<String>,
    /// Exceptions: if one of them holds, this condition does not.
    #[serde(default)]
    unless: Vec<ConditionTable>,
}

#[derive(Debug)]
struct Condition {
    slot: Slot,
    is: Option<Vec<String>>,
    is_not: Vec<String>,
    unless: AnyOf,
}

/// Conditions of which one is enough.
#[derive(Debug, Default)]
pub(crate) struct AnyOf(Vec<Condition>);

impl Condition {
    fn new(table: &ConditionTable, names: &mut Names) -> Self {
        Self {
            slot: names.add(&table.field),
            is: table.is.clone(),
            is_not: table.is_not.clone(),
            unless: AnyOf::new(&table.unless, names),
        }
    }

    /// It never holds of a value that is absent: people choose which fields to log.
    fn holds(&self, record: &Record) -> bool {
        let is_among = |words: &[String]| {
            record.items(self.slot).any(|item| words.iter().any(|word| word.eq_ignore_ascii_case(item)))
        };
        record.first(self.slot).is_some()
            && self.is.as_deref().is_none_or(is_among)
            && (self.is_not.is_empty() || !is_among(&self.is_not))
            && !self.unless.holds(record)
    }
}

impl AnyOf {
    pub fn new(tables: &[ConditionTable], names: &mut Names) -> Self {
        Self(tables.iter().map(|table| Condition::new(table, names)).collect())
    }

    #[inline]
    pub fn holds(&self, record: &Record) -> bool {
        self.0.iter().any(|condition| condition.holds(record))
    }
}
