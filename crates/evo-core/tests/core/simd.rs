//! The lanes against the standard library, at every SIMD level that this processor has.

use evo_core::random::stream;
use evo_core::simd::{self, LANES, exp, exp_m1, exp_of_non_positive, ln, splat};
use fearless_simd::{Level, dispatch, prelude::*};
use proptest::prelude::*;

use crate::{LENGTHS, assert_close, dot, logs, uniform};

fn levels() -> Vec<Level> {
    let best = Level::new();
    #[allow(unused_mut, reason = "only x86 has levels between the best and the baseline")]
    let mut levels = vec![best, Level::baseline()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        best.as_avx2().map(Level::Avx2).into_iter().chain(best.as_sse4_2().map(Level::Sse4_2)),
    );
    levels
}

fn assert_within(ulps: u64, found: f64, expected: f64, x: f64) {
    let close = found == expected || found.to_bits().abs_diff(expected.to_bits()) <= ulps;
    assert!(
        close || (found.is_nan() && expected.is_nan()),
        "at {x:e}: {found:e}, not {expected:e}"
    );
}

fn check(x: f64) {
    for level in levels() {
        let [exp, ln, exp_m1, fast] = dispatch!(level, simd => {
            let x = splat(simd, x);
            [exp(x), ln(x), exp_m1(x), exp_of_non_positive(x, -700.0)].map(|lanes| lanes.to_array()[5])
        });
        assert_within(2, exp, x.exp(), x);
        assert_within(2, ln, x.ln(), x);
        if x <= 709.0 || x.is_nan() {
            assert_within(4, exp_m1, x.exp_m1(), x);
        }
        if x <= 0.0 {
            assert_within(
                8 + 2 * x.abs().min(700.0) as u64,
                fast,
                if x < -700.0 { 0.0 } else { x.exp() },
                x,
            );
        }
    }
}

#[test]
fn the_edges_of_the_range() {
    let edges = [
        0.0,
        1.0,
        5e-324,
        1e-310,
        f64::MIN_POSITIVE,
        709.7,
        709.8,
        745.0,
        746.0,
        f64::MAX,
        f64::INFINITY,
    ];
    edges.into_iter().flat_map(|x| [x, -x]).chain([f64::NAN]).for_each(check);
}

#[test]
fn slices_of_any_length_are_mapped_and_summed() {
    let mut rng = stream(1, 0);
    for len in LENGTHS.into_iter().chain([0]) {
        let [values, longer] = [len, len + 20].map(|len| uniform(len, 0.1..3.0, &mut rng));
        let mut mapped = values.clone();
        simd::ln_in_place(&mut mapped);
        assert_close(&mapped, &logs(&values));
        simd::exp_in_place(&mut mapped);
        assert_close(&mapped, &values);
        let products = [simd::dot(&values, &longer), simd::dot(&longer, &values)];
        assert_close(&products, &[dot(&values, &longer); 2]);
        let cells = longer.as_chunks::<LANES>().0;
        for level in levels() {
            let total = dispatch!(level, lanes => simd::total(lanes, cells));
            assert_close(&[total], &[cells.as_flattened().iter().sum()]);
        }
    }
}

#[test]
fn an_unusual_lane_leaves_the_others_alone() {
    for unusual in [0.0, 1e-310, f64::INFINITY] {
        let mut values = [0.5, 3.0, unusual, 1e300, 1e-300, 1.0, f64::MAX, f64::MIN_POSITIVE];
        let expected = logs(&values);
        simd::ln_in_place(&mut values);
        assert_close(&values, &expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(80 * ProptestConfig::default().cases))]

    #[test]
    fn any_argument(moderate in -750.0..750.0, near_one in 0.5..2.0, bits: u64) {
        [moderate, near_one, f64::from_bits(bits)].into_iter().for_each(check);
    }
}
