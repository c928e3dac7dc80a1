//! What only models of the first format hold. No fit makes these any more, but such a model still gives its forecast.

use evo_core::Table;
use nalgebra::DVector;

use super::coupling::add_at;
use super::information::moments;
use super::trajectory::{Members, Trajectory};
use super::variance::Odds;

/// A type whose rate differed between the two halves of the counts.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(super) struct RateChange {
    name: String,
    reference: String,
    time: f64,
    rates: [f64; 2],
}

/// A random walk of each rate, which widens the bands of a constant fitness.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(super) struct Wander {
    /// What a rate gains in a unit of time.
    pub variance: f64,
    backtests: usize,
}

/// For each trajectory and each of its types, the centre and the width of the even window that matches the times at
/// which its odds were measured.
pub(super) fn windows(paths: &[Trajectory], members: &Members) -> Vec<Vec<[f64; 2]>> {
    let [mut masses, mut spreads] = [0; 2].map(|_| DVector::zeros(members.types.len()));
    let (mut expected, mut centres) = (Table::default(), Vec::new());
    for (path, slots) in paths.iter().zip(&members.slots) {
        path.expected_counts(&mut expected);
        let [mut mass, mut centre, mut spread] = [0; 3].map(|_| DVector::zeros(slots.len()));
        for row in 0..slots.len() {
            let weight =
                |(count, total): (&f64, &f64)| count * (1.0 - count / total).max(f64::EPSILON);
            let weights: Vec<f64> =
                expected.line(row).iter().zip(&path.totals).map(weight).collect();
            [mass[row], centre[row], spread[row]] = moments(&weights, &path.elapsed());
        }
        add_at(&mut spreads, slots, &spread);
        add_at(&mut masses, slots, &mass);
        centres.push(centre.add_scalar(path.start()));
    }
    let window =
        |(&centre, &slot): (&f64, &usize)| [centre, (12.0 * spreads[slot] / masses[slot]).sqrt()];
    centres
        .iter()
        .zip(&members.slots)
        .map(|(centres, slots)| centres.iter().zip(slots).map(window).collect())
        .collect()
}

impl Wander {
    /// What the walk adds to the variance of each type's log odds at a time.
    pub fn variances(&self, windows: &[[f64; 2]], time: f64, odds: &Odds) -> DVector<f64> {
        let own = |&[centre, width]: &[f64; 2]| {
            self.variance * line_error(width, ((time - centre).abs() - width / 2.0).max(0.0))
        };
        let own = DVector::from_iterator(windows.len(), windows.iter().map(own));
        let of_mean = odds.frequencies.component_mul(&odds.frequencies).dot(&own);
        let relative =
            own.zip_map(&odds.frequencies, |own, share| own * (1.0 - 2.0 * share) + of_mean);
        odds.variances(relative, |contrast| own.component_mul(contrast))
    }
}

/// The variance of the error of a line that is fitted to an integrated random walk over a window, `ahead` of its end.
fn line_error(width: f64, ahead: f64) -> f64 {
    ahead.powi(3) / 3.0
        + width * (39.0 * ahead * ahead + 11.0 * width * ahead + width * width) / 105.0
}
