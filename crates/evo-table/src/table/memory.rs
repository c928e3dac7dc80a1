//! Columns in memory. They are written out as text, so that they are typed exactly as a file's are.

use std::io::Write;

use evo_text::{Locate, Monitor, Result, ensure, push_csv};

use super::Table;
use crate::layout::Header;
use crate::options::TableOptions;
use crate::source::MAX_BYTES;

/// The values of one column.
#[derive(Clone, Copy)]
pub enum Cells<'a> {
    /// NaN is a missing value.
    Numbers(&'a [f64]),
    /// Names, dates, or anything else that a file's cell may hold. An empty text is a missing value.
    Text(&'a [&'a str]),
}

impl Table {
    /// A table of named columns. Messages call it `name`, and its first row line 2, as below a header.
    pub fn from_columns(
        name: &str,
        columns: &[(&str, Cells)],
        options: &TableOptions,
        monitor: &Monitor,
    ) -> Result<Self> {
        let length = |(_, cells): &(&str, Cells)| match cells {
            Cells::Numbers(values) => values.len(),
            Cells::Text(values) => values.len(),
        };
        let rows = columns.first().map_or(0, length);
        ensure!(rows > 0, Invalid, "{name} has no rows of data");
        for column in columns {
            let what = format!("the rows of column `{}`", column.0);
            evo_core::Error::check_shape(&what, rows, length(column)).at(name)?;
        }
        let mut text = vec![b'\n'];
        for row in 0..rows {
            for (index, (_, cells)) in (1..).zip(columns) {
                match cells {
                    Cells::Numbers(values) if values[row].fract() == 0.0 => {
                        write!(text, "{}", values[row])?
                    }
                    Cells::Numbers(values) => write!(text, "{:?}", values[row])?,
                    Cells::Text(values) if values[row].is_empty() => text.extend(b"\"\""),
                    Cells::Text(values) => push_csv(values[row], &mut text),
                }
                text.push(if index == columns.len() { b'\n' } else { b',' });
            }
            ensure!(
                text.len() <= MAX_BYTES,
                Limit,
                "{name} is larger than the limit of {MAX_BYTES} bytes of text"
            );
        }
        let names = Some(
            columns.iter().map(|(name, _)| crate::cell::text(name.as_bytes()).into()).collect(),
        );
        let header = Header { names, width: columns.len(), body: 1, notes: Vec::new() };
        Self::new(name, text, b',', header, options, monitor)
    }
}
