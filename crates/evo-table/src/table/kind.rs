//! What a column holds, and whether it measures anything.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::{Column, ROW_NAMES};
use crate::options::Decimal;

use crate::{cell, date, numeral};

/// What most of a column's cells are. A typo does not change it, and is an error when read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// With either decimal mark.
    Numbers,
    /// Dates or ISO weeks.
    Dates,
    /// Anything else.
    Text,
    /// Every cell is missing.
    Empty,
}

const IDENTIFIERS: [&str; 9] = [
    ROW_NAMES,
    "rowid",
    "rowname",
    "rownames",
    "#",
    "unnamed: 0",
    "subject",
    "participant",
    "patient",
];
/// Numbers under these names say when or in which run a row was taken, although they repeat.
const OCCASIONS: [&str; 7] =
    ["year", "seq", "sequence", "session", "trial", "replicate", "timestamp"];
/// The rows that show whether a column counts them.
const ROWS_COUNTED: usize = 2000;
/// In a shorter column, two steps in three may be 1 by chance.
const FEWEST_STEPS_WITH_GAPS: usize = 8;

impl Column<'_> {
    /// What a sample of its cells holds.
    pub fn kind(&self) -> Kind {
        *self.table.kinds[self.index].get_or_init(|| self.kind_of_sample())
    }

    fn kind_of_sample(&self) -> Kind {
        let sample = self.sample();
        let is_most = |fits: &dyn Fn(&str) -> bool| {
            let (values, others): (Vec<&str>, Vec<&str>) =
                sample.iter().map(|(_, text)| &**text).partition(|text| fits(text));
            let distinct = |cells: &[&str]| cells.iter().collect::<HashSet<_>>().len();
            // One word among many numbers, such as `ND` or `<LOD`, is a placeholder however often it occurs.
            values.len() >= others.len() || (distinct(&others) == 1 && distinct(&values) > 3)
        };
        let has_number = sample.iter().any(|(_, text)| numeral::is_number(text));
        if sample.is_empty() {
            Kind::Empty
        } else if has_number && is_most(&|text| numeral::is_number(text) || numeral::is_bound(text))
        {
            Kind::Numbers
        } else if is_most(&date::is_date) {
            Kind::Dates
        } else {
            Kind::Text
        }
    }

    /// Whether its numbers have percent signs.
    pub fn is_percent(&self) -> bool {
        self.sample().iter().any(|(_, text)| text.ends_with('%') && numeral::is_number(text))
    }

    /// Whether it counts the rows (1, 2, 3, or years), even where the count restarts or is shuffled.
    pub fn counts_rows(&self) -> bool {
        let rows = self.table.grid.rows();
        // Three rows rule out most measurements. This test is looser than each below, so it changes no answer.
        let start = self.leading_numbers(0..rows.min(3));
        let may_count = |start: &[f64]| are_whole(start) || share_of_even_steps(start, 1e-5) == 1.0;
        if start.len() < 3 || !may_count(&start) {
            return false;
        }
        let first = self.leading_numbers(0..rows.min(ROWS_COUNTED));
        if first.len() < rows.min(ROWS_COUNTED) {
            return false;
        }
        let are_whole = are_whole(&first);
        let may_be_shuffled = are_whole && rows > 9 && are_distinct_within(&first, rows);
        let is_shuffled = || {
            let all = self.leading_numbers(0..rows);
            all.len() == rows && are_distinct_within(&all, rows)
        };
        let is_long = first.len() >= if (first[1] - first[0]).abs() == 1.0 { 4 } else { 10 };
        (is_long && share_of_even_steps(&first, 1e-6) == 1.0)
            || (are_whole && counts_up(&first))
            || (may_be_shuffled && is_shuffled())
    }

    /// Whether it says which row this is, or when it was taken. Unlike [`Self::counts_rows`], it
    /// allows a clock its gaps and jitter, and so would take a slowly rising count for one.
    pub fn is_label(&self) -> bool {
        let is_clock = || {
            let rows = 0..self.table.rows().min(ROWS_COUNTED);
            let places = rows.map(|row| self.table.grid_row(row));
            let first = self.leading_numbers(
                places.filter(|&place| !self.table.is_missing(&self.cell_in_file(place))),
            );
            first.len() > 10 && share_of_even_steps(&first, 0.03) >= 0.8
        };
        self.is_named(&OCCASIONS) || self.is_identifier() || self.counts_rows() || is_clock()
    }

    /// The values in these rows of the file, up to the first that is no number.
    fn leading_numbers(&self, places: impl Iterator<Item = usize>) -> Vec<f64> {
        let mark = LazyCell::new(|| self.apparent_decimal().unwrap_or(Decimal::Point));
        let number = |place: usize| {
            if let Some(held) = self.held() {
                return Some(held.values[place]);
            }
            let plain = fast_float2::parse(cell::bare(self.table.grid.raw(place, self.index)));
            plain.ok().or_else(|| numeral::parse(&self.cell_in_file(place), *mark))
        };
        places.map_while(number).take_while(|value| !value.is_nan()).collect()
    }

    /// Whether it labels the rows and measures nothing: row names, or a name such as `id`.
    pub fn is_identifier(&self) -> bool {
        let (name, folded) = (self.name(), cell::folded(self.name()));
        let mut words = folded.split(|c: char| !c.is_alphanumeric());
        let before_id = name.strip_suffix("ID").or_else(|| name.strip_suffix("Id"));
        let is_named_so = IDENTIFIERS.contains(&&*folded)
            || words.any(|word| ["id", "uuid", "identifier"].contains(&word))
            || before_id.is_some_and(|start| start.ends_with(char::is_lowercase));
        is_named_so && self.kind() != Kind::Dates
    }
}

fn are_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0)
}

fn steps(values: &[f64]) -> impl Iterator<Item = f64> + Clone {
    values.windows(2).map(|pair| pair[1] - pair[0])
}

/// The share of the steps that differ from the median step by less than this part of it.
fn share_of_even_steps(values: &[f64], slack: f64) -> f64 {
    let mut steps: Vec<f64> = steps(values).collect();
    let middle = steps.len() / 2;
    let median = *steps.select_nth_unstable_by(middle, f64::total_cmp).1;
    let even = steps.iter().filter(|&step| (step / median - 1.0).abs() < slack);
    even.count() as f64 / steps.len() as f64
}

/// Steps of one, with the odd gap, or with restarts.
fn counts_up(values: &[f64]) -> bool {
    let count = |is: fn(f64) -> bool| steps(values).filter(|&step| is(step)).count();
    let (ones, all) = (count(|step| step == 1.0), values.len() - 1);
    let restarts = values[1..].iter().filter(|&&value| value == values[0]).count();
    // A measurement repeats or falls back by one now and then, and a count does not.
    let wanders = count(|step| step == 0.0 || step == -1.0) * 50 > all;
    let restarts_cleanly = ones + restarts == all && count(|step| step == 0.0) * 4 <= all;
    let starts_over = restarts_cleanly && ones > restarts;
    let skips_some = !wanders && all >= FEWEST_STEPS_WITH_GAPS && 3 * ones >= 2 * all;
    starts_over || skips_some
}

/// Whether the values differ from each other, and lie among this many consecutive numbers.
fn are_distinct_within(values: &[f64], span: usize) -> bool {
    let (low, mut seen) = (values.iter().copied().fold(f64::INFINITY, f64::min), vec![false; span]);
    values.iter().all(|value| {
        seen.get_mut((value - low) as usize).is_some_and(|seen| !std::mem::replace(seen, true))
    })
}
