//! A dispersion that grows with the count, fitted to squared residuals that are sorted by the size of their counts.

use evo_core::{Error, Result};

/// The powers of the count that the dispersion may follow. The first is the negative binomial's.
const EXPONENTS: [f64; 7] = [1.0, 0.875, 0.75, 0.625, 0.5, 0.375, 0.25];

/// The deviance by which another power must beat the first.
const CLEAR_BEND: f64 = 6.0;

/// The deviance by which growth must beat one factor, as in Akaike's criterion.
///
/// Few residuals cannot rule growth out, and to miss it overstates certainty. So with fewer degrees of freedom than
/// `AMPLE_FREEDOM`, proportionally less will do.
const CLEAR_GROWTH: f64 = 2.0;
const AMPLE_FREEDOM: f64 = 100.0;

/// No curve is exact. Trusting no bin beyond this keeps a million rare types from outvoting the common ones.
const MOST_FREEDOM: f64 = 200.0;

/// Each bin spans a factor of √2, from a quarter of a count to the largest.
const BINS: usize = 88;

/// A dispersion that grows with the count: one that expects μ has the variance μ (base + coefficient × μ^exponent).
///
/// Noise that multiplies a type's abundance, as in amplification or in clustered cases, gives the exponent 1.
#[doc(alias("negative binomial", "mean-variance trend", "variance function"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Growth {
    /// The dispersion of the smallest counts. It is at least 1.
    pub base: f64,
    /// What is added at one expected count.
    pub coefficient: f64,
    /// The power of the expected count, above 0 and at most 1.
    pub exponent: f64,
    /// How much the coefficient rests on.
    pub degrees_of_freedom: f64,
}

impl Growth {
    /// How many times more than by sampling a count varies, if it expects this much.
    pub fn dispersion(&self, mean: f64) -> f64 {
        self.base + self.excess(mean)
    }

    /// The growth whose excess is this power of the count.
    pub(super) fn power(exponent: f64) -> Self {
        Self { base: 1.0, coefficient: 1.0, exponent, degrees_of_freedom: 0.0 }
    }

    /// The dispersion beyond the base, at an expected count.
    pub(super) fn excess(&self, mean: f64) -> f64 {
        self.coefficient * if self.exponent == 1.0 { mean } else { mean.powf(self.exponent) }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_dispersion(self.base)?;
        Error::check_positive("the coefficient of growth", &[self.coefficient])?;
        Error::check_each("the exponent", &[self.exponent], "above 0 and at most 1", |x| {
            0.0 < x && x <= 1.0
        })?;
        Error::check_non_negative("the degrees of freedom", &[self.degrees_of_freedom])
    }
}

pub(super) fn check_dispersion(dispersion: f64) -> Result<()> {
    Error::check_each("the dispersion", &[dispersion], "at least 1", |x| x.is_finite() && x >= 1.0)
}

/// Weighted sums over some cells.
#[derive(Clone, Copy, Default)]
pub(super) struct Bin {
    pub squares: f64,
    /// What `squares` would be under multinomial sampling.
    pub expected: f64,
    /// Half of the variance that it would have.
    pub variance: f64,
    /// Σ expected × size, where the size is what the dispersion may grow with.
    pub sizes: f64,
}

impl Bin {
    fn add(&mut self, other: &Self) {
        self.squares += other.squares;
        self.expected += other.expected;
        self.variance += other.variance;
        self.sizes += other.sizes;
    }
}

/// The cells, by size.
pub(super) struct Bins([Bin; BINS]);

/// The dispersion seen at one size.
struct Point {
    size: f64,
    dispersion: f64,
    freedom: f64,
}

impl Default for Bins {
    fn default() -> Self {
        Self([Bin::default(); BINS])
    }
}

impl Bins {
    pub fn insert(&mut self, size: f64, cell: &Bin) {
        let binary_exponent = ((16.0 * size * size).max(1.0).to_bits() >> 52) as usize - 1023;
        self.0[binary_exponent.min(BINS - 1)].add(cell);
    }

    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(bin, other)| bin.add(other));
    }

    /// Whether the dispersion grows with the size by more than chance explains.
    pub fn show_growth(&self) -> bool {
        let points = self.points(1.0);
        let sum = |of: fn(&Point) -> f64| points.iter().map(of).sum::<f64>();
        let freedom = sum(|point| point.freedom);
        let constant = sum(|point| point.freedom * point.dispersion) / freedom;
        let needed = CLEAR_GROWTH * (freedom / AMPLE_FREEDOM).min(1.0);
        let without = deviance(&points, [constant.max(1.0), 0.0]);
        line(&points).is_some_and(|line| without - deviance(&points, line) > needed)
    }

    /// The power of the size that fits best. It is 1 unless the residuals contradict that.
    pub fn exponent(&self) -> f64 {
        let misfit = |exponent: f64| {
            let points = self.points(exponent);
            let penalty = if exponent == 1.0 { 0.0 } else { CLEAR_BEND };
            (
                line(&points).map_or(f64::INFINITY, |line| deviance(&points, line) + penalty),
                exponent,
            )
        };
        EXPONENTS
            .map(misfit)
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(1.0, |best| best.1)
    }

    /// The growth, where the sizes are the counts to this power.
    pub fn growth(&self, exponent: f64) -> Option<Growth> {
        let points = self.points(1.0);
        let [base, coefficient] = line(&points)?;
        let share = |point: &Point| 1.0 - base / (base + coefficient * point.size);
        // A point tells of the coefficient by the square of the share that it explains. The cube leaves some for the base.
        let degrees_of_freedom =
            1.0 + points.iter().map(|point| point.freedom * share(point).powi(3)).sum::<f64>();
        Some(Growth { base, coefficient, exponent, degrees_of_freedom })
    }

    fn points(&self, exponent: f64) -> Vec<Point> {
        let point = |bin: &Bin| Point {
            size: (bin.sizes / bin.expected).powf(exponent),
            dispersion: bin.squares / bin.expected,
            freedom: (bin.variance / bin.expected.powi(2) + MOST_FREEDOM.recip()).recip(),
        };
        self.0.iter().filter(|bin| bin.expected > 1e-100).map(point).collect()
    }
}

/// Twice the negative log likelihood of a line, up to a constant, if each point is a scaled χ².
fn deviance(points: &[Point], [base, slope]: [f64; 2]) -> f64 {
    let term = |point: &Point| {
        let fitted = base + slope * point.size;
        point.freedom * (fitted.ln() + point.dispersion / fitted)
    };
    points.iter().map(term).sum()
}

/// The base, at least 1, and the slope of the line with the least deviance, if it rises.
fn line(points: &[Point]) -> Option<[f64; 2]> {
    const ROUNDS: usize = 40;
    let [mut base, mut slope] = [1.0, 0.0];
    for round in 0..ROUNDS {
        let [mut mass, mut x, mut y, mut xx, mut xy] = [0.0; 5];
        for &Point { size, dispersion, freedom } in points {
            let weight = freedom / f64::powi(base + slope * size, 2);
            mass += weight;
            (x, y) = (x + weight * size, y + weight * dispersion);
            (xx, xy) = (xx + weight * size * size, xy + weight * size * dispersion);
        }
        // Where all sizes are the same, nothing tells a slope from a base.
        let spread = Some(mass * xx - x * x).filter(|&spread| spread > 1e-9 * mass * xx)?;
        let next_base = ((xx * y - x * xy) / spread).min(y / mass).max(1.0);
        let next_slope = ((xy - next_base * x) / xx).max(0.0);
        if round + 1 == ROUNDS && next_slope * x < 1e-6 * mass {
            return None;
        }
        // Whole steps can swing to and fro.
        [base, slope] = [(base + next_base) / 2.0, (slope + next_slope) / 2.0];
    }
    Some([base, slope])
}
