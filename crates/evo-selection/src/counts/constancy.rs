//! Whether the counts contradict a constant fitness.

use evo_core::{Result, parallel};

use super::dispersion::Noise;
use super::fit::{Dispersion, Fit, Options};
use super::table::Counts;

/// The chance of a false alarm, over all the types together.
const FALSE_ALARM: f64 = 0.01;

/// A type whose rate differs between the two halves of the counts by more than their noise explains.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct RateChange {
    /// The type's name.
    pub name: String,
    /// The type that its rates are relative to.
    pub reference: String,
    /// The first time of the second half.
    pub time: f64,
    /// Its rate in each half.
    pub rates: [f64; 2],
}

/// Fits each half of the dates alone. A bend then adds little to the dispersion, and cannot hide behind it.
pub(super) fn clearest_change(
    counts: &Counts,
    dispersion: Dispersion,
) -> Result<Option<RateChange>> {
    let times = counts.times();
    let time = times[times.len() / 2];
    let (Some(early), Some(late)) =
        (counts.stretch(|other| other < time), counts.stretch(|other| other >= time))
    else {
        return Ok(None);
    };
    let overlaps = early
        .type_totals()
        .into_iter()
        .zip(late.type_totals())
        .map(|(early, late)| early.min(late));
    let steadiest = overlaps.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    let Some((reference, _)) = steadiest.filter(|&(_, overlap)| overlap > 0.0) else {
        return Ok(None);
    };
    let options = Options {
        reference: Some(counts.types[reference].clone()),
        dispersion,
        ..Options::default()
    };
    let fits = parallel::map([&early, &late], |half| Fit::new(half, &options));
    let fits = fits.into_iter().collect::<Result<Vec<_>>>()?;

    let degrees_of_freedom: f64 = fits.iter().map(|fit| fit.noise.degrees_of_freedom).sum();
    if dispersion == Dispersion::Auto && degrees_of_freedom == 0.0 {
        return Ok(None);
    }
    let excess: f64 =
        fits.iter().map(|fit| (fit.noise.dispersion - 1.0) * fit.noise.degrees_of_freedom).sum();
    let noise =
        Noise { dispersion: 1.0 + excess / degrees_of_freedom.max(1.0), degrees_of_freedom };
    let compare = |index: usize| {
        let [early, late] = [&fits[0], &fits[1]].map(|fit| {
            let estimate = &fit.estimates[index];
            Some((estimate.rate?, estimate.standard_error?.powi(2) / fit.noise.dispersion))
        });
        let (early, late) = (early?, late?);
        Some(((late.0 - early.0).powi(2) / (early.1 + late.1), index, [early.0, late.0]))
    };
    let compared: Vec<_> =
        (0..counts.types.len()).filter(|&index| index != reference).filter_map(compare).collect();
    let threshold = noise.threshold(FALSE_ALARM / compared.len().max(1) as f64);
    let clearest = compared
        .into_iter()
        .filter(|(score, ..)| *score > threshold)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let name = |index: usize| counts.types[index].clone();
    Ok(clearest.map(|(_, index, rates)| RateChange {
        name: name(index),
        reference: name(reference),
        time,
        rates,
    }))
}
