//! A result's main table as typed columns, for a frame. They hold what its CSV would be read as.

use std::borrow::Cow;
use std::str::FromStr;

use evo_core::parallel;
use foldhash::HashMap;

use crate::row::digits;

/// CSV writes a larger number with an exponent.
const LARGEST_WHOLE: f64 = 1e16_f64.next_down();

/// A column of a result, in the narrowest form that loses nothing.
#[derive(Debug, PartialEq)]
pub enum Values {
    /// Whole numbers, none of which is missing.
    Whole(Vec<i64>),
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    /// For each row the place of its label, and the labels. An empty one is a missing value.
    Text(Vec<usize>, Vec<String>),
}

impl Values {
    /// The column that these cells make.
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a str>) -> Self {
        let mut run = Run::default();
        cells.into_iter().for_each(|cell| run.text(cell));
        Self::joined(vec![run])
    }

    pub(crate) fn joined(mut runs: Vec<Run>) -> Self {
        if let Some(values) = all_as(&runs, Run::as_whole) {
            return Self::Whole(values);
        }
        if let Some(values) = all_as(&runs, Run::as_numbers) {
            return Self::Numbers(values);
        }
        runs.iter_mut().for_each(Run::spell_out);
        let (mut known, mut labels) = (HashMap::default(), Vec::new());
        let code = |cell| {
            *known.entry(cell).or_insert_with(|| {
                labels.push(String::from(cell));
                labels.len() - 1
            })
        };
        Self::Text(runs.iter().flat_map(Run::cells).map(code).collect(), labels)
    }
}

fn all_as<T: Clone + Send + Sync>(
    runs: &[Run],
    convert: fn(&Run) -> Option<Cow<[T]>>,
) -> Option<Vec<T>> {
    Some(parallel::map(runs, convert).into_iter().collect::<Option<Vec<_>>>()?.concat())
}

/// Some rows of a column. They are numbers until the first text comes, and then all are text.
#[derive(Clone, Default)]
pub(crate) struct Run {
    numbers: Vec<f64>,
    text: String,
    ends: Vec<usize>,
}

impl Run {
    pub fn number(&mut self, value: f64) {
        self.numbers.push(value);
        if !self.ends.is_empty() {
            self.spell_out();
        }
    }

    pub fn text(&mut self, cell: &str) {
        if cell.is_empty() {
            return self.number(f64::NAN);
        }
        self.spell_out();
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    fn spell_out(&mut self) {
        for value in self.numbers.drain(..) {
            self.text.push_str(digits(value, &mut zmij::Buffer::new()));
            self.ends.push(self.text.len());
        }
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.ends.iter().scan(0, |start, &end| Some(&self.text[std::mem::replace(start, end)..end]))
    }

    fn as_whole(&self) -> Option<Cow<'_, [i64]>> {
        let whole = |&value: &f64| {
            Some(value as i64)
                .filter(|&whole| whole as f64 == value && value.abs() <= LARGEST_WHOLE)
        };
        self.numbers.iter().map(whole).chain(self.cells().map(parse)).collect()
    }

    fn as_numbers(&self) -> Option<Cow<'_, [f64]>> {
        let number = |cell| if matches!(cell, "" | "NA") { Some(f64::NAN) } else { parse(cell) };
        match self.ends.is_empty() {
            true => Some(self.numbers.as_slice().into()),
            false => self.cells().map(number).collect(),
        }
    }
}

/// `007` is a name.
fn parse<T: FromStr>(cell: &str) -> Option<T> {
    cell.parse().ok().filter(|_| !matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]))
}

#[cfg(test)]
mod tests {
    use super::Values;
    use crate::{Listing, Report, Row};

    /// Long enough for several runs, of which only the last has anything unusual.
    const ROWS: usize = 20_001;

    fn fill(index: usize, row: &mut Row) {
        let is_last = index == ROWS - 1;
        row.integer(i64::MAX - index as i64).number(index as f64);
        row.number(if is_last { 0.5 } else { 1.0 }).text(if is_last { "" } else { "12" });
        match is_last {
            true => row.text("=a,b").text("007"),
            false => row.number(0.25).integer(7),
        };
    }

    fn check(columns: &[(String, Values)]) {
        let names = Vec::from_iter(columns.iter().map(|(name, _)| name));
        assert_eq!(names, ["id", "n", "n_2", "gappy", "mixed", "padded"]);
        assert_eq!(columns[0].1, Values::Whole((0..ROWS as i64).map(|n| i64::MAX - n).collect()));
        assert_eq!(columns[1].1, Values::Whole((0..ROWS as i64).collect()));
        assert_eq!(columns[2].1, Values::Numbers([vec![1.0; ROWS - 1], vec![0.5]].concat()));
        let Values::Numbers(gappy) = &columns[3].1 else { panic!("{:?}", columns[3].0) };
        assert!(gappy[ROWS - 1].is_nan() && gappy[..ROWS - 1] == vec![12.0; ROWS - 1]);
        let codes = [vec![0; ROWS - 1], vec![1]].concat();
        assert_eq!(columns[4].1, Values::Text(codes.clone(), vec!["0.25".into(), "=a,b".into()]));
        assert_eq!(columns[5].1, Values::Text(codes, vec!["7".into(), "007".into()]));
    }

    #[test]
    fn a_column_takes_the_narrowest_form_that_holds_all_its_rows() {
        let header = ["id", "n", "n", "gappy", "mixed", "padded"];
        check(&Report::new("").table(Listing::new(header, ROWS, fill)).columns().unwrap());
        let streamed = Report::new("").csv_stream(
            || header,
            |records| (0..ROWS).try_for_each(|index| records.row(|row| fill(index, row))),
        );
        check(&streamed.columns().unwrap());
    }
}
