//! Eight `f64` lanes on whatever the processor offers, with `exp` and `ln`.
//!
//! A kernel is a `#[simd]` function that is generic over `S: Simd`. It is entered once for each block, by
//! `dispatch!(Level::new(), simd => kernel(simd, ...))`, and all that it calls is `#[inline(always)]`.

mod exp;
mod ln;

pub use exp::{exp, exp_m1, exp_of_non_positive, exp_parts, power_of_two};
use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
pub use ln::{binary_parts, ln, ln_1p};

/// How many numbers a kernel handles at once. It is the same on every processor, so layouts are too.
pub const LANES: usize = 8;

/// [`LANES`] numbers in registers.
pub type Lanes<S> = f64x8<S>;

/// [`LANES`] numbers in memory. A slice becomes cells through `as_chunks`.
pub type Cell = [f64; LANES];

/// Reads a cell.
#[inline(always)]
pub fn load<S: Simd>(simd: S, cell: &Cell) -> Lanes<S> {
    Lanes::load_array_ref(simd, cell)
}

/// Writes a cell.
#[inline(always)]
pub fn store<S: Simd>(lanes: Lanes<S>, cell: &mut Cell) {
    lanes.store_array(cell);
}

/// The same number in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f64) -> Lanes<S> {
    Lanes::splat(simd, value)
}

/// Reads up to [`LANES`] values, and puts `filler` in the lanes that remain.
#[inline(always)]
pub fn load_partial<S: Simd>(simd: S, values: &[f64], filler: f64) -> Lanes<S> {
    Lanes::from_fn(simd, |lane| values.get(lane).copied().unwrap_or(filler))
}

/// Replaces every value of a slice of any length. Mark `function` as `#[inline(always)]`.
#[inline(always)]
pub fn map_in_place<S: Simd>(simd: S, values: &mut [f64], function: impl Fn(Lanes<S>) -> Lanes<S>) {
    let (cells, rest) = values.as_chunks_mut();
    for cell in cells {
        store(function(load(simd, cell)), cell);
    }
    if let Some(&filler) = rest.first() {
        let mapped = function(load_partial(simd, rest, filler));
        rest.copy_from_slice(&mapped.as_slice()[..rest.len()]);
    }
}

/// Folds over the logs `a + b`, or over `a` alone, with `-inf` in the lanes past their end.
#[inline(always)]
pub(crate) fn fold_lanes<S: Simd>(
    simd: S,
    a: &[f64],
    b: Option<&[f64]>,
    mut state: Lanes<S>,
    step: impl Fn(Lanes<S>, Lanes<S>) -> Lanes<S>,
) -> Lanes<S> {
    let (cells, rest) = a.as_chunks();
    let b = b.map(<[f64]>::as_chunks);
    for (index, cell) in cells.iter().enumerate() {
        let mut terms = load(simd, cell);
        if let Some((cells, _)) = b {
            terms += load(simd, &cells[index]);
        }
        state = step(state, terms);
    }
    if !rest.is_empty() {
        let other = load_partial(simd, b.map_or(&[], |(_, rest)| rest), 0.0);
        state = step(state, load_partial(simd, rest, f64::NEG_INFINITY) + other);
    }
    state
}

/// The polynomial with these coefficients, lowest power first.
#[inline(always)]
pub fn polynomial<S: Simd, const N: usize>(x: Lanes<S>, coefficients: [f64; N]) -> Lanes<S> {
    let mut value = splat(x.simd, coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        value = value.mul_add(x, coefficients[power]);
    }
    value
}

/// Replaces each value by its exponential.
#[allow(clippy::redundant_closure, reason = "only a closure can be marked for inlining")]
pub fn exp_in_place(values: &mut [f64]) {
    dispatch!(Level::new(), simd => map_in_place(simd, values, #[inline(always)] |x| exp(x)));
}

/// Replaces each value by its natural log.
#[allow(clippy::redundant_closure, reason = "only a closure can be marked for inlining")]
pub fn ln_in_place(values: &mut [f64]) {
    dispatch!(Level::new(), simd => map_in_place(simd, values, #[inline(always)] |x| ln(x)));
}

/// Replaces each value x by ln(1 + x).
#[allow(clippy::redundant_closure, reason = "only a closure can be marked for inlining")]
pub fn ln_1p_in_place(values: &mut [f64]) {
    dispatch!(Level::new(), simd => map_in_place(simd, values, #[inline(always)] |x| ln_1p(x)));
}

/// The sine and cosine of an angle of a few turns at the most, each to about 1e-15.
#[inline(always)]
pub fn sin_cos<S: Simd>(angle: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    use std::f64::consts::TAU;
    // Taylor's series of a quarter of the angle, which is then doubled twice.
    let quarter = (angle - angle.mul_add(TAU.recip(), 0.5).floor() * TAU) * 0.25;
    let mut sine = splat(angle.simd, 1.0);
    for order in [16.0, 14.0, 12.0, 10.0, 8.0, 6.0, 4.0, 2.0f64] {
        sine = (quarter * quarter * sine).mul_add(-(order * (order + 1.0)).recip(), 1.0);
    }
    sine *= quarter;
    let square = sine * sine;
    let (half_sine, half_cosine) = (sine * (-square + 1.0).sqrt() * 2.0, square.mul_add(-2.0, 1.0));
    (half_sine * half_cosine * 2.0, (half_sine * half_sine).mul_add(-2.0, 1.0))
}

/// Σ a × b, over the shorter of the two.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => dot_in_lanes(simd, a, b))
}

/// [`dot`], inside a kernel.
#[simd]
pub fn dot_in_lanes<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    let (a, a_rest) = a[..len].as_chunks::<{ 2 * LANES }>();
    let (b, b_rest) = b[..len].as_chunks::<{ 2 * LANES }>();
    let mut sums = [splat(simd, 0.0); 2];
    for (a, b) in a.iter().zip(b) {
        for (half, sum) in sums.iter_mut().enumerate() {
            *sum = load(simd, &a.as_chunks().0[half])
                .mul_add(load(simd, &b.as_chunks().0[half]), *sum);
        }
    }
    (sums[0] + sums[1]).reduce_sum() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// `sums` += `values`, over the shorter of the two.
#[inline(always)]
pub fn add(sums: &mut [f64], values: &[f64]) {
    add_scaled(sums, 1.0, values);
}

/// `sums` += `weight` × `values`, over the shorter of the two. It is vectorized with the kernel that calls it.
#[inline(always)]
pub fn add_scaled(sums: &mut [f64], weight: f64, values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

/// `sums` += Σ weight × row.
pub fn add_rows<'a>(sums: &mut [f64], rows: impl IntoIterator<Item = (f64, &'a [f64])>) {
    dispatch!(Level::new(), _ => for (weight, row) in rows {
        add_scaled(sums, weight, row);
    });
}

/// The sum of a line's cells, inside a kernel.
#[inline(always)]
pub fn total<S: Simd>(simd: S, cells: &[Cell]) -> f64 {
    let (pairs, rest) = cells.as_chunks::<2>();
    let mut sums = [
        rest.first().map_or(
            splat(simd, 0.0),
            #[inline(always)]
            |cell| load(simd, cell),
        ),
        splat(simd, 0.0),
    ];
    for [first, second] in pairs {
        sums = [sums[0] + load(simd, first), sums[1] + load(simd, second)];
    }
    (sums[0] + sums[1]).reduce_sum()
}
