//! The rows of data in any scenario: how they are written in place, and which generation meets them.

use std::io;
use std::path::Path;

use evo_analysis::{Emissions, row_weights};
use evo_core::sorting::SortByNumber;
use evo_core::{Likelihood, Observations};
use evo_table::{Column, Kind, Table, TableOptions};
use evo_text::{Monitor, Result, ensure};
use serde_json::Value;

use crate::setting::Setting;

/// The value of the key `rows`.
pub type InlineRows = Vec<Vec<Value>>;

/// Each row has a cell for each column of the emissions, and then for each of `others` that is set.
pub fn inline_table(
    name: &str,
    rows: &[Vec<Value>],
    emissions: &Emissions,
    others: &[Option<&str>],
) -> Result<Table> {
    let header: Vec<&str> =
        emissions.variables.names().chain(others.iter().flatten().copied()).collect();
    let cell = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), String::from);
    let mut text = csv::Writer::from_writer(Vec::new());
    text.write_record(&header).map_err(io::Error::from)?;
    for (index, row) in rows.iter().enumerate() {
        ensure!(
            row.len() == header.len(),
            Invalid,
            "row {index} needs a cell for each of: {}",
            header.join(", ")
        );
        text.write_record(row.iter().map(cell)).map_err(io::Error::from)?;
    }
    let text = text.into_inner().map_err(|error| error.into_error())?;
    Table::parse(name, text, &TableOptions::default(), &Monitor::default())
}

/// The table that `data` names or `rows` holds. `section` is the path of those keys, with its dot.
pub fn table_of(
    section: &str,
    (data, rows): (Option<&Path>, Option<&InlineRows>),
    emissions: &Emissions,
    others: &[Option<&str>],
    setting: &Setting,
) -> Result<Table> {
    match (data, rows) {
        (Some(path), None) => setting.table(path),
        (None, Some(rows)) => {
            let key = format!("{section}rows");
            setting.at(
                &key,
                inline_table(&setting.document.key(&key).to_string(), rows, emissions, others),
            )
        }
        _ => setting.at(
            &format!("{section}data"),
            Err("give either `data`, the path of a table, or its `rows`"),
        ),
    }
}

/// The columns that `emissions` name, checked against their families.
pub fn observations(
    table: &Table,
    emissions: &Emissions,
    weights: Option<&str>,
) -> Result<Observations> {
    let explain = |error| emissions.variables.explain(error, table);
    let data = emissions.variables.read(table)?;
    emissions.family.check(&data).map_err(explain)?;
    match weights {
        Some(name) => data.with_weights(row_weights(table.column(name)?)?).map_err(explain),
        None => Ok(data),
    }
}

/// The rows that share each value of a column: in order of time, or for names in order of appearance.
pub fn rows_by_generation(column: Column) -> Result<Vec<Vec<usize>>> {
    let keys: Vec<f64> = match column.kind() {
        Kind::Text => column.names()?.codes.into_iter().map(|code| code as f64).collect(),
        _ => column.times()?.values,
    };
    let mut rows: Vec<usize> = (0..keys.len()).collect();
    rows.sort_by_number(|&place| keys[place]);
    Ok(rows.chunk_by(|&a, &b| keys[a] == keys[b]).map(<[usize]>::to_vec).collect())
}
