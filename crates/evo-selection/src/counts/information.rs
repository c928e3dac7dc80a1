//! The Hessian of one class, factorized without ever being formed.
//!
//! A type has a *level* in each group, its log abundance at the mean time of its expected counts, and a *rate*.
//! Were the samples' totals free, the Hessian in these terms would be diagonal. Fixing them subtracts one outer
//! product for each sample, and as the paths are smooth, a few products stand for them all. Each group's levels
//! are eliminated first, which leaves a matrix of the same shape for the rates.

use evo_core::{Result, Table, parallel};
use nalgebra::{DMatrix, DVector};

use super::components::RateCovariance;
use super::low_rank::{
    Covariance, add_product, compress, inverse_roots, multiply_in_place, project, row_products,
    scale_rows, whitening,
};
use super::trajectory::{Members, Trajectory};

/// What one group says about its levels and rates.
pub(super) struct Block {
    /// Each type's expected count over all samples.
    pub masses: DVector<f64>,
    /// The mean time of those counts, from the first sample.
    pub centres: DVector<f64>,
    /// Their sum of squares about that time.
    pub spreads: DVector<f64>,
    /// The covariance of the levels, given the rates. The most abundant type's level is held fixed.
    pub levels: Covariance,
    /// Z, where the information about the rates is diag(spreads) − Z Zᵀ.
    pub coupling: DMatrix<f64>,
}

impl Block {
    /// `ridge` gives the curvature to add to a level, from its row and its mass.
    pub fn new(
        path: &Trajectory,
        expected: &Table,
        ridge: impl Fn(usize, f64) -> f64,
    ) -> Result<Self> {
        let (types, elapsed) = (path.types.len(), path.elapsed());
        let [mut masses, mut centres, mut spreads] = [0; 3].map(|_| DVector::zeros(types));
        let [mut level_part, mut rate_part] = [0; 2].map(|_| DMatrix::zeros(types, elapsed.len()));
        let sample_scales: Vec<f64> =
            path.totals.iter().map(|total| total.sqrt().recip()).collect();
        for row in 0..types {
            [masses[row], centres[row], spreads[row]] = moments(expected.line(row), &elapsed);
            let cells = expected.line(row).iter().zip(&elapsed).zip(&sample_scales);
            for (at, ((count, time), scale)) in cells.enumerate() {
                level_part[(row, at)] = count * scale;
                rate_part[(row, at)] = count * scale * (time - centres[row]);
            }
        }
        let mut scales =
            inverse_roots(&masses.map_with_location(|row, _, mass| mass + ridge(row, mass)));
        scales[masses.imax()] = 0.0;
        scale_rows(&mut level_part, &scales);
        if elapsed.len() > FEW_SAMPLES {
            (level_part, rate_part) = merge_samples(level_part, rate_part, &spreads);
        }
        let whitening = whitening(&level_part)?;
        multiply_in_place(&mut level_part, &whitening);
        multiply_in_place(&mut rate_part, &whitening);
        scale_rows(&mut level_part, &scales);
        let levels = Covariance { independent: scales.component_mul(&scales), factor: level_part };
        Ok(Self { masses, centres, spreads, levels, coupling: rate_part })
    }

    /// The pull on the rates, once the levels have followed their own.
    pub fn eliminate(&self, on_levels: &DVector<f64>, on_rates: &DVector<f64>) -> DVector<f64> {
        let mut pull = on_rates.clone();
        add_product(&mut pull, &self.coupling, &project(&self.levels.factor, on_levels));
        pull
    }

    /// How the levels move under their own pull, when the rates move too.
    pub fn substitute(&self, on_levels: &DVector<f64>, rates: &DVector<f64>) -> DVector<f64> {
        let mut levels = self.levels.times(on_levels);
        add_product(&mut levels, &self.levels.factor, &project(&self.coupling, rates));
        levels
    }
}

/// The sum of the weights, the mean of the times under them, and the sum of squares about that mean.
#[inline]
pub(super) fn moments(weights: &[f64], times: &[f64]) -> [f64; 3] {
    let cells = || weights.iter().zip(times);
    let mass = cells().map(|(weight, _)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
    let centre = cells().map(|(weight, time)| weight * time).sum::<f64>() / mass;
    [mass, centre, cells().map(|(weight, time)| weight * (time - centre).powi(2)).sum()]
}

/// Up to this many samples, there is nothing to gain from merging them.
const FEW_SAMPLES: usize = 8;

/// Replaces the samples by as few as give the same Hessian.
fn merge_samples(
    level_part: DMatrix<f64>,
    mut rate_part: DMatrix<f64>,
    spreads: &DVector<f64>,
) -> (DMatrix<f64>, DMatrix<f64>) {
    let (types, samples) = level_part.shape();
    scale_rows(&mut rate_part, &inverse_roots(spreads));
    let mut both = level_part.resize_vertically(2 * types, 0.0);
    both.rows_mut(types, types).copy_from(&rate_part);
    let merged = compress(row_products(&both, &both), samples, |pivot| {
        let mut column = DVector::zeros(2 * types);
        add_product(&mut column, &both, &both.row(pivot).transpose());
        column
    });
    let mut rate_part = merged.rows(types, types).into_owned();
    scale_rows(&mut rate_part, &spreads.map(f64::sqrt));
    (merged.rows(0, types).into_owned(), rate_part)
}

/// Groups whose own rates scatter about the common ones.
pub(super) struct Scatter {
    /// One over the variance of the scatter.
    pub precision: f64,
    /// The covariance of each group's rates, given the common ones.
    pub groups: Vec<Covariance>,
}

/// The inverse of the Hessian of one class.
pub(super) struct Information {
    pub blocks: Vec<Block>,
    pub scatter: Option<Scatter>,
    /// The covariance of the common rates. The best known of them is held fixed.
    pub rates: RateCovariance,
    /// The log determinant of the Hessian of all the rates, less that of the scatter alone.
    pub log_determinant: f64,
}

impl Information {
    /// Without a `precision`, all groups share their rates.
    pub fn of(paths: &[Trajectory], members: &Members, precision: Option<f64>) -> Result<Self> {
        let blocks = parallel::map(paths, |path| {
            let mut expected = Table::default();
            path.expected_counts(&mut expected);
            Block::new(path, &expected, |_, _| 0.0)
        });
        Self::new(
            blocks.into_iter().collect::<Result<_>>()?,
            members,
            precision,
            DVector::zeros(members.types.len()),
        )
    }

    /// `ridge` is curvature to add to the common rates.
    pub fn new(
        blocks: Vec<Block>,
        members: &Members,
        precision: Option<f64>,
        ridge: DVector<f64>,
    ) -> Result<Self> {
        let Some(precision) = precision else {
            let parts: Vec<_> =
                blocks.iter().map(|block| (&block.spreads, &block.coupling)).collect();
            let (rates, log_determinant) = RateCovariance::of_sum(&parts, members, ridge)?;
            return Ok(Self { blocks, scatter: None, rates, log_determinant });
        };
        let (mut groups, mut parts, mut log_determinant) = (Vec::new(), Vec::new(), 0.0);
        for block in &blocks {
            let scales = inverse_roots(&block.spreads.add_scalar(precision));
            let mut factor = block.coupling.clone();
            scale_rows(&mut factor, &scales);
            let (own, log_inverse) = Covariance::invert(&scales, factor)?;
            log_determinant += block.spreads.map(|x| (x / precision).ln_1p()).sum() - log_inverse;
            let spreads = block.spreads.component_mul(&own.independent) * precision;
            parts.push((spreads, &own.factor * precision));
            groups.push(own);
        }
        let parts: Vec<_> = parts.iter().map(|(a, b)| (a, b)).collect();
        let (rates, rest) = RateCovariance::of_sum(&parts, members, ridge)?;
        let scatter = Some(Scatter { precision, groups });
        Ok(Self { blocks, scatter, rates, log_determinant: log_determinant + rest })
    }
}
