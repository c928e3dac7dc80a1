//! A table of data as a population's environment.

use anyhow::{Result, ensure};
use evo_core::{Error, Likelihood, Observations};
use evo_selection::Trajectory;
use serde_json::Value;

use crate::input::{Column, DataTable, Kind};
use crate::latent::{Emissions, Variables};

/// Observations, with one sequence for each generation.
pub struct Data {
    pub observations: Observations,
    pub emissions: Emissions,
}

impl Data {
    /// Each row is a generation, unless the column `generation` groups them.
    pub(super) fn read(
        table: &DataTable,
        emissions: &Emissions,
        generation: Option<&str>,
    ) -> Result<Self> {
        let variables = &emissions.variables;
        let explain = |error| variables.explain(error, table);
        let cells = table.rows().saturating_mul(emissions.types());
        Error::check_size("likelihoods (rows × types)", cells, Trajectory::MAX_FREQUENCIES / 2)
            .map_err(explain)?;
        let read = variables.read(table)?;
        emissions.family.check(&read).map_err(explain)?;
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

/// Rows that stand in the scenario, with a cell for each column of the emissions, and then the generation.
pub(super) fn inline_table<'a>(
    rows: impl Iterator<Item = &'a Vec<Value>>,
    emissions: &Emissions,
    generation: Option<&str>,
) -> Result<DataTable> {
    let header: Vec<&str> = emissions.variables.names().chain(generation).collect();
    let mut text = csv::Writer::from_writer(Vec::new());
    text.write_record(&header)?;
    for (index, row) in rows.enumerate() {
        ensure!(
            row.len() == header.len(),
            "row {index} needs a cell for each of: {}",
            header.join(", ")
        );
        text.write_record(
            row.iter().map(|cell| cell.as_str().map_or_else(|| cell.to_string(), String::from)),
        )?;
    }
    DataTable::embedded("the rows", &String::from_utf8(text.into_inner()?)?)
}

/// The table's rows in the order of the generations, with `None` for a missed one, and the size of each generation.
type Layout = (Vec<Option<usize>>, Vec<usize>);

fn one_by_one(table: &DataTable) -> Result<Layout> {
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

/// Numbers and dates are put in order, and names are taken as they first appear.
fn grouped(column: Column) -> Result<Layout> {
    let keys: Vec<f64> = match column.kind() {
        Kind::Text => column.names()?.codes.into_iter().map(|code| code as f64).collect(),
        _ => column.times()?.values,
    };
    let mut rows: Vec<usize> = (0..keys.len()).collect();
    rows.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    let lengths = rows.chunk_by(|&a, &b| keys[a] == keys[b]).map(<[usize]>::len).collect();
    Ok((rows.into_iter().map(Some).collect(), lengths))
}
