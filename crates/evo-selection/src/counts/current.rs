//! Each type's rate at the last date, drawn towards the other types'.

use evo_core::Result;

use super::course::Course;
use super::estimate::Estimate;
use super::noise::{MISS, squared_quantile};
use super::zero::median;

/// Reads the current rates off the end of the course.
pub(super) fn follow(estimates: &mut [Estimate], course: &Course) -> Result<()> {
    let normal = squared_quantile(MISS, f64::INFINITY);
    for (&index, [rate, variance]) in
        course.types.iter().zip(course.posterior()?.rates(course.end()))
    {
        estimates[index].set_current(rate, (normal * variance).sqrt());
    }
    Ok(())
}

/// Without a course, fitness is constant, and what is left of the model is a normal spread of rates about their median.
pub(super) fn shrink(estimates: &mut [Estimate]) {
    const ROUNDS: usize = 10;
    let measured = |estimate: &Estimate| Some([estimate.rate?, estimate.standard_error?.powi(2)]);
    let rates: Vec<[f64; 2]> = estimates.iter().filter_map(measured).collect();
    let middle = median(rates.iter().map(|[rate, _]| *rate));
    let mut spread =
        rates.iter().map(|[rate, _]| (rate - middle).powi(2)).sum::<f64>() / rates.len() as f64;
    for _ in 0..ROUNDS {
        // As for the course, one more square keeps the spread above 0.
        let (mut squares, mut determined) = (spread, 0.0);
        for [rate, variance] in &rates {
            let trust = spread / (spread + variance);
            squares += (trust * (rate - middle)).powi(2);
            determined += trust;
        }
        spread = squares / determined.max(1.0);
    }
    for estimate in estimates {
        let (Some([rate, variance]), [_, Some(upper)]) = (measured(estimate), estimate.interval)
        else {
            continue;
        };
        let trust = if variance > 0.0 { spread / (spread + variance) } else { 1.0 };
        estimate.set_current(rate + (1.0 - trust) * (middle - rate), (upper - rate) * trust.sqrt());
    }
}
