//! The safe path: floats with an exponent of any size, so that no type is ever lost to underflow.

use std::f64::consts::LN_2;

use evo_core::simd::{Cell, Lanes, binary_parts, exp_parts, ln, load, power_of_two, splat, store};
use evo_core::{StochasticMatrix, Table};
use fearless_simd::{Level, dispatch, prelude::*};

use super::{Arithmetic, Direction, Summing};

/// The exponent that stands for 0. It is finite, so that differences of exponents are never NaN.
const ZERO: f64 = -1e300;

/// Exponents below this are sums with [`ZERO`] in them.
const ABOVE_ZERO: f64 = -1e299;

/// mantissa × 2^exponent, with a positive mantissa of moderate size.
#[derive(Clone, Copy)]
pub struct Number<S: Simd> {
    mantissa: Lanes<S>,
    exponent: Lanes<S>,
}

/// For each state of offspring, the transitions into it that are not 0. There is at least one, if need be a 0.
pub struct Wide(Vec<Vec<Edge>>);

struct Edge {
    parent: usize,
    mantissa: f64,
    exponent: f64,
}

impl Edge {
    #[inline(always)]
    fn carry<S: Simd>(&self, parent: Number<S>) -> Number<S> {
        Number {
            mantissa: parent.mantissa * self.mantissa,
            exponent: parent.exponent + self.exponent,
        }
    }
}

impl<S: Simd> Number<S> {
    /// The number over 2^`exponent`, which is at least its own.
    #[inline(always)]
    fn over(self, exponent: Lanes<S>) -> Lanes<S> {
        // Stopping well short of the subnormal numbers adds an error that no sum can see.
        self.mantissa * power_of_two((self.exponent - exponent).max(-900.0))
    }
}

impl Arithmetic for Wide {
    type Number<S: Simd> = Number<S>;

    const ONE: &[f64] = &[1.0, 0.0];

    fn new(transitions: &StochasticMatrix, direction: Direction) -> Self {
        let states = transitions.columns();
        let into = |child: usize| {
            let entries =
                (0..states).map(|parent| (parent, direction.entry(transitions, parent, child)));
            let edge = |(parent, p): (usize, f64)| {
                let exponent = p.log2().ceil().max(-1022.0);
                Edge { parent, mantissa: p / exponent.exp2(), exponent }
            };
            let edges: Vec<Edge> = entries.filter(|&(_, p)| p > 0.0).map(edge).collect();
            if edges.is_empty() {
                vec![Edge { parent: 0, mantissa: 1.0, exponent: ZERO }]
            } else {
                edges
            }
        };
        Self((0..states).map(into).collect())
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, cells: &[Cell], index: usize) -> Number<S> {
        let [mantissa, exponent] = &cells.as_chunks().0[index];
        Number { mantissa: load(simd, mantissa), exponent: load(simd, exponent) }
    }

    #[inline(always)]
    fn store<S: Simd>(number: Number<S>, cells: &mut [Cell], index: usize) {
        let [mantissa, exponent] = &mut cells.as_chunks_mut().0[index];
        store(number.mantissa, mantissa);
        store(number.exponent, exponent);
    }

    #[inline(always)]
    fn from_log<S: Simd>(log: Lanes<S>) -> Number<S> {
        let (mantissa, exponent) = exp_parts(log);
        // Far enough down, the exponent alone has all the digits that the log had.
        let mantissa = log.simd_gt(-1e15).select(mantissa, splat(log.simd, 1.0));
        Number {
            mantissa,
            exponent: log.simd_gt(ABOVE_ZERO).select(exponent, splat(log.simd, ZERO)),
        }
    }

    #[inline(always)]
    fn to_log<S: Simd>(Number { mantissa, exponent }: Number<S>) -> Lanes<S> {
        exponent
            .simd_gt(ABOVE_ZERO)
            .select(exponent.mul_add(LN_2, ln(mantissa)), splat(mantissa.simd, f64::NEG_INFINITY))
    }

    #[inline(always)]
    fn plus<S: Simd>(a: Number<S>, b: Number<S>) -> Number<S> {
        let exponent = a.exponent.max(b.exponent);
        Number { mantissa: a.over(exponent) + b.over(exponent), exponent }
    }

    #[inline(always)]
    fn times<S: Simd>(a: Number<S>, b: Number<S>) -> Number<S> {
        Number { mantissa: a.mantissa * b.mantissa, exponent: a.exponent + b.exponent }
    }

    #[inline(always)]
    fn inverse<S: Simd>(number: Number<S>) -> Number<S> {
        Number { mantissa: number.mantissa.recip(), exponent: -number.exponent }
    }

    #[inline(always)]
    fn agree<S: Simd>(a: Number<S>, b: Number<S>) -> bool {
        let exponent = a.exponent.max(b.exponent);
        ((a.over(exponent) - b.over(exponent)).abs().simd_le(1e-13) | exponent.simd_lt(ABOVE_ZERO))
            .all_true()
    }

    #[inline(always)]
    fn mutate<S: Simd>(&self, simd: S, parents: &[Cell], scale: Number<S>, offspring: &mut [Cell]) {
        for (child, edges) in self.0.iter().enumerate() {
            let mut sum = edges[0].carry(Self::load(simd, parents, edges[0].parent));
            for edge in &edges[1..] {
                sum = Self::plus(sum, edge.carry(Self::load(simd, parents, edge.parent)));
            }
            Self::store(Self::rescale(sum, scale), offspring, child);
        }
    }

    #[inline(always)]
    fn rescale<S: Simd>(number: Number<S>, scale: Number<S>) -> Number<S> {
        let (mantissa, carried) = binary_parts(number.mantissa * scale.mantissa);
        Number { mantissa, exponent: (number.exponent + scale.exponent).max(ZERO) + carried }
    }
}

impl Summing for Wide {
    #[inline(always)]
    fn to_float<S: Simd>(number: Number<S>) -> Lanes<S> {
        let value = number.mantissa * power_of_two(number.exponent.max(-900.0));
        number.exponent.simd_gt(-900.0).select(value, splat(value.simd, 0.0))
    }

    #[inline(always)]
    fn only_where<S: Simd>(kept: Lanes<S>, number: Number<S>) -> Number<S> {
        Number {
            exponent: kept.simd_gt(0.0).select(number.exponent, splat(kept.simd, ZERO)),
            ..number
        }
    }

    fn count_transitions(
        &self,
        _transitions: &StochasticMatrix,
        from: &Table,
        to: &Table,
        counts: &mut [f64],
    ) {
        dispatch!(Level::new(), simd => for (child, edges) in self.0.iter().enumerate() {
            for edge in edges {
                let (from, to, mut sum) = (from.cells(edge.parent), to.cells(child), splat(simd, 0.0));
                for index in 0..from.len() / Self::CELLS {
                    let parent = edge.carry(Self::load(simd, from, index));
                    sum += Self::to_float(Self::times(parent, Self::load(simd, to, index)));
                }
                counts[edge.parent * self.0.len() + child] += sum.reduce_sum();
            }
        });
    }
}
