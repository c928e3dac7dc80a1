use evo_hmm::mechanism::Uniform;
use evo_hmm::{Evolution, Order, RateFit, RateRange, rank};

use super::{assert_close, nested::simulated, run, seeing, shares};

#[test]
fn b4_evidence_is_a_product_and_not_a_sum() {
    let (start, fitness) = (shares(&[1.0, 1.0]), seeing(&[0, 0, 0, 1]));
    let mechanisms = [0.0, 0.5].map(|rate| Uniform::new(2, rate).unwrap());
    let sums = mechanisms.map(|mutation| {
        let mut population = start.to_log();
        (0..4)
            .map(|time| {
                Order::SelectFirst.step(&mut population, &mutation, &fitness, time).unwrap().exp()
            })
            .sum()
    });
    assert_close(&sums, &[293.0 / 140.0, 2.0], 1e-14);
    let logs =
        mechanisms.map(|mutation| run(&start, &fitness, &mutation, 4).log_evidence().unwrap());
    assert_close(&logs.map(f64::exp), &[15.0 / 256.0, 16.0 / 256.0], 1e-15);
    let best = rank(&logs, &start).unwrap()[0];
    assert_close(&[best.index as f64, best.probability], &[1.0, 16.0 / 31.0], 1e-15);
}

#[test]
fn a_fit_finds_the_higher_of_two_peaks_and_its_interval() {
    let peaks =
        |rate: f64| Ok((-(rate / 0.2).ln().powi(2)).max(3.0 - 8.0 * (rate / 1e-4).ln().powi(2)));
    let fit = RateFit::maximize(RateRange::new(1e-6, 1.0).unwrap(), peaks).unwrap();
    let logs = [fit.interval[0].unwrap(), fit.rate, fit.interval[1].unwrap()]
        .map(|rate| (rate / 1e-4).ln());
    assert_close(&logs, &[-0.49, 0.0, 0.49], 1e-4);
    assert!(!fit.at_end);
}

#[test]
fn a_fit_recovers_the_rate_of_change() {
    let (start, fitness, unused) = (
        shares(&[9.0, 1.0]),
        seeing(&simulated([0.05; 3000].into_iter())),
        Uniform::new(2, 0.0).unwrap(),
    );
    for order in [Order::SelectFirst, Order::MutateFirst] {
        let evolution = Evolution { order, ..run(&start, &fitness, &unused, 3000) };
        let fit_to = |high| {
            evolution
                .fit_rate(RateRange::new(1e-5, high).unwrap(), |rate| Uniform::new(2, rate))
                .unwrap()
        };
        let fit = fit_to(1.0);
        assert!(
            fit.interval[0].unwrap() < 0.05 && 0.05 < fit.interval[1].unwrap(),
            "{:?}",
            fit.interval
        );
        let at_best =
            Evolution { mutation: &Uniform::new(2, fit.rate).unwrap(), ..evolution }.log_evidence();
        assert_close(&[fit.log_evidence], &[at_best.unwrap()], 1e-9);
        let cramped = fit_to(0.01);
        assert_eq!((cramped.rate, cramped.at_end, cramped.interval[1]), (0.01, true, None));
    }
}
