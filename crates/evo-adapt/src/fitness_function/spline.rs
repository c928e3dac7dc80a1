//! Eilers and Marx's penalized splines in a generalized linear model, on the unit interval or square.

use nalgebra::{DMatrix, DVector};

use super::bins::Bin;

/// The prior standard deviation of the whole rise on the link's scale. It matters only where a trait parts the living
/// from the dead, and the likelihood alone has no maximum.
const LARGEST_RISE: f64 = 20.0;

/// The penalties that are tried, as powers of √10: from a straight line down to next to no smoothing.
const STIFFNESS: std::ops::RangeInclusive<i32> = -4..=12;

/// The scale on which fitness is a smooth function of the traits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The log odds, for a fitness that is 0 or 1.
    Logistic,
    /// The log, for any other. Its variance is taken to be in proportion to its mean.
    Log,
}

impl Link {
    pub(super) fn inverse(self, score: f64) -> f64 {
        match self {
            Self::Logistic => (1.0 + (-score).exp()).recip(),
            Self::Log => score.exp(),
        }
    }

    fn of(self, mean: f64) -> f64 {
        match self {
            Self::Logistic => (mean / (1.0 - mean)).ln(),
            Self::Log => mean.ln(),
        }
    }

    fn variance(self, mean: f64) -> f64 {
        match self {
            Self::Logistic => mean * (1.0 - mean),
            Self::Log => mean,
        }
    }

    fn log_likelihood(self, fitness: f64, score: f64) -> f64 {
        match self {
            Self::Logistic => fitness * score - evo_core::log_add_exp(0.0, score),
            Self::Log => fitness * score - score.exp(),
        }
    }
}

pub(super) struct Spline {
    pieces: usize,
    coefficients: DVector<f64>,
    covariance: DMatrix<f64>,
    /// Those of the dispersion.
    pub degrees_of_freedom: f64,
}

struct Problem<'a> {
    bins: &'a [Bin],
    link: Link,
    /// A row for each bin.
    basis: DMatrix<f64>,
    /// The variance of fitness over what the link implies.
    dispersion: f64,
}

/// The maximum under one penalty.
struct Mode {
    coefficients: DVector<f64>,
    covariance: DMatrix<f64>,
    /// Laplace's approximation, up to a constant.
    log_evidence: f64,
}

impl Spline {
    /// Nothing if the numbers are too extreme for Newton's method.
    pub fn fit(bins: &[Bin], link: Link, pieces: usize) -> Option<Self> {
        let rows: Vec<_> = bins.iter().map(|bin| basis(&bin.place, pieces).transpose()).collect();
        let mut problem = Problem { bins, link, basis: DMatrix::from_rows(&rows), dispersion: 1.0 };
        let count: f64 = bins.iter().map(|bin| bin.count).sum();
        let mean = bins.iter().map(|bin| bin.count * bin.fitness).sum::<f64>() / count;
        let flat = DVector::from_element(problem.basis.ncols(), link.of(mean));
        let mut degrees_of_freedom = f64::INFINITY;
        if link == Link::Log {
            // The scatter about the mean is too large, but smooths well enough to give the scatter about the curve.
            degrees_of_freedom = (count - 2.0).max(1.0);
            problem.dispersion = problem.scatter(&flat) / degrees_of_freedom;
            let first = problem.best(&flat, pieces)?;
            let scatter = problem.scatter(&first.coefficients) / degrees_of_freedom;
            problem.dispersion = scatter.max(1e-6 * problem.dispersion);
        }
        let Mode { coefficients, covariance, .. } = problem.best(&flat, pieces)?;
        Some(Self { pieces, coefficients, covariance, degrees_of_freedom })
    }

    /// The value on the link's scale, and its standard error.
    pub fn at(&self, place: &[f64]) -> (f64, f64) {
        let basis = basis(place, self.pieces);
        (basis.dot(&self.coefficients), basis.dot(&(&self.covariance * &basis)).sqrt())
    }
}

impl Problem<'_> {
    /// Pearson's statistic, over individuals.
    fn scatter(&self, coefficients: &DVector<f64>) -> f64 {
        let term = |(bin, &score): (&Bin, &f64)| {
            let mean = self.link.inverse(score);
            bin.count * (bin.square - 2.0 * mean * bin.fitness + mean * mean)
                / self.link.variance(mean)
        };
        self.bins.iter().zip(&(&self.basis * coefficients)).map(term).sum()
    }

    fn best(&self, start: &DVector<f64>, pieces: usize) -> Option<Mode> {
        let traits = self.bins[0].place.len();
        let slope = roughness(pieces, traits, &[-1.0, 1.0]);
        let slope = slope * (pieces as f64).powi(2 - traits as i32) / LARGEST_RISE.powi(2);
        let bend = roughness(pieces, traits, &[1.0, -2.0, 1.0]);
        let mut modes: Vec<Mode> = Vec::new();
        for power in STIFFNESS.rev() {
            let penalty = &bend * 10f64.powf(f64::from(power) / 2.0) + &slope;
            let start = modes.last().map_or(start, |mode| &mode.coefficients).clone();
            modes.extend(self.mode(start, &penalty));
        }
        modes.into_iter().max_by(|a, b| a.log_evidence.total_cmp(&b.log_evidence))
    }

    fn objective(&self, coefficients: &DVector<f64>, penalty: &DMatrix<f64>) -> f64 {
        let term =
            |(bin, &score): (&Bin, &f64)| bin.count * self.link.log_likelihood(bin.fitness, score);
        let fit: f64 = self.bins.iter().zip(&(&self.basis * coefficients)).map(term).sum();
        fit / self.dispersion - coefficients.dot(&(penalty * coefficients)) / 2.0
    }

    /// Newton's method, with steps halved until they climb.
    fn mode(&self, mut coefficients: DVector<f64>, penalty: &DMatrix<f64>) -> Option<Mode> {
        const MAX_STEPS: usize = 100;
        const SETTLED: f64 = 1e-4;
        for _ in 0..MAX_STEPS {
            let means = (&self.basis * &coefficients).map(|score| self.link.inverse(score));
            let (mut weighted, mut gradient) = (self.basis.transpose(), -(penalty * &coefficients));
            for ((mut column, bin), &mean) in weighted.column_iter_mut().zip(self.bins).zip(&means)
            {
                let weight = bin.count / self.dispersion;
                gradient.axpy(weight * (bin.fitness - mean), &column, 1.0);
                column *= weight * self.link.variance(mean);
            }
            let information = (weighted * &self.basis + penalty).cholesky()?;
            let step = information.solve(&gradient);
            let height = self.objective(&coefficients, penalty);
            let mut trials =
                (0..30).map(|halvings| &coefficients + &step / f64::from(1 << halvings));
            let higher = trials.find(|trial| self.objective(trial, penalty) > height);
            match higher.filter(|_| step.dot(&gradient) > SETTLED) {
                Some(higher) => coefficients = higher,
                None => {
                    // The penalty leaves the level free. Pinning it changes every determinant by one factor.
                    let prior = penalty.add_scalar(1.0).cholesky()?.ln_determinant();
                    let log_evidence = height + (prior - information.ln_determinant()) / 2.0;
                    return Some(Mode {
                        coefficients,
                        covariance: information.inverse(),
                        log_evidence,
                    });
                }
            }
        }
        None
    }
}

/// The cubic B-splines at a place, or their products for two traits.
fn basis(place: &[f64], pieces: usize) -> DVector<f64> {
    let along = |place: f64| {
        DVector::from_fn(pieces + 3, |index, _| {
            let distance = (place * pieces as f64 + 1.0 - index as f64).abs();
            ((2.0 - distance).max(0.0).powi(3) - 4.0 * (1.0 - distance).max(0.0).powi(3)) / 6.0
        })
    };
    place.iter().fold(DVector::from_element(1, 1.0), |basis, &place| basis.kronecker(&along(place)))
}

/// The sum of the squared differences between neighbouring coefficients, along each trait, as a quadratic form.
fn roughness(pieces: usize, traits: usize, stencil: &[f64]) -> DMatrix<f64> {
    let size = pieces + 3;
    let differences = DMatrix::from_fn(size + 1 - stencil.len(), size, |row, column| {
        column.checked_sub(row).and_then(|offset| stencil.get(offset)).copied().unwrap_or(0.0)
    });
    let along = differences.tr_mul(&differences);
    if traits == 1 {
        return along;
    }
    let identity = DMatrix::identity(size, size);
    along.kronecker(&identity) + identity.kronecker(&along)
}
