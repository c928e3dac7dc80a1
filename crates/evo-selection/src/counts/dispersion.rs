//! The noise that the residuals of a fit show.

use evo_core::{Result, Table, parallel};
use nalgebra::DVector;

use super::coupling::Plan;
use super::growth::{Bin, Bins, Growth};
use super::information::Information;
use super::newton::Class;
use super::noise::Noise;
use super::sandwich::Perturbation;
use super::variance::PathVariance;

/// The groups are added up in this many runs, each on one thread.
const RUNS: usize = 16;

/// A cell with less freedom is fitted exactly, but for rounding.
const LEAST_FREEDOM: f64 = 1e-9;

/// The fitted classes, each with the freedoms of its cells and the plan behind them.
#[derive(Default)]
pub(super) struct Residuals<'a>(Vec<(&'a Class, Vec<Vec<f64>>, Plan)>);

impl<'a> Residuals<'a> {
    pub fn add_class(&mut self, class: &'a Class, information: &Information) {
        self.0.push((class, freedoms(class, information, None), information.plan));
    }

    pub fn noise(&self) -> Result<Noise> {
        let mut pearson = Pearson::default();
        for (class, freedoms, _) in &self.0 {
            pearson.add(&Pearson::of(class, freedoms, |_, _, mean, total| {
                mean * (1.0 - mean / total)
            }));
        }
        let mut noise = pearson.noise();
        if noise.degrees_of_freedom > 0.0 && pearson.bins.show_growth() {
            let linear = self.by_power(1.0)?;
            let exponent = linear.exponent();
            let bins = if exponent == 1.0 { linear } else { self.by_power(exponent)? };
            noise.growth = bins.growth(exponent);
        }
        Ok(noise)
    }

    /// The cells by the dispersion that their residuals would have, were that of a count this power of its mean.
    fn by_power(&self, exponent: f64) -> Result<Bins> {
        let noise = Noise { growth: Some(Growth::power(exponent)), ..Noise::MULTINOMIAL };
        let mut bins = Bins::default();
        for (class, plain, plan) in &self.0 {
            let Some(perturbation) = Perturbation::new(&class.paths, noise) else { continue };
            let information =
                perturbation.information(&class.paths, &class.members, class.precision, *plan)?;
            let perturbed = freedoms(class, &information, Some(perturbation));
            let size = |group: usize, cell: usize, mean, _| {
                perturbation.of_residual(mean, [plain[group][cell], perturbed[group][cell]])
            };
            bins.add(&Pearson::of(class, plain, size).bins);
        }
        Ok(bins)
    }
}

/// 1 − the leverage of each cell in each group, sample after sample.
fn freedoms(
    class: &Class,
    information: &Information,
    perturbation: Option<Perturbation>,
) -> Vec<Vec<f64>> {
    parallel::map(class.paths.iter().enumerate(), |(index, path)| {
        let variance = PathVariance::new(information, &class.members, index, path);
        let mut weights = Table::default();
        path.expected_counts(&mut weights);
        let perturbed =
            perturbation.map(|perturbation| perturbation.apply(&mut weights, path.times.len()));
        let totals = perturbed.as_ref().unwrap_or(&path.totals);
        let mut freedoms = Vec::with_capacity(path.times.len() * path.types.len());
        for (at, (&time, &total)) in path.times.iter().zip(totals).enumerate() {
            let shares = DVector::from_fn(path.types.len(), |row, _| weights.line(row)[at] / total);
            let variances = variance.of_log_frequencies(time, &shares);
            let cells = shares.as_slice().iter().zip(variances.as_slice());
            freedoms.extend(cells.map(|(share, variance)| 1.0 - share * (1.0 + total * variance)));
        }
        freedoms
    })
}

/// Pearson's squared residuals, weighted in two ways.
///
/// A cell that expects less than one count weighs in proportion, or a single outlier would decide the result.
/// A sample weighs by its size, as it does in the rates, since larger samples are usually the more overdispersed.
#[derive(Default)]
struct Pearson {
    squares: f64,
    /// What `squares` would be under multinomial sampling.
    expected: f64,
    /// The degrees of freedom, were all samples to weigh the same.
    freedom: f64,
    /// The sums of the squares of each sample's part in `expected` and in `freedom`.
    unevenness: [f64; 2],
    bins: Bins,
}

impl Pearson {
    /// `size` places a cell among the bins, from its group, its position there, its mean and its sample's total.
    fn of(
        class: &Class,
        freedoms: &[Vec<f64>],
        size: impl Fn(usize, usize, f64, f64) -> f64 + Sync,
    ) -> Self {
        let runs = parallel::chunks(0..freedoms.len(), freedoms.len().div_ceil(RUNS));
        let runs = parallel::map(runs, |groups| {
            let (mut means, mut sums) = (Table::default(), Self::default());
            for group in groups {
                let (path, series) = (&class.paths[group], &class.series[group]);
                path.expected_counts(&mut means);
                let types = path.types.len();
                for (at, &total) in path.totals.iter().enumerate() {
                    let cell = |row: usize| {
                        let (mean, cell) = (means.line(row)[at], at * types + row);
                        [
                            series.row(row)[at],
                            mean,
                            freedoms[group][cell],
                            size(group, cell, mean, total),
                        ]
                    };
                    sums.add_sample(total, (0..types).map(cell));
                }
            }
            sums
        });
        let mut sums = Self::default();
        runs.iter().for_each(|run| sums.add(run));
        sums
    }

    /// Each cell is its count, its mean, its freedom and its size.
    fn add_sample(&mut self, total: f64, cells: impl Iterator<Item = [f64; 4]>) {
        let mut sample_freedom = 0.0;
        for [count, mean, freedom, size] in cells.filter(|cell| cell[2] > LEAST_FREEDOM) {
            let weight = mean.min(1.0);
            let squares = total * (count - mean).powi(2) / mean.max(1.0);
            let expected = total * weight * freedom;
            let variance = total * expected * (weight + 0.5 / mean.max(1.0));
            self.bins.insert(size, &Bin { squares, expected, variance, sizes: expected * size });
            self.squares += squares;
            sample_freedom += weight * freedom;
        }
        self.expected += total * sample_freedom;
        self.freedom += sample_freedom;
        self.unevenness[0] += (total * sample_freedom).powi(2);
        self.unevenness[1] += sample_freedom.powi(2);
    }

    fn add(&mut self, other: &Self) {
        self.squares += other.squares;
        self.expected += other.expected;
        self.freedom += other.freedom;
        self.unevenness = [0, 1].map(|index| self.unevenness[index] + other.unevenness[index]);
        self.bins.add(&other.bins);
    }

    fn noise(&self) -> Noise {
        if self.freedom < 0.5 {
            return Noise::MULTINOMIAL;
        }
        // As in Satterthwaite's rule, uneven weights cost degrees of freedom.
        let efficiency =
            (self.expected / self.freedom).powi(2) * self.unevenness[1] / self.unevenness[0];
        Noise {
            pearson: self.squares / self.expected,
            degrees_of_freedom: (self.freedom * efficiency.min(1.0)).max(1.0),
            growth: None,
        }
    }
}
