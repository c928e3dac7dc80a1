//! Columns as names or symbols.

use std::borrow::Cow;

use evo_core::parallel;
use evo_text::{Result, shortened};
use foldhash::HashMap;

use super::Column;
use crate::cell;

/// Beyond this many, names come from a machine, and are not searched for slips of the hand.
const MOST_COMPARED: usize = 1000;

/// The place of a spelling within a run fits in a `u16`.
pub(super) const ROWS_IN_A_RUN: usize = 1 << 14;

/// A column as a few distinct texts.
pub struct Names<Code = usize> {
    /// For each row, the place of its label.
    pub codes: Vec<Code>,
    /// In order of first appearance.
    pub labels: Vec<String>,
}

/// [`Names`] in the form of observations: a missing cell's code is NaN.
pub type Symbols = Names<f64>;

impl<'a> Column<'a> {
    /// Types, groups or sequences. `NA` is a name, and an empty cell is an error.
    pub fn names(&self) -> Result<Names> {
        let names = self.labels();
        let empty = names.labels.iter().position(String::is_empty);
        match empty.and_then(|empty| names.codes.iter().position(|&code| code == empty)) {
            Some(row) => Err(self.error(row, "needs a name; fill it in, or remove the row")),
            None => Ok(names),
        }
    }

    /// Categorical measurements, which may be missing. `1` and `1.0` are one symbol.
    pub fn symbols(&self) -> Symbols {
        let (names, mut labels) = (self.labels(), Vec::new());
        let mut places = HashMap::default();
        let recode = |label: String| {
            if self.table.is_missing(&label) {
                return f64::NAN;
            }
            *places.entry(without_zero_decimals(&label).to_owned()).or_insert_with_key(|symbol| {
                labels.push(symbol.clone());
                (labels.len() - 1) as f64
            })
        };
        let recoded: Vec<f64> = names.labels.into_iter().map(recode).collect();
        Symbols { codes: names.codes.into_iter().map(|code| recoded[code]).collect(), labels }
    }

    /// Every cell as a name, an empty one too.
    pub fn labels(&self) -> Names {
        let mut codes = vec![0; self.table.rows()];
        let runs = (0..).step_by(ROWS_IN_A_RUN).zip(codes.chunks_mut(ROWS_IN_A_RUN));
        let spellings = parallel::map(runs, |(first, codes)| self.spellings(first, codes));
        let (mut known, mut labels) = (HashMap::<Cow<str>, usize>::default(), Vec::new());
        let mut code = |raw| {
            *known.entry(cell::text(raw)).or_insert_with_key(|text| {
                labels.push(text.to_string());
                labels.len() - 1
            })
        };
        let of_run = |spellings: Vec<_>| spellings.into_iter().map(&mut code).collect();
        let recoded: Vec<Vec<usize>> = spellings.into_iter().map(of_run).collect();
        parallel::for_each(codes.chunks_mut(ROWS_IN_A_RUN).zip(recoded), |(codes, recoded)| {
            codes.iter_mut().for_each(|code| *code = recoded[*code]);
        });
        self.note_lookalikes(&labels);
        Names { codes, labels }
    }

    /// The different cells in the rows from `first` on, byte for byte. `codes` gets each row's place among them.
    pub(super) fn spellings(&self, first: usize, codes: &mut [impl From<u16>]) -> Vec<&'a [u8]> {
        let in_file = (self.table.grid.text(), self.table.grid.places(self.index));
        let (text, places) = self.held().map_or(in_file, |held| held.written());
        let (mut short, mut long) = (HashMap::<u128, _>::default(), HashMap::default());
        let mut spellings = Vec::new();
        for (row, code) in (first..).zip(codes) {
            let place = places.of(self.table.grid_row(row));
            let add = || {
                spellings.push(&text[place.clone()]);
                (spellings.len() - 1) as u16
            };
            // A short cell and its length fit in one number, which is hashed and compared without a branch.
            let known = match (text[..place.end].last_chunk(), place.len()) {
                (Some(&window), length @ ..16) => {
                    let key =
                        u128::from_le_bytes(window) & !(u128::MAX >> (8 * length)) | length as u128;
                    // Most cells are known, and `get` finds those faster than `entry` does.
                    short
                        .get(&key)
                        .copied()
                        .unwrap_or_else(|| *short.entry(key).or_insert_with(add))
                }
                _ => *long.entry(&text[place.clone()]).or_insert_with(add),
            };
            *code = known.into();
        }
        spellings
    }

    /// Short names such as the alleles `Aa` and `AA` differ by case on purpose.
    fn note_lookalikes(&self, labels: &[String]) {
        let mut seen = HashMap::default();
        for label in labels.iter().take(MOST_COMPARED).filter(|label| label.chars().count() > 2) {
            if let Some(other) = seen.insert(cell::folded(label.trim_end_matches('.')), label) {
                let (name, other, label) = (self.name(), shortened(other), shortened(label));
                return self.table.note(format!(
                    "`{other}` and `{label}` in column `{name}` count as two names"
                ));
            }
        }
    }
}

/// pandas writes whole numbers as decimals in a column with missing cells.
fn without_zero_decimals(label: &str) -> &str {
    match label.split_once('.') {
        Some((whole, zeros))
            if whole.parse::<i64>().is_ok()
                && !zeros.is_empty()
                && zeros.bytes().all(|digit| digit == b'0') =>
        {
            whole
        }
        _ => label,
    }
}
