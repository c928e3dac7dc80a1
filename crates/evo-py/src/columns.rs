//! The columns of a frame, on their way in and out.

use evo_report::Values;
use evo_table::Cells;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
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

/// How many objects [`repeats`] remembers. A prime, since addresses are evenly spaced.
const REMEMBERED: usize = 16_381;

/// Some rows that hold all the objects, and for each row the place of its object among those.
///
/// A column of text mostly repeats a few objects, and their addresses compare ten times faster than their texts.
#[pyfunction]
pub fn repeats<'py>(objects: PyReadonlyArray1<'py, Py<PyAny>>) -> [Bound<'py, PyArray1<i64>>; 2] {
    let (mut rows, mut seen) = (Vec::new(), vec![(0, 0); REMEMBERED]);
    let place = |(row, object): (i64, &Py<PyAny>)| {
        let address = object.as_ptr().addr();
        let known = &mut seen[address % REMEMBERED];
        if known.0 != address {
            *known = (address, rows.len() as i64);
            rows.push(row);
        }
        known.1
    };
    let places = (0..).zip(objects.as_array()).map(place).collect();
    [rows, places].map(|values: Vec<i64>| values.into_pyarray(objects.py()))
}

/// The named columns of a result, on their way to Python.
pub struct Frame(pub Vec<(String, Values)>);

impl<'py> IntoPyObject<'py> for Frame {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let hand_over = |(name, column)| {
            let column = match column {
                Values::Whole(values) => values.into_pyarray(py).into_any(),
                Values::Numbers(values) => values.into_pyarray(py).into_any(),
                Values::Text(codes, labels) => {
                    (codes.into_pyarray(py), labels).into_bound_py_any(py)?
                }
            };
            Ok((name, column))
        };
        self.0.into_iter().map(hand_over).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
    }
}

/// The columns of an example's CSV.
#[pyfunction]
pub fn read_csv(text: &[u8]) -> PyResult<Frame> {
    let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(text);
    let refused = |error: csv::Error| raised(error.to_string());
    let rows: Vec<_> = reader.records().collect::<Result<_, _>>().map_err(refused)?;
    let column = |(index, name): (usize, &str)| {
        (name.into(), Values::of(rows.iter().map(|row| &row[index])))
    };
    Ok(Frame(reader.headers().map_err(refused)?.iter().enumerate().map(column).collect()))
}
