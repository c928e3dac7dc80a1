//! A table of results, whose rows are made when they are shown.

use std::io::Write;

use evo_core::parallel;
use evo_text::Result;

use crate::columns::Run;
use crate::row::{Cell, Row};

/// The cells that one thread formats at a time.
const CELLS_IN_A_RUN: usize = 1 << 15;

type Fill<'a> = Box<dyn Fn(usize, &mut Row) + Sync + 'a>;

/// People see the two ends of a long listing, rounded. CSV has all of it, in full precision.
pub struct Listing<'a> {
    pub(crate) title: Option<String>,
    /// The names of the columns.
    pub header: Vec<String>,
    pub(crate) rows: usize,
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

    /// Gives it a title, which only people see.
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Shows every row to people, however many there are.
    pub fn in_full(self) -> Self {
        Self { in_full: true, ..self }
    }

    /// The header and the rows for people, with a row or column of `…` for what is left out.
    pub(crate) fn abridged(&self, most_rows: usize, most_columns: usize) -> Vec<Vec<Cell>> {
        let gap = || Cell { text: "…".into(), is_number: false };
        let header = self.header.iter().map(|text| Cell { text: text.clone(), is_number: false });
        let mut lines = vec![header.collect::<Vec<Cell>>()];
        let cells = |index| Row::cells(|row| (self.fill)(index, row));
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

    fn rows_in_a_run(&self) -> usize {
        CELLS_IN_A_RUN.div_ceil(self.header.len().max(1))
    }

    /// For each run of rows, its part of each column.
    pub(super) fn gather(&self) -> Vec<Vec<Run>> {
        // A run of a wide table would otherwise be a cell or two of each column.
        const FEWEST_ROWS: usize = 256;
        parallel::map(
            parallel::chunks(0..self.rows, self.rows_in_a_run().max(FEWEST_ROWS)),
            |rows| {
                let mut runs = vec![Run::default(); self.header.len()];
                rows.for_each(|index| Row::gather(&mut runs, |row| (self.fill)(index, row)));
                runs
            },
        )
    }

    pub(super) fn write_rows(&self, out: &mut dyn Write) -> Result<()> {
        let run = self.rows_in_a_run();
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
