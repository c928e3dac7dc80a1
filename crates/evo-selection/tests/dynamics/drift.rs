use evo_selection::*;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::{assert_close, assert_within, game, mutation, simplex};

fn last_census<'a>(
    model: impl Into<Forces<'a>>,
    drift: Drift,
    initial: &[f64],
    options: &Replicates,
) -> Census {
    let population = FinitePopulation::new(model, initial.len(), drift).unwrap();
    population.simulate(&simplex(initial), options).unwrap().finish().unwrap()
}

fn of_size(size: usize) -> Drift {
    Drift { size, ..Drift::default() }
}

fn kept(count: usize, generations: usize) -> Replicates {
    Replicates { count, generations, keep_replicates: true, ..Replicates::default() }
}

/// Asserts that a mean over the replicates is within four standard errors of its expectation.
#[track_caller]
fn assert_mean(census: &Census, value: impl Fn(&Replicate) -> f64, expected: f64) {
    let values: Vec<f64> = census.replicates.iter().map(value).collect();
    let each = Simplex::uniform(values.len()).unwrap();
    let error = (each.variance(&values).unwrap() / values.len() as f64).sqrt();
    assert_within(&[each.mean(&values).unwrap()], &[expected], 4.0 * error + 1e-12);
}

fn sampled_from_h(size: usize, generations: usize) -> Census {
    let series = Series::new(&[[0.75, 0.25], [0.25, 0.75], [0.25, 0.75]]).unwrap();
    let kernel = mutation([[9, 1], [2, 8]]);
    let model = Forces::new(&series).with_mutation(&kernel, Order::SelectFirst);
    let options = Replicates { start: Founders::Sampled, ..kept(100_000, generations) };
    last_census(model, of_size(size), &[1.0, 1.0], &options)
}

#[test]
fn i1_only_the_evidence_is_unbiased() {
    let evidence = 603.0 / 6400.0;
    for size in [1, 2, 3] {
        assert_mean(&sampled_from_h(size, 3), |one| one.log_evidence.exp(), evidence);
    }
    let pairs = sampled_from_h(2, 3);
    let squared_error = |one: &Replicate| (one.log_evidence.exp() - evidence).powi(2);
    assert_mean(&pairs, squared_error, 1_436_211.0 / 327_680_000.0);
    assert_mean(&pairs, |one| one.log_evidence, -2.598_355_668);
    assert_mean(&pairs, |one| one.counts[0] as f64 / 2.0, 0.559_840_332);
    let weighted = |one: &Replicate| one.log_evidence.exp() * one.counts[0] as f64 / 2.0;
    assert_mean(&pairs, weighted, evidence * 0.389_800_995);
    assert_mean(&pairs, |one| one.log_evidence.exp(), pairs.log_evidence.exp());
}

#[test]
fn i2_one_step_is_biased_and_so_is_frequency_dependence() {
    assert_mean(&sampled_from_h(2, 1), |one| one.counts[0] as f64 / 2.0, 51.0 / 80.0);
    let options = Replicates { start: Founders::Sampled, ..kept(20_000, 1) };
    let census = last_census(&game([[1, 0], [0, 1]]), of_size(2), &[1.0, 1.0], &options);
    assert_mean(&census, |one| one.log_evidence.exp(), 0.75);
}

#[test]
fn counts_are_binomial_in_every_regime() {
    const DRAWS: usize = 100_000;
    let neutral = Constant::new([1.0; 3]).unwrap();
    let options = Replicates { start: Founders::Sampled, ..kept(DRAWS, 0) };
    for (size, share) in [
        (7, 0.3),
        (33, 0.5),
        (100, 0.155),
        (100, 0.83),
        (5000, 0.4),
        (1 << 30, 3e-9),
        (1 << 30, 1e-5),
    ] {
        let initial = [(1.0 - share) / 3.0, share, (1.0 - share) / 1.5];
        let census = last_census(&neutral, of_size(size), &initial, &options);
        let mut draws: Vec<u64> = census.replicates.iter().map(|one| one.counts[1]).collect();
        draws.sort_unstable();
        let (exact, mut seen) = (Binomial::new(share, size as u64).unwrap(), 0);
        for run in draws.chunk_by(|a, b| a == b) {
            seen += run.len();
            // Kolmogorov and Smirnov's bound, at a level of 1 in 1000.
            assert_within(
                &[seen as f64 / DRAWS as f64],
                &[exact.cdf(run[0])],
                1.95 / (DRAWS as f64).sqrt(),
            );
        }
    }
}

#[test]
fn many_types_share_the_largest_population() {
    let weights: Vec<f64> = (0..1001).map(|index| f64::from(index % 5)).collect();
    let size = Drift::MAX_SIZE as usize;
    let census = last_census(
        &Constant::new(weights.clone()).unwrap(),
        of_size(size),
        &[1.0; 1001],
        &kept(1, 1),
    );
    assert_eq!(census.replicates[0].counts.iter().sum::<u64>(), Drift::MAX_SIZE);
    assert_within(&census.mean, &simplex(&weights), 3e-7);
    assert!(census.mean.iter().step_by(5).all(|&share| share == 0.0));
}

#[test]
fn simulations_settle_into_the_stationary_distribution() {
    let (payoff, kernel) =
        (game([[1, 4, 0], [2, 1, 3], [3, 1, 1]]), mutation([[8, 1, 1], [0, 9, 1], [3, 1, 6]]));
    let closure = fitness::from_fn(|_, p| payoff.expected(p).unwrap());
    let (steep, fixed) =
        (payoff.clone().exponential(0.7).unwrap(), Constant::new([1.0, 0.02, 3.0]).unwrap());
    for fitness in [&payoff as &(dyn Fitness + Sync), &steep, &closure, &fixed] {
        for (process, order) in [
            (Process::WrightFisher, Order::SelectFirst),
            (Process::WrightFisher, Order::MutateFirst),
            (Process::Moran, Order::SelectFirst),
            (Process::Imitation, Order::SelectFirst),
        ] {
            let (model, drift) = (
                Forces::new(fitness).with_mutation(&kernel, order),
                Drift { process, ..of_size(6) },
            );
            let exact = FinitePopulation::new(model, 3, drift)
                .unwrap()
                .stationary()
                .unwrap()
                .mean()
                .unwrap();
            let census = last_census(model, drift, &[1.0; 3], &kept(1000, 40));
            (0..3).for_each(|index| {
                assert_mean(&census, |one| one.counts[index] as f64 / 6.0, exact[index])
            });
        }
    }
}

#[test]
fn a_census_summarizes_its_replicates() {
    let neutral = Constant::new([1.0, 1.0]).unwrap();
    for size in [10, 1_000_000] {
        let options = Replicates { quantiles: vec![0.0, 0.125, 1.0], ..kept(21, 8) };
        let census = last_census(&neutral, of_size(size), &[1.0, 1.0], &options);
        let mut shares: Vec<f64> =
            census.replicates.iter().map(|one| one.counts[0] as f64 / size as f64).collect();
        shares.sort_by(f64::total_cmp);
        let quantiles: Vec<f64> = census.quantiles.iter().map(|row| row[0]).collect();
        assert_close(&quantiles, &[shares[0], (shares[2] + shares[3]) / 2.0, shares[20]]);
        assert_close(&census.mean[..1], &[shares.iter().sum::<f64>() / 21.0]);
        assert_eq!(census.fixed[0], shares.iter().filter(|&&share| share == 1.0).count());
    }
}

#[test]
fn the_start_is_exact_where_it_can_be_and_unbiased_elsewhere() {
    let neutral = Constant::new([1.0; 3]).unwrap();
    let census = last_census(&neutral, of_size(100), &[1.0, 70.0, 29.0], &kept(500, 0));
    assert!(census.replicates.iter().all(|one| one.counts == [1, 70, 29]));
    let census = last_census(&neutral, of_size(2), &[1.0, 2.0, 7.0], &kept(5000, 0));
    assert_mean(&census, |one| one.counts[1] as f64, 0.4);
}

#[test]
fn censuses_do_not_disturb_a_run() {
    let payoff = game([[1, 4], [2, 1]]);
    for process in [Process::WrightFisher, Process::Moran, Process::Imitation] {
        let population =
            FinitePopulation::new(&payoff, 2, Drift { process, ..of_size(50) }).unwrap();
        let run = |every| {
            population
                .simulate(&simplex(&[1.0, 1.0]), &Replicates { every, ..kept(5, 600) })
                .unwrap()
        };
        let generations: Vec<usize> = run(250).map(|census| census.unwrap().generation).collect();
        assert_eq!(generations, [0, 250, 500, 600]);
        assert_eq!(run(1).last().unwrap(), run(7).finish());
    }
}

#[test]
fn extinct_replicates_count_as_no_evidence() {
    let series = Series::new(&[[1.0, 0.0], [0.0, 1.0]]).unwrap();
    for count in [2, 4000] {
        let population = FinitePopulation::new(&series, 2, of_size(1)).unwrap();
        let options = Replicates { seed: 1, ..kept(count, 2) };
        let mut run = population.simulate(&simplex(&[99.0, 1.0]), &options).unwrap().skip(1);
        let census = run.next().unwrap().unwrap();
        assert_eq!((census.extinct > 0, &census.mean[..]), (count > 2, &[1.0, 0.0][..]));
        assert_close(&[census.log_evidence.exp()], &[1.0 - census.extinct as f64 / count as f64]);
        assert_eq!(run.collect::<Vec<_>>(), [Err(Error::Extinction { generation: Some(2) })]);
    }
}
