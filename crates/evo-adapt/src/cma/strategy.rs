//! One run of CMA-ES, a generation at a time.

use std::slice::ChunksExact;

use evo_core::random::{Random, stream};
use evo_core::{Error, Reason, Result};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::CmaStop;
use super::progress::Progress;
use super::rates::{Rates, usual_mutants};
use crate::landscape::check_traits;
use crate::{Cloud, Variation};

/// The cloud never grows or shrinks by more than this, so that nothing overflows.
const SCALE_RANGE: f64 = 1e60;

/// The settings of one run of [`Cma`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CmaOptions {
    /// The mutants in a generation, at least 4. The default is 4 + 3 ln(traits).
    #[doc(alias("popsize", "lambda"))]
    pub mutants: Option<usize>,
    /// The run has converged when every trait's standard deviation is this share of what it was at first.
    pub tolerance: f64,
    /// The seed of the mutations.
    pub seed: u64,
}

impl Default for CmaOptions {
    fn default() -> Self {
        Self { mutants: None, tolerance: 1e-12, seed: 0 }
    }
}

/// A cloud of mutants whose mean and covariance both evolve: [`Self::ask`] for mutants, [`Self::tell`] their fitness.
///
/// Read as inference, this is natural gradient ascent that learns its own preconditioner.
#[doc(alias("CMA-ES", "CMAES", "evolution strategy"))]
#[derive(Debug)]
pub struct Cma {
    rates: Rates,
    pub(super) progress: Progress,
    pub(super) threaded: bool,
    tolerance: f64,
    rng: Random,
    generation: usize,
    mean: DVector<f64>,
    first_widths: Vec<f64>,
    /// G is `scale`² × `shape`.
    scale: f64,
    shape: DMatrix<f64>,
    factor: DMatrix<f64>,
    singular: bool,
    mean_path: DVector<f64>,
    scale_path: DVector<f64>,
    /// These have a column for each mutant: `steps` = `factor` × `draws`, and `mutants` = `mean` + `scale` × `steps`.
    draws: DMatrix<f64>,
    steps: DMatrix<f64>,
    mutants: DMatrix<f64>,
}

impl Cma {
    /// Starts a cloud at `mean`. The optimum should lie within about three standard deviations of it.
    pub fn new(mean: &[f64], variation: &Variation, options: &CmaOptions) -> Result<Self> {
        Self::on_stream(mean, variation, options, 0)
    }

    pub(super) fn on_stream(
        mean: &[f64],
        variation: &Variation,
        options: &CmaOptions,
        index: u64,
    ) -> Result<Self> {
        check_traits(mean)?;
        let traits = mean.len();
        let size = options.mutants.unwrap_or_else(|| usual_mutants(traits));
        Error::check_each("the number of mutants", &[size as f64], "at least 4", |size| {
            size >= 4.0
        })?;
        Error::check_size("mutants", size, Cloud::MAX_CELLS / traits)?;
        Error::check_non_negative("the tolerance", &[options.tolerance])?;
        let shape = variation.matrix(traits)?;
        let factor = factor_of(&shape).ok_or_else(|| {
            Reason::InvalidCovariance
                .error("CMA-ES needs variation in every direction: G must be positive definite")
        })?;
        let mut cma = Self {
            rates: Rates::new(traits, size),
            progress: Progress::new(traits, size),
            threaded: false,
            tolerance: options.tolerance,
            rng: stream(options.seed, index),
            generation: 0,
            mean: DVector::from_column_slice(mean),
            first_widths: variation.widths(traits),
            scale: 1.0,
            shape,
            factor,
            singular: false,
            mean_path: DVector::zeros(traits),
            scale_path: DVector::zeros(traits),
            draws: DMatrix::zeros(traits, size),
            steps: DMatrix::zeros(traits, size),
            mutants: DMatrix::zeros(traits, size),
        };
        cma.mutate();
        Ok(cma)
    }

    /// The traits of this generation's mutants. They stay the same until [`Self::tell`].
    pub fn ask(&self) -> ChunksExact<'_, f64> {
        self.mutants.as_slice().chunks_exact(self.mean.len())
    }

    /// Takes the fitness of each mutant, and breeds the next generation. Only ranks matter, and NaN ranks last.
    pub fn tell(&mut self, fitness: &[f64]) -> Result<()> {
        Error::check_shape("the number of fitness values", self.mutants.ncols(), fitness.len())?;
        let viable = |mutant: usize| fitness[mutant].max(f64::NEG_INFINITY);
        let mut ranking: Vec<usize> = (0..fitness.len()).collect();
        ranking.sort_by(|&a, &b| {
            viable(b).total_cmp(&viable(a)).then(fitness[a].is_nan().cmp(&fitness[b].is_nan()))
        });
        let (highest, median) = (viable(ranking[0]), viable(ranking[ranking.len() / 2]));
        self.progress.record(self.mutants.column(ranking[0]).as_slice(), highest, median);
        self.generation += 1;
        if highest > f64::NEG_INFINITY {
            self.select(&ranking);
        } else if let Some((traits, _)) = &self.progress.best {
            self.mean.copy_from_slice(traits);
            self.scale /= 2.0;
        } else {
            self.scale *= 1.2;
        }
        self.scale = self.scale.clamp(SCALE_RANGE.recip(), SCALE_RANGE);
        self.mutate();
        Ok(())
    }

    /// Why there is no point in going on, if that is so. In a changing environment, go on anyway.
    pub fn stop(&self) -> Option<CmaStop> {
        let width = |index: usize| self.scale * self.shape[(index, index)].sqrt();
        let mut traits = self.first_widths.iter().zip(&self.mean).enumerate();
        if traits.clone().any(|(index, (first, _))| width(index) > 1e30 * first) {
            Some(CmaStop::Diverged)
        } else if traits.all(|(index, (first, mean))| {
            width(index) <= (self.tolerance * first).max(f64::EPSILON * mean.abs())
        }) {
            Some(CmaStop::Converged)
        } else {
            self.progress.stop().or(self.singular.then_some(CmaStop::Singular))
        }
    }

    /// The mean traits.
    pub fn mean(&self) -> &[f64] {
        self.mean.as_slice()
    }

    /// G, as it has evolved.
    pub fn covariance(&self) -> DMatrix<f64> {
        &self.shape * self.scale.powi(2)
    }

    /// The fittest mutant so far and its fitness, unless none was viable.
    pub fn best(&self) -> Option<(&[f64], f64)> {
        self.progress.best.as_ref().map(|(traits, fitness)| (traits.as_slice(), *fitness))
    }

    fn mutate(&mut self) {
        self.draws.as_mut_slice().fill_with(|| self.rng.sample(StandardNormal));
        self.factor.mul_to(&self.draws, &mut self.steps);
        let traits = self.mean.len();
        let steps = self.steps.as_slice().chunks_exact(traits);
        for (mutant, step) in self.mutants.as_mut_slice().chunks_exact_mut(traits).zip(steps) {
            for ((value, step), mean) in mutant.iter_mut().zip(step).zip(self.mean.as_slice()) {
                *value = mean + self.scale * step;
            }
        }
    }

    fn select(&mut self, ranking: &[usize]) {
        let Rates { parents, mean_path, scale_path, damping, neutral_length, .. } = self.rates;
        let mut weights = DVector::zeros(ranking.len());
        ranking.iter().zip(&self.rates.weights).for_each(|(&i, &weight)| weights[i] = weight);
        let shares = weights.map(|weight| weight.max(0.0));
        let step = &self.steps * &shares;
        self.mean.axpy(self.scale, &step, 1.0);

        let gain = |rate: f64| (rate * (2.0 - rate) * parents).sqrt();
        self.scale_path.gemv(gain(scale_path), &self.draws, &shares, 1.0 - scale_path);
        let length = self.scale_path.norm();
        self.scale *= (scale_path / damping * (length / neutral_length - 1.0)).min(1.0).exp();

        // While the scale is growing fast, the path of the mean would stretch G for the same reason.
        let traits = self.mean.len() as f64;
        let filled = 1.0 - (1.0 - scale_path).powf(2.0 * self.generation as f64);
        let steady = length * length / filled < traits * (2.0 + 4.0 / (traits + 1.0));
        self.mean_path.axpy(f64::from(steady) * gain(mean_path), &step, 1.0 - mean_path);
        self.reshape(&weights, f64::from(!steady) * mean_path * (2.0 - mean_path));
    }

    fn reshape(&mut self, weights: &DVector<f64>, lost_from_path: f64) {
        let Rates { from_path, from_mutants, factor_life, .. } = self.rates;
        let (traits, size) = self.steps.shape();
        // The path joins the mutants as one more column, so that a single product updates G.
        let mut directions = self.steps.clone().insert_column(size, 0.0);
        directions.set_column(size, &self.mean_path);
        let mut weighted = directions.transpose();
        for (mutant, &weight) in weights.iter().enumerate() {
            // A loser counts as if it were of average length, which keeps G positive definite.
            let length = || self.draws.column(mutant).norm_squared() / traits as f64;
            let weight = if weight < 0.0 { weight / length() } else { weight };
            weighted.row_mut(mutant).scale_mut(from_mutants * weight);
        }
        weighted.row_mut(size).scale_mut(from_path);
        let kept = 1.0 - from_path * (1.0 - lost_from_path) - from_mutants * weights.sum();
        self.shape.gemm(1.0, &directions, &weighted, kept);
        if self.generation.is_multiple_of(factor_life) {
            self.refactor();
        }
    }

    fn refactor(&mut self) {
        self.shape.fill_upper_triangle_with_lower_triangle();
        let first = self.first_widths[0];
        let drift = self.shape[(0, 0)].sqrt() / first;
        let factor = factor_of(&self.shape).filter(|_| drift.ln().abs() < SCALE_RANGE.ln());
        self.singular = factor.is_none();
        match factor {
            Some(factor) => self.factor = factor,
            None => self.shape = &self.factor * self.factor.transpose(),
        }
    }
}

/// The Cholesky factor, unless some trait is a combination of the others to within rounding.
fn factor_of(shape: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let factor = shape.clone().cholesky()?.unpack();
    let distinct = |index| factor[(index, index)].powi(2) > 1e-15 * shape[(index, index)];
    (0..shape.nrows()).all(distinct).then_some(factor)
}
