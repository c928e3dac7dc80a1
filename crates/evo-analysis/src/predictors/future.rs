//! The predictors of steps that are to be forecast or drawn.

use evo_fit::{Lag, Schedule};
use evo_table::Table;
use evo_text::{Result, bail, count, ensure, error, option};
use itertools::Itertools;

use crate::emissions::{Role, Term, Variables};

/// For each sequence and each term, the last values of its column: as many as its lag, the oldest first.
pub type Tails = Vec<Vec<Vec<f64>>>;

/// A model's predictors, with the table that gives their future values.
pub struct Future<'a> {
    variables: &'a Variables,
    table: Option<&'a Table>,
    /// Each term's column in that table, if it is needed.
    values: Vec<Option<Vec<f64>>>,
}

impl<'a> Future<'a> {
    /// `steps` is the most steps of one sequence.
    pub fn new(variables: &'a Variables, table: Option<&'a Table>, steps: usize) -> Result<Self> {
        let is_needed = |term: &Term| term.lag < steps && term.fitted(variables).is_none();
        let Some(given) = table else {
            let needed = variables.terms.iter().filter(|term| is_needed(term));
            let names = needed.map(|term| format!("`{}`", term.column)).unique().join(", ");
            ensure!(
                names.is_empty(),
                Usage,
                "the model depends on {names}; give a table with a row for each step by {}",
                option("predictors")
            );
            return Ok(Self { variables, table, values: vec![None; variables.terms.len()] });
        };
        ensure!(
            !variables.terms.is_empty(),
            Usage,
            "the model has no predictors; leave out {}",
            option("predictors")
        );
        let values = variables
            .terms
            .iter()
            .map(|term| is_needed(term).then(|| term.read(given)).transpose());
        Ok(Self { variables, table, values: values.collect::<Result<_>>()? })
    }

    /// The columns of the table that the model reads, each with its cells.
    pub fn columns(&self, rows: usize) -> Result<Vec<(String, Vec<String>)>> {
        let Some(table) = self.table else { return Ok(Vec::new()) };
        let read =
            self.variables.terms.iter().zip(&self.values).filter(|(_, values)| values.is_some());
        let cells = |name: &String| {
            let column = table.column(name)?;
            Ok((
                name.clone(),
                (0..rows.min(table.rows())).map(|row| column.portable(row).into_owned()).collect(),
            ))
        };
        read.map(|(term, _)| &term.column).unique().map(cells).collect()
    }

    /// The next `steps` steps of one sequence, whose future is these rows of the table.
    ///
    /// Without the sequence's `tails`, lags start at their centres.
    pub fn schedule(
        &self,
        steps: usize,
        rows: &[usize],
        tails: Option<&[Vec<f64>]>,
    ) -> Result<Schedule> {
        let terms = &self.variables.terms;
        let value = |step: usize, place: usize| {
            let (term, earlier) = (&terms[place], step.checked_sub(terms[place].lag));
            match (earlier, &self.values[place], self.table) {
                (None, ..) => match tails.map_or(term.centre, |tails| tails[place][step]) {
                    value if value.is_nan() && term.role == Role::State => Ok(term.centre),
                    value if value.is_nan() => bail!(
                        Unsuitable,
                        "`{}` is missing at the end of a sequence, where `{}` needs it; end the table with a value",
                        term.column,
                        term.source()
                    ),
                    value => Ok(value),
                },
                (Some(earlier), Some(values), Some(table)) => {
                    let short = || {
                        error!(
                            Unsuitable,
                            "{} of predictors cannot serve {}",
                            count(rows.len(), "row"),
                            count(steps, "step")
                        )
                        .at(table)
                    };
                    let row = *rows.get(earlier).ok_or_else(short)?;
                    if values[row].is_nan() {
                        return Err(table
                            .column(&term.column)?
                            .error(row, "needs a value, since the model depends on it"));
                    }
                    Ok(values[row])
                }
                _ => Ok(term.centre),
            }
        };
        // Past the longest lag, only a table has anything new to say.
        let longest = terms.iter().map(|term| term.lag + 1).max().unwrap_or(0);
        let known =
            if self.values.iter().any(Option::is_some) { steps } else { steps.min(longest) };
        let rows =
            (0..known).map(|step| (0..terms.len()).map(|place| value(step, place)).collect());
        let lag = |(predictor, term): (usize, &Term)| {
            Some(Lag {
                predictor,
                column: term.fitted(self.variables)?,
                steps: term.lag,
                symbol: term.symbol_place(),
            })
        };
        Ok(Schedule {
            rows: rows.collect::<Result<_>>()?,
            lags: terms.iter().enumerate().filter_map(lag).collect(),
        })
    }
}
