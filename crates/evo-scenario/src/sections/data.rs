//! A table of data as a population's environment.

use evo_analysis::{Emissions, Variables};
use evo_core::{Error as ModelError, Observations};
use evo_selection::Trajectory;
use evo_table::{Column, Table};
use evo_text::{Locate, Result};

use super::rows::{observations, rows_by_generation};

/// Observations, with one sequence for each generation.
pub struct Data {
    pub observations: Observations,
    pub emissions: Emissions,
}

impl Data {
    /// Each row is a generation, unless the column `generation` groups them.
    pub fn read(table: &Table, emissions: &Emissions, generation: Option<&str>) -> Result<Self> {
        let cells = table.rows().saturating_mul(emissions.types());
        ModelError::check_size(
            "likelihoods (rows × types)",
            cells,
            Trajectory::MAX_FREQUENCIES / 2,
        )
        .at(table)?;
        let read = observations(table, emissions, None)?;
        let (rows, lengths) = match generation {
            Some(name) => grouped(table.column(name)?)?,
            None => one_by_one(table)?,
        };
        let cell = |column| {
            let values = read.column(column);
            rows.iter().map(move |row| row.map_or(f64::NAN, |row| values[row]))
        };
        let values = (0..read.columns()).flat_map(cell).collect();
        let observations =
            Observations::from_column_major(values, read.columns())?.with_lengths(&lengths)?;
        Ok(Self { observations, emissions: emissions.clone() })
    }
}

/// Whether both hold the same generations of the same columns, whatever the order of columns and symbols.
pub fn same_data(
    (variables, data): (&Variables, &Observations),
    (others, their_data): (&Variables, &Observations),
) -> bool {
    let has_match = |own: usize| {
        let variable = &variables[own];
        let named = others.iter().position(|their| their.name.eq_ignore_ascii_case(&variable.name));
        named.is_some_and(|theirs| {
            let mut cells = data.column(own).iter().zip(their_data.column(theirs));
            cells.all(|(&a, &b)| match (variable.symbol(a), others[theirs].symbol(b)) {
                (None, None) => a == b || (a.is_nan() && b.is_nan()),
                (Some(a), Some(b)) => a == b,
                (Some(symbol), None) => symbol.parse() == Ok(b),
                (None, Some(symbol)) => symbol.parse() == Ok(a),
            })
        })
    };
    data.ends() == their_data.ends()
        && variables.len() == others.len()
        && (0..variables.len()).all(has_match)
}

/// The table's rows in the order of the generations, with `None` for a missed one, and the size of each generation.
type Layout = (Vec<Option<usize>>, Vec<usize>);

fn one_by_one(table: &Table) -> Result<Layout> {
    let mut missed = table.missed_steps(|_| true)?.into_iter().peekable();
    let mut rows = Vec::with_capacity(table.rows());
    for row in 0..table.rows() {
        while missed.next_if_eq(&row).is_some() {
            rows.push(None);
        }
        rows.push(Some(row));
    }
    let lengths = vec![1; rows.len()];
    Ok((rows, lengths))
}

fn grouped(column: Column) -> Result<Layout> {
    let generations = rows_by_generation(column)?;
    let lengths = generations.iter().map(Vec::len).collect();
    Ok((generations.into_iter().flatten().map(Some).collect(), lengths))
}
