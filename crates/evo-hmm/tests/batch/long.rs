//! Lanes, spans and both arithmetics against one plain recursion in logs, on sequences long enough to be cut.

use evo_core::log_add_exp;
use evo_hmm::fit::random::{self, Random};
use evo_hmm::{FitOptions, Gaussian, Hmm, Likelihood, Observations, Simplex, StochasticMatrix};
use rand::RngExt;

use crate::assert_close;

type Rows = Vec<Vec<f64>>;

fn normalize(logs: &mut [f64], sum: fn(f64, f64) -> f64) -> f64 {
    let total = logs.iter().copied().fold(f64::NEG_INFINITY, sum);
    logs.iter_mut().for_each(|log| *log -= total);
    total
}

struct Plain<'a> {
    model: &'a Hmm<Gaussian>,
    data: &'a Observations,
    fitness: Rows,
    transitions: Rows,
}

impl Plain<'_> {
    /// The log predicted and filtered distributions, and each sequence's evidence.
    fn forward(&self, sum: fn(f64, f64) -> f64) -> (Rows, Rows, Vec<f64>) {
        let (mut predicted, mut filtered, mut evidence) = (Vec::new(), Vec::new(), Vec::new());
        for rows in self.data.sequences() {
            let (mut logs, mut total) = (self.model.initial().to_log().to_vec(), 0.0);
            for row in rows {
                let mut selected: Vec<f64> =
                    logs.iter().zip(&self.fitness[row]).map(|(a, b)| a + b).collect();
                total += normalize(&mut selected, sum);
                let into = |to: usize| {
                    selected
                        .iter()
                        .zip(&self.transitions)
                        .map(|(a, row)| a + row[to])
                        .fold(f64::NEG_INFINITY, sum)
                };
                let next = (0..logs.len()).map(into).collect();
                predicted.push(std::mem::replace(&mut logs, next));
                filtered.push(selected);
            }
            evidence.push(total);
        }
        (predicted, filtered, evidence)
    }

    /// The log smoothed distributions, and the expected transitions.
    fn backward(&self, predicted: &Rows, filtered: &Rows) -> (Rows, Rows) {
        let (states, mut smoothed) = (self.transitions.len(), filtered.clone());
        let mut counts = vec![vec![0.0; states]; states];
        for row in self.data.sequences().flat_map(|rows| (rows.start..rows.end - 1).rev()) {
            for from in 0..states {
                smoothed[row][from] = f64::NEG_INFINITY;
                for to in (0..states).filter(|&to| predicted[row + 1][to].is_finite()) {
                    let pair = filtered[row][from] + self.transitions[from][to]
                        - predicted[row + 1][to]
                        + smoothed[row + 1][to];
                    smoothed[row][from] = log_add_exp(smoothed[row][from], pair);
                    counts[from][to] += pair.exp();
                }
            }
        }
        (smoothed, counts)
    }

    fn log_probability(&self, path: &[usize]) -> f64 {
        let starts = self.data.sequences().map(|rows| self.model.initial()[path[rows.start]].ln());
        let moves = self
            .data
            .sequences()
            .flat_map(|rows| path[rows].windows(2))
            .map(|pair| self.transitions[pair[0]][pair[1]]);
        starts
            .chain(moves)
            .chain(path.iter().zip(&self.fitness).map(|(&state, logs)| logs[state]))
            .sum()
    }
}

fn check(model: &Hmm<Gaussian>, data: &Observations) {
    let fitness = model
        .family()
        .log_likelihoods(data)
        .unwrap()
        .row_iter()
        .map(|row| row.iter().copied().collect())
        .collect();
    let transitions = model.transitions().rows().iter().map(|row| row.to_log().to_vec()).collect();
    let plain = Plain { model, data, fitness, transitions };
    let floats = |logs: &Rows| logs.iter().flatten().map(|log| log.exp()).collect::<Vec<f64>>();
    let (predicted, filtered, evidence) = plain.forward(log_add_exp);
    let (smoothed, counts) = plain.backward(&predicted, &filtered);
    assert_close(&model.sequence_log_likelihoods(data).unwrap(), &evidence, 1e-11);
    assert_close(&[model.log_likelihood(data).unwrap()], &[evidence.iter().sum()], 1e-11);
    let posterior = model.posterior(data).unwrap();
    assert_close(posterior.predicted.as_slice(), &floats(&predicted), 1e-9);
    assert_close(posterior.filtered.as_slice(), &floats(&filtered), 1e-9);
    assert_close(posterior.smoothed.as_slice(), &floats(&smoothed), 1e-7);

    let (lineage, best) = (model.viterbi(data).unwrap(), plain.forward(f64::max).2.iter().sum());
    assert_close(
        &[lineage.log_probability, plain.log_probability(&lineage.states)],
        &[best; 2],
        1e-11,
    );

    let options =
        FitOptions { frozen: evo_hmm::Frozen::new(["covariances"]), ..FitOptions::steps(1) };
    let (next, smoothed) = (model.climb(data, &options).unwrap().model, &posterior.smoothed);
    for (state, counts) in
        counts.into_iter().enumerate().filter(|(_, counts)| counts.iter().sum::<f64>() > 1e-3)
    {
        assert_close(&next.transitions()[state], &Simplex::from_weights(counts).unwrap(), 1e-7);
        let shares =
            Simplex::from_weights(smoothed.iter().map(|row| row[state]).collect::<Vec<_>>())
                .unwrap();
        let first = data.sequences().map(|rows| smoothed[rows.start][state]).sum::<f64>()
            / data.ends().len() as f64;
        assert_close(
            &[next.family().means()[state][0], next.initial()[state]],
            &[shares.mean(data.column(0)).unwrap(), first],
            1e-9,
        );
    }
}

/// `weight(from, to)` is scaled at random, so that no matrix is symmetric.
fn model(
    states: usize,
    spacing: f64,
    rng: &mut Random,
    weight: impl Fn(usize, usize) -> f64,
) -> Hmm<Gaussian> {
    let mut row = |from| {
        Simplex::from_weights(
            (0..states).map(|to| weight(from, to) * rng.random_range(0.5..1.0)).collect::<Vec<_>>(),
        )
    };
    let rows: Vec<Simplex> = (0..states).map(|from| row(from).unwrap()).collect();
    let means: Vec<f64> = (0..states).map(|state| spacing * state as f64).collect();
    let family = Gaussian::univariate(&means, &vec![1.0; states]).unwrap();
    Hmm::new(rows[0].clone(), StochasticMatrix::from_simplices(rows).unwrap(), family).unwrap()
}

fn check_on_many_layouts(states: usize, spacing: f64, weight: impl Fn(usize, usize) -> f64) {
    let rng = &mut random::stream(states as u64, 0);
    // The data come from another chain, so that they also ask for moves that the model hardly allows.
    let source = model(states, spacing, rng, |from, to| if from == to { 300.0 } else { 1.0 });
    let model = model(states, spacing, rng, weight);
    let short: Vec<usize> = (0..900).map(|_| rng.random_range(1..20)).collect();
    for lengths in
        [&[1][..], &[7], &[8], &[9, 1], &[333], &[26_001], &[3, 9000, 1, 200, 11_000], &short]
    {
        let data = source.sample(lengths.iter().sum(), 1).unwrap().observations;
        check(&model, &data.with_lengths(lengths).unwrap());
    }
}

#[test]
fn chains_that_forget_quickly() {
    for states in [1, 2, 3, 4, 5, 6, 7] {
        check_on_many_layouts(states, 2.0, |from, to| if from == to { 20.0 } else { 1.0 });
    }
}

#[test]
fn chains_that_forget_slowly() {
    for stay in [1e2, 1e3, 1e6] {
        check_on_many_layouts(3, 0.02, |from, to| if from == to { stay } else { 1.0 });
    }
}

#[test]
fn chains_that_never_forget() {
    check_on_many_layouts(
        6,
        1.0,
        |from, to| if from == to { 500.0 } else { f64::from(to == from + 1) },
    );
    check_on_many_layouts(2, 3.0, |from, to| f64::from(from == to));
    check_on_many_layouts(3, 0.5, |from, to| f64::from(to == (from + 1) % 3));
}

#[test]
fn chains_that_leave_the_fast_path_midway() {
    check_on_many_layouts(9, 6.0, |from, to| f64::from(from.abs_diff(to) <= 1));
    check_on_many_layouts(3, 30.0, |from, to| if from == to { 1.0 } else { 1e-200 });
}

#[test]
fn scoring_carries_on_from_one_wave_of_spans_to_the_next() {
    for weight in [0.0, 0.01] {
        let model = model(
            2,
            1.0,
            &mut random::stream(0, 0),
            |from, to| if from == to { 1.0 } else { weight },
        );
        let data = model.sample(600_000, 0).unwrap().observations;
        let whole = model.climb(&data, &FitOptions::steps(0)).unwrap().log_likelihood;
        assert_close(&[model.log_likelihood(&data).unwrap()], &[whole], 1e-13);
    }
}
