//! Whether the counts contradict a constant fitness.

use evo_core::{Result, parallel};

use super::dispersion::Residuals;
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
        dispersion: Dispersion::None,
        ..Options::default()
    };
    let fits = parallel::map([&early, &late], |half| Fit::new(half, &options));
    let fits = fits.into_iter().collect::<Result<Vec<_>>>()?;

    let mut residuals = Residuals::default();
    if dispersion == Dispersion::Auto {
        for class in fits.iter().flat_map(|fit| &fit.classes).filter(|class| class.rates.len() > 1)
        {
            residuals.add_class(class, &class.information()?);
        }
    }
    let noise = residuals.noise()?;
    if dispersion == Dispersion::Auto && noise.degrees_of_freedom == 0.0 {
        return Ok(None);
    }
    let rates =
        |index: usize| Some([fits[0].estimates[index].rate?, fits[1].estimates[index].rate?]);
    let others = (0..counts.types.len()).filter(|&index| index != reference);
    let compared: Vec<_> = others.filter_map(|index| Some((index, rates(index)?))).collect();
    let weights = noise.margin(FALSE_ALARM / compared.len().max(1) as f64);
    let mut margins = vec![0.0; counts.types.len()];
    for fit in &fits {
        let own = fit.rate_variances(noise)?.times(weights);
        fit.members().types.iter().zip(&own).for_each(|(&index, own)| margins[index] += own);
    }
    let clearest = compared
        .into_iter()
        .map(|(index, rates)| ((rates[1] - rates[0]).powi(2) / margins[index], index, rates))
        .filter(|(score, ..)| *score > 1.0)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let name = |index: usize| counts.types[index].clone();
    Ok(clearest.map(|(_, index, rates)| RateChange {
        name: name(index),
        reference: name(reference),
        time,
        rates,
    }))
}
