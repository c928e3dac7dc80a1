use std::ops::Range;

use nalgebra::DMatrix;

use crate::{ColumnSummary, Error, Result};

/// The environments that a population meets, one to a row, in one or many sequences.
///
/// Read as inference, these are the data. NaN is a missing cell, and a symbol is its index. All sequences
/// share one buffer, column after column.
#[doc(alias("data", "environment", "resources", "sequences"))]
#[derive(Clone, Debug)]
pub struct Observations {
    values: Vec<f64>,
    summaries: Vec<ColumnSummary>,
    ends: Vec<usize>,
    weights: Option<Vec<f64>>,
    predictors: Vec<Vec<f64>>,
    /// In order, and none is the first of its sequence.
    unknown_steps: Vec<usize>,
}

impl Observations {
    /// One sequence with one column.
    pub fn from_series(values: impl Into<Vec<f64>>) -> Result<Self> {
        Self::from_column_major(values.into(), 1)
    }

    /// One sequence, from a slice for each column.
    pub fn from_columns(columns: &[impl AsRef<[f64]>]) -> Result<Self> {
        let rows = columns.first().map_or(0, |column| column.as_ref().len());
        let mut values = Vec::with_capacity(rows * columns.len());
        for column in columns {
            Error::check_shape("the length of each column", rows, column.as_ref().len())?;
            values.extend_from_slice(column.as_ref());
        }
        Self::from_column_major(values, columns.len())
    }

    /// One sequence, from a slice for each row.
    pub fn from_rows(rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let (values, columns) = column_major(rows)?;
        Self::from_column_major(values, columns)
    }

    /// One sequence, from a matrix with a row for each observation.
    pub fn from_matrix(matrix: &DMatrix<f64>) -> Result<Self> {
        Self::from_column_major(matrix.as_slice().to_vec(), matrix.ncols())
    }

    /// One sequence, from columns that lie end to end. Nothing is copied.
    pub fn from_column_major(values: Vec<f64>, columns: usize) -> Result<Self> {
        let data = Self::unchecked(values, columns)?;
        for (column, summary) in data.summaries.iter().enumerate() {
            if summary.min == f64::NEG_INFINITY || summary.max == f64::INFINITY {
                data.check_cells(column, "finite or missing", f64::is_finite)?;
            }
        }
        Ok(data)
    }

    pub(crate) fn unchecked(values: Vec<f64>, columns: usize) -> Result<Self> {
        Error::check_size("rows", values.len(), usize::MAX)?;
        Error::check_size("columns", columns, usize::MAX)?;
        let rows = values.len().div_ceil(columns);
        Error::check_shape("the number of cells", rows * columns, values.len())?;
        let summaries = ColumnSummary::of_columns(&values, rows);
        Ok(Self {
            values,
            summaries,
            ends: vec![rows],
            weights: None,
            predictors: Vec::new(),
            unknown_steps: Vec::new(),
        })
    }

    /// Splits the rows into independent sequences of these lengths.
    pub fn with_lengths(mut self, lengths: &[usize]) -> Result<Self> {
        if let Some(index) = lengths.iter().position(|&length| length == 0) {
            return Err(Error::empty(format!("rows in sequence {index}")));
        }
        let mut end = 0usize;
        let mut ends = Vec::with_capacity(lengths.len());
        for &length in lengths {
            end = end.saturating_add(length);
            ends.push(end);
        }
        Error::check_shape("the total length of the sequences", self.rows(), end)?;
        self.ends = ends;
        let rows = std::mem::take(&mut self.unknown_steps);
        self.with_unknown_steps(rows)
    }

    /// Makes each row count this many times.
    pub fn with_weights(mut self, weights: impl Into<Vec<f64>>) -> Result<Self> {
        let weights = weights.into();
        Error::check_shape("the number of weights", self.rows(), weights.len())?;
        Error::check_non_negative("the weight of row", &weights)?;
        Error::check_positive("the sum of the weights", &[weights.iter().sum()])?;
        self.weights = Some(weights);
        Ok(self)
    }

    /// Other columns for the same rows, which keep their sequences, weights and predictors.
    pub fn with_columns(&self, columns: &[impl AsRef<[f64]>]) -> Result<Self> {
        let data = Self::from_columns(columns)?;
        Error::check_shape("the length of each column", self.rows(), data.rows())?;
        Ok(Self {
            ends: self.ends.clone(),
            weights: self.weights.clone(),
            predictors: self.predictors.clone(),
            unknown_steps: self.unknown_steps.clone(),
            ..data
        })
    }

    /// Sets the predictors: numbers for each row on which a model may depend, and which it does not explain.
    ///
    /// None may be missing. To condition on a row that lacks one, make its own cells missing and give any number.
    #[doc(alias("covariates", "inputs", "exog"))]
    pub fn with_predictors(mut self, predictors: Vec<Vec<f64>>) -> Result<Self> {
        for (index, values) in predictors.iter().enumerate() {
            Error::check_shape("the length of each predictor", self.rows(), values.len())?;
            Error::check_finite(&format!("predictor {index} in row"), values)?;
        }
        self.predictors = predictors;
        Ok(self)
    }

    /// Marks the rows at which the predictors of a chain's transitions are missing, whatever numbers stand there.
    ///
    /// The transitions into those rows are the mean of those into all others.
    pub fn with_unknown_steps(mut self, mut rows: Vec<usize>) -> Result<Self> {
        rows.sort_unstable();
        rows.dedup();
        rows.last().map_or(Ok(()), |&last| Error::check_index("the row", last, self.rows()))?;
        rows.retain(|row| *row > 0 && self.ends.binary_search(row).is_err());
        self.unknown_steps = rows;
        Ok(self)
    }

    /// The rows of [`Self::with_unknown_steps`] in this range, in order.
    pub fn unknown_steps(&self, rows: Range<usize>) -> &[usize] {
        let later =
            &self.unknown_steps[self.unknown_steps.partition_point(|&row| row < rows.start)..];
        &later[..later.partition_point(|&row| row < rows.end)]
    }

    /// Adds the `lags` rows before as predictors: every column one step before, then two, and so on.
    ///
    /// The first `lags` rows of each sequence are dropped. A row after a missing cell is made missing.
    #[doc(alias = "autoregression")]
    pub fn with_lags(&self, lags: usize) -> Result<Self> {
        let long = self.sequences().filter(|rows| rows.len() > lags);
        let before = |steps: usize| {
            let runs = long.clone().map(|rows| rows.start + lags - steps..rows.end - steps);
            self.subsample(&runs.collect::<Vec<_>>())
        };
        let mut data = before(0)?;
        let rows = data.rows();
        for steps in 1..=lags {
            for lagged in before(steps)?.values.chunks_mut(rows) {
                let present = lagged.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
                for (row, cell) in lagged.iter_mut().enumerate().filter(|(_, cell)| cell.is_nan()) {
                    *cell = present;
                    data.values[row..].iter_mut().step_by(rows).for_each(|own| *own = f64::NAN);
                }
                data.predictors.push(lagged.to_vec());
            }
        }
        data.summaries = ColumnSummary::of_columns(&data.values, rows);
        Ok(data)
    }

    /// The number of predictors.
    pub fn predictors(&self) -> usize {
        self.predictors.len()
    }

    /// One predictor, which is empty if there is no such predictor.
    pub fn predictor(&self, index: usize) -> &[f64] {
        self.predictors.get(index).map_or(&[], Vec::as_slice)
    }

    /// All predictors of one row.
    pub fn predictors_of(&self, row: usize) -> Vec<f64> {
        self.predictors.iter().filter_map(|values| values.get(row)).copied().collect()
    }

    /// Fails unless there are at least this many predictors.
    pub fn check_predictors(&self, needed: usize) -> Result<()> {
        Error::check_shape(
            "the number of predictors",
            needed.max(self.predictors()),
            self.predictors(),
        )
    }

    /// The number of rows, in all sequences together. It is at least 1.
    pub fn rows(&self) -> usize {
        self.ends[self.ends.len() - 1]
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.summaries.len()
    }

    /// One column, which is empty if there is no such column.
    pub fn column(&self, index: usize) -> &[f64] {
        if index < self.columns() {
            &self.values[index * self.rows()..][..self.rows()]
        } else {
            &[]
        }
    }

    /// A summary of each column.
    pub fn summaries(&self) -> &[ColumnSummary] {
        &self.summaries
    }

    /// The row after the last of each sequence.
    pub fn ends(&self) -> &[usize] {
        &self.ends
    }

    /// The rows of each sequence.
    pub fn sequences(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + '_ {
        (0..self.ends.len()).map(|index| {
            index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
        })
    }

    /// The weight of each row, if they were given.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The weight of one row.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights().and_then(|weights| weights.get(row)).copied().unwrap_or(1.0)
    }

    /// The total weight of the rows that are not wholly missing: the sample size in BIC.
    pub fn sample_size(&self) -> f64 {
        if self.weights.is_none() && self.summaries.iter().any(|summary| summary.missing == 0) {
            return self.rows() as f64;
        }
        let observed = |&row: &usize| {
            self.values[row..].iter().step_by(self.rows()).any(|value| !value.is_nan())
        };
        (0..self.rows()).filter(observed).map(|row| self.weight(row)).sum()
    }

    /// A copy of these runs of rows, each as a sequence of its own.
    pub fn subsample(&self, runs: &[Range<usize>]) -> Result<Self> {
        if let Some(run) = runs.iter().find(|run| run.start > run.end || run.end > self.rows()) {
            return Err(Error::value(
                "the end of a run of rows",
                run.end as f64,
                "within the observations",
            ));
        }
        let copy = |column: &[f64]| {
            runs.iter().flat_map(|run| &column[run.clone()]).copied().collect::<Vec<f64>>()
        };
        let lengths: Vec<usize> = runs.iter().map(Range::len).collect();
        let data = Self::unchecked(
            self.values.chunks(self.rows()).flat_map(copy).collect(),
            self.columns(),
        )?;
        let predictors = self.predictors.iter().map(|values| copy(values)).collect();
        let data = Self { predictors, ..data.with_lengths(&lengths)? };
        let unknown = runs.iter().zip(data.sequences()).flat_map(|(run, new)| {
            self.unknown_steps(run.clone()).iter().map(move |row| row - run.start + new.start)
        });
        let unknown = unknown.collect();
        let data = data.with_unknown_steps(unknown)?;
        match self.weights() {
            Some(weights) => data.with_weights(copy(weights)),
            None => Ok(data),
        }
    }

    /// [`Self::check_cells`] for whole numbers from 0 to `most`.
    pub fn check_whole(&self, column: usize, most: f64, requirement: &str) -> Result<()> {
        if self
            .summaries
            .get(column)
            .is_some_and(|all| all.whole && all.min >= 0.0 && all.max <= most)
        {
            return Ok(());
        }
        self.check_cells(column, requirement, |x| x.fract() == 0.0 && (0.0..=most).contains(&x))
    }

    /// Fails with [`Error::Cell`] at the first cell of a column that is present and not `valid`.
    pub fn check_cells(
        &self,
        column: usize,
        requirement: &str,
        valid: impl Fn(f64) -> bool,
    ) -> Result<()> {
        let values = self.column(column);
        match values.iter().position(|&value| !value.is_nan() && !valid(value)) {
            Some(row) => Err(Error::Cell {
                row,
                column,
                value: values[row],
                requirement: requirement.into(),
            }),
            None => Ok(()),
        }
    }
}

pub(crate) fn column_major(rows: &[impl AsRef<[f64]>]) -> Result<(Vec<f64>, usize)> {
    let columns = rows.first().map_or(0, |row| row.as_ref().len());
    rows.iter().try_for_each(|row| {
        Error::check_shape("the length of each row", columns, row.as_ref().len())
    })?;
    Ok((
        (0..columns).flat_map(|column| rows.iter().map(move |row| row.as_ref()[column])).collect(),
        columns,
    ))
}
