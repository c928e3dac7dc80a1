//! Each correspondence, computed in two or more ways, beside a wrong way that must differ.

mod adapt;
mod community;
mod counts;
mod course;
mod dynamics;
mod errors;
mod field;
mod hmm;
mod loci;
mod mixture;
mod multilevel;
mod mutation;
mod oracle;
mod regression;

use anyhow::{Result, ensure};
use evo_core::random::Random;
use evo_core::{Simplex, StochasticMatrix};
use rand::RngExt;
use xtask::largest_difference;

type Area = (&'static str, fn() -> Result<Vec<Equivalence>>);

const AREAS: [Area; 13] = [
    ("dynamics", dynamics::equivalences),
    ("counts", counts::equivalences),
    ("loci", loci::equivalences),
    ("course", course::equivalences),
    ("hmm", hmm::equivalences),
    ("regression", regression::equivalences),
    ("errors", errors::equivalences),
    ("mutation", mutation::equivalences),
    ("adapt", adapt::equivalences),
    ("field", field::equivalences),
    ("mixture", mixture::equivalences),
    ("community", community::equivalences),
    ("multilevel", multilevel::equivalences),
];

/// One claim, with the largest error seen for it and for its negative control.
pub struct Equivalence {
    claim: &'static str,
    control: &'static str,
    tolerance: f64,
    error: Option<f64>,
    control_error: f64,
}

impl Equivalence {
    /// `control` names the deliberate mistake that [`Self::differ`] is given.
    pub fn new(claim: &'static str, control: &'static str, tolerance: f64) -> Self {
        Self { claim, control, tolerance, error: None, control_error: 0.0 }
    }

    /// Records two answers that must be the same.
    pub fn agree(&mut self, a: &[f64], b: &[f64]) {
        self.error = Some(largest_difference(a, b).max(self.error.unwrap_or(0.0)));
    }

    /// Records a right answer beside the negative control's.
    pub fn differ(&mut self, a: &[f64], b: &[f64]) {
        self.control_error = largest_difference(a, b).max(self.control_error);
    }

    fn holds(&self) -> bool {
        self.error.is_some_and(|error| error <= self.tolerance)
            && self.control_error > 2.0 * self.tolerance
    }
}

fn random_simplex(types: usize, rng: &mut Random) -> Result<Simplex> {
    Ok(Simplex::from_weights(
        (0..types).map(|_| rng.random_range(0.05..1.0)).collect::<Vec<f64>>(),
    )?)
}

fn random_stochastic(rows: usize, columns: usize, rng: &mut Random) -> Result<StochasticMatrix> {
    Ok(StochasticMatrix::from_simplices(
        (0..rows).map(|_| random_simplex(columns, rng)).collect::<Result<_>>()?,
    )?)
}

fn rows(matrix: &StochasticMatrix) -> Vec<Vec<f64>> {
    matrix.rows().iter().map(|row| row.to_vec()).collect()
}

fn main() -> Result<()> {
    let area = std::env::args().nth(1);
    let chosen: Vec<&Area> =
        AREAS.iter().filter(|(name, _)| area.as_ref().is_none_or(|area| area == name)).collect();
    ensure!(!chosen.is_empty(), "the areas are {}", AREAS.map(|(name, _)| name).join(", "));
    let (mut passed, mut failed) = (0, 0);
    for (_, equivalences) in chosen {
        for equivalence in equivalences()? {
            let (verdict, count) =
                if equivalence.holds() { ("ok", &mut passed) } else { ("FAILED", &mut failed) };
            *count += 1;
            let Equivalence { claim, control, error, control_error, .. } = equivalence;
            let error = error.unwrap_or(f64::NAN);
            println!("{verdict:6} {error:7.1e}  {claim} (control, {control}: {control_error:.1e})");
        }
    }
    println!("correspondences: {passed} passed, {failed} failed");
    ensure!(failed == 0, "a correspondence does not hold, or its control does not differ");
    Ok(())
}
