//! The link between a table's named columns and the library's numbered ones.

use std::collections::HashMap;
use std::ops::Deref;

use evo_fit::{Error as FitError, FamilyName, Observations, Support};
use evo_report::Row;
use evo_table::{Column, Table};
use evo_text::{Error, Result, count, error, unknown};

/// A column that a model explains.
#[derive(Clone)]
pub struct Variable {
    /// As the table's header has it.
    pub name: String,
    /// The family of its block.
    pub family: FamilyName,
    /// The library knows a symbol by its place here. A column of numbers has none.
    pub symbols: Vec<String>,
}

/// The columns of a model, in its order.
#[derive(Clone)]
pub struct Variables(pub Vec<Variable>);

impl Deref for Variables {
    type Target = [Variable];

    fn deref(&self) -> &[Variable] {
        &self.0
    }
}

impl Variable {
    /// Whether it holds numbers, and not symbols.
    pub fn is_number(&self) -> bool {
        self.symbols.is_empty()
    }

    /// The symbol that a value stands for.
    pub fn symbol(&self, value: f64) -> Option<&str> {
        self.symbols.get(value as usize).filter(|_| !value.is_nan()).map(String::as_str)
    }

    fn codes(&self, column: Column) -> Result<Vec<f64>> {
        // A table may write the symbol 1 as 1.0, as pandas does in a column with missing cells.
        let as_number = |text: &str| text.parse::<f64>().ok().map(|number| number.to_string());
        let places =
            || self.symbols.iter().zip(0u32..).map(|(symbol, place)| (symbol, place.into()));
        let numerals = places().filter_map(|(symbol, place)| Some((as_number(symbol)?, place)));
        let exact = places().map(|(symbol, place)| (symbol.clone(), place));
        let known: HashMap<String, f64> = numerals.chain(exact).collect();
        let place = |label: &str| known.get(label).or_else(|| known.get(&as_number(label)?));

        let mut found = column.symbols();
        let places: Vec<_> = found.labels.iter().map(|label| place(label)).collect();
        for (row, code) in found.codes.iter_mut().enumerate() {
            *code = if code.is_nan() {
                known.get(&*column.cell(row)).copied().unwrap_or(f64::NAN)
            } else {
                *places[*code as usize].ok_or_else(|| {
                    let advice = unknown("symbol", &column.cell(row), &self.symbols);
                    column.error(row, format!("is new to the model: {advice}"))
                })?
            };
        }
        Ok(found.codes)
    }
}

/// A cell such as `NA` may have been meant as a symbol.
fn note_missing<'a>(columns: impl Iterator<Item = (Column<'a>, &'a [f64])>, table: &Table) {
    let spelt = |(column, codes): (Column<'a>, &'a [f64])| {
        let missing = (0..codes.len()).filter(|&row| codes[row].is_nan());
        missing.map(move |row| (column, column.cell(row))).filter(|(_, text)| !text.is_empty())
    };
    let mut cells = columns.flat_map(spelt);
    if let Some((column, text)) = cells.next() {
        let (name, cells) = (column.name(), count(1 + cells.count(), "categorical cell"));
        table.note(format!(
            "took {cells} as missing, such as `{text}` in column `{name}`; \
             if that is a symbol, spell it differently"
        ));
    }
}

impl Variables {
    /// Columns of measurements.
    pub fn gaussian(names: &[impl AsRef<str>]) -> Self {
        let variable = |name: &str| Variable {
            name: name.into(),
            family: FamilyName::Gaussian,
            symbols: Vec::new(),
        };
        Self(names.iter().map(|name| variable(name.as_ref())).collect())
    }

    /// The names of the columns.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.iter().map(|variable| &*variable.name)
    }

    /// These columns of a table, as one sequence in the order of the file.
    pub fn read(&self, table: &Table) -> Result<Observations> {
        let columns: Vec<Column> =
            self.names().map(|name| table.column(name)).collect::<Result<_>>()?;
        let is_counted = |variable: &Variable| variable.family.entry().support == Support::Counts;
        let numeric = |counted: bool| -> Vec<Column> {
            let pairs = self.iter().zip(&columns);
            let alike = pairs.filter(|(v, _)| v.is_number() && is_counted(v) == counted);
            alike.map(|(_, &column)| column).collect()
        };
        // The measurements are most of a large table, so they stay in the buffer they were read to.
        let (mut values, counts) = (table.numbers(&numeric(false))?, table.counts(&numeric(true))?);
        let mut counts = counts.into_iter();
        for (index, (variable, &column)) in self.iter().zip(&columns).enumerate() {
            let place = index * table.rows()..index * table.rows();
            if is_counted(variable) {
                values.splice(place, counts.by_ref().take(table.rows()));
            } else if !variable.is_number() {
                values.splice(place, variable.codes(column)?);
            }
        }
        let all = columns.iter().copied().zip(values.chunks(table.rows())).zip(self.iter());
        note_missing(
            all.filter(|(_, variable)| !variable.is_number()).map(|(read, _)| read),
            table,
        );
        Observations::from_column_major(values, self.len())
            .map_err(|error| self.explain(error, table))
    }

    /// Puts a library's error in the table's terms: file, line, column and value.
    pub fn explain(&self, error: FitError, table: &Table) -> Error {
        self.explain_reordered(error, table, Some)
    }

    /// The same, where `row_of` gives the table's row for each row of the observations.
    pub(crate) fn explain_reordered(
        &self,
        error: FitError,
        table: &Table,
        row_of: impl Fn(usize) -> Option<usize>,
    ) -> Error {
        let column = |index: usize| table.find(&[&self.get(index)?.name]);
        let located = || match &error {
            FitError::Cell { row, column: index, requirement, .. } => {
                Some(column(*index)?.error(row_of(*row)?, format!("must be {requirement}")))
            }
            FitError::Column { column: index, problem } => {
                Some(error!(Unsuitable, "column `{}` {problem}", self.get(*index)?.name).at(table))
            }
            FitError::Impossible { row } => {
                let row = row_of(*row)?;
                let cell = |column: Column| format!("`{}` = `{}`", column.name(), column.cell(row));
                let cells: Vec<String> =
                    (0..self.len()).filter_map(column).map(cell).take(8).collect();
                let problem = "is impossible under the model, which gives it probability 0";
                Some(table.error(row, format!("the row with {} {problem}", cells.join(", "))))
            }
            _ => None,
        };
        located().unwrap_or_else(|| Error::from(error.clone()).at(table))
    }

    /// Adds one row of observations to a listing, under the header [`Self::names`].
    pub(crate) fn write(&self, cells: &mut Row, data: &Observations, row: usize) {
        for (index, variable) in self.iter().enumerate() {
            let value = data.column(index)[row];
            match variable.symbol(value) {
                Some(symbol) => cells.text(symbol),
                None => cells.number(value),
            };
        }
    }
}
