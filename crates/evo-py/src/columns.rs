//! The columns of a frame, on their way in and out.

use std::collections::HashMap;

use evo_table::Cells;
use evo_text::{Result, unescape_csv};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::errors::raised;

/// A column from Python. Text is a code for each row, which is negative where it is missing, and the labels.
#[derive(FromPyObject)]
pub enum Given<'py> {
    Doubles(PyReadonlyArray1<'py, f64>),
    Singles(PyReadonlyArray1<'py, f32>),
    Text(PyReadonlyArray1<'py, i64>, Vec<String>),
}

impl From<Given<'_>> for Cells {
    fn from(given: Given) -> Self {
        match given {
            Given::Doubles(values) => Self::Numbers(values.as_array().to_vec()),
            Given::Singles(values) => {
                // Its file would say 0.1, and not 0.10000000149.
                let as_written = |value: &f32| value.to_string().parse().unwrap_or(f64::NAN);
                Self::Numbers(values.as_array().iter().map(as_written).collect())
            }
            Given::Text(codes, mut labels) => {
                let place = |&code: &i64| usize::try_from(code).unwrap_or(labels.len());
                let codes = codes.as_array().iter().map(place).collect();
                labels.push(String::new());
                Self::Text { codes, labels }
            }
        }
    }
}

/// A column of a result, in the narrowest form that loses nothing.
enum Typed {
    Whole(Vec<i64>),
    Numbers(Vec<f64>),
    Text(Vec<usize>, Vec<String>),
}

impl Typed {
    fn of<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let number = |cell: &str| match cell {
            "" | "NA" => Some(f64::NAN),
            _ => cell.parse().ok().filter(|_| !is_padded(cell)),
        };
        let whole = |cell: &str| cell.parse().ok().filter(|_| !is_padded(cell));
        if let Some(values) = cells.clone().map(whole).collect() {
            return Self::Whole(values);
        }
        if let Some(values) = cells.clone().map(number).collect() {
            return Self::Numbers(values);
        }
        let (mut known, mut labels) = (HashMap::new(), Vec::new());
        let code = |cell| {
            *known.entry(cell).or_insert_with(|| {
                labels.push(unescape_csv(cell));
                labels.len() - 1
            })
        };
        Self::Text(cells.map(code).collect(), labels)
    }
}

/// `007` is a name.
fn is_padded(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..])
}

fn typed_columns(text: &[u8], skipped: usize) -> Result<Vec<(String, Typed)>, csv::Error> {
    let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(text);
    let names: Vec<String> = reader.headers()?.iter().skip(skipped).map(unescape_csv).collect();
    let mut columns = vec![csv::StringRecord::new(); names.len()];
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record)? {
        let cells = record.iter().skip(skipped);
        columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push_field(cell));
    }
    Ok(names.into_iter().zip(columns.into_iter().map(|cells| Typed::of(cells.iter()))).collect())
}

/// The columns of CSV that evo wrote, less the first few.
#[pyfunction]
pub fn read_csv<'py>(
    py: Python<'py>,
    text: &[u8],
    skipped: usize,
) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
    let columns = py.detach(|| typed_columns(text, skipped));
    let hand_over = |(name, column)| {
        let column = match column {
            Typed::Whole(values) => values.into_pyarray(py).into_any(),
            Typed::Numbers(values) => values.into_pyarray(py).into_any(),
            Typed::Text(codes, labels) => (codes.into_pyarray(py), labels).into_bound_py_any(py)?,
        };
        Ok((name, column))
    };
    columns.map_err(|error| raised(error.to_string()))?.into_iter().map(hand_over).collect()
}
