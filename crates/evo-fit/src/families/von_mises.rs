use std::f64::consts::{PI, TAU};

use evo_core::random::Random;
use evo_core::simd::{load, sin_cos, splat, store};
use evo_core::{Block, Error, Likelihood, Observations, Result, Table};
use fearless_simd::{Level, dispatch, prelude::*};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::special::normal_cdf;
use super::{Gaussian, bessel, linear, selected};
use crate::bounds::wrapped;
use crate::{Bounds, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// Below this, the gap between 1 and the mean cosine is rounding, and the angles are tied.
const SMALLEST_GAP: f64 = 1e-11;

/// The largest angle: a whole turn, rounded up. Beyond it a column is likely to be in degrees.
const MOST_RADIANS: f64 = 6.3;

/// Angles in radians, with a direction and a concentration for each type. A concentration of 0 is uniform.
#[doc(alias("circular", "turning angle", "directional"))]
#[derive(Clone, Debug, PartialEq)]
pub struct VonMises {
    /// A fit lets these pass ±π, so that its steps stay short.
    directions: Vec<f64>,
    concentrations: Vec<f64>,
}

impl VonMises {
    /// Takes each type's mean direction and concentration.
    pub fn new(
        directions: impl Into<Vec<f64>>,
        concentrations: impl Into<Vec<f64>>,
    ) -> Result<Self> {
        let (directions, concentrations) = (directions.into(), concentrations.into());
        Error::check_size("directions", directions.len(), usize::MAX)?;
        Error::check_shape("the number of concentrations", directions.len(), concentrations.len())?;
        Error::check_finite("direction", &directions)?;
        Error::check_non_negative("concentration", &concentrations)?;
        Ok(Self { directions, concentrations })
    }

    /// One type about 0: what a search needs to know the family.
    pub fn standard() -> Self {
        Self { directions: vec![0.0], concentrations: vec![1.0] }
    }

    /// Each type's mean direction, from −π to π.
    pub fn directions(&self) -> Vec<f64> {
        self.directions.iter().copied().map(wrapped).collect()
    }

    /// Each type's concentration.
    pub fn concentrations(&self) -> &[f64] {
        &self.concentrations
    }

    fn pairs(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.directions.iter().copied().zip(self.concentrations.iter().copied())
    }
}

/// Presence, the cosine and the sine.
fn features(block: &Block) -> Table {
    let mut features = linear::features(block.column(0));
    dispatch!(Level::new(), simd => for (index, cell) in block.cells(0).iter().enumerate() {
        let (angle, zero) = (load(simd, cell), splat(simd, 0.0));
        let (sine, cosine) = sin_cos(angle);
        store(angle.is_nan().select(zero, cosine), &mut features.cells_mut(1)[index]);
        store(angle.is_nan().select(zero, sine), &mut features.cells_mut(2)[index]);
    });
    features
}

/// The sums of the cosines and of the sines about a direction.
fn about(direction: f64, &[_, cosines, sines]: &[f64; 3]) -> [f64; 2] {
    let (sine, cosine) = direction.sin_cos();
    [cosines * cosine + sines * sine, sines * cosine - cosines * sine]
}

impl Likelihood for VonMises {
    fn types(&self) -> usize {
        self.directions.len()
    }

    fn columns(&self) -> usize {
        1
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let coefficients = self.pairs().map(|(direction, kappa)| {
            [
                -TAU.ln() - bessel::log_scaled_i0(kappa) - kappa,
                kappa * direction.cos(),
                kappa * direction.sin(),
            ]
        });
        linear::add_combinations(&features(block), coefficients, table);
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        if data.summaries().get(column).is_some_and(|all| all.max.max(-all.min) <= MOST_RADIANS) {
            return Ok(());
        }
        let requirement = "an angle in radians, from −2π to 2π; multiply degrees by π/180";
        data.check_cells(column, requirement, |angle| angle.abs() <= MOST_RADIANS)
    }
}

impl Parameters for VonMises {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        for (direction, kappa) in self.directions.iter_mut().zip(&self.concentrations) {
            visitor.real("directions", direction, kappa.max(1.0).sqrt().recip())?;
        }
        self.concentrations
            .iter_mut()
            .try_for_each(|kappa| visitor.positive("concentrations", kappa))
    }
}

impl Family for VonMises {
    fn statistics_len(&self) -> usize {
        3
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        weights.add_products(&features(block), statistics);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        let mut collapses = Vec::new();
        for (index, sums) in
            statistics.as_chunks().0.iter().enumerate().filter(|(_, sums)| sums[0] > 0.0)
        {
            if !frozen.contains("directions") {
                let [along, across] = about(self.directions[index], sums);
                self.directions[index] += across.atan2(along);
            }
            match about(self.directions[index], sums)[0] / sums[0] {
                _ if frozen.contains("concentrations") => {}
                cosine if 1.0 - cosine > SMALLEST_GAP => {
                    self.concentrations[index] = bessel::concentration(cosine.max(0.0))
                }
                _ => collapses.push(Collapse { index, column: 0 }),
            }
        }
        Ok(collapses)
    }

    fn select(&mut self, types: &[usize]) {
        self.directions = selected(&self.directions, types);
        self.concentrations = selected(&self.concentrations, types);
    }

    /// By rejection from a uniform or, where the angles are concentrated, from a Gaussian: 1 − cos x ≥ 2x² / π².
    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        let kappa = self.concentrations[index];
        let turn = loop {
            let score: f64 = if kappa > 1.0 { rng.sample(StandardNormal) } else { 0.0 };
            let turn = if kappa > 1.0 {
                score * PI / (2.0 * kappa.sqrt())
            } else {
                rng.random_range(-PI..PI)
            };
            let log_chance = score * score / 2.0 - kappa * (2.0 * (turn / 2.0).sin().powi(2));
            if turn.abs() <= PI && rng.random::<f64>().ln() <= log_chance {
                break turn;
            }
        };
        row[0] = wrapped(self.directions[index] + turn);
    }

    fn mean(&self, index: usize, _column: usize) -> f64 {
        wrapped(self.directions[index])
    }

    fn cdf(&self, index: usize, _column: usize, value: f64) -> f64 {
        let (turn, kappa) = (value - self.mean(index, 0), self.concentrations[index]);
        if kappa > bessel::LARGE {
            let laps = ((turn - wrapped(turn)) / TAU).round();
            return laps + normal_cdf(2.0 * (kappa - 0.25).sqrt() * (wrapped(turn) / 2.0).sin());
        }
        // The Fourier series, with each sine from the two before it.
        let (sine, cosine) = turn.sin_cos();
        let (mut sines, mut sum) = ([0.0, sine], 0.0);
        for (order, ratio) in (1u32..).zip(bessel::ratios(kappa)) {
            sum += ratio * sines[1] / f64::from(order);
            sines = [sines[1], 2.0 * cosine * sines[1] - sines[0]];
        }
        0.5 + turn / TAU + sum / PI
    }

    fn resultant(&self, index: usize, _column: usize) -> [f64; 2] {
        let (sine, cosine) = self.directions[index].sin_cos();
        [cosine, sine].map(|part| part * bessel::mean_cosine(self.concentrations[index]))
    }

    fn support(&self, _column: usize) -> Support {
        Support::Angles
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let types = self.pairs().zip(statistics.as_chunks().0);
        let by_direction =
            types.clone().map(|((direction, kappa), sums)| kappa * about(direction, sums)[1]);
        let by_kappa = types.map(|((direction, kappa), sums)| {
            kappa * (about(direction, sums)[0] - sums[0] * bessel::mean_cosine(kappa))
        });
        Some(by_direction.chain(by_kappa).collect())
    }

    fn spikes(&self, sizes: &[f64]) -> Vec<usize> {
        let uniform = PI * PI / 3.0;
        // On a circle no type is far from all others.
        Gaussian::spikes_among(
            self.pairs().map(|(_, kappa)| [0.0, kappa.recip().min(uniform)]),
            sizes,
        )
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for VonMises {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map([
            ("directions", &self.directions()),
            ("concentrations", &self.concentrations),
        ])
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    VonMises { directions: Vec<f64>, concentrations: Vec<f64> } => Self::new(directions, concentrations)
}

impl Listed for VonMises {
    const ENTRY: Entry = Entry {
        names: &["von-mises", "vonmises"],
        about: "Angles in radians",
        support: Support::Angles,
        is_joint: false,
        keys: &[("directions", KeyForm::Numbers), ("concentrations", KeyForm::Numbers)],
    };

    fn template(_: BlockShape) -> Result<Self> {
        Ok(Self::standard())
    }

    fn estimates(&self) -> Vec<Estimate> {
        vec![
            Scope::Column(0).has("direction", self.directions()).within(Bounds::Angle),
            Scope::Column(0)
                .has("concentration", self.concentrations.clone())
                .within(Bounds::Positive),
        ]
    }
}
