//! Reading a model's predictors beside its arranged columns.

use evo_fit::Observations;
use evo_table::{Kind, Table};
use evo_text::{Result, count, ensure};
use itertools::Itertools;

use super::Tails;
use crate::emissions::{Role, Term, Trials, Variables, symbol_codes};

/// Where the rows of some observations came from.
pub struct Rows<'a> {
    pub table: &'a Table,
    /// The table's row for each of them. A missed step has none.
    pub row_of: &'a dyn Fn(usize) -> Option<usize>,
    /// Whether they are the steps of sequences.
    pub are_steps: bool,
}

/// Each term's value in each row, which may be missing.
pub(super) struct Read {
    pub values: Vec<Vec<f64>>,
    roles: Vec<Role>,
    tails: Tails,
    /// The rows that lack a predictor of their columns or, outside a series, of their type.
    lacking: Vec<bool>,
    /// In a series, each row's step after those that its sequence is conditioned on, if it is past them.
    steps: Option<Vec<Option<usize>>>,
}

/// Observations with their predictors.
pub struct Attached {
    pub data: Observations,
    pub tails: Tails,
    /// The rows whose own values were set aside for want of a predictor.
    pub left_out: Vec<bool>,
}

impl Term {
    /// Its column in the order of the file, without its lag.
    pub(super) fn read(&self, table: &Table) -> Result<Vec<f64>> {
        let column = table.column(&self.column)?;
        match (&self.symbol, self.role) {
            (Some(_), _) => Ok(self.contrast(symbol_codes(&self.symbols, column)?)),
            (None, Role::Trials) => column.counts(),
            (None, _) if column.kind() == Kind::Dates => Ok(column.times()?.values),
            (None, _) => column.numbers(),
        }
    }

    pub(super) fn symbol_place(&self) -> Option<usize> {
        self.symbols.iter().position(|symbol| Some(symbol) == self.symbol.as_ref())
    }

    fn contrast(&self, mut codes: Vec<f64>) -> Vec<f64> {
        if let Some(place) = self.symbol_place() {
            codes
                .iter_mut()
                .filter(|code| !code.is_nan())
                .for_each(|code| *code = f64::from(*code == place as f64));
        }
        codes
    }

    /// The fitted column that it repeats, if there is one.
    pub(super) fn fitted(&self, variables: &Variables) -> Option<usize> {
        variables
            .iter()
            .position(|fitted| fitted.name == self.column && fitted.symbols == self.symbols)
    }
}

impl Rows<'_> {
    pub(super) fn read(&self, variables: &Variables, data: &Observations) -> Result<Read> {
        let (mut values, mut tails) = (Vec::new(), vec![Vec::new(); data.ends().len()]);
        let mut lacking = vec![false; if variables.terms.is_empty() { 0 } else { data.rows() }];
        for term in &variables.terms {
            ensure!(
                self.are_steps || term.lag == 0,
                Usage,
                "`{}` needs rows in order, as only an HMM has them",
                term.source()
            );
            let mut own = match term.fitted(variables) {
                Some(column) => term.contrast(data.column(column).to_vec()),
                None => {
                    let in_file = term.read(self.table)?;
                    (0..data.rows())
                        .map(|row| (self.row_of)(row).map_or(f64::NAN, |row| in_file[row]))
                        .collect()
                }
            };
            for (rows, tails) in data.sequences().zip(&mut tails) {
                let (run, lag) = (&mut own[rows.clone()], term.lag.min(rows.len()));
                run.rotate_right(lag);
                tails.push([&vec![f64::NAN; term.lag - lag], &run[..lag]].concat());
                run[..lag].fill(f64::NAN);
            }
            if term.role == Role::Columns || (term.role == Role::State && !self.are_steps) {
                lacking.iter_mut().zip(&own).for_each(|(lacks, value)| *lacks |= value.is_nan());
            }
            values.push(own);
        }
        let steps = || {
            data.sequences()
                .flat_map(|rows| 0..rows.len())
                .map(|step| step.checked_sub(variables.lags()))
                .collect()
        };
        let roles = variables.terms.iter().map(|term| term.role).collect();
        Ok(Read {
            steps: (self.are_steps && !values.is_empty()).then(steps),
            values,
            roles,
            tails,
            lacking,
        })
    }

    /// Gives the data the model's predictors, and says what became of the rows that lack one.
    pub fn attach(&self, variables: &Variables, data: Observations) -> Result<Attached> {
        let read = self.read(variables, &data)?;
        if variables.terms.is_empty() {
            return Ok(Attached { data, tails: read.tails, left_out: Vec::new() });
        }
        let names = |rows: &[usize], roles: &[Role]| {
            let lacked = variables.terms.iter().zip(&read.values).filter(|(term, values)| {
                roles.contains(&term.role) && rows.iter().any(|&row| values[row].is_nan())
            });
            lacked.map(|(term, _)| format!("`{}`", term.source())).dedup().join(", ")
        };
        let lost: Vec<usize> = (0..data.rows())
            .filter(|&row| read.lacking[row] && read.step(row).is_some() && has_values(&data, row))
            .collect();
        if !lost.is_empty() {
            let (roles, fate): (&[Role], _) = match self.are_steps {
                true => (&[Role::Columns], "; each still takes its step"),
                false => (&[Role::Columns, Role::State], ""),
            };
            self.table.note(format!(
                "left out {} without the predictor {}{fate}",
                count(lost.len(), "row"),
                names(&lost, roles)
            ));
        }
        let blind: Vec<usize> = (0..data.rows())
            .filter(|&row| {
                self.are_steps && read.step(row) > Some(0) && read.lacks(Role::State, row)
            })
            .collect();
        if !blind.is_empty() {
            self.table.note(format!(
                "{} is missing at {}, into which the transitions are the mean of those into the others",
                names(&blind, &[Role::State]),
                count(blind.len(), "step")
            ));
        }
        let mut columns: Vec<Vec<f64>> =
            (0..data.columns()).map(|column| data.column(column).to_vec()).collect();
        for (fitted, cells) in variables.iter().zip(&mut columns) {
            let trials = variables.trials_of(fitted).map(|place| &read.values[place]);
            let mut unknown = 0;
            for (row, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| !cell.is_nan()) {
                let lacks_trials = trials.is_some_and(|trials| trials[row].is_nan());
                unknown += usize::from(lacks_trials);
                if lacks_trials || read.lacking[row] {
                    *cell = f64::NAN;
                }
            }
            if let (1.., Some(Trials::Column(name))) = (unknown, &fitted.trials) {
                self.table.note(format!(
                    "left out {} of `{}` without their trials in `{name}`",
                    count(unknown, "value"),
                    fitted.name
                ));
            }
        }
        let fill = |(term, values): (&Term, Vec<f64>)| {
            let usual = if term.role == Role::Trials { term.centre.round() } else { term.centre };
            values.into_iter().map(|value| if value.is_nan() { usual } else { value }).collect()
        };
        let data = data
            .with_columns(&columns)?
            .with_predictors(variables.terms.iter().zip(read.values).map(fill).collect())?
            .with_unknown_steps(blind)?;
        Ok(Attached { data, tails: read.tails, left_out: read.lacking })
    }
}

fn has_values(data: &Observations, row: usize) -> bool {
    (0..data.columns()).any(|column| !data.column(column)[row].is_nan())
}

impl Read {
    fn step(&self, row: usize) -> Option<usize> {
        self.steps.as_ref().map_or(Some(1), |steps| steps[row])
    }

    fn lacks(&self, role: Role, row: usize) -> bool {
        self.roles
            .iter()
            .zip(&self.values)
            .any(|(&own, values)| own == role && values[row].is_nan())
    }

    /// Each row's weight if the predictors with this role matter in it, and else 0.
    pub fn used(&self, role: Role, data: &Observations) -> Vec<f64> {
        let matters = |row: usize| match role {
            Role::State if self.steps.is_some() => self.step(row) > Some(0),
            _ => !self.lacking[row] && has_values(data, row),
        };
        (0..data.rows())
            .map(|row| if matters(row) && !self.lacks(role, row) { data.weight(row) } else { 0.0 })
            .collect()
    }
}
