use nalgebra::DMatrix;

use crate::observations::column_major;
use crate::{Block, BlockBuffer, Error, Observations, Result, Table};

/// How well each type does in each environment.
///
/// Read as inference, this is the likelihood of each hypothesis, or the emission density of each state.
#[doc(alias("emission", "utilization", "utilisation", "component density"))]
pub trait Likelihood: Sync {
    /// The number of types.
    fn types(&self) -> usize;

    /// The number of columns that it reads.
    fn columns(&self) -> usize;

    /// The least number of predictors that the observations must have.
    fn predictors(&self) -> usize {
        0
    }

    /// Adds each type's log likelihood of each row to that type's line of `table`. A missing cell adds nothing.
    ///
    /// The block comes from observations that passed [`Self::check`], and `table` has its rows.
    fn add_log_likelihoods(&self, block: &Block, table: &mut Table);

    /// Refuses cells outside the domain, in the columns that start at `first_column`.
    fn check_domain(&self, _data: &Observations, _first_column: usize) -> Result<()> {
        Ok(())
    }

    /// Refuses observations of the wrong width, or with cells outside the domain.
    fn check(&self, data: &Observations) -> Result<()> {
        Error::check_shape("the number of columns", self.columns(), data.columns())?;
        data.check_predictors(self.predictors())?;
        self.check_domain(data, 0)
    }

    /// The log likelihoods of all the observations, as rows × types.
    fn log_likelihoods(&self, data: &Observations) -> Result<DMatrix<f64>> {
        self.check(data)?;
        let mut all = DMatrix::zeros(data.rows(), self.types());
        let (mut buffer, mut table) = (BlockBuffer::new(data), Table::default());
        for rows in crate::parallel::chunks(0..data.rows(), Block::ROWS) {
            table.reshape(self.types(), rows.len());
            table.values_mut().fill(0.0);
            self.add_log_likelihoods(&buffer.load(rows.clone()).0, &mut table);
            for (index, column) in all.as_mut_slice().chunks_mut(data.rows()).enumerate() {
                column[rows.clone()].copy_from_slice(&table.line(index)[..rows.len()]);
            }
        }
        Ok(all)
    }
}

/// A [`Likelihood`] for those who computed their own: each column of the observations is one type's log likelihood.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogLikelihoodTable {
    types: usize,
}

impl LogLikelihoodTable {
    /// The likelihood and its observations, from a row of log likelihoods for each step. `-inf` is allowed.
    pub fn from_rows(rows: &[impl AsRef<[f64]>]) -> Result<(Self, Observations)> {
        let (values, types) = column_major(rows)?;
        Self::from_column_major(values, types)
    }

    /// The same from a matrix of rows × types.
    pub fn from_matrix(matrix: &DMatrix<f64>) -> Result<(Self, Observations)> {
        Self::from_column_major(matrix.as_slice().to_vec(), matrix.ncols())
    }

    fn from_column_major(values: Vec<f64>, types: usize) -> Result<(Self, Observations)> {
        let (likelihood, data) = (Self { types }, Observations::unchecked(values, types)?);
        likelihood.check(&data)?;
        Ok((likelihood, data))
    }
}

impl Likelihood for LogLikelihoodTable {
    fn types(&self) -> usize {
        self.types
    }

    fn columns(&self) -> usize {
        self.types
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        for index in 0..self.types {
            for (sum, value) in table.line_mut(index).iter_mut().zip(block.column(index)) {
                *sum += value;
            }
        }
    }

    fn check_domain(&self, data: &Observations, first_column: usize) -> Result<()> {
        for (column, summary) in
            data.summaries().iter().enumerate().skip(first_column).take(self.types)
        {
            if summary.missing > 0 || summary.max == f64::INFINITY {
                let problem = "holds NaN or inf, which is no log likelihood; a missing step is a row of zeros".into();
                return Err(Error::Column { column, problem });
            }
        }
        Ok(())
    }
}
