use std::ops::Index;

use evo_core::{Error, Result};
use nalgebra::DMatrix;

/// A distribution over the types at each row, in one buffer. `distributions[row][type]` reads an entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Distributions {
    values: Vec<f64>,
    types: usize,
}

impl Distributions {
    /// The most entries in one table: 4 GB.
    pub const MAX_ENTRIES: usize = 500_000_000;

    /// Zeros for `fill` to overwrite, row after row.
    pub fn filled(
        rows: usize,
        types: usize,
        fill: impl FnOnce(&mut [f64]) -> Result<()>,
    ) -> Result<Self> {
        Error::check_size(
            "probabilities (rows × types)",
            rows.saturating_mul(types),
            Self::MAX_ENTRIES,
        )?;
        let mut values = vec![0.0; rows * types];
        fill(&mut values)?;
        Ok(Self { values, types })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.len() / self.types
    }

    /// The number of types.
    pub fn types(&self) -> usize {
        self.types
    }

    /// Each row's distribution.
    pub fn iter(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.types)
    }

    /// All entries, row after row.
    pub fn as_slice(&self) -> &[f64] {
        &self.values
    }

    /// The same, without a copy.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// Each row's most probable type, and the first of them in a tie.
    pub fn modes(&self) -> Vec<usize> {
        let mode = |row: &[f64]| {
            (1..row.len()).fold(0, |best, index| if row[index] > row[best] { index } else { best })
        };
        self.iter().map(mode).collect()
    }

    /// The same entries as rows × types, for nalgebra.
    pub fn to_matrix(&self) -> DMatrix<f64> {
        DMatrix::from_row_slice(self.rows(), self.types, &self.values)
    }
}

impl Index<usize> for Distributions {
    type Output = [f64];

    fn index(&self, row: usize) -> &[f64] {
        &self.values[row * self.types..][..self.types]
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Distributions {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
