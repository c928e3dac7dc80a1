//! The groups of a table, whose rows may come in any order.

use evo_mls::Observations;
use evo_table::{Column, Names, Table};
use evo_text::{Error, Result, count, error, option};

use crate::emissions::Variables;
use crate::predictors::Rows;

pub struct Groups<'a> {
    pub table: &'a Table,
    pub column: Column<'a>,
    pub names: Vec<String>,
    /// The group of each row of the table.
    pub of_row: Vec<usize>,
    /// Where each row of the table goes once the groups lie end to end.
    pub places: Vec<usize>,
    pub lengths: Vec<usize>,
}

impl<'a> Groups<'a> {
    /// Reads the column that was given, or else the usual one.
    pub fn read(table: &'a Table, given: Option<&str>, usual: &str) -> Result<Self> {
        let column = match given {
            Some(name) => table.column(name)?,
            None => table.find(&[usual]).ok_or_else(|| {
                error!(
                    Unknown,
                    "{}: there is no column `{usual}`; name the column of groups with {}",
                    table.name(),
                    option("group")
                )
            })?,
        };
        let Names { codes: of_row, labels: names } = column.names()?;
        let mut lengths = vec![0; names.len()];
        of_row.iter().for_each(|&group| lengths[group] += 1);
        let advance = |place: &mut usize, by: usize| std::mem::replace(place, *place + by);
        let mut next: Vec<usize> =
            lengths.iter().scan(0, |start, &length| Some(advance(start, length))).collect();
        let places = of_row.iter().map(|&group| advance(&mut next[group], 1)).collect();
        Ok(Self { table, column, names, of_row, places, lengths })
    }

    /// Turns rows in the order of the table into a sequence for each group.
    pub fn arrange(&self, mut data: Observations) -> Result<Observations> {
        if !self.of_row.is_sorted() {
            let mut values = vec![0.0; data.rows() * data.columns()];
            evo_core::parallel::for_each(
                values.chunks_mut(data.rows()).enumerate(),
                |(index, column)| {
                    self.places
                        .iter()
                        .zip(data.column(index))
                        .for_each(|(&place, &value)| column[place] = value);
                },
            );
            data = Observations::from_column_major(values, data.columns())?;
        }
        Ok(data.with_lengths(&self.lengths)?)
    }

    /// Runs a job that needs the table's row behind each arranged one.
    pub fn with_rows<T>(&self, job: impl FnOnce(&Rows) -> T) -> T {
        let mut rows = vec![0; self.places.len()];
        self.places.iter().enumerate().for_each(|(row, &place)| rows[place] = row);
        job(&Rows {
            table: self.table,
            row_of: &|place| rows.get(place).copied(),
            are_steps: false,
        })
    }

    /// A model's columns and predictors, group by group.
    pub fn data(&self, variables: &Variables) -> Result<Observations> {
        let data = self.arrange(variables.read(self.table)?)?;
        Ok(self.with_rows(|rows| rows.attach(variables, data))?.data)
    }

    /// Puts an error about arranged rows in the table's terms.
    pub fn explain(&self, error: evo_mls::Error, variables: &Variables) -> Error {
        variables.explain_reordered(error, self.table, |place| {
            self.places.iter().position(|&own| own == place)
        })
    }

    pub fn describe(&self) -> String {
        let (rows, groups) = (count(self.of_row.len(), "row"), count(self.names.len(), "group"));
        format!("{rows} in {groups} by `{}`.", self.column.name())
    }
}
