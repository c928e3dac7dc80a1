//! Matrices that are a diagonal and a few outer products, which is all that the Hessian is made of.

use evo_core::{Reason, Result, parallel, simd};
use nalgebra::{DMatrix, DVector};

/// Rows that are multiplied in one piece, so that tall matrices pass through the cache once.
const ROWS: usize = 2048;

/// A factor F with as few columns as rounding allows, where F Fᵀ has this diagonal and these columns.
///
/// This is Cholesky's method with pivots. No entry of the diagonal may be much above 1.
pub(super) fn compress(
    mut diagonal: DVector<f64>,
    max_rank: usize,
    column: impl Fn(usize) -> DVector<f64>,
) -> DMatrix<f64> {
    const ROUNDING: f64 = 1e-14;
    let (rows, mut factor) = (diagonal.len(), Vec::<f64>::new());
    for _ in 0..max_rank.min(rows) {
        let (pivot, largest) = diagonal.argmax();
        if largest <= ROUNDING {
            break;
        }
        let mut next = column(pivot);
        simd::add_rows(
            next.as_mut_slice(),
            factor.chunks(rows).map(|earlier| (-earlier[pivot], earlier)),
        );
        next /= largest.sqrt();
        diagonal.zip_apply(&next, |rest, value| *rest -= value * value);
        diagonal[pivot] = 0.0;
        factor.extend_from_slice(next.as_slice());
    }
    DMatrix::from_vec(rows, factor.len() / rows, factor)
}

fn columns(matrix: &DMatrix<f64>) -> std::slice::Chunks<'_, f64> {
    matrix.as_slice().chunks(matrix.nrows().max(1))
}

/// Adds M x to `sums`.
pub(super) fn add_product(sums: &mut DVector<f64>, matrix: &DMatrix<f64>, x: &DVector<f64>) {
    for rows in parallel::chunks(0..sums.len(), ROWS) {
        let parts = columns(matrix).map(|column| &column[rows.clone()]);
        simd::add_rows(&mut sums.as_mut_slice()[rows.clone()], x.iter().copied().zip(parts));
    }
}

/// Mᵀ x.
pub(super) fn project(matrix: &DMatrix<f64>, x: &DVector<f64>) -> DVector<f64> {
    let products = columns(matrix).map(|column| simd::dot(column, x.as_slice()));
    DVector::from_iterator(matrix.ncols(), products)
}

/// Aᵀ B.
pub(super) fn inner_products(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    let mut products = DMatrix::zeros(a.ncols(), b.ncols());
    for rows in parallel::chunks(0..a.nrows(), ROWS) {
        products.gemm(1.0, &a.rows_range(rows.clone()).transpose(), &b.rows_range(rows), 1.0);
    }
    products
}

/// M ← M S, for a square S.
pub(super) fn multiply_in_place(matrix: &mut DMatrix<f64>, square: &DMatrix<f64>) {
    for rows in parallel::chunks(0..matrix.nrows(), ROWS) {
        let product = matrix.rows_range(rows.clone()) * square;
        matrix.rows_range_mut(rows).copy_from(&product);
    }
}

pub(super) fn scale_rows(matrix: &mut DMatrix<f64>, scales: &DVector<f64>) {
    for column in matrix.as_mut_slice().chunks_mut(scales.len()) {
        column.iter_mut().zip(scales.as_slice()).for_each(|(value, scale)| *value *= scale);
    }
}

/// The diagonal of A Bᵀ.
pub(super) fn row_products(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DVector<f64> {
    let mut sums = vec![0.0; a.nrows()];
    for (a, b) in columns(a).zip(columns(b)) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += a * b);
    }
    sums.into()
}

/// The diagonal of M S Mᵀ.
pub(super) fn row_forms(matrix: &DMatrix<f64>, square: &DMatrix<f64>) -> DVector<f64> {
    row_products(matrix, &(matrix * square))
}

/// 1 / √x, or 0 where there is nothing to scale.
pub(super) fn inverse_roots(values: &DVector<f64>) -> DVector<f64> {
    values.map(|value| if value > f64::MIN_POSITIVE { value.sqrt().recip() } else { 0.0 })
}

/// The triangular W with W Wᵀ = (I − Uᵀ U)⁻¹.
pub(super) fn whitening(factor: &DMatrix<f64>) -> Result<DMatrix<f64>> {
    let identity = DMatrix::identity(factor.ncols(), factor.ncols());
    let gram = inner_products(factor, factor);
    // Far from the maximum, rounding can leave no curvature in some direction. A ridge then shortens the step.
    [1.0, 1.0 + 1e-12, 1.0 + 1e-6]
        .into_iter()
        .find_map(|ridge| (&identity * ridge - &gram).cholesky())
        .and_then(|root| root.l_dirty().solve_lower_triangular(&identity))
        .map(|inverse| inverse.transpose())
        .ok_or_else(|| {
            Reason::Overflow.error("the counts and times span too many orders of magnitude")
        })
}

/// A covariance matrix D + F Fᵀ.
pub(super) struct Covariance {
    pub independent: DVector<f64>,
    pub factor: DMatrix<f64>,
}

impl Covariance {
    /// S (I − U Uᵀ)⁻¹ S by Woodbury's identity, where S holds the `scales`, and the log determinant of (I − U Uᵀ)⁻¹.
    pub fn invert(scales: &DVector<f64>, mut factor: DMatrix<f64>) -> Result<(Self, f64)> {
        let whitening = whitening(&factor)?;
        multiply_in_place(&mut factor, &whitening);
        scale_rows(&mut factor, scales);
        let log_determinant = 2.0 * whitening.diagonal().iter().map(|x| x.ln()).sum::<f64>();
        Ok((Self { independent: scales.component_mul(scales), factor }, log_determinant))
    }

    pub fn times(&self, x: &DVector<f64>) -> DVector<f64> {
        let mut product = self.independent.component_mul(x);
        add_product(&mut product, &self.factor, &project(&self.factor, x));
        product
    }

    pub fn quadratic_form(&self, x: &DVector<f64>) -> f64 {
        self.independent.component_mul(x).dot(x) + project(&self.factor, x).norm_squared()
    }

    pub fn times_matrix(&self, matrix: &DMatrix<f64>) -> DMatrix<f64> {
        let mut product = matrix.clone();
        scale_rows(&mut product, &self.independent);
        product.gemm(1.0, &self.factor, &inner_products(&self.factor, matrix), 1.0);
        product
    }

    pub fn diagonal(&self) -> DVector<f64> {
        row_products(&self.factor, &self.factor) + &self.independent
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            independent: self.independent.select_rows(rows),
            factor: self.factor.select_rows(rows),
        }
    }
}
