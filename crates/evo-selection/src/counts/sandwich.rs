//! The variances of the maximum likelihood when some counts vary more than others.
//!
//! They are the sandwich H⁻¹ V H⁻¹, where V is the Hessian with each cell weighted by its variance in place of its mean.
//! That is the rate at which (H + ε V)⁻¹ falls with ε. H + ε V has the shape of H, so one more Hessian, of slightly
//! perturbed weights, gives any such variance at the same cost as the plain one.

use evo_core::{Result, Table};
use nalgebra::DVector;

use super::coupling::Plan;
use super::growth::Growth;
use super::information::{Block, Information};
use super::noise::{Noise, Variances};
use super::trajectory::{Members, Trajectory};

/// The most by which a weight changes, and so the relative error of the variances. Less would be lost in rounding.
const LARGEST_CHANGE: f64 = 1e-3;

/// Raises each cell's weight in proportion to its excess dispersion.
#[derive(Clone, Copy)]
pub(super) struct Perturbation {
    growth: Growth,
    step: f64,
    /// The excess of the scatter between groups, whose precision is in units of Pearson's factor.
    scatter: f64,
}

impl Perturbation {
    /// Nothing, where one factor serves all counts.
    pub fn new(paths: &[Trajectory], noise: Noise) -> Option<Self> {
        let (growth, mut expected) = (noise.growth?, Table::default());
        let largest = paths.iter().fold(0.0, |largest, path| {
            path.expected_counts(&mut expected);
            expected.values().iter().copied().fold(largest, f64::max)
        });
        let scatter = (noise.dispersion() - growth.base).max(0.0);
        Some(Self { growth, step: LARGEST_CHANGE / growth.excess(largest).max(scatter), scatter })
    }

    /// Perturbs the expected counts of a trajectory, and returns their sum in each sample.
    pub fn apply(&self, expected: &mut Table, samples: usize) -> Vec<f64> {
        let mut totals = vec![0.0; samples];
        for row in 0..expected.lines() {
            for (total, cell) in totals.iter_mut().zip(expected.line_mut(row)) {
                *cell *= 1.0 + self.step * self.growth.excess(*cell);
                *total += *cell;
            }
        }
        totals
    }

    /// `plan` is that of the plain information.
    pub fn information(
        &self,
        paths: &[Trajectory],
        members: &Members,
        precision: Option<f64>,
        plan: Plan,
    ) -> Result<Information> {
        let precision = precision.map(|precision| precision * (1.0 + self.step * self.scatter));
        Information::of_blocks(paths, members, precision, Some(plan), |path, mut expected| {
            let totals = self.apply(&mut expected, path.times.len());
            Block::new(path, &expected, &totals, |_, _| 0.0)
        })
    }

    /// The excess dispersion of a residual, which mixes those of all the cells that share in its fitted value.
    ///
    /// `freedoms` are 1 − the cell's leverage, without the perturbation and with it.
    pub fn of_residual(&self, mean: f64, [plain, perturbed]: [f64; 2]) -> f64 {
        let change = (1.0 + self.step * self.growth.excess(mean)) * perturbed / plain - 1.0;
        change.clamp(0.0, LARGEST_CHANGE) / self.step
    }

    /// The excess variances, from the multinomial ones without the perturbation and with it.
    pub fn excess(&self, plain: &DVector<f64>, perturbed: &DVector<f64>) -> DVector<f64> {
        plain.zip_map(perturbed, |plain, perturbed| (plain - perturbed).max(0.0) / self.step)
    }
}

/// Something that gives multinomial variances, with a perturbed copy if the dispersion grows.
pub(super) struct Sandwich<T> {
    plain: T,
    perturbed: Option<(Perturbation, T)>,
}

impl Sandwich<Information> {
    pub fn new(
        paths: &[Trajectory],
        members: &Members,
        precision: Option<f64>,
        noise: Noise,
    ) -> Result<Self> {
        let plain = Information::of(paths, members, precision)?;
        let perturb =
            |by: Perturbation| Ok((by, by.information(paths, members, precision, plain.plan)?));
        Ok(Self { perturbed: Perturbation::new(paths, noise).map(perturb).transpose()?, plain })
    }
}

impl<T> Sandwich<T> {
    pub fn map<'a, U>(&'a self, part: impl Fn(&'a T) -> U) -> Sandwich<U> {
        let perturbed = self.perturbed.as_ref().map(|(by, copy)| (*by, part(copy)));
        Sandwich { plain: part(&self.plain), perturbed }
    }

    pub fn variances(&self, of: impl Fn(&T) -> DVector<f64>) -> Variances {
        let multinomial = of(&self.plain);
        let excess = self.perturbed.as_ref().map(|(by, copy)| by.excess(&multinomial, &of(copy)));
        Variances { multinomial, excess }
    }
}
