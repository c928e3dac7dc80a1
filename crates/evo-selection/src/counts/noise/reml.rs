//! The variances of some sources of noise, by restricted maximum likelihood with Fisher's scoring.

use evo_core::parallel;
use nalgebra::Matrix4;

use super::residuals::{Deviance, Residuals};
use super::{BySource, SAMPLING};

const MAX_STEPS: usize = 30;

/// A gain in deviance that moves no variance by more than a tenth of its standard error.
const SETTLED: f64 = 0.01;

/// The step of the finite differences, as a share of each variance's scale.
const NUDGE: f64 = 0.01;

/// The best variances for one choice of sources.
#[derive(Clone)]
pub(super) struct Reml {
    pub sources: Vec<usize>,
    pub variances: BySource,
    pub deviance: f64,
    /// Twice Fisher's information about the variances, each in units of its scale.
    curvature: Matrix4<f64>,
    scales: BySource,
}

impl Reml {
    /// Sampling stays at 1 unless it is among the `sources`, and then it is at least 1.
    pub fn fit(residuals: &Residuals, sources: &[usize], start: &BySource) -> Self {
        let variances = BySource::from_fn(|source, _| {
            if sources.contains(&source) { start[source].max(least(source)) } else { least(source) }
        });
        let mut here = residuals.deviance(&variances);
        let deviance = here.total();
        let (curvature, scales) = (Matrix4::identity(), BySource::repeat(1.0));
        let mut fit = Self { sources: sources.into(), variances, deviance, curvature, scales };
        for _ in 0..MAX_STEPS {
            let slopes = fit.differentiate(residuals, here);
            let step = fit.step(&slopes);
            let tries = (0..20).map(|halvings| fit.variances + step * 0.5f64.powi(halvings));
            let mut tries = tries.map(|variances| (variances, residuals.deviance(&variances)));
            let Some((variances, there)) = tries.find(|(_, there)| there.total() <= fit.deviance)
            else {
                break;
            };
            let gain = fit.deviance - there.total();
            (fit.variances, fit.deviance, here) = (variances, there.total(), there);
            if gain < SETTLED {
                break;
            }
        }
        fit
    }

    /// Satterthwaite's degrees of freedom of a weighted sum of the variances.
    pub fn degrees_of_freedom(&self, weights: &BySource) -> f64 {
        let slopes = only(&self.sources, &weights.component_mul(&self.scales));
        let response = solve(&self.curvature, &self.sources, &slopes);
        weights.dot(&self.variances).powi(2) / slopes.dot(&response)
    }

    /// Sets the scales and the curvature, and returns the slopes of the deviance.
    ///
    /// The covariance is linear in the variances, so the expected curvature is minus that of its log determinant.
    fn differentiate(&mut self, residuals: &Residuals, here: Deviance) -> BySource {
        for &source in &self.sources {
            self.scales[source] = self.scale(residuals, source, here);
        }
        let nudged = |sources: &[usize]| {
            let mut variances = self.variances;
            sources.iter().for_each(|&source| variances[source] += NUDGE * self.scales[source]);
            residuals.deviance(&variances)
        };
        let pairs = self.sources.iter().flat_map(|&a| self.sources.iter().map(move |&b| [a, b]));
        let pairs: Vec<[usize; 2]> = pairs.filter(|[a, b]| a <= b).collect();
        let mut once = [Deviance::default(); 4];
        self.sources.iter().for_each(|&source| once[source] = nudged(&[source]));
        let twice = parallel::map(&pairs, |pair| nudged(pair));
        let mut slopes = BySource::zeros();
        for (&[a, b], twice) in pairs.iter().zip(twice) {
            let bend = once[a].log_determinant + once[b].log_determinant
                - twice.log_determinant
                - here.log_determinant;
            self.curvature[(a, b)] = bend / (NUDGE * NUDGE);
            self.curvature[(b, a)] = bend / (NUDGE * NUDGE);
            if a == b {
                slopes[a] =
                    (4.0 * once[a].total() - twice.total() - 3.0 * here.total()) / (2.0 * NUDGE);
            }
        }
        slopes
    }

    /// A source's variance, or if that is more, as much as accounts for about one degree of freedom in any unit of time.
    fn scale(&self, residuals: &Residuals, source: usize, here: Deviance) -> f64 {
        const LONGEST_STRIDE: f64 = 1e6;
        let variance = self.variances[source];
        let mut scale = if variance > 0.0 { variance } else { self.scales[source] };
        for _ in 0..MAX_STEPS {
            let mut variances = self.variances;
            variances[source] += scale;
            let change = residuals.deviance(&variances).log_determinant - here.log_determinant;
            if change > 0.1 && (change < 10.0 || scale <= variance) {
                break;
            }
            scale = variance.max(scale / change.clamp(LONGEST_STRIDE.recip(), LONGEST_STRIDE));
        }
        scale
    }

    /// The step to the least of the deviance's quadratic model within the bounds, by trying each set of sources as the free ones.
    fn step(&self, slopes: &BySource) -> BySource {
        let room = BySource::from_fn(|source, _| {
            (least(source) - self.variances[source]) / self.scales[source]
        });
        let candidate = |choice: usize| {
            let (free, bound): (Vec<usize>, Vec<usize>) =
                self.sources.iter().partition(|&source| choice >> source & 1 == 1);
            let forced = only(&bound, &room);
            let step = forced - solve(&self.curvature, &free, &(slopes + self.curvature * forced));
            let change = step.dot(&(slopes + self.curvature * step / 2.0));
            free.iter().all(|&source| step[source] >= room[source]).then_some((change, step))
        };
        let best = (0..1 << 4).filter_map(candidate).min_by(|a, b| a.0.total_cmp(&b.0));
        let step = best.map_or(BySource::zeros(), |(_, step)| step.component_mul(&self.scales));
        BySource::from_fn(|source, _| step[source].max(least(source) - self.variances[source]))
    }
}

fn least(source: usize) -> f64 {
    f64::from(source == SAMPLING)
}

fn only(sources: &[usize], values: &BySource) -> BySource {
    BySource::from_fn(|source, _| if sources.contains(&source) { values[source] } else { 0.0 })
}

/// Solves the equations of these sources alone. A small ridge serves where two of them cannot be told apart.
fn solve(matrix: &Matrix4<f64>, sources: &[usize], values: &BySource) -> BySource {
    const RIDGE: f64 = 1.001;
    let part = Matrix4::from_fn(|a, b| match sources.contains(&a) && sources.contains(&b) {
        true => matrix[(a, b)] * if a == b { RIDGE } else { 1.0 },
        false => f64::from(a == b),
    });
    part.lu().solve(&only(sources, values)).unwrap_or_default()
}
