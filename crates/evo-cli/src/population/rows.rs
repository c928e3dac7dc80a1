//! The rows of data in any scenario: how they are written in place, and which generation meets them.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::input::{Column, DataTable, Kind};
use crate::latent::Emissions;

/// The value of the key `rows`.
pub type InlineRows = Vec<Vec<Value>>;

/// Each row has a cell for each column of the emissions, and then for each of `others` that is set.
pub fn inline_table(
    name: &str,
    rows: &[Vec<Value>],
    emissions: &Emissions,
    others: &[Option<&str>],
) -> Result<DataTable> {
    let header: Vec<&str> =
        emissions.variables.names().chain(others.iter().flatten().copied()).collect();
    let mut text = csv::Writer::from_writer(Vec::new());
    text.write_record(&header)?;
    for (index, row) in rows.iter().enumerate() {
        ensure!(
            row.len() == header.len(),
            "row {index} needs a cell for each of: {}",
            header.join(", ")
        );
        text.write_record(
            row.iter().map(|cell| cell.as_str().map_or_else(|| cell.to_string(), String::from)),
        )?;
    }
    DataTable::embedded(name, &String::from_utf8(text.into_inner()?)?)
}

/// The rows that share each value of a column: in order of time, or for names in order of appearance.
pub fn rows_by_generation(column: Column) -> Result<Vec<Vec<usize>>> {
    let keys: Vec<f64> = match column.kind() {
        Kind::Text => column.names()?.codes.into_iter().map(|code| code as f64).collect(),
        _ => column.times()?.values,
    };
    let mut rows: Vec<usize> = (0..keys.len()).collect();
    rows.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    Ok(rows.chunk_by(|&a, &b| keys[a] == keys[b]).map(<[usize]>::to_vec).collect())
}
