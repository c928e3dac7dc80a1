//! The leading left and right eigenvectors of diag(f) K.

use evo_core::simd::dot;
use evo_core::{Error, Mutation, Reason, Result, parallel};

use super::{krylov, squaring};

/// The left vector, of abundances, and the right one, of reproductive values. Each sums to 1.
pub(super) type Vectors = [Vec<f64>; 2];

#[derive(Clone, Copy)]
pub(super) enum Side {
    Left,
    Right,
}

/// Adding this share of the eigenvalue to the diagonal changes no eigenvector, and damps a population that cycles.
pub(super) const SHIFT: f64 = 1.0 / 16.0;

/// The largest relative residual of an answer.
pub(super) const TOLERANCE: f64 = 1e-13;

/// Up to the first size, squaring the matrix is fastest. Up to the second, it takes over if iteration stalls.
const ALWAYS_SQUARED: usize = 128;
const SQUARED_IF_STALLED: usize = 2048;

const PLAIN_STEPS: usize = 12;

/// The matrix diag(f) K, for a fitness of at most 1.
pub(super) struct Growth<'a> {
    pub fitness: Vec<f64>,
    pub mutation: &'a dyn Mutation,
}

impl Growth<'_> {
    pub fn leading_vectors(&self) -> Result<Vectors> {
        let types = self.fitness.len();
        let mut vectors = [(); 2].map(|()| vec![(types as f64).recip(); types]);
        let patience = if types <= SQUARED_IF_STALLED { 4 } else { 100 };
        let (mut record, mut stalled_rounds, mut is_slow) = (f64::INFINITY, 0, false);
        while stalled_rounds < patience {
            let eigenvalue = self.eigenvalue(&vectors)?;
            self.on_both_sides(&mut vectors, |side, vector| {
                if is_slow {
                    krylov::improve(vector, |vector, spare| {
                        self.step(side, eigenvalue, vector, spare)
                    });
                }
                self.iterate(side, eigenvalue, vector);
            });
            if types <= ALWAYS_SQUARED {
                break;
            }
            let residual = self.residual(&vectors)?;
            if residual <= TOLERANCE {
                return Ok(vectors);
            }
            is_slow |= residual > record.min(1.0) / 1000.0;
            (record, stalled_rounds) =
                if residual < record / 2.0 { (residual, 0) } else { (record, stalled_rounds + 1) };
        }
        if types > SQUARED_IF_STALLED {
            return Err(self.failure());
        }
        squaring::leading_vectors(self, self.eigenvalue(&vectors)?)?.ok_or_else(|| self.failure())
    }

    pub fn multiply(&self, side: Side, vector: &mut [f64]) {
        let select = |vector: &mut [f64]| {
            vector.iter_mut().zip(&self.fitness).for_each(|(value, fitness)| *value *= fitness);
        };
        match side {
            Side::Left => {
                select(vector);
                self.mutation.offspring(vector);
            }
            Side::Right => {
                self.mutation.expectation(vector);
                select(vector);
            }
        }
    }

    /// How far the vectors are from eigenvectors. Ancestors can lie in the tails of both, so each also weights the other.
    pub fn residual(&self, vectors: &Vectors) -> Result<f64> {
        let eigenvalue = self.eigenvalue(vectors)?;
        let overlap = dot(&vectors[0], &vectors[1]);
        let of = |side: Side| {
            let (own, other) = (&vectors[side as usize], &vectors[1 - side as usize]);
            let mut errors = own.clone();
            self.multiply(side, &mut errors);
            errors
                .iter_mut()
                .zip(own)
                .for_each(|(next, now)| *next = (*next - eigenvalue * now).abs());
            (total(&errors) + dot(&errors, other) / overlap) / eigenvalue
        };
        Ok((of(Side::Left) + of(Side::Right)) / 4.0)
    }

    /// The mean fitness of the left vector.
    fn eigenvalue(&self, [left, _]: &Vectors) -> Result<f64> {
        let parts = left.chunks(RUN).zip(self.fitness.chunks(RUN)).map(|(a, b)| dot(a, b));
        let mean = total(&parts.collect::<Vec<f64>>());
        if mean > 0.0 { Ok(mean) } else { Err(Error::Extinction { generation: None }) }
    }

    /// One multiplication by the shifted matrix, scaled so that the leading vector keeps about its size.
    fn step(&self, side: Side, eigenvalue: f64, vector: &mut [f64], spare: &mut Vec<f64>) {
        vector.clone_into(spare);
        self.multiply(side, spare);
        let scale = (1.0 - SHIFT) / eigenvalue.max(1e-200);
        vector.iter_mut().zip(&*spare).for_each(|(now, next)| *now = SHIFT * *now + scale * next);
    }

    fn iterate(&self, side: Side, eigenvalue: f64, vector: &mut [f64]) {
        let mut spare = Vec::new();
        for _ in 0..PLAIN_STEPS {
            self.step(side, eigenvalue, vector, &mut spare);
            normalize(vector);
        }
    }

    fn on_both_sides(&self, [left, right]: &mut Vectors, job: impl Fn(Side, &mut [f64]) + Sync) {
        let sides = [(Side::Left, left), (Side::Right, right)];
        // Small problems are not worth a thread, and huge ones use the threads themselves.
        if (1 << 10..=1 << 20).contains(&self.fitness.len()) {
            parallel::for_each(sides, |(side, vector)| job(side, vector));
        } else {
            sides.into_iter().for_each(|(side, vector)| job(side, vector));
        }
    }

    /// If every lineage ends in a type without offspring, only the shift kept the iteration alive.
    fn failure(&self) -> Error {
        let mut survivors = vec![1.0; self.fitness.len()];
        for _ in 0..self.fitness.len().min(SQUARED_IF_STALLED) {
            self.multiply(Side::Left, &mut survivors);
            if total(&survivors) == 0.0 {
                return Error::Extinction { generation: None };
            }
            normalize(&mut survivors);
        }
        Reason::NoConvergence.error(
            "the equilibrium does not settle, because separate groups of types grow at almost the \
             same rate; raise the mutation rate, or use fewer types",
        )
    }
}

/// Long sums are taken in runs, or their rounding would exceed the tolerance.
const RUN: usize = 256;

pub(super) fn total(values: &[f64]) -> f64 {
    if values.len() <= RUN {
        return dot(values, &[1.0; RUN]);
    }
    let (first, second) = values.split_at(values.len() / 2);
    total(first) + total(second)
}

/// Scales to a sum of 1, and drops what would become subnormal.
pub(super) fn normalize(vector: &mut [f64]) {
    let scale = total(vector).recip();
    for value in vector {
        *value = if *value * scale < 1e-300 { 0.0 } else { *value * scale };
    }
}
