use evo_hmm::fitness::from_fn;
use evo_hmm::mechanism::{Stepwise, Uniform};
use evo_hmm::nested::{Grid, Nested, Particles, track};
use evo_hmm::random::{Random, stream};
use evo_hmm::{Evolution, Mutation, Order, RateRange, Simplex};
use rand::RngExt;

use super::{assert_close, run, seeing, shares};

const RATES: [f64; 2] = [0.1, 0.5];

fn grid<V: Mutation>(rates: &[f64], variation: V, order: Order) -> Grid<Uniform, V> {
    let mechanisms = rates.iter().map(|&rate| Uniform::new(2, rate).unwrap()).collect();
    Grid::new(
        &shares(&[1.0, 1.0]),
        mechanisms,
        &Simplex::uniform(rates.len()).unwrap(),
        variation,
        order,
    )
    .unwrap()
}

fn evidence(population: &mut impl Nested, symbols: &[usize]) -> f64 {
    let fitness = seeing(symbols);
    symbols.iter().map(|_| population.step(&fitness).unwrap()).sum::<f64>().exp()
}

/// Symbols from the reference model, whose state flips at these rates.
pub fn simulated(rates: impl Iterator<Item = f64>) -> Vec<usize> {
    let (mut rng, mut state) = (stream(8, 0), false);
    let symbol = |rate| {
        state ^= rng.random_bool(rate);
        usize::from(state ^ rng.random_bool(0.25))
    };
    rates.map(symbol).collect()
}

#[test]
fn h1_h2_the_grid_is_exact() {
    for (switch, weight, expected) in
        [(0.0, 39.0 / 64.0, 4.0 / 25.0), (0.25, 7.0 / 12.0, 63.0 / 400.0)]
    {
        let mut population = grid(&RATES, Uniform::new(2, switch).unwrap(), Order::SelectFirst);
        assert_close(
            &[evidence(&mut population, &[0; 3]), population.weights().unwrap()[0]],
            &[expected, weight],
            1e-15,
        );
    }
    let alone = RATES.map(|rate| {
        evidence(&mut grid(&[rate], Uniform::new(1, 0.0).unwrap(), Order::SelectFirst), &[0; 3])
    });
    assert_close(&alone, &[39.0 / 200.0, 1.0 / 8.0], 1e-15);
}

#[test]
fn h3_three_particles_give_unbiased_evidence() {
    let estimate = |index| {
        let mut rng = stream(3, index);
        let choices = (0..3).map(|_| rng.random_range(0..2)).collect();
        let mechanism = |&choice: &usize| Uniform::new(2, RATES[choice]);
        let vary = |&choice: &usize, rng: &mut Random| choice ^ usize::from(rng.random_bool(0.25));
        let particles =
            Particles::new(&shares(&[1.0, 1.0]), choices, mechanism, vary, Order::SelectFirst, rng);
        evidence(&mut particles.unwrap(), &[0; 3])
    };
    assert_close(&[(0..4000).map(estimate).sum::<f64>() / 4000.0], &[0.1575], 3.0 * 0.0003);
}

#[test]
fn h4_a_fixed_rate_is_learned() {
    let mut population =
        grid(&[0.02, 0.05, 0.1, 0.2, 0.4], Uniform::new(5, 0.0).unwrap(), Order::SelectFirst);
    evidence(&mut population, &simulated([0.1; 5000].into_iter()));
    assert!(population.weights().unwrap()[2] > 0.999);
}

#[test]
fn the_rate_follows_a_change_of_pace() {
    let (fitness, range) = (
        seeing(&simulated([[0.01; 1000], [0.3; 1000]].concat().into_iter())),
        RateRange::new(0.001, 0.5).unwrap(),
    );
    let (rates, mut rng) = (range.grid(20).unwrap(), stream(0, 0));
    let mut exact = grid(&rates, Stepwise::new(20, 0.1).unwrap(), Order::SelectFirst);
    let (start, vary) = (range.sample(200, &mut rng).unwrap(), |&rate: &f64, rng: &mut Random| {
        range.jitter(rate, 0.1, rng)
    });
    let sampled = Particles::new(
        &shares(&[1.0, 1.0]),
        start,
        |&rate: &f64| Uniform::new(2, rate),
        vary,
        Order::SelectFirst,
        rng,
    );
    let histories = [
        track(&mut exact, &fitness, 2000, |_| rates.clone()),
        track(&mut sampled.unwrap(), &fitness, 2000, |particles| particles.parameters().to_vec()),
    ];
    for history in histories.map(Result::unwrap) {
        let mean =
            |from: usize| history[from..from + 500].iter().map(|at| at.mean).sum::<f64>() / 500.0;
        assert!(mean(500) < 0.04 && mean(1500) > 0.15, "{} then {}", mean(500), mean(1500));
    }
}

#[test]
fn a_grid_runs_from_end_to_end_in_equal_steps_or_ratios() {
    assert_close(&RateRange::even_grid(0.1, 0.7, 4).unwrap(), &[0.1, 0.3, 0.5, 0.7], 1e-15);
    let ratios = RateRange::new(0.1, 0.8).unwrap().grid(4).unwrap();
    assert_close(&ratios, &[0.1, 0.2, 0.4, 0.8], 1e-15);
}

#[test]
fn jitter_keeps_the_prior_even_on_a_log_scale_up_to_both_ends() {
    let (range, mut rng) = (RateRange::new(1e-5, 1e-1).unwrap(), stream(4, 0));
    for size in [0.5, 3.0] {
        let mut shares = [0.0; 8];
        for rate in range.sample(8000, &mut rng).unwrap() {
            let moved = (0..5).fold(rate, |rate, _| range.jitter(rate, size, &mut rng));
            shares[(2.0 * (moved / 1e-5).log10()) as usize] += 1.0 / 8000.0;
        }
        assert_close(&shares, &[0.125; 8], 0.015);
    }
}

#[test]
fn the_interval_holds_the_central_ninety_percent() {
    let rates: Vec<f64> = (0..101).map(|index| f64::from(index * 37 % 101) / 100.0).collect();
    let mut population = grid(&rates, Uniform::new(101, 0.0).unwrap(), Order::SelectFirst);
    assert_eq!(
        track(&mut population, &seeing(&[0]), 1, |_| rates.clone()).unwrap()[0].interval,
        [0.05, 0.95]
    );
}

#[test]
fn alike_subgroups_are_one_population_under_frequency_dependence() {
    let (fitness, mutation) = (
        from_fn(|_, shares| vec![1.0 + shares[1], 3.0 * shares[0]]),
        Uniform::new(2, 0.2).unwrap(),
    );
    let mut population = grid(&[0.2; 3], Stepwise::new(3, 0.5).unwrap(), Order::MutateFirst);
    let nested: f64 = (0..5).map(|_| population.step(&fitness).unwrap()).sum();
    let plain = Evolution {
        order: Order::MutateFirst,
        ..run(&shares(&[1.0, 1.0]), &fitness, &mutation, 5)
    }
    .log_evidence();
    assert_close(&[nested], &[plain.unwrap()], 1e-14);
}
