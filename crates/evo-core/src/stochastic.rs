use std::ops::Index;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use nalgebra::DMatrix;

use crate::random::Random;
use crate::simd::{add_rows, dot_in_lanes};
use crate::{Error, Mutation, Result, Simplex};

/// A matrix whose every row is a [`Simplex`]: row = from (parent), column = to (offspring).
///
/// A square one is a [`Mutation`], once [`Self::check_square`] has passed. `matrix[from][to]` reads an entry.
#[doc(alias("transition matrix", "mutation matrix"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<Vec<f64>>")
)]
pub struct StochasticMatrix(Arc<[Simplex]>);

impl StochasticMatrix {
    /// Takes rows that each sum to 1, in the sense of [`Simplex::new`].
    pub fn new(rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let simplex = |(index, row): (usize, &[f64])| {
            Simplex::new(row).map_err(|error| match error {
                Error::Value { what, value, requirement } => {
                    Error::value(format!("in row {index}, {what}"), value, requirement)
                }
                other => other,
            })
        };
        Self::from_simplices(
            rows.iter().map(AsRef::as_ref).enumerate().map(simplex).collect::<Result<_>>()?,
        )
    }

    /// Takes the rows of a matrix.
    pub fn from_matrix(matrix: &DMatrix<f64>) -> Result<Self> {
        Self::new(
            &matrix.row_iter().map(|row| row.iter().copied().collect()).collect::<Vec<Vec<f64>>>(),
        )
    }

    /// Stacks rows of equal length.
    pub fn from_simplices(rows: Vec<Simplex>) -> Result<Self> {
        let width = rows.first().ok_or_else(|| Error::empty("rows in the matrix"))?.len();
        rows.iter()
            .try_for_each(|row| Error::check_shape("the length of each row", width, row.len()))?;
        Ok(Self(rows.into()))
    }

    /// Faithful copying: no mutation.
    pub fn identity(types: usize) -> Result<Self> {
        Self::from_simplices(
            (0..types).map(|index| Simplex::pure(types, index)).collect::<Result<_>>()?,
        )
    }

    /// The rows.
    pub fn rows(&self) -> &[Simplex] {
        &self.0
    }

    /// The length of each row.
    pub fn columns(&self) -> usize {
        self.0[0].len()
    }

    /// The same entries, for nalgebra.
    pub fn to_matrix(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.0.len(), self.columns(), |from, to| self[from][to])
    }

    /// Fails unless there are as many rows as columns.
    pub fn check_square(&self) -> Result<()> {
        Error::check_shape("the number of rows in a square matrix", self.columns(), self.0.len())
    }
}

impl Index<usize> for StochasticMatrix {
    type Output = Simplex;

    fn index(&self, from: usize) -> &Simplex {
        &self.0[from]
    }
}

impl TryFrom<Vec<Vec<f64>>> for StochasticMatrix {
    type Error = Error;

    fn try_from(rows: Vec<Vec<f64>>) -> Result<Self> {
        Self::new(&rows)
    }
}

impl Mutation for StochasticMatrix {
    /// A matrix that is not square has no types, so every population refuses it.
    fn types(&self) -> usize {
        if self.0.len() == self.columns() { self.0.len() } else { 0 }
    }

    fn offspring(&self, abundances: &mut [f64]) {
        let parents = abundances.to_vec();
        abundances.fill(0.0);
        add_rows(abundances, parents.into_iter().zip(self.0.iter().map(|row| &row[..])));
    }

    fn mutant(&self, parent: usize, rng: &mut Random) -> usize {
        self.0.get(parent).map_or(parent, |row| row.sample(rng))
    }

    fn expectation(&self, values: &mut [f64]) {
        let children = values.to_vec();
        dispatch!(Level::new(), simd => for (value, row) in values.iter_mut().zip(self.rows()) {
            *value = dot_in_lanes(simd, row, &children);
        });
    }
}
