//! How much more the counts vary than multinomial sampling allows, and how wide that makes an interval.

use evo_core::Table;
use nalgebra::DVector;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::information::Information;
use super::newton::Class;
use super::variance::PathVariance;

/// The chance that an interval misses.
pub(super) const MISS: f64 = 0.05;

/// Pearson's squared residuals, weighted in two ways.
///
/// A cell that expects less than one count weighs in proportion, or a single stray count would decide the result.
/// A sample weighs by its size, as it does in the rates, since larger samples are usually the more overdispersed.
#[derive(Clone, Copy, Default)]
pub(super) struct Pearson {
    squares: f64,
    /// What `squares` would be under multinomial sampling.
    expected: f64,
    /// The degrees of freedom, were all samples to weigh the same.
    freedom: f64,
    /// The sums of the squares of each sample's part in `expected` and in `freedom`.
    unevenness: [f64; 2],
}

impl Pearson {
    pub fn add_class(&mut self, class: &Class, information: &Information) {
        let groups = class.paths.iter().zip(&class.series).enumerate();
        let sums = evo_core::parallel::map(groups, |(index, (path, series))| {
            let variance = PathVariance::new(information, &class.members, index, path);
            let (mut expected, mut sums) = (Table::default(), Self::default());
            path.expected_counts(&mut expected);
            for (at, (&time, &total)) in path.times.iter().zip(&path.totals).enumerate() {
                let frequencies =
                    DVector::from_fn(path.types.len(), |row, _| expected.line(row)[at] / total);
                let variances = variance.of_log_frequencies(time, &frequencies);
                let (mut squares, mut freedom) = (0.0, 0.0);
                for (row, (frequency, variance)) in frequencies.iter().zip(&variances).enumerate() {
                    let mean = frequency * total;
                    let leverage = frequency + mean * variance;
                    squares += (series.row(row)[at] - mean).powi(2) / mean.max(1.0);
                    freedom += mean.min(1.0) * (1.0 - leverage);
                }
                let (squares, expected) = (total * squares, total * freedom);
                sums.add(&Self {
                    squares,
                    expected,
                    freedom,
                    unevenness: [expected.powi(2), freedom.powi(2)],
                });
            }
            sums
        });
        sums.iter().for_each(|sums| self.add(sums));
    }

    fn add(&mut self, other: &Self) {
        self.squares += other.squares;
        self.expected += other.expected;
        self.freedom += other.freedom;
        self.unevenness = [0, 1].map(|index| self.unevenness[index] + other.unevenness[index]);
    }

    pub fn noise(&self) -> Noise {
        if self.freedom < 0.5 {
            return Noise::MULTINOMIAL;
        }
        // As in Satterthwaite's rule, uneven weights cost degrees of freedom.
        let efficiency =
            (self.expected / self.freedom).powi(2) * self.unevenness[1] / self.unevenness[0];
        Noise {
            dispersion: (self.squares / self.expected).max(1.0),
            degrees_of_freedom: (self.freedom * efficiency.min(1.0)).max(1.0),
        }
    }
}

/// The factor on the multinomial variance, and how well it is known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    pub dispersion: f64,
    pub degrees_of_freedom: f64,
}

impl Noise {
    pub const MULTINOMIAL: Self = Self { dispersion: 1.0, degrees_of_freedom: 0.0 };

    /// The squared half-width of an interval, in multinomial standard errors.
    ///
    /// A dispersion of 1 is a known variance and takes the normal quantile. A large one is an estimate and takes
    /// Student's. Passing between them by the fourth power keeps the coverage from 93 to 97% at every true dispersion,
    /// given three degrees of freedom. Student's quantile alone would cover 98% or more of multinomial counts.
    pub fn threshold(&self, miss: f64) -> f64 {
        let [normal, student] =
            [f64::INFINITY, self.degrees_of_freedom].map(|freedom| squared_quantile(miss, freedom));
        normal
            + student * (self.dispersion - 1.0)
            + (student - normal) * (1.0 - self.dispersion.powi(-4))
    }
}

/// The square of the two-sided quantile of Student's distribution.
pub(super) fn squared_quantile(miss: f64, degrees_of_freedom: f64) -> f64 {
    const AS_GOOD_AS_NORMAL: f64 = 1e4;
    let quantile = match StudentsT::new(0.0, 1.0, degrees_of_freedom.max(1.0)) {
        Ok(student) if degrees_of_freedom < AS_GOOD_AS_NORMAL => student.inverse_cdf(miss / 2.0),
        _ => Normal::standard().inverse_cdf(miss / 2.0),
    };
    quantile * quantile
}
