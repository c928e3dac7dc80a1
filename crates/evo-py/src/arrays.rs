//! A numpy array as observations, in one copy, whatever its order.

use evo_core::{Observations, Result, parallel};
use numpy::PyReadonlyArray2;
use numpy::ndarray::{ArrayView2, ArrayViewMut2, Axis};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::threads::Threads;

/// The cells that one thread copies at a time. They stay in its cache from column to column.
const CELLS_IN_A_RUN: usize = 1 << 14;
/// To wake a thread takes longer than to copy so many cells.
const FEW_CELLS: usize = 1 << 12;
/// Each column's part of a run is at least a few cache lines.
const FEWEST_ROWS_IN_A_RUN: usize = 64;

#[derive(FromPyObject)]
pub enum Rows<'py> {
    Doubles(PyReadonlyArray2<'py, f64>),
    Whole(PyReadonlyArray2<'py, i64>),
    Singles(PyReadonlyArray2<'py, f32>),
}

impl Rows<'_> {
    pub fn observations(&self, py: Python) -> PyResult<Result<Observations>> {
        match self {
            Self::Doubles(rows) => copy(py, rows.as_array(), |value| value),
            Self::Whole(rows) => copy(py, rows.as_array(), |value| value as f64),
            Self::Singles(rows) => copy(py, rows.as_array(), f64::from),
        }
    }
}

fn copy<T: Copy + Sync>(
    py: Python,
    rows: ArrayView2<T>,
    widen: impl Fn(T) -> f64 + Sync,
) -> PyResult<Result<Observations>> {
    let copy = || Observations::from_column_major(column_major(rows, &widen), rows.ncols());
    Ok(if rows.len() <= FEW_CELLS {
        let values = rows.t().iter().map(|&value| widen(value)).collect();
        Observations::from_column_major(values, rows.ncols())
    } else {
        Threads::take(py, None)?.briefly(py, copy)
    })
}

fn column_major<T: Copy + Sync>(rows: ArrayView2<T>, widen: impl Fn(T) -> f64 + Sync) -> Vec<f64> {
    if let Some(values) = rows.reversed_axes().to_slice() {
        return values.par_iter().map(|&value| widen(value)).collect();
    }
    let mut values = vec![0.0; rows.len()];
    if let Ok(mut columns) = ArrayViewMut2::from_shape((rows.ncols(), rows.nrows()), &mut values) {
        let run = (CELLS_IN_A_RUN / rows.ncols()).max(FEWEST_ROWS_IN_A_RUN);
        let runs =
            columns.axis_chunks_iter_mut(Axis(1), run).zip(rows.axis_chunks_iter(Axis(0), run));
        parallel::for_each(runs, |(mut to, from)| {
            for (mut to, from) in to.rows_mut().into_iter().zip(from.columns()) {
                to.zip_mut_with(&from, |to, &from| *to = widen(from));
            }
        });
    }
    values
}
