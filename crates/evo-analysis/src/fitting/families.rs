//! The family that a column of numbers gets when none is named.

use std::f64::consts::{PI, TAU};

use evo_core::ColumnSummary;
use evo_fit::FamilyName;
use evo_text::has_word;
use itertools::Itertools;

use crate::emissions::FamilySpec;

/// The rows that are read, from all over the column.
const ROWS_READ: usize = 20_000;

/// Fewer rows say too little of how values repeat, and fewer still of whether there are only two.
const FEWEST_ROWS: f64 = 20.0;
const FEWEST_ROWS_OF_TWO_VALUES: f64 = 8.0;

/// Answers are coded up to this far from 0, and each code occurs a few times on average.
const HIGHEST_CODE: f64 = 10.0;
const ROWS_PER_CODE: f64 = 3.0;

/// The usual scales run from 1 to this at the most. Others are told from counts, whose top thins out, by a common top value.
const HIGHEST_USUAL_CODE: f64 = 7.0;
const COMMON_SHARE: f64 = 0.05;

/// Whole numbers are counts near zero if a common share of those above zero have a single digit.
const NEAR_ZERO: f64 = 10.0;

/// A mass needs this many rows, and this many times those of any of the nearest values, which rounding does not give.
const FEWEST_TIES: f64 = 8.0;
const TIES_PER_NEIGHBOUR: f64 = 6.0;
const NEIGHBOURS: usize = 2;

/// The least share of a mass. Beside other measurements it must be larger, since it costs the column its correlations.
const MASS_SHARE: f64 = 0.01;
const MASS_SHARE_BESIDE_OTHERS: f64 = 0.1;

const ANGLES: [&str; 6] = ["angle", "azimuth", "bearing", "direction", "heading", "turn"];

/// Whether it is named as an angle, and goes round most of a circle in radians, whose two ends a line would part.
pub fn is_angle(name: &str, all: &ColumnSummary) -> bool {
    const ROUNDING: f64 = 0.01;
    const MOST_OF_A_CIRCLE: f64 = 0.8;
    let lies_within = |from: f64| all.min > from - ROUNDING && all.max < from + TAU + ROUNDING;
    has_word(name, &ANGLES)
        && (lies_within(-PI) || lies_within(0.0))
        && all.max - all.min > MOST_OF_A_CIRCLE * TAU
        && !all.whole
}

/// The distinct values in order, each with its number of rows.
struct Tally(Vec<(f64, f64)>);

/// Categorical for codes, negative binomial for counts, and otherwise Gaussian, with a mass where many values tie.
pub fn suited(values: &[f64], weights: Option<&[f64]>, is_alone: bool) -> FamilySpec {
    // Only in a table of frequencies, where values do not repeat, does a weight say how often a value occurs.
    let plain = Tally::new(values, None);
    let is_frequencies = weights.is_some()
        && plain.0.iter().all(|&(value, rows)| rows == 1.0 && value.fract() == 0.0);
    let tally = if is_frequencies { Tally::new(values, weights) } else { plain };
    // A sample may have missed a rare value.
    let is_whole = || values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
    let all_are =
        |fits: &dyn Fn(f64) -> bool| values.iter().all(|&value| value.is_nan() || fits(value));
    if let [(first, _), (second, _)] = tally.0[..]
        && tally.rows() >= FEWEST_ROWS_OF_TWO_VALUES
        && all_are(&|value| value == first || value == second)
    {
        return FamilyName::Categorical.into();
    }
    if tally.rows() < FEWEST_ROWS {
        FamilyName::Gaussian.into()
    } else if tally.is_codes() && is_whole() {
        FamilyName::Categorical.into()
    } else if tally.is_near_zero() && is_whole() && all_are(&|value| value >= 0.0) {
        FamilyName::NegativeBinomial.into()
    } else {
        let share = if is_alone { MASS_SHARE } else { MASS_SHARE_BESIDE_OTHERS };
        FamilySpec { masses: tally.masses(share), ..FamilyName::Gaussian.into() }
    }
}

impl Tally {
    fn new(values: &[f64], weights: Option<&[f64]>) -> Self {
        // The golden ratio spreads the rows evenly, and falls in step with no period.
        let spread = |index: usize| {
            ((index as f64 * 0.618_033_988_749_895).fract() * values.len() as f64) as usize
        };
        let rows = (0..values.len().min(ROWS_READ))
            .map(|index| if values.len() > ROWS_READ { spread(index) } else { index });
        let mut cells: Vec<(f64, f64)> =
            rows.map(|row| (values[row], weights.map_or(1.0, |weights| weights[row]))).collect();
        cells.retain(|&(value, weight)| !value.is_nan() && weight > 0.0);
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let runs = cells.chunk_by(|a, b| a.0 == b.0);
        Self(runs.map(|run| (run[0].0, run.iter().map(|(_, weight)| weight).sum())).collect())
    }

    fn rows(&self) -> f64 {
        self.rows_where(|_| true)
    }

    fn rows_where(&self, is_wanted: impl Fn(f64) -> bool) -> f64 {
        self.0.iter().filter(|&&(value, _)| is_wanted(value)).map(|(_, rows)| rows).sum()
    }

    fn is_codes(&self) -> bool {
        let [(lowest, _), .., (highest, at_top)] = self.0[..] else { return false };
        let is_small =
            -lowest <= HIGHEST_CODE && highest <= HIGHEST_CODE && highest - lowest <= HIGHEST_CODE;
        let is_usual = lowest == 1.0 && highest <= HIGHEST_USUAL_CODE;
        let has_common_top = at_top >= (COMMON_SHARE * self.rows()).max(ROWS_PER_CODE);
        is_small
            && self.rows() >= ROWS_PER_CODE * self.0.len() as f64
            && (is_usual || has_common_top)
    }

    fn is_near_zero(&self) -> bool {
        let positive = self.rows_where(|value| value > 0.0);
        self.0.len() > 1
            && self.rows_where(|value| value > 0.0 && value < NEAR_ZERO) >= COMMON_SHARE * positive
    }

    /// Those of the lowest, the commonest and the highest value that stand out from their neighbours.
    fn masses(&self, least_share: f64) -> Vec<f64> {
        let (values, fewest) = (self.0.len(), FEWEST_TIES.max(least_share * self.rows()));
        let stands_out = |&place: &usize| {
            let ties = self.0[place].1;
            let near = place.saturating_sub(NEIGHBOURS)..values.min(place + NEIGHBOURS + 1);
            let mut others = near.filter(|&other| other != place).map(|other| self.0[other].1);
            ties >= fewest && others.all(|rows| ties >= TIES_PER_NEIGHBOUR * rows)
        };
        let commonest = (0..values).max_by(|&a, &b| self.0[a].1.total_cmp(&self.0[b].1));
        let places =
            commonest.filter(|_| values > 2).into_iter().flat_map(|place| [0, place, values - 1]);
        places.dedup().filter(stands_out).map(|place| self.0[place].0).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::suited;

    fn family(counts: impl IntoIterator<Item = (f64, usize)>) -> String {
        let values: Vec<f64> =
            counts.into_iter().flat_map(|(value, rows)| vec![value; rows]).collect();
        suited(&values, None, true).to_string()
    }

    fn from(first: u32, rows: &[usize]) -> Vec<(f64, usize)> {
        (first..).map(f64::from).zip(rows.iter().copied()).collect()
    }

    #[test]
    fn codes_counts_and_whole_measurements_are_told_apart() {
        assert_eq!(family(from(1, &[50, 30, 10, 4, 1])), "categorical");
        assert_eq!(family(from(0, &[25, 50, 25])), "categorical");
        assert_eq!(family([(0.5, 5), (90.0, 5)]), "categorical");
        assert_eq!(family(from(0, &[50, 30, 10, 4, 1])), "negative-binomial");
        assert_eq!(family(from(0, &[3; 40])), "negative-binomial");
        assert_eq!(family(from(450, &[3; 40])), "gaussian");
        assert_eq!(family(from(1, &[1, 2, 1])), "gaussian");
        let frequencies = [162.0, 267.0, 271.0, 185.0, 111.0, 61.0, 27.0, 8.0, 3.0, 1.0];
        let deaths: Vec<f64> = (0..10).map(f64::from).collect();
        assert_eq!(suited(&deaths, Some(&frequencies), true).to_string(), "negative-binomial");
    }

    #[test]
    fn a_mass_is_a_tie_that_rounding_does_not_explain() {
        assert_eq!(family([from(0, &[300]), from(110, &[9; 20])].concat()), "gaussian+zero");
        assert_eq!(family([from(70, &[4; 30]), from(100, &[40])].concat()), "gaussian+mass(100)");
        let clipped = [from(50, &[30]), from(51, &[4, 4, 20, 50, 20, 4, 4]), from(100, &[40])];
        assert_eq!(family(clipped.concat()), "gaussian+mass(50)+mass(100)");
        assert_eq!(family(from(70, &[2, 10, 40, 90, 40, 10, 2])), "gaussian");
    }
}
