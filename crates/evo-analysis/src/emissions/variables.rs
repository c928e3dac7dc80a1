//! The link between a table's named columns and the library's numbered ones.

use std::collections::HashMap;
use std::ops::Deref;

use evo_fit::{
    BlockShape, Categorical, Error as FitError, FamilyName, Observations, Predictor, Support,
};
use evo_report::Row;
use evo_table::{Column, Table};
use evo_text::{Error, Locate, Result, count, error, unknown};
use itertools::Itertools;

use super::{FamilySpec, Role, Term, Trials};

/// A column that a model explains.
#[derive(Clone)]
pub struct Variable {
    /// As the table's header has it.
    pub name: String,
    /// The family of its block.
    pub family: FamilyName,
    /// The library knows a symbol by its place here. A column of numbers has none.
    pub symbols: Vec<String>,
    /// A binomial's number of trials.
    pub trials: Option<Trials>,
    /// The values that have a mass of their own. A column with any is a block by itself.
    pub masses: Vec<f64>,
}

/// The columns of a model, to which it dereferences, and its predictors.
#[derive(Clone)]
pub struct Variables {
    /// In the model's order.
    pub columns: Vec<Variable>,
    /// In the order of the observations' predictors.
    pub terms: Vec<Term>,
}

impl From<Vec<Variable>> for Variables {
    fn from(columns: Vec<Variable>) -> Self {
        let trials = columns.iter().filter_map(|fitted| match &fitted.trials {
            Some(Trials::Column(name)) => Some(name),
            _ => None,
        });
        Self {
            terms: trials.unique().map(|name| Term::new(name, 0, Role::Trials)).collect(),
            columns,
        }
    }
}

impl Deref for Variables {
    type Target = [Variable];

    fn deref(&self) -> &[Variable] {
        &self.columns
    }
}

impl Variable {
    /// A column of this family, without its symbols yet.
    pub fn new(name: &str, family: impl Into<FamilySpec>) -> Self {
        let FamilySpec { name: family, trials, masses } = family.into();
        Self { name: name.into(), family, symbols: Vec::new(), trials, masses }
    }

    /// Its family, as users type it.
    pub fn spec(&self) -> FamilySpec {
        FamilySpec { name: self.family, trials: self.trials.clone(), masses: self.masses.clone() }
    }

    /// Whether it shares a block with another column.
    pub(crate) fn joins(&self, other: &Self) -> bool {
        let is_normal = |family| matches!(family, FamilyName::Gaussian | FamilyName::Lognormal);
        (self.family == other.family || (is_normal(self.family) && is_normal(other.family)))
            && self.family.entry().is_joint
            && self.masses.is_empty()
            && other.masses.is_empty()
    }

    pub(crate) fn is_angle(&self) -> bool {
        self.family.entry().support == Support::Angles
    }

    pub(crate) fn is_lognormal(&self) -> bool {
        self.family == FamilyName::Lognormal
    }

    /// Whether its mean cannot be below 0.
    pub(crate) fn is_positive(&self) -> bool {
        self.is_lognormal() || (!self.family.entry().is_joint && !self.is_angle())
    }

    pub(crate) fn takes_predictors(&self) -> bool {
        let block = BlockShape { columns: 1, covariance: Default::default(), symbols: 1 };
        self.family.template(block).is_ok_and(|family| family.takes_predictors())
    }

    /// Whether it holds numbers, and not symbols.
    pub fn is_number(&self) -> bool {
        self.symbols.is_empty()
    }

    /// The symbol that a value stands for.
    pub fn symbol(&self, value: f64) -> Option<&str> {
        self.symbols.get(value as usize).filter(|_| !value.is_nan()).map(String::as_str)
    }
}

/// Each cell's place among the symbols.
pub fn symbol_codes(symbols: &[String], column: Column) -> Result<Vec<f64>> {
    // A table may write the symbol 1 as 1.0, as pandas does in a column with missing cells.
    let as_number = |text: &str| text.parse::<f64>().ok().map(|number| number.to_string());
    let places = || symbols.iter().zip(0u32..).map(|(symbol, place)| (symbol, place.into()));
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
                let advice = unknown("symbol", &column.cell(row), symbols);
                column.error(row, format!("is new to the model: {advice}"))
            })?
        };
    }
    Ok(found.codes)
}

/// Numbers by value, then text by alphabet, so that the order of the rows does not matter.
pub fn sorted_symbols(column: &Column) -> Result<Vec<String>> {
    let mut symbols = column.symbols().labels;
    Categorical::standard(symbols.len()).at(*column)?;
    let value = |symbol: &str| symbol.parse().unwrap_or(f64::INFINITY);
    symbols.sort_by(|a, b| value(a).total_cmp(&value(b)).then_with(|| a.cmp(b)));
    Ok(symbols)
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
        Vec::from_iter(names.iter().map(|name| Variable::new(name.as_ref(), FamilyName::Gaussian)))
            .into()
    }

    /// The columns that are fitted together.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = &[Variable]> {
        self.chunk_by(Variable::joins)
    }

    /// The same, where these columns have another family.
    pub(crate) fn with_family(&self, columns: &[usize], family: FamilyName) -> Self {
        let mut changed = self.clone();
        columns.iter().for_each(|&column| changed.columns[column].family = family);
        changed
    }

    /// The library's predictors with this role.
    pub fn predictors(&self, role: Role) -> Vec<Predictor> {
        let own = self.terms.iter().enumerate().filter(|(_, term)| term.role == role);
        own.map(|(index, term)| term.predictor(index)).collect()
    }

    pub(crate) fn has(&self, role: Role) -> bool {
        self.terms.iter().any(|term| term.role == role)
    }

    /// The terms of the library's predictors.
    pub(crate) fn terms_of(&self, predictors: &[Predictor]) -> Vec<Term> {
        predictors.iter().filter_map(|predictor| self.terms.get(predictor.index)).cloned().collect()
    }

    /// The place of the term that holds a column's trials.
    pub(crate) fn trials_of(&self, fitted: &Variable) -> Option<usize> {
        let Some(Trials::Column(name)) = &fitted.trials else { return None };
        self.terms.iter().position(|term| term.role == Role::Trials && term.column == *name)
    }

    /// How many of a sequence's first rows are conditioned on.
    pub(crate) fn lags(&self) -> usize {
        self.terms
            .iter()
            .filter(|term| term.role == Role::Columns)
            .map(|term| term.lag)
            .max()
            .unwrap_or(0)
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
                values.splice(place, symbol_codes(&variable.symbols, column)?);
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
