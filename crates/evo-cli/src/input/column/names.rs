//! Columns as names or symbols.

use std::borrow::Cow;

use anyhow::Result;
use foldhash::HashMap;

use super::Column;
use crate::input::cell;

/// Beyond this many, names come from a machine, and are not searched for slips of the hand.
const MOST_COMPARED: usize = 1000;

/// Row `i` has the name `labels[codes[i]]`. Labels are in order of first appearance.
pub struct Names {
    pub codes: Vec<usize>,
    pub labels: Vec<String>,
}

/// As [`Names`], but in the form of observations: a missing cell's code is NaN.
pub struct Symbols {
    pub codes: Vec<f64>,
    pub labels: Vec<String>,
}

impl Column<'_> {
    /// Types, groups or sequences. `NA` is a name, and an empty cell is an error.
    pub fn names(&self) -> Result<Names> {
        let names = self.encode();
        let empty = names.labels.iter().position(String::is_empty);
        match empty.and_then(|empty| names.codes.iter().position(|&code| code == empty)) {
            Some(row) => Err(self.error(row, "needs a name; fill it in, or remove the row")),
            None => Ok(names),
        }
    }

    /// Categorical measurements, which may be missing.
    pub fn symbols(&self) -> Symbols {
        let (names, mut labels) = (self.encode(), Vec::new());
        let recode = |label: String| {
            if cell::is_missing(&label) {
                return f64::NAN;
            }
            labels.push(label);
            (labels.len() - 1) as f64
        };
        let recoded: Vec<f64> = names.labels.into_iter().map(recode).collect();
        Symbols { codes: names.codes.into_iter().map(|code| recoded[code]).collect(), labels }
    }

    fn encode(&self) -> Names {
        let mut known = HashMap::<Cow<str>, usize>::default();
        let mut labels = Vec::new();
        let mut last = (&b"\n"[..], 0);
        let code = |row| {
            let raw = self.raw(row);
            if raw != last.0 {
                let code = known.entry(cell::text(raw)).or_insert_with_key(|text| {
                    labels.push(text.to_string());
                    labels.len() - 1
                });
                last = (raw, *code);
            }
            last.1
        };
        let codes = (0..self.table.rows()).map(code).collect();
        self.note_lookalikes(&labels);
        Names { codes, labels }
    }

    /// Short names such as the alleles `Aa` and `AA` differ by case on purpose.
    fn note_lookalikes(&self, labels: &[String]) {
        let mut seen = HashMap::default();
        for label in labels.iter().take(MOST_COMPARED).filter(|label| label.chars().count() > 2) {
            if let Some(other) = seen.insert(cell::folded(label.trim_end_matches('.')), label) {
                let (name, other, label) =
                    (self.name(), cell::shortened(other), cell::shortened(label));
                return self.table.note(format!(
                    "`{other}` and `{label}` in column `{name}` count as two names"
                ));
            }
        }
    }
}
