//! Columns in memory, typed exactly as a file's are. Numbers stay numbers, unless they are read as names or dates.

use std::borrow::Cow;
use std::sync::OnceLock;

use evo_text::{Locate, Monitor, Result, ensure, push_csv};

use super::{Column, Table};
use crate::layout::{Header, Places};
use crate::options::TableOptions;
use crate::source::MAX_BYTES;

/// The values of one column.
#[derive(Clone, Debug)]
pub enum Cells {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    /// Names, dates, or anything else that a file's cell may hold. An empty text is a missing value.
    Text {
        /// For each row, the place of its label.
        codes: Vec<usize>,
        /// The texts.
        labels: Vec<String>,
    },
}

impl Cells {
    /// A text for each row.
    pub fn text(rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let labels: Vec<String> = rows.into_iter().map(Into::into).collect();
        Self::Text { codes: (0..labels.len()).collect(), labels }
    }

    fn rows(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Text { codes, .. } => codes.len(),
        }
    }

    /// Each label as a file would have it, on one line.
    fn written_labels(&self) -> Vec<Vec<u8>> {
        let Self::Text { labels, .. } = self else { return Vec::new() };
        let written = |label: &String| {
            let mut bytes = if label.trim().is_empty() { b"\"\"".into() } else { Vec::new() };
            if bytes.is_empty() {
                push_csv(&label.replace('\n', "\\u{a}"), &mut bytes);
            }
            bytes
        };
        labels.iter().map(written).collect()
    }
}

/// A column of numbers, for which the grid has only a placeholder.
pub(super) struct Held {
    pub values: Vec<f64>,
    /// The cells end to end, and their bounds.
    written: OnceLock<(Vec<u8>, Vec<u32>)>,
}

impl Held {
    pub fn cell(&self, place: usize) -> Cow<'static, str> {
        match self.values[place] {
            value if value.is_nan() => "".into(),
            value if value.fract() == 0.0 && value.abs() < 1e19 => (value + 0.0).to_string().into(),
            value => format!("{value:?}").into(),
        }
    }

    pub fn written(&self) -> (&[u8], Places<'_>) {
        let (text, bounds) = self.written.get_or_init(|| {
            let (mut text, mut bounds) = (Vec::new(), vec![0]);
            for place in 0..self.values.len() {
                text.extend(self.cell(place).bytes());
                bounds.push(text.len() as u32);
            }
            (text, bounds)
        });
        (text, Places::between(bounds))
    }
}

impl<'a> Column<'a> {
    /// A cell of a column that was given as numbers. A file has no such column.
    pub fn held_number(&self, row: usize) -> Option<f64> {
        Some(self.held()?.values[self.table.grid_row(row)])
    }

    pub(super) fn held(&self) -> Option<&'a Held> {
        self.table.held.get(self.index)?.as_ref()
    }
}

impl Table {
    /// A table of named columns. Messages call it `name`, and its first row line 2, as below a header.
    pub fn from_columns(
        name: &str,
        columns: Vec<(String, Cells)>,
        options: &TableOptions,
        monitor: &Monitor,
    ) -> Result<Self> {
        let rows = columns.first().map_or(0, |(_, cells)| cells.rows());
        ensure!(rows > 0, Invalid, "{name} has no rows of data");
        for (column, cells) in &columns {
            let what = format!("the rows of column `{column}`");
            evo_core::Error::check_shape(&what, rows, cells.rows()).at(name)?;
        }
        let (names, columns): (Vec<String>, Vec<Cells>) = columns.into_iter().unzip();
        let text = grid_text(&columns, rows).at(name)?;
        let names = names.iter().map(|name| crate::cell::text(name.as_bytes()).into()).collect();
        let header =
            Header { names: Some(names), width: columns.len(), body: 1, notes: Vec::new() };
        let hold = |cells| match cells {
            Cells::Numbers(values) => Some(Held { values, written: OnceLock::new() }),
            Cells::Text { .. } => None,
        };
        Self::new(
            name,
            text,
            b',',
            header,
            columns.into_iter().map(hold).collect(),
            options,
            monitor,
        )
    }
}

fn grid_text(columns: &[Cells], rows: usize) -> Result<Vec<u8>> {
    let labels: Vec<_> = columns.iter().map(Cells::written_labels).collect();
    let mut text = Vec::new();
    for row in 0..rows {
        for (index, (cells, labels)) in columns.iter().zip(&labels).enumerate() {
            text.push(if index == 0 { b'\n' } else { b',' });
            match cells {
                Cells::Numbers(_) => text.push(b'0'),
                Cells::Text { codes, .. } => {
                    text.extend(labels.get(codes[row]).ok_or("a code has no label")?)
                }
            }
        }
        ensure!(text.len() <= MAX_BYTES, Limit, "its text passes the limit of {MAX_BYTES} bytes");
    }
    text.push(b'\n');
    Ok(text)
}
