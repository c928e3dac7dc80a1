//! Polynomials on the unit interval in Bernstein's form, which is that of an expected payoff between two types.
//!
//! Such a polynomial lies between its least and greatest coefficients, and halving the interval closes those in on it.

/// How closely a root is found.
const NARROW: f64 = 1e-13;

/// Roots that are closer than this are one, since rounding blurs a double root by its square root.
pub(super) const APART: f64 = 1e-6;

/// The coefficients on each half of the interval (de Casteljau).
fn halves(coefficients: &[f64]) -> [Vec<f64>; 2] {
    let (mut left, mut right) = (Vec::new(), coefficients.to_vec());
    for end in (0..right.len()).rev() {
        left.push(right[0]);
        (0..end).for_each(|index| right[index] = right[index].midpoint(right[index + 1]));
    }
    [left, right]
}

/// The roots strictly between 0 and 1, rising, each with whether the polynomial only touches 0 there.
pub(super) fn roots(coefficients: &[f64]) -> Vec<(f64, bool)> {
    let sizes: Vec<f64> = coefficients.iter().map(|coefficient| coefficient.abs()).collect();
    let mut signs = Vec::new();
    signs_along(coefficients, &sizes, [0.0, 1.0], &mut signs);
    signs.retain(|&(_, sign)| sign != 0.0);
    let ends = |pair: &[([f64; 2], f64)]| {
        (pair[0].0[1] < pair[1].0[0] || pair[0].1 != pair[1].1).then(|| [pair[0], pair[1]])
    };
    let gaps: Vec<_> = signs.windows(2).filter_map(ends).collect();
    let root = |run: &[[([f64; 2], f64); 2]]| {
        let (([_, from], before), ([to, _], after)) = (run[0][0], run[run.len() - 1][1]);
        (from.midpoint(to), before == after)
    };
    gaps.chunk_by(|a, b| b[0].0[1] - a[1].0[0] < APART).map(root).collect()
}

/// Cuts the interval into pieces of one sign, which is 0 where rounding could have changed it.
///
/// `sizes` is the same polynomial with no term cancelling another.
fn signs_along(
    coefficients: &[f64],
    sizes: &[f64],
    [from, to]: [f64; 2],
    signs: &mut Vec<([f64; 2], f64)>,
) {
    const ROUNDING: f64 = 1e-14;
    let sign = |(&value, size): (&f64, &f64)| {
        if value.abs() <= ROUNDING * size { 0.0 } else { value.signum() }
    };
    let all: Vec<f64> = coefficients.iter().zip(sizes).map(sign).collect();
    let (lowest, highest) =
        all.iter().fold((1.0, -1.0), |(low, high), sign| (sign.min(low), sign.max(high)));
    let ends_are_clear = (from == 0.0 || all[0] != 0.0) && (to == 1.0 || all[all.len() - 1] != 0.0);
    if lowest == highest || (lowest * highest == 0.0 && ends_are_clear) {
        signs.push(([from, to], if highest > 0.0 { highest } else { lowest }));
    } else if to - from > NARROW {
        let ([left, right], [left_sizes, right_sizes]) = (halves(coefficients), halves(sizes));
        signs_along(&left, &left_sizes, [from, from.midpoint(to)], signs);
        signs_along(&right, &right_sizes, [from.midpoint(to), to], signs);
    }
}
