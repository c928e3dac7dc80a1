//! The ways to add and multiply that the one recursion runs on.

use evo_core::simd::{Cell, Lanes, exp_of_non_positive, ln, load, splat, store};
use evo_core::{StochasticMatrix, Table};
use fearless_simd::prelude::*;

use super::Direction;
use super::panels::Panels;

/// A kind of number, together with the transitions of one direction written in it.
pub trait Arithmetic: Sized + Send + Sync {
    /// A number in each lane.
    type Number<S: Simd>: Copy;

    /// What the cells of one number hold for 1.
    const ONE: &[f64];

    /// The cells that one number takes.
    const CELLS: usize = Self::ONE.len();

    fn new(transitions: &StochasticMatrix, direction: Direction) -> Self;

    fn load<S: Simd>(simd: S, cells: &[Cell], index: usize) -> Self::Number<S>;

    fn store<S: Simd>(number: Self::Number<S>, cells: &mut [Cell], index: usize);

    /// The number with this log, which is at most 0.
    fn from_log<S: Simd>(log: Lanes<S>) -> Self::Number<S>;

    fn to_log<S: Simd>(number: Self::Number<S>) -> Lanes<S>;

    fn plus<S: Simd>(a: Self::Number<S>, b: Self::Number<S>) -> Self::Number<S>;

    fn times<S: Simd>(a: Self::Number<S>, b: Self::Number<S>) -> Self::Number<S>;

    fn inverse<S: Simd>(number: Self::Number<S>) -> Self::Number<S>;

    /// Whether two numbers are the same but for rounding, in every lane.
    fn agree<S: Simd>(a: Self::Number<S>, b: Self::Number<S>) -> bool;

    /// One round of mutation, times `scale`.
    fn mutate<S: Simd>(
        &self,
        simd: S,
        parents: &[Cell],
        scale: Self::Number<S>,
        offspring: &mut [Cell],
    );

    /// A product that is to be carried on through many more steps.
    #[inline(always)]
    fn rescale<S: Simd>(number: Self::Number<S>, scale: Self::Number<S>) -> Self::Number<S> {
        Self::times(number, scale)
    }

    /// Keeps the smaller number for [`Self::is_safe`], if that looks at it.
    #[inline(always)]
    fn lower<S: Simd>(a: Self::Number<S>, _b: Self::Number<S>) -> Self::Number<S> {
        a
    }

    /// Whether nothing that matters can have been lost, given the smallest abundance.
    #[inline(always)]
    fn is_safe<S: Simd>(_smallest: Self::Number<S>) -> bool {
        true
    }
}

/// An arithmetic that sums over paths.
pub trait Summing: Arithmetic {
    /// A probability as a plain float.
    fn to_float<S: Simd>(number: Self::Number<S>) -> Lanes<S>;

    /// The number in the lanes where `kept` is 1, and 0 in those where it is 0.
    fn only_where<S: Simd>(kept: Lanes<S>, number: Self::Number<S>) -> Self::Number<S>;

    /// Adds, for each pair of states, the sum over rows of `from[i]` × the transition × `to[j]`.
    ///
    /// Each table has a line of numbers for each state.
    fn count_transitions(
        &self,
        transitions: &StochasticMatrix,
        from: &Table,
        to: &Table,
        counts: &mut [f64],
    );
}

/// Plain floats, rescaled at each step: the fast path.
///
/// A fitness below e^[`DROPPED_LOG`] of the row's best counts as 0. While every predicted abundance stays above
/// [`SMALLEST_SAFE`], that moves none of them by more than 1e-20 of itself.
pub struct Linear(Panels);

const DROPPED_LOG: f64 = -400.0;
const SMALLEST_SAFE: f64 = 1e-75;

impl Arithmetic for Linear {
    type Number<S: Simd> = Lanes<S>;

    const ONE: &[f64] = &[1.0];

    fn new(transitions: &StochasticMatrix, direction: Direction) -> Self {
        // An entry this small changes no safe abundance, and its products would be subnormal.
        Self(Panels::new(transitions, direction, |p| if p < 1e-100 { 0.0 } else { p }))
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, cells: &[Cell], index: usize) -> Lanes<S> {
        load(simd, &cells[index])
    }

    #[inline(always)]
    fn store<S: Simd>(number: Lanes<S>, cells: &mut [Cell], index: usize) {
        store(number, &mut cells[index]);
    }

    #[inline(always)]
    fn from_log<S: Simd>(log: Lanes<S>) -> Lanes<S> {
        exp_of_non_positive(log, DROPPED_LOG)
    }

    #[inline(always)]
    fn to_log<S: Simd>(number: Lanes<S>) -> Lanes<S> {
        ln(number)
    }

    #[inline(always)]
    fn plus<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
        a + b
    }

    #[inline(always)]
    fn times<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
        a * b
    }

    #[inline(always)]
    fn inverse<S: Simd>(number: Lanes<S>) -> Lanes<S> {
        number.recip()
    }

    #[inline(always)]
    fn agree<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> bool {
        (a - b).abs().simd_le(a * 1e-13).all_true()
    }

    #[inline(always)]
    fn mutate<S: Simd>(&self, simd: S, parents: &[Cell], scale: Lanes<S>, offspring: &mut [Cell]) {
        self.0.apply::<S, false>(simd, parents, scale, offspring);
    }

    #[inline(always)]
    fn lower<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
        a.min(b)
    }

    #[inline(always)]
    fn is_safe<S: Simd>(smallest: Lanes<S>) -> bool {
        smallest.simd_ge(SMALLEST_SAFE).all_true()
    }
}

impl Summing for Linear {
    #[inline(always)]
    fn to_float<S: Simd>(number: Lanes<S>) -> Lanes<S> {
        number
    }

    #[inline(always)]
    fn only_where<S: Simd>(kept: Lanes<S>, number: Lanes<S>) -> Lanes<S> {
        kept * number
    }

    fn count_transitions(
        &self,
        transitions: &StochasticMatrix,
        from: &Table,
        to: &Table,
        counts: &mut [f64],
    ) {
        let mut products = vec![0.0; counts.len()];
        from.add_products(to, &mut products);
        let rows =
            counts.chunks_mut(to.lines()).zip(products.chunks(to.lines())).zip(transitions.rows());
        for ((counts, products), row) in rows {
            counts
                .iter_mut()
                .zip(products)
                .zip(row.iter())
                .for_each(|((count, product), p)| *count += product * p);
        }
    }
}

/// Logs, with the maximum in place of the sum: the best path in place of all paths.
pub struct MaxPlus(Panels);

impl Arithmetic for MaxPlus {
    type Number<S: Simd> = Lanes<S>;

    const ONE: &[f64] = &[0.0];

    fn new(transitions: &StochasticMatrix, direction: Direction) -> Self {
        Self(Panels::new(transitions, direction, f64::ln))
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, cells: &[Cell], index: usize) -> Lanes<S> {
        load(simd, &cells[index])
    }

    #[inline(always)]
    fn store<S: Simd>(number: Lanes<S>, cells: &mut [Cell], index: usize) {
        store(number, &mut cells[index]);
    }

    #[inline(always)]
    fn from_log<S: Simd>(log: Lanes<S>) -> Lanes<S> {
        log
    }

    #[inline(always)]
    fn to_log<S: Simd>(number: Lanes<S>) -> Lanes<S> {
        number
    }

    #[inline(always)]
    fn plus<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
        a.max(b)
    }

    #[inline(always)]
    fn times<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
        a + b
    }

    #[inline(always)]
    fn inverse<S: Simd>(number: Lanes<S>) -> Lanes<S> {
        -number
    }

    #[inline(always)]
    fn agree<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> bool {
        (a.simd_eq(b) | (a - b).abs().simd_le(splat(a.simd, 1e-13) - a.max(b) * 1e-15)).all_true()
    }

    #[inline(always)]
    fn mutate<S: Simd>(&self, simd: S, parents: &[Cell], scale: Lanes<S>, offspring: &mut [Cell]) {
        self.0.apply::<S, true>(simd, parents, scale, offspring);
    }
}
