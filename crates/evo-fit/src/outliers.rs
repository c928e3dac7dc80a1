//! The few values of a column that lie far from all the rest.

const MOST_OUTLIERS: usize = 5;
const FEWEST_OTHERS: usize = 15;

/// The gap before an outlier, in ranges of the other values.
const LEAST_GAP: f64 = 4.0;

/// The most values that show how long a tail is.
const TAIL: usize = 10;

/// The gap before a high outlier on logs, in mean lengths of the tail. A Pareto tail leaves one in 2% of samples.
const LEAST_LOG_GAP: f64 = 5.0;

/// The places of the outliers: up to five values that a gap of over four times the range of the rest cuts off.
///
/// A typo or a code such as 9999 distorts a Gaussian fit, since a type on it alone is a spike and cannot win.
/// At least 15 other values must remain, which are not all equal. What is not finite is ignored.
/// In a column without negative values, a high one is no outlier if the long tail of the others explains it.
#[doc(alias = "sentinel")]
pub fn outliers(values: &[f64]) -> Vec<usize> {
    // Each end holds its most extreme values first, and the lower end holds them negated.
    let (mut ends, mut seen) = ([[f64::NEG_INFINITY; MOST_OUTLIERS + 1]; 2], 0);
    for &value in values.iter().filter(|value| value.is_finite()) {
        seen += 1;
        for (end, value) in ends.iter_mut().zip([-value, value]) {
            if value > end[MOST_OUTLIERS] {
                end[MOST_OUTLIERS] = value;
                end.sort_unstable_by(|a, b| b.total_cmp(a));
            }
        }
    }
    let [lower, upper] = ends;
    let is_cut_off = |&(below, above): &(usize, usize)| {
        let range = lower[below] + upper[above];
        let is_far =
            |end: &[f64], cut: usize| cut == 0 || end[cut - 1] - end[cut] > LEAST_GAP * range;
        let is_tail =
            || above > 0 && lower[below] <= 0.0 && continues_tail(values, upper[above - 1], seen);
        range > 0.0 && is_far(&lower, below) && is_far(&upper, above) && !is_tail()
    };
    let most = MOST_OUTLIERS.min(usize::saturating_sub(seen, FEWEST_OTHERS));
    let mut cuts =
        (1..=most).rev().flat_map(|all| (0..=all).map(move |below| (below, all - below)));
    let Some((below, above)) = cuts.find(is_cut_off) else { return Vec::new() };
    let is_outlier =
        |value: f64| value.is_finite() && !(-lower[below]..=upper[above]).contains(&value);
    (0..values.len()).filter(|&place| is_outlier(values[place])).collect()
}

/// Whether a value is as near those below it, on logs, as their own spacing leads one to expect (Hill's estimate).
fn continues_tail(values: &[f64], far: f64, seen: usize) -> bool {
    let length = TAIL.min(seen / 3);
    let mut others: Vec<f64> =
        values.iter().copied().filter(|&value| value > 0.0 && value < far).collect();
    if others.len() <= length {
        return false;
    }
    let (tail, &mut base, _) = others.select_nth_unstable_by(length, |a, b| b.total_cmp(a));
    let mean_excess = tail.iter().map(|value| (value / base).ln()).sum::<f64>() / length as f64;
    (far / tail.iter().copied().fold(base, f64::max)).ln() < LEAST_LOG_GAP * mean_excess
}

#[cfg(test)]
mod tests {
    use evo_core::random::stream;
    use rand::RngExt;
    use rand_distr::{Exp1, LogNormal};

    use super::outliers;

    #[test]
    fn a_few_far_values_are_found_at_either_end() {
        let with = |far: &[f64]| outliers(&[far, &Vec::from_iter((0..20).map(f64::from))].concat());
        assert_eq!(with(&[9999.0, f64::NAN, -999.0, 9999.0, 200.0]), [0, 2, 3, 4]);
        assert_eq!(with(&[96.0, f64::INFINITY]), [0]);
        assert!(with(&[95.0]).is_empty() && with(&[9999.0; 6]).is_empty());
    }

    #[test]
    fn short_constant_and_skewed_columns_have_none() {
        let rare = [&[1.0][..], &[0.0; 30]].concat();
        for values in [&[][..], &[f64::NAN; 30], &[1.0, 2.0, 3.0, 9999.0], &rare] {
            assert!(outliers(values).is_empty(), "{values:?}");
        }
        let (mut rng, skewed) = (stream(0, 0), LogNormal::new(0.0, 3.0).unwrap());
        let mut alarms = 0;
        for _ in 0..500 {
            let waits: Vec<f64> = (0..200).map(|_| rng.sample(Exp1)).collect();
            let sizes: Vec<f64> = (0..200).map(|_| rng.sample(skewed)).collect();
            alarms += [waits, sizes].iter().filter(|values| !outliers(values).is_empty()).count();
        }
        assert!(alarms < 10, "{alarms} in 1000");
    }

    #[test]
    fn a_code_is_found_above_a_long_tail_and_above_a_rare_high_state() {
        let doubling: Vec<f64> = (0..=30).map(|step| (f64::from(step) / 5.0).exp2()).collect();
        assert!(outliers(&[&[400.0], &doubling[..]].concat()).is_empty());
        assert_eq!(outliers(&[&[9999.0], &doubling[..]].concat()), [0]);
        assert_eq!(outliers(&[&[9999.0][..], &[1.0; 200], &[100.0; 12]].concat()), [0]);
    }
}
