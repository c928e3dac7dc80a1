use evo_core::random::Random;
use evo_core::simd::{ln_1p_in_place, ln_in_place};
use evo_core::{Block, Error, Likelihood, Observations, Result, Table};
use rand_distr::Distribution;
use statrs::function::beta::ln_beta;
use statrs::function::gamma::digamma;

use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::special::{beta_cdf, trigamma};
use super::{Gaussian, linear, selected};
use crate::{Bounds, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// Below this, the gap between 1 and the geometric means of y and 1 − y is rounding, and the values are tied.
const SMALLEST_GAP: f64 = 1e-11;

/// Proportions between 0 and 1, with two shapes for each type. The mean is α / (α + β).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Beta {
    alphas: Vec<f64>,
    betas: Vec<f64>,
}

impl Beta {
    /// Takes each type's two shapes.
    pub fn new(alphas: impl Into<Vec<f64>>, betas: impl Into<Vec<f64>>) -> Result<Self> {
        let (alphas, betas) = (alphas.into(), betas.into());
        Error::check_size("alphas", alphas.len(), usize::MAX)?;
        Error::check_shape("the number of betas", alphas.len(), betas.len())?;
        Error::check_positive("alpha", &alphas)?;
        Error::check_positive("beta", &betas)?;
        Ok(Self { alphas, betas })
    }

    /// One uniform type: what a search needs to know the family.
    pub fn standard() -> Self {
        Self { alphas: vec![1.0], betas: vec![1.0] }
    }

    /// Each type's first shape.
    pub fn alphas(&self) -> &[f64] {
        &self.alphas
    }

    /// Each type's second shape.
    pub fn betas(&self) -> &[f64] {
        &self.betas
    }

    fn pairs(&self) -> impl Iterator<Item = [f64; 2]> + Clone {
        self.alphas.iter().zip(&self.betas).map(|(&a, &b)| [a, b])
    }
}

/// Presence, ln y and ln(1 − y).
fn features(block: &Block) -> Table {
    let mut features = linear::features(block.column(0));
    features.line_mut(1).iter_mut().for_each(|y| *y = if *y > 0.0 { *y } else { 1.0 });
    ln_in_place(features.line_mut(1));
    features.line_mut(2).iter_mut().for_each(|y| *y = -*y);
    ln_1p_in_place(features.line_mut(2));
    features
}

/// The slopes of the mean log likelihood in the two shapes, given the means of the two logs.
fn scores(shapes: [f64; 2], mean_logs: [f64; 2]) -> [f64; 2] {
    [0, 1].map(|side| mean_logs[side] - digamma(shapes[side]) + digamma(shapes[0] + shapes[1]))
}

/// Newton's method on the shapes that are `free`. The likelihood is concave in them.
fn solve(mut shapes: [f64; 2], mean_logs: [f64; 2], free: [bool; 2]) -> [f64; 2] {
    const MAX_STEPS: usize = 50;
    for _ in 0..MAX_STEPS {
        let (both, slopes) = (trigamma(shapes[0] + shapes[1]), scores(shapes, mean_logs));
        let own = shapes.map(|shape| trigamma(shape) - both);
        let coupling = if free == [true; 2] { both } else { 0.0 };
        let step = |side: usize| {
            (own[1 - side] * slopes[side] + coupling * slopes[1 - side])
                / (own[0] * own[1] - coupling * coupling)
        };
        let changes = [0, 1].map(|side| if free[side] { step(side) / shapes[side] } else { 0.0 });
        let longest = changes[0].abs().max(changes[1].abs());
        if !longest.is_finite() {
            break;
        }
        // No shape more than halves at once, so none passes 0.
        let share = (0.5 / -changes[0].min(changes[1]).min(-0.5)).min(1.0);
        shapes = [0, 1].map(|side| shapes[side] * (1.0 + share * changes[side]));
        if longest < 1e-7 {
            break;
        }
    }
    shapes
}

impl Likelihood for Beta {
    fn types(&self) -> usize {
        self.alphas.len()
    }

    fn columns(&self) -> usize {
        1
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let coefficients = self.pairs().map(|[a, b]| [-ln_beta(a, b), a - 1.0, b - 1.0]);
        linear::add_combinations(&features(block), coefficients, table);
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        if data.summaries().get(column).is_some_and(|all| all.min > 0.0 && all.max < 1.0) {
            return Ok(());
        }
        data.check_cells(column, "above 0 and below 1 for the beta family", |y| y > 0.0 && y < 1.0)
    }
}

impl Parameters for Beta {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.alphas.iter_mut().try_for_each(|alpha| visitor.positive("alphas", alpha))?;
        self.betas.iter_mut().try_for_each(|beta| visitor.positive("betas", beta))
    }
}

impl Family for Beta {
    fn statistics_len(&self) -> usize {
        3
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        weights.add_products(&features(block), statistics);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        let (mut collapses, free) =
            (Vec::new(), ["alphas", "betas"].map(|name| !frozen.contains(name)));
        let types = statistics.as_chunks::<3>().0.iter().enumerate();
        for (index, &[weight, logs, other_logs]) in types.filter(|(_, sums)| sums[0] > 0.0) {
            let mean_logs = [logs / weight, other_logs / weight];
            let gap = 1.0 - mean_logs[0].exp() - mean_logs[1].exp();
            let start = match free {
                [true, true] if gap > SMALLEST_GAP => {
                    mean_logs.map(|log| 0.5 + log.exp() / (2.0 * gap))
                }
                [true, true] => {
                    collapses.push(Collapse { index, column: 0 });
                    continue;
                }
                _ => [self.alphas[index], self.betas[index]],
            };
            [self.alphas[index], self.betas[index]] = solve(start, mean_logs, free);
        }
        Ok(collapses)
    }

    fn select(&mut self, types: &[usize]) {
        (self.alphas, self.betas) = (selected(&self.alphas, types), selected(&self.betas, types));
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        let beta = rand_distr::Beta::new(self.alphas[index], self.betas[index]);
        row[0] =
            beta.map_or(0.5, |beta| beta.sample(rng)).clamp(f64::MIN_POSITIVE, 1f64.next_down());
    }

    fn mean(&self, index: usize, _column: usize) -> f64 {
        self.alphas[index] / (self.alphas[index] + self.betas[index])
    }

    fn cdf(&self, index: usize, _column: usize, value: f64) -> f64 {
        beta_cdf(self.alphas[index], self.betas[index], value)
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let side = |side: usize| {
            let types = self.pairs().zip(statistics.as_chunks::<3>().0);
            types.map(move |(shapes, sums)| {
                shapes[side] * (sums[1 + side] + sums[0] * scores(shapes, [0.0; 2])[side])
            })
        };
        Some(side(0).chain(side(1)).collect())
    }

    fn spikes(&self, sizes: &[f64]) -> Vec<usize> {
        // In log odds a narrow beta is a Gaussian.
        Gaussian::spikes_among(
            self.pairs().map(|[a, b]| [(a / b).ln(), a.recip() + b.recip()]),
            sizes,
        )
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    Beta { alphas: Vec<f64>, betas: Vec<f64> } => Self::new(alphas, betas)
}

impl Listed for Beta {
    const ENTRY: Entry = Entry {
        names: &["beta"],
        about: "Proportions between 0 and 1",
        support: Support::Continuous,
        is_joint: false,
        keys: &[("alphas", KeyForm::Numbers), ("betas", KeyForm::Numbers)],
    };

    fn template(_: BlockShape) -> Result<Self> {
        Ok(Self::standard())
    }

    fn estimates(&self) -> Vec<Estimate> {
        let column = Scope::Column(0);
        vec![
            column.has("mean", self.pairs().map(|[a, b]| a / (a + b))).within(Bounds::Share),
            column.has("alpha", self.alphas.clone()).within(Bounds::Positive),
            column.has("beta", self.betas.clone()).within(Bounds::Positive),
        ]
    }
}
