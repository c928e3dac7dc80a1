//! Covariances, with what is derived from them.
//!
//! A matrix is a slice, column after column. Without correlations it has one column, which is its diagonal.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::OnceLock;

use evo_core::simd::dot;
use evo_core::whitening::write_root_and_inverse;
use evo_core::{Error, Reason};
use nalgebra::DMatrix;

/// Rows of the whitening matrix that the density kernel works on at once.
pub const PANEL: usize = 6;

/// A column with less than this share of its variance left, given the columns before it, is a combination of them.
pub const SINGULAR: f64 = 1e-13;

/// The smallest variance whose square root can be inverted and squared without overflow.
const SMALLEST_VARIANCE: f64 = 1e-290;

/// The first column that has no variance of its own.
pub type Flat = usize;

/// A list of spreads in one piece of memory. On small tables, a piece for each matrix would double a search's time.
#[derive(Debug)]
pub struct Spreads {
    layout: Layout,
    values: Vec<f64>,
    precisions: OnceLock<Vec<DMatrix<f64>>>,
}

/// One covariance, its root, the root's inverse, the log normalizers and the panels, in that order.
#[derive(Clone, Copy)]
pub struct Spread<'a> {
    layout: Layout,
    values: &'a [f64],
}

#[derive(Clone, Copy, Debug)]
struct Layout {
    columns: usize,
    /// The entries of one matrix.
    entries: usize,
    /// The values of one spread.
    len: usize,
}

impl Layout {
    fn is_dense(self) -> bool {
        self.entries > self.columns
    }

    fn diagonal(self, column: usize) -> usize {
        if self.is_dense() { column * (self.columns + 1) } else { column }
    }
}

impl PartialEq for Spreads {
    fn eq(&self, other: &Self) -> bool {
        self.iter().map(Spread::covariance).eq(other.iter().map(Spread::covariance))
    }
}

impl Spreads {
    /// An empty list, with room for `count`. One column has no correlations.
    pub fn new(columns: usize, has_correlations: bool, count: usize) -> Self {
        let (entries, panels) = match has_correlations && columns > 1 {
            true => (columns * columns, PANEL * panel_ends(columns).sum::<usize>()),
            false => (columns, 0),
        };
        Self::laid_out(Layout { columns, entries, len: 3 * entries + columns + panels }, count)
    }

    /// An empty list for spreads like these.
    pub fn alike(&self, count: usize) -> Self {
        Self::laid_out(self.layout, count)
    }

    fn laid_out(layout: Layout, count: usize) -> Self {
        Self { layout, values: Vec::with_capacity(count * layout.len), precisions: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.layout.len
    }

    pub fn get(&self, index: usize) -> Spread<'_> {
        let layout = self.layout;
        Spread { layout, values: &self.values[index * layout.len..][..layout.len] }
    }

    pub fn iter(&self) -> impl Iterator<Item = Spread<'_>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// One spread's [`Spread::precision`], which is kept.
    pub fn precision(&self, index: usize) -> &DMatrix<f64> {
        &self.precisions.get_or_init(|| self.iter().map(Spread::precision).collect())[index]
    }

    pub fn selected(&self, indices: &[usize]) -> Self {
        let mut selected = self.alike(indices.len());
        indices.iter().for_each(|&index| selected.push_copy(self.get(index)));
        selected
    }

    pub fn push_copy(&mut self, spread: Spread) {
        self.values.extend_from_slice(spread.values);
    }

    pub fn push(&mut self, given: &[f64]) -> Result<(), Flat> {
        let layout = self.layout;
        self.push_with(|[covariance, root, whitening]| {
            covariance.copy_from_slice(given);
            if layout.is_dense() {
                root.copy_from_slice(given);
                return write_root_and_inverse(root, whitening, layout.columns, SINGULAR);
            }
            for (column, variance) in given.iter().enumerate() {
                root[column] = variance.sqrt();
                whitening[column] = root[column].recip();
            }
            Ok(())
        })
    }

    /// The correlations of `spread`, with each column's deviation times its `stretch`.
    pub fn push_stretched(
        &mut self,
        spread: Spread,
        stretch: impl Fn(usize) -> f64,
    ) -> Result<(), Flat> {
        let old = [spread.covariance(), spread.root(), spread.whitening()];
        self.push_with(|[covariance, root, whitening]| {
            spread.for_each_entry(|entry, i, j| {
                covariance[entry] = old[0][entry] * (stretch(i) * stretch(j));
                root[entry] = old[1][entry] * stretch(i);
                whitening[entry] = old[2][entry] / stretch(j);
            });
            Ok(())
        })
    }

    /// `spread` with another [`Spread::log_width`].
    pub fn push_widened(&mut self, spread: Spread, log_width: f64) -> Result<(), Flat> {
        let factor = (log_width - spread.log_width()).exp();
        self.push_stretched(spread, |_| factor)
    }

    /// A user's covariance: one variance for all columns, one for each, or a whole matrix.
    pub fn push_checked(&mut self, given: &[f64]) -> Result<(), Error> {
        Error::check_finite("in the covariances, entry", given)?;
        let (index, columns) = (self.len(), self.layout.columns);
        let refusal = |problem: &str| {
            Reason::InvalidCovariance.error(format!("covariance {index} is not {problem}"))
        };
        if !self.layout.is_dense() {
            let variances = Vec::from_iter(given.iter().copied().cycle().take(columns));
            let pushed = self.push(&variances);
            return pushed.map_err(|column| Error::value("a variance", given[column], "above 0"));
        }
        let matrix = DMatrix::from_row_slice(columns, columns, given);
        let mirrors = |i: usize, j: usize| {
            (matrix[(i, j)] - matrix[(j, i)]).abs()
                <= 1e-6 * matrix[(i, i)].abs().sqrt() * matrix[(j, j)].abs().sqrt()
        };
        if !(0..columns).all(|i| (0..i).all(|j| mirrors(i, j))) {
            return Err(refusal("symmetric"));
        }
        let symmetric = (&matrix + matrix.transpose()) / 2.0;
        self.push(symmetric.as_slice()).map_err(|_| refusal("positive definite"))
    }

    /// `write` fills in the three matrices. A failure leaves the list as it was.
    fn push_with(
        &mut self,
        write: impl FnOnce([&mut [f64]; 3]) -> Result<(), Flat>,
    ) -> Result<(), Flat> {
        let (layout, start) = (self.layout, self.values.len());
        self.values.resize(start + layout.len, 0.0);
        let (covariance, rest) = self.values[start..].split_at_mut(layout.entries);
        let (root, rest) = rest.split_at_mut(layout.entries);
        let (whitening, rest) = rest.split_at_mut(layout.entries);
        write([covariance, root, whitening])
            .and_then(|()| derive(layout, [covariance, root, whitening], rest))
            .inspect_err(|_| self.values.truncate(start))
    }
}

/// Writes the log normalizers and the panels.
fn derive(
    layout: Layout,
    [covariance, root, whitening]: [&[f64]; 3],
    derived: &mut [f64],
) -> Result<(), Flat> {
    let (log_normalizers, panels) = derived.split_at_mut(layout.columns);
    for (column, log) in log_normalizers.iter_mut().enumerate() {
        let (deviation, whole) =
            (root[layout.diagonal(column)], covariance[layout.diagonal(column)]);
        let is_sound = deviation.powi(2) > (SINGULAR * whole).max(SMALLEST_VARIANCE);
        if !is_sound {
            return Err(column);
        }
        *log = -(deviation * TAU.sqrt()).ln();
    }
    let (mut panels, mut top) = (panels.as_chunks_mut::<PANEL>().0.iter_mut(), 0);
    for end in panel_ends(layout.columns).filter(|_| layout.is_dense()) {
        for (column, panel) in whitening.chunks_exact(layout.columns).take(end).zip(&mut panels) {
            let entries = panel.iter_mut().zip(&column[top..end]);
            entries.for_each(|(scaled, entry)| *scaled = entry * FRAC_1_SQRT_2);
        }
        top = end;
    }
    Ok(())
}

impl<'a> Spread<'a> {
    pub fn covariance(self) -> &'a [f64] {
        &self.values[..self.layout.entries]
    }

    /// The lower Cholesky factor.
    pub fn root(self) -> &'a [f64] {
        &self.values[self.layout.entries..][..self.layout.entries]
    }

    /// The inverse of the root.
    pub fn whitening(self) -> &'a [f64] {
        &self.values[2 * self.layout.entries..][..self.layout.entries]
    }

    /// The log of each column's part of the density's constant factor.
    pub fn log_normalizers(self) -> &'a [f64] {
        &self.values[3 * self.layout.entries..][..self.layout.columns]
    }

    /// The whitening over √2, in the order in which the dense kernel reads it.
    pub fn panels(self) -> &'a [[f64; PANEL]] {
        self.values[3 * self.layout.entries + self.layout.columns..].as_chunks().0
    }

    /// Calls `job` with each place in a matrix, and the two columns of the data that it belongs to.
    pub fn for_each_entry(self, mut job: impl FnMut(usize, usize, usize)) {
        let columns = self.layout.columns;
        match self.layout.is_dense() {
            true => {
                (0..columns).for_each(|j| (0..columns).for_each(|i| job(j * columns + i, i, j)))
            }
            false => (0..columns).for_each(|i| job(i, i, i)),
        }
    }

    /// The place of a column's own entry in a matrix.
    pub fn diagonal(self, column: usize) -> usize {
        self.layout.diagonal(column)
    }

    pub fn variance(self, column: usize) -> f64 {
        self.values[self.diagonal(column)]
    }

    pub fn log_normalizer(self) -> f64 {
        self.log_normalizers().iter().sum()
    }

    /// The log of the geometric mean of its deviations along its own axes, up to a constant.
    pub fn log_width(self) -> f64 {
        -self.log_normalizer() / self.layout.columns as f64
    }

    /// A copy of one of its matrices.
    pub fn matrix(self, part: fn(Self) -> &'a [f64]) -> DMatrix<f64> {
        let Layout { columns, entries, .. } = self.layout;
        DMatrix::from_vec(columns, entries / columns, part(self).to_vec())
    }

    /// The inverse of the covariance.
    pub fn precision(self) -> DMatrix<f64> {
        if !self.layout.is_dense() {
            return self
                .matrix(Self::covariance)
                .apply_into(|variance| *variance = variance.recip());
        }
        let columns = self.layout.columns;
        let below = |top: usize, j: usize| &self.whitening()[j * columns..][top..columns];
        let entry = |i: usize, j: usize| if i >= j { dot(below(i, i), below(i, j)) } else { 0.0 };
        let mut precision = DMatrix::from_fn(columns, columns, entry);
        precision.fill_upper_triangle_with_lower_triangle();
        precision
    }

    /// The squared Mahalanobis length of a vector, which is given column by column.
    pub fn squared_length(self, vector: impl Fn(usize) -> f64) -> f64 {
        let whitened = |i: usize| self.row_times(self.whitening(), i, &vector);
        (0..self.layout.columns).map(|i| whitened(i).powi(2)).sum()
    }

    /// The sum of its variances along the axes in which the other's are 1.
    pub fn relative_size(self, other: Self) -> f64 {
        let axes = self.root().chunks(self.layout.columns);
        axes.map(|axis| other.squared_length(|column| axis[column])).sum()
    }

    /// Turns independent standard scores into deviations with this covariance.
    #[inline]
    pub fn colour(self, values: &mut [f64]) {
        let root = self.root();
        for i in (0..values.len()).rev() {
            values[i] = self.row_times(root, i, |j| values[j]);
        }
    }

    fn row_times(self, triangle: &[f64], i: usize, vector: impl Fn(usize) -> f64) -> f64 {
        match self.layout.is_dense() {
            true => (0..=i).map(|j| triangle[j * self.layout.columns + i] * vector(j)).sum(),
            false => triangle[i] * vector(i),
        }
    }
}

/// The square matrix that one of a spread's matrices stands for.
pub fn square(matrix: DMatrix<f64>) -> DMatrix<f64> {
    if matrix.is_square() { matrix } else { DMatrix::from_diagonal(&matrix.column(0)) }
}

/// The height of the first panel. The others have [`PANEL`] rows.
pub fn first_panel(columns: usize) -> usize {
    (columns - 1) % PANEL + 1
}

fn panel_ends(columns: usize) -> impl Iterator<Item = usize> {
    (first_panel(columns)..columns + 1).step_by(PANEL)
}
