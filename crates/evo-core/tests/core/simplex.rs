use evo_core::random::stream;
use evo_core::{LogSimplex, Simplex};

use crate::{ABSENT, LENGTHS, assert_close, assert_draws_follow, assert_refused, dot};
use crate::{shares, uniform};

#[test]
fn probabilities_that_sum_to_one_keep_every_bit() {
    let mut rng = stream(1, 0);
    for types in (2..40).chain([1000]) {
        let probabilities = Vec::from(shares(types, &mut rng));
        assert_eq!(probabilities.len(), types);
        assert_eq!(Simplex::try_from(probabilities.clone()).unwrap().as_ref(), probabilities);
    }
}

#[test]
fn the_rounding_of_typed_decimals_is_repaired() {
    let mut rng = stream(2, 0);
    for (places, types) in (3..=12).flat_map(|places| [3, 7, 10].map(|types| (places, types))) {
        let typed = |share: &f64| format!("{share:.places$}").parse().unwrap();
        let typed: Vec<f64> = shares(types, &mut rng).iter().map(typed).collect();
        let total: f64 = typed.iter().sum();
        let expected: Vec<f64> = typed.iter().map(|share| share / total).collect();
        assert_close(&Simplex::new(typed).unwrap(), &expected);
    }
    assert_close(&Simplex::new([0.333; 3]).unwrap(), &[1.0 / 3.0; 3]);
    // Each of these is 0.0625 or 0.4375 rounded up, which is the most that rounding can add.
    assert!(Simplex::new([0.063, 0.063, 0.438, 0.438]).is_ok());
}

#[test]
fn a_sum_that_rounding_cannot_explain_is_refused() {
    for bad in [
        &[0.9, 0.2][..],
        &[0.33; 3],
        &[0.334; 3],
        &[0.5001, 0.4995],
        &[0.500001, 0.500001],
        &[0.5000001234, 0.5000001234],
        &[0.501, 0.501, 0.0, 0.0, 0.0],
        &[0.01; 99],
        &[0.0],
    ] {
        assert_refused(Simplex::new(bad), "the sum of the probabilities");
    }
}

#[test]
fn what_is_no_population_is_refused() {
    assert_refused(Simplex::new([1.5, -0.5]), "probability 1 is -0.5");
    assert_refused(Simplex::new([f64::NAN]), "probability is NaN");
    assert_refused(Simplex::new([]), "no types");
    assert_refused(Simplex::uniform(0), "no types");
    assert_refused(Simplex::from_weights([0.0, 0.0]), "the sum of the weights is 0");
    assert_refused(Simplex::pure(3, 3), "below 3");
    assert_refused(LogSimplex::from_log_weights(&[]), "no types");
    assert!(LogSimplex::from_log_weights(&[ABSENT; 2]).is_err());
}

#[cfg(feature = "serde")]
#[test]
fn a_file_cannot_bypass_an_invariant() {
    use evo_core::StochasticMatrix;

    assert!(serde_json::from_str::<Simplex>("[0.5, 0.6]").is_err());
    assert!(serde_json::from_str::<StochasticMatrix>("[[1], [0.5, 0.5]]").is_err());
    let matrix: StochasticMatrix = serde_json::from_str("[[1, 0], [0.1, 0.9]]").unwrap();
    assert_eq!(serde_json::to_string(&matrix).unwrap(), "[[1.0,0.0],[0.1,0.9]]");
}

#[test]
fn populations_are_made_from_counts_or_one_type() {
    assert_eq!(*Simplex::from_weights([2.0, 0.0, 6.0]).unwrap(), [0.25, 0.0, 0.75]);
    assert_eq!(*Simplex::uniform(4).unwrap(), [0.25; 4]);
    assert_eq!(*Simplex::pure(3, 2).unwrap(), [0.0, 0.0, 1.0]);
    assert_eq!(*Simplex::pure(3, 1).unwrap().to_log(), [ABSENT, 0.0, ABSENT]);
}

#[test]
fn the_mode_is_the_first_of_the_commonest() {
    for (weights, mode) in [([3.0, 1.0, 2.0], 0), ([1.0, 3.0, 3.0], 1), ([2.0, 1.0, 3.0], 2)] {
        assert_eq!(Simplex::from_weights(weights).unwrap().mode(), mode);
    }
}

#[test]
fn an_order_names_no_type_twice_and_none_that_is_unknown() {
    let shares = Simplex::new([0.5, 0.3, 0.2]).unwrap();
    assert_eq!(*shares.reordered(&[2, 0, 1]).unwrap(), [0.2, 0.5, 0.3]);
    assert_close(&shares.reordered(&[2, 1]).unwrap(), &[0.4, 0.6]);
    assert_refused(shares.reordered(&[]), "no types");
    for bad in [&[0, 1, 1][..], &[1, 2, 3], &[0, 1, 2, 3]] {
        assert_refused(shares.reordered(bad), "is no order of");
    }
}

#[test]
fn individuals_are_drawn_by_abundance() {
    let shares = Simplex::new([0.2, 0.0, 0.7, 0.1]).unwrap();
    assert_draws_follow(&shares, |rng| shares.sample(rng));
}

#[test]
fn moments_are_weighted_sums() {
    let mut rng = stream(3, 0);
    for types in LENGTHS {
        let shares = shares(types, &mut rng);
        let [a, b] = [-1.0..3.0, 2.0..4.0].map(|range| uniform(types, range, &mut rng));
        let covariance = |a: &[f64], b: &[f64]| {
            let products: Vec<f64> = a.iter().zip(b).map(|(a, b)| a * b).collect();
            dot(&shares, &products) - dot(&shares, a) * dot(&shares, b)
        };
        assert_close(
            &[shares.mean(&a), shares.variance(&a), shares.covariance(&a, &b)].map(Result::unwrap),
            &[dot(&shares, &a), covariance(&a, &a), covariance(&a, &b)],
        );
        assert_refused(shares.covariance(&a, &b[1..]), "the number of values");
    }
}

#[test]
fn moments_lose_nothing_to_a_far_origin() {
    let few = Simplex::new([0.25, 0.75, 0.0]).unwrap();
    assert_close(&[few.covariance(&[1e9, 1e9 + 4.0, 0.0], &[2.0, 0.0, 7.0]).unwrap()], &[-1.5]);
    let mut rng = stream(4, 0);
    for types in LENGTHS {
        let (shares, same) = (shares(types, &mut rng), vec![1e15 + 1.0; types]);
        assert_eq!((shares.mean(&same), shares.variance(&same)), (Ok(same[0]), Ok(0.0)));
        let far: Vec<f64> = (0..types).map(|index| 1e9 + index as f64).collect();
        let near: Vec<f64> = far.iter().map(|value| value - 1e9).collect();
        assert_close(&[shares.variance(&far).unwrap()], &[shares.variance(&near).unwrap()]);
    }
}

#[test]
fn entropy_and_divergence_skip_absent_types() {
    let shares = Simplex::new([0.25, 0.75, 0.0]).unwrap();
    assert_close(&[shares.entropy()], &[0.25 * 4f64.ln() - 0.75 * 0.75f64.ln()]);
    let even = Simplex::uniform(3).unwrap();
    assert_close(&[shares.kl(&even).unwrap()], &[3f64.ln() - shares.entropy()]);
    assert_eq!(shares.kl(&shares), Ok(0.0));
    assert_eq!(even.kl(&shares), Ok(f64::INFINITY));
    assert_refused(even.kl(&Simplex::uniform(2).unwrap()), "the number of types");
}

#[test]
fn divergence_sees_types_below_the_smallest_float() {
    let [even, rare, pure] =
        [0.0, -2000.0, ABSENT].map(|log| LogSimplex::from_log_weights(&[0.0, log]).unwrap());
    assert_close(&[even.kl(&rare).unwrap()], &[1000.0 - 2f64.ln()]);
    assert_eq!(rare.kl(&pure), Ok(f64::INFINITY));
}
