//! Percentile intervals from resamples of the individuals.

use evo_core::random::{Random, stream};
use evo_core::{Error, Reason, Result, parallel};
use rand::RngExt;
use rand_distr::Binomial;
use statrs::statistics::{Data, OrderStatistics};

use super::design::Design;
use super::{GradientEstimate, GradientOptions, ONE_SIDED};
use crate::Individuals;

pub(super) fn check(resamples: usize, terms: usize) -> Result<()> {
    let fewest = GradientOptions::MIN_RESAMPLES;
    if resamples < fewest {
        let requirement = format!("at least {fewest} for a 95% interval");
        return Err(Error::value("the number of resamples", resamples as f64, requirement));
    }
    Error::check_size("resamples", resamples, GradientOptions::MAX_RESAMPLED_GRADIENTS / terms)
}

/// Replaces each estimate's interval, and returns the number of resamples that had no gradients.
pub(super) fn set_intervals(
    design: &Design,
    resamples: usize,
    seed: u64,
    estimates: &mut [GradientEstimate],
) -> Result<usize> {
    let draws = parallel::map(0..resamples as u64, |index| {
        let fits = design.fit(&resample(design.individuals, &mut stream(seed, index))).ok()?;
        Some(fits.iter().flat_map(|fit| &fit.slopes).map(|slope| slope.value).collect())
    });
    let draws: Vec<Vec<f64>> = draws.into_iter().flatten().collect();
    let failed = resamples - draws.len();
    if 2 * failed > resamples {
        return Err(Reason::TooLittleData.error(format!(
            "{failed} of {resamples} resamples have collinear traits or no fitness: there are too few \
             individuals for a bootstrap"
        )));
    }
    for (term, estimate) in estimates.iter_mut().enumerate() {
        let mut values = Data::new(draws.iter().map(|draw| draw[term]).collect::<Vec<f64>>());
        estimate.interval = Some([1.0 - ONE_SIDED, ONE_SIDED].map(|level| values.quantile(level)));
    }
    Ok(failed)
}

/// The weight of each row in one resample.
fn resample(individuals: &Individuals, rng: &mut Random) -> Vec<f64> {
    let shares = individuals.population();
    match &individuals.columns.weights {
        Some(counts) if individuals.weights_are_counts() => {
            let mut ahead = individuals.sample_size();
            let mut draws = ahead as u64;
            let take = |&count: &f64| {
                let binomial = Binomial::new(draws, (count / ahead).min(1.0));
                let taken = binomial.map_or(0, |binomial| rng.sample(binomial));
                (ahead, draws) = (ahead - count, draws - taken);
                taken as f64
            };
            counts.iter().map(take).collect()
        }
        _ => {
            let mut times = vec![0u32; shares.len()];
            (0..shares.len()).for_each(|_| times[rng.random_range(0..shares.len())] += 1);
            times
                .iter()
                .zip(shares.iter())
                .map(|(&times, share)| f64::from(times) * share)
                .collect()
        }
    }
}
