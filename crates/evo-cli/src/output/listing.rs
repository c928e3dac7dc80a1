//! A table of results, whose rows are made when they are shown.

use std::io::Write;

use anyhow::Result;
use evo_core::parallel;

use super::{Records, escape, number};
use crate::input::DataTable;

/// The cells that one thread formats at a time.
const CELLS_IN_A_RUN: usize = 1 << 15;

type Fill<'a> = Box<dyn Fn(usize, &mut Row) + Sync + 'a>;

/// People see the two ends of a long listing, rounded. CSV has all of it, in full precision.
pub struct Listing<'a> {
    pub title: Option<String>,
    pub header: Vec<String>,
    pub rows: usize,
    in_full: bool,
    fill: Fill<'a>,
}

impl<'a> Listing<'a> {
    /// `fill` is given the index of a row, and adds that row's cells.
    pub fn new(
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: usize,
        fill: impl Fn(usize, &mut Row) + Sync + 'a,
    ) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { title: None, header, rows, in_full: false, fill: Box::new(fill) }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Shows every row to people, however many there are.
    pub fn in_full(self) -> Self {
        Self { in_full: true, ..self }
    }

    /// The header and the rows for people, with a row or column of `…` for what is left out.
    pub fn excerpt(&self, most_rows: usize, most_columns: usize) -> Vec<Vec<Cell>> {
        let gap = || Cell { text: "…".into(), is_number: false };
        let header = self.header.iter().map(|text| Cell { text: text.clone(), is_number: false });
        let mut lines = vec![header.collect::<Vec<Cell>>()];
        let cells = |index| {
            let mut row = Row::People(Vec::new());
            (self.fill)(index, &mut row);
            if let Row::People(cells) = row { cells } else { Vec::new() }
        };
        if self.in_full || self.rows <= most_rows {
            lines.extend((0..self.rows).map(cells));
        } else {
            let end = most_rows / 4;
            lines.extend((0..end).map(cells));
            lines.push(self.header.iter().map(|_| gap()).collect());
            lines.extend((self.rows - end..self.rows).map(cells));
        }
        for line in lines.iter_mut().filter(|line| line.len() > most_columns) {
            line.splice(most_columns * 2 / 3..line.len() - most_columns / 4, [gap()]);
        }
        lines
    }

    pub(super) fn write_csv(&self, out: &mut dyn Write) -> Result<()> {
        Records::new(self.header.iter().cloned(), out)?;
        let run = CELLS_IN_A_RUN.div_ceil(self.header.len().max(1));
        for batch in parallel::chunks(0..self.rows, run * 4 * rayon::current_num_threads()) {
            let runs = parallel::map(parallel::chunks(batch, run), |rows| {
                let mut bytes = Vec::new();
                rows.for_each(|index| Row::record(&mut bytes, |row| (self.fill)(index, row)));
                bytes
            });
            runs.iter().try_for_each(|bytes| out.write_all(bytes))?;
        }
        Ok(())
    }
}

/// A cell as people see it. Its text is not yet escaped.
pub struct Cell {
    pub text: String,
    pub is_number: bool,
}

/// A row being filled, from left to right.
pub enum Row<'a> {
    People(Vec<Cell>),
    Csv(&'a mut Vec<u8>),
}

impl Row<'_> {
    /// Appends one line of CSV.
    pub(super) fn record(bytes: &mut Vec<u8>, fill: impl FnOnce(&mut Row)) {
        let start = bytes.len();
        fill(&mut Row::Csv(bytes));
        if bytes.len() <= start + 1 {
            // An empty line would not read back as a row.
            bytes.truncate(start);
            bytes.extend_from_slice(b"NA,");
        }
        bytes.pop();
        bytes.push(b'\n');
    }

    /// A name or other text.
    pub fn text(&mut self, text: impl AsRef<str>) -> &mut Self {
        let text = text.as_ref();
        match self {
            Self::People(cells) => cells.push(Cell { text: text.into(), is_number: false }),
            Self::Csv(bytes) => {
                escape::push_csv(text, bytes);
                bytes.push(b',');
            }
        }
        self
    }

    pub fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.numeral(itoa::Buffer::new().format(value))
    }

    /// A number, of which people see five digits. NaN is a missing value.
    pub fn number(&mut self, value: f64) -> &mut Self {
        self.number_as(value, number::readable)
    }

    pub fn numbers(&mut self, values: &[f64]) -> &mut Self {
        values.iter().fold(self, |row, &value| row.number(value))
    }

    /// A number, of which people see this many decimals.
    pub fn fixed(&mut self, value: f64, decimals: usize) -> &mut Self {
        self.number_as(value, |value| number::fixed(value, decimals))
    }

    /// A share, which people see as a percentage.
    pub fn percent(&mut self, share: f64) -> &mut Self {
        self.number_as(share, number::percent)
    }

    /// The cells of a row of the input.
    pub fn input(&mut self, table: &DataTable, row: usize) -> &mut Self {
        table.columns().fold(self, |cells, column| cells.text(column.portable(row)))
    }

    fn number_as(&mut self, value: f64, show: impl Fn(f64) -> String) -> &mut Self {
        match self {
            Self::People(_) => self.numeral(&show(value)),
            Self::Csv(_) if value.is_nan() => self.numeral(""),
            Self::Csv(_) => {
                let mut buffer = zmij::Buffer::new();
                let digits = buffer.format(value);
                self.numeral(digits.strip_suffix(".0").unwrap_or(digits))
            }
        }
    }

    fn numeral(&mut self, digits: &str) -> &mut Self {
        match self {
            Self::People(cells) => cells.push(Cell { text: digits.into(), is_number: true }),
            Self::Csv(bytes) => {
                bytes.extend_from_slice(digits.as_bytes());
                bytes.push(b',');
            }
        }
        self
    }
}
