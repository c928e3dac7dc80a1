//! The terms of a regression, and their products, summed block by block.

use std::ops::Range;

use evo_core::{Block, Error, Result, Table, parallel};
use nalgebra::{DMatrix, DMatrixView};

use super::GradientOptions;
use super::column::{Column, Scaled};
use super::units::Units;

/// A column that has a gradient.
pub(super) struct Term<'a> {
    pub column: Column<'a>,
    pub name: String,
    /// What its slope is divided by to give the gradient in the traits' own units.
    pub unit: f64,
}

/// How the rows came to be in the table.
pub(super) struct Sampling<'a> {
    /// These sum to 1.
    pub shares: &'a [f64],
    pub size: f64,
    /// Whether a row stands for `size` × its share of independent individuals, and not for one of that weight.
    pub counted: bool,
    /// Those numbers, unless all are 1.
    pub counts: Option<&'a [f64]>,
    pub clusters: Option<&'a Units>,
}

impl Sampling<'_> {
    /// The weight of one individual in a row.
    pub fn weight_of_one(&self, row: usize) -> f64 {
        if self.counted { self.size.recip() } else { self.shares[row] }
    }
}

/// The columns are the controls, the traits, the pairs, and last relative fitness less 1.
pub(super) struct Design<'a> {
    /// What is held constant. The first is the intercept.
    pub controls: Vec<Column<'a>>,
    pub traits: Vec<Term<'a>>,
    pub pairs: Vec<Term<'a>>,
    pub fitness: Scaled<'a>,
    /// Units that each have an intercept. Taking their means out of every column costs no column for each.
    pub absorbed: Option<&'a Units>,
    pub sampling: Sampling<'a>,
}

/// The total weight of each absorbed unit, and each column's mean there.
#[derive(Default)]
pub(super) struct UnitMeans {
    pub totals: Vec<f64>,
    means: Vec<Vec<f64>>,
}

impl<'a> Design<'a> {
    pub fn terms(&self) -> impl Iterator<Item = &Term<'a>> {
        self.traits.iter().chain(&self.pairs)
    }

    /// The term in a column that is no control.
    pub fn term(&self, column: usize) -> &Term<'a> {
        let index = column - self.controls.len();
        self.traits.get(index).unwrap_or_else(|| &self.pairs[index - self.traits.len()])
    }

    /// The number of columns before that of fitness.
    pub fn predictors(&self) -> usize {
        self.controls.len() + self.traits.len() + self.pairs.len()
    }

    fn columns(&self) -> impl Iterator<Item = Column<'a>> {
        let terms = self.terms().map(|term| term.column);
        self.controls.iter().copied().chain(terms).chain([Column::Numbers(self.fitness)])
    }

    pub fn check_size(&self) -> Result<()> {
        let groupings = [self.absorbed, self.sampling.clusters].into_iter().flatten();
        let units = groupings.map(|units| units.count).max().unwrap_or(1);
        let sums = units.saturating_mul(self.predictors());
        Error::check_size("sums (groups × terms)", sums, GradientOptions::MAX_SUMS)
    }

    pub fn unit_means(&self, weights: &[f64]) -> UnitMeans {
        let Some(units) = self.absorbed else { return UnitMeans::default() };
        let totals = units.totals(weights);
        let means = parallel::map(self.columns(), |column| column.means(units, weights, &totals));
        UnitMeans { totals, means }
    }

    /// The rows in a few runs, which depend on the data alone.
    pub fn parts(&self) -> impl Iterator<Item = Range<usize>> {
        const MOST_PARTS: usize = 16;
        let rows = self.sampling.shares.len();
        parallel::chunks(0..rows, rows.div_ceil(MOST_PARTS).max(32 * Block::ROWS))
    }

    /// The weighted sum of the product of each two columns.
    pub fn products(&self, weights: &[f64], means: &UnitMeans) -> DMatrix<f64> {
        let size = self.predictors() + 1;
        let parts = parallel::map(self.parts(), |part| {
            let mut sums = DMatrix::zeros(size, size);
            let mut roots = Vec::new();
            self.for_each_block(part, means, |rows, table| {
                roots.clear();
                roots.extend(weights[rows].iter().map(|weight| weight.sqrt()));
                roots.resize(table.rows(), 0.0);
                for line in 0..size {
                    let cells = table.line_mut(line).iter_mut();
                    cells.zip(&roots).for_each(|(cell, root)| *cell *= root);
                }
                table.add_lower_products(table.rows(), sums.as_mut_slice());
            });
            sums
        });
        let mut sums =
            parts.into_iter().fold(DMatrix::zeros(size, size), |total, part| total + part);
        sums.fill_lower_triangle_with_upper_triangle();
        sums
    }

    /// Visits blocks of rows, each as a table with a line for each column.
    pub fn for_each_block(
        &self,
        part: Range<usize>,
        means: &UnitMeans,
        mut visit: impl FnMut(Range<usize>, &mut Table),
    ) {
        let mut table = Table::default();
        for rows in parallel::chunks(part, Block::ROWS) {
            table.reshape(self.predictors() + 1, rows.len());
            for (index, column) in self.columns().enumerate() {
                let line = table.line_mut(index);
                column.write(rows.clone(), line);
                line[rows.len()..].fill(0.0);
                if let Some(units) = self.absorbed {
                    let cells = line.iter_mut().zip(&units.of_row[rows.clone()]);
                    let means = &means.means[index];
                    cells.for_each(|(cell, &unit)| *cell -= means[unit]);
                }
            }
            visit(rows, &mut table);
        }
    }
}

/// A table's first lines, as the columns of a matrix.
pub(super) fn as_matrix(table: &Table, rows: usize, lines: usize) -> DMatrixView<'_, f64> {
    let stride = nalgebra::Dyn(table.stride());
    let shape = [rows, lines].map(nalgebra::Dyn);
    DMatrixView::from_slice_with_strides_generic(
        table.values(),
        shape[0],
        shape[1],
        nalgebra::U1,
        stride,
    )
}
