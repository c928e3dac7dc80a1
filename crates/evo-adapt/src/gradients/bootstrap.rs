//! Standard errors and percentile intervals from resamples of the individuals, or of their clusters.

use evo_core::random::{Random, stream};
use evo_core::{Error, Reason, Result, parallel};
use rand::RngExt;
use rand_distr::Binomial;
use statrs::statistics::{Data, OrderStatistics, Statistics};

use super::design::{Design, Sampling};
use super::{GradientEstimate, GradientOptions, ONE_SIDED, Tick};

pub(super) fn check(resamples: usize, terms: usize) -> Result<()> {
    let fewest = GradientOptions::MIN_RESAMPLES;
    if resamples < fewest {
        let requirement = format!("at least {fewest} for a 95% interval");
        return Err(Error::value("the number of resamples", resamples as f64, requirement));
    }
    Error::check_size("resamples", resamples, GradientOptions::MAX_RESAMPLED_GRADIENTS / terms)
}

/// Replaces each estimate's error and interval, and returns the number of resamples that had no gradients.
pub(super) fn set_uncertainty(
    design: &Design,
    resamples: usize,
    seed: u64,
    tick: Tick,
    estimates: &mut [GradientEstimate],
) -> Result<usize> {
    let draw = |index| {
        let weights = resample(&design.sampling, &mut stream(seed, index));
        let fits = design.fit(&weights, &design.unit_means(&weights)).ok()?;
        let draw: Vec<f64> = fits.into_iter().flat_map(|fit| fit.gradients).collect();
        let is_kept = |(drawn, of): (&f64, &GradientEstimate)| !drawn.is_nan() || of.value.is_nan();
        draw.iter().zip(&*estimates).all(is_kept).then_some(draw)
    };
    let draws = parallel::map(0..resamples as u64, |index| tick().map(|()| draw(index)));
    let draws: Vec<Vec<f64>> =
        draws.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
    let failed = resamples - draws.len();
    if 2 * failed > resamples {
        return Err(Reason::TooLittleData.error(format!(
            "{failed} of {resamples} resamples have collinear traits or no fitness: there are too few \
             individuals for a bootstrap"
        )));
    }
    for (term, estimate) in estimates.iter_mut().enumerate().filter(|(_, of)| !of.value.is_nan()) {
        let values: Vec<f64> = draws.iter().map(|draw| draw[term]).collect();
        estimate.standard_error = Some(values.iter().std_dev());
        let mut values = Data::new(values);
        estimate.interval = Some([1.0 - ONE_SIDED, ONE_SIDED].map(|level| values.quantile(level)));
    }
    Ok(failed)
}

/// The share of each row in one resample.
fn resample(sampling: &Sampling, rng: &mut Random) -> Vec<f64> {
    let shares = sampling.shares;
    let mut weights: Vec<f64> = match (sampling.clusters, sampling.counts) {
        (Some(clusters), _) => {
            let times = times_drawn(clusters.count, rng);
            let rows = clusters.of_row.iter().zip(shares);
            rows.map(|(&cluster, share)| f64::from(times[cluster]) * share).collect()
        }
        (None, Some(counts)) => {
            let mut ahead = sampling.size;
            let mut draws = ahead as u64;
            let take = |&count: &f64| {
                let binomial = Binomial::new(draws, (count / ahead).min(1.0));
                let taken = binomial.map_or(0, |binomial| rng.sample(binomial));
                (ahead, draws) = (ahead - count, draws - taken);
                taken as f64
            };
            counts.iter().map(take).collect()
        }
        (None, None) => {
            let times = times_drawn(shares.len(), rng);
            times.iter().zip(shares).map(|(&times, share)| f64::from(times) * share).collect()
        }
    };
    let scale = weights.iter().sum::<f64>().recip();
    weights.iter_mut().for_each(|weight| *weight *= scale);
    weights
}

fn times_drawn(count: usize, rng: &mut Random) -> Vec<u32> {
    let mut times = vec![0; count];
    (0..count).for_each(|_| times[rng.random_range(0..count)] += 1);
    times
}
