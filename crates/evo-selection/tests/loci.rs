//! Selection and drift at many loci.

use evo_selection::loci::{
    Design, Dominance, Experiment, Locus, Reading, Sample, Scanner, Survey, add_q_values,
};
use evo_selection::random::stream;

fn experiment(population_size: u64) -> Experiment {
    Experiment { population_size, replicates: 2, generations: vec![0, 10, 25, 50], depth: 100 }
}

/// Each locus's start and rate.
fn simulate(
    experiment: &Experiment,
    loci: impl Iterator<Item = (f64, f64)>,
    dominance: f64,
) -> Vec<Reading> {
    let rng = &mut stream(0, 0);
    loci.flat_map(|(start, rate)| experiment.simulate(start, rate, dominance, rng).unwrap())
        .collect()
}

fn scanner(experiment: &Experiment, dominance: Dominance) -> Scanner {
    Scanner::with_size(experiment.design().unwrap(), experiment.population_size, dominance).unwrap()
}

fn share(loci: &[Locus], holds: impl Fn(&Locus) -> bool) -> f64 {
    loci.iter().filter(|locus| holds(locus)).count() as f64 / loci.len() as f64
}

fn readings(counts: &[f64], depth: f64) -> Vec<Reading> {
    counts.iter().map(|&count| Reading { count, depth }).collect()
}

#[test]
fn selected_loci_do_not_bias_the_size() {
    let experiment = experiment(500);
    let loci = (0..600).map(|locus| (0.3, if locus < 100 { 0.08 } else { 0.0 }));
    let readings = simulate(&experiment, loci, 0.5);
    let mut survey = Survey::new(experiment.design().unwrap());
    survey.add(&readings).unwrap();
    let (mut scanner, estimate) = Scanner::estimate(survey, Dominance::default()).unwrap();
    assert!((450..560).contains(&estimate.size.unwrap()), "{estimate:?}");
    let mut loci = scanner.fit(&readings).unwrap();
    add_q_values(&mut loci);
    assert!(share(&loci[..100], |locus| locus.q_value < Some(0.05)) > 0.9);
    assert!(share(&loci[100..], |locus| locus.q_value < Some(0.05)) < 0.03);
}

#[test]
fn one_neutral_locus_in_twenty_is_significant_at_any_size_and_frequency() {
    for (size, start) in [(100, 0.5), (2000, 0.03), (1_000_000, 0.03)] {
        let experiment = experiment(size);
        let readings = simulate(&experiment, std::iter::repeat_n((start, 0.0), 1000), 0.5);
        let loci = scanner(&experiment, Dominance::default()).fit(&readings).unwrap();
        let significant = share(&loci, |locus| locus.p_value.is_some_and(|p| p < 0.05));
        assert!((0.03..0.08).contains(&significant), "{size}: {significant}");
    }
}

#[test]
fn heterozygote_advantage_is_found() {
    let experiment =
        Experiment { generations: (0..=100).step_by(10).collect(), depth: 500, ..experiment(5000) };
    let readings = simulate(&experiment, [(0.05, 0.02)].into_iter(), 3.0);
    let locus = scanner(&experiment, Dominance::Fitted).fit(&readings).unwrap()[0];
    assert!((2.0..5.0).contains(&locus.dominance.unwrap()), "{locus:?}");
}

#[test]
fn a_locus_owes_nothing_to_its_neighbours() {
    let experiment = experiment(20_000);
    let locus = simulate(&experiment, [(0.4, 0.03)].into_iter(), 0.5);
    let deep = readings(&[3000.0; 8], 9000.0);
    let fit =
        |readings: &[Reading]| scanner(&experiment, Dominance::default()).fit(readings).unwrap();
    assert_eq!(fit(&locus)[0], fit(&[deep, locus.clone()].concat())[1]);
}

#[test]
fn a_constant_locus_has_no_estimate_and_a_lost_one_only_a_bound() {
    let lost = [40.0, 0.0, 0.0, 0.0].repeat(2);
    let all = [readings(&[0.0; 8], 100.0), readings(&[100.0; 8], 100.0), readings(&lost, 100.0)];
    let loci = scanner(&experiment(500), Dominance::default()).fit(&all.concat()).unwrap();
    assert_eq!(loci[..2], [Locus::default(); 2]);
    assert!(
        matches!((loci[2].rate, loci[2].interval), (None, [None, Some(..0.0)])),
        "{:?}",
        loci[2]
    );
    assert!(loci[2].p_value.unwrap() < 1e-10);
}

#[test]
fn a_missing_sample_is_as_good_as_none() {
    let fit = |times: &[f64], readings: &[Reading]| {
        let samples = times.iter().map(|&time| Sample { group: Some(0), time }).collect();
        let mut scanner =
            Scanner::with_size(Design::new(samples, 1.0).unwrap(), 300, Dominance::default())
                .unwrap();
        scanner.fit(readings).unwrap()[0].likelihood_ratio.unwrap()
    };
    let seen = readings(&[10.0, 35.0], 50.0);
    let none = Reading::default();
    let with_gaps = fit(&[0.0, 5.0, 12.0, 25.0, 30.0], &[none, seen[0], none, seen[1], none]);
    assert!((with_gaps - fit(&[5.0, 25.0], &seen)).abs() < 0.01);
}

#[test]
fn counts_that_drift_cannot_explain_still_get_an_answer() {
    let jumps = readings(&[100.0, 9000.0, 200.0, 9900.0].repeat(2), 10_000.0);
    let locus = scanner(&experiment(1_000_000), Dominance::default()).fit(&jumps).unwrap()[0];
    assert!(locus.likelihood_ratio.is_some_and(f64::is_finite), "{locus:?}");
}

#[test]
fn bad_readings_are_refused() {
    let mut scanner = scanner(&experiment(500), Dominance::default());
    for bad in [
        readings(&[1.0; 7], 2.0),
        readings(&[3.0; 8], 2.0),
        readings(&[f64::NAN; 8], 2.0),
        readings(&[1.0; 8], 1e9),
    ] {
        assert!(scanner.fit(&bad).is_err());
    }
}
