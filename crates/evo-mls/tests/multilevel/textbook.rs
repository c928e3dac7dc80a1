//! A hierarchy against the plain sums over collectives and types.

use evo_mls::{FitOptions, Hierarchy, Poisson};

use super::*;

const WEIGHTS: [f64; 2] = [0.7, 0.3];
const COMPOSITIONS: [[f64; 3]; 2] = [[0.6, 0.3, 0.1], [0.1, 0.2, 0.7]];
const RATES: [f64; 3] = [1.0, 3.0, 6.0];

fn model() -> Hierarchy<Poisson> {
    let compositions = StochasticMatrix::new(&COMPOSITIONS).unwrap();
    Hierarchy::new(WEIGHTS, compositions, Poisson::new(RATES).unwrap()).unwrap()
}

fn normalized<const N: usize>(weights: [f64; N]) -> [f64; N] {
    weights.map(|weight| weight / weights.iter().sum::<f64>())
}

/// The probability of each type together with this count, in a collective.
fn joint(collective: usize, count: f64) -> [f64; 3] {
    let factorial: f64 = (1..=count as u32).map(f64::from).product();
    [0, 1, 2].map(|own| {
        COMPOSITIONS[collective][own] * RATES[own].powf(count) * (-RATES[own]).exp() / factorial
    })
}

#[test]
fn scores_posteriors_and_an_em_step_are_the_textbooks() {
    // Enough groups for several batches and threads.
    let lengths: Vec<usize> = (0..6000).map(|group| 1 + group % 7).collect();
    let data = model().sample(&lengths, 0).unwrap().observations;
    let (mut scores, mut groups, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    let (mut collectives, mut members, mut totals) = ([0.0; 2], [[0.0; 3]; 2], [0.0; 3]);
    for counts in data.sequences().map(|rows| &data.column(0)[rows]) {
        let likelihoods = [0, 1].map(|collective| {
            let each = counts.iter().map(|&count| joint(collective, count).iter().sum::<f64>());
            WEIGHTS[collective] * each.product::<f64>()
        });
        let posterior = normalized(likelihoods);
        scores.push(likelihoods.iter().sum::<f64>().ln());
        groups.extend(posterior);
        collectives = [0, 1].map(|collective| collectives[collective] + posterior[collective]);
        for &count in counts {
            let within = [0, 1].map(|collective| normalized(joint(collective, count)));
            for own in 0..3 {
                let shares =
                    [0, 1].map(|collective| posterior[collective] * within[collective][own]);
                (0..2).for_each(|collective| members[collective][own] += shares[collective]);
                totals[own] += count * (shares[0] + shares[1]);
                rows.push(shares[0] + shares[1]);
            }
        }
    }
    let posterior = model().posterior(&data).unwrap();
    assert_close(&model().group_log_likelihoods(&data).unwrap(), &scores);
    assert_close(posterior.groups.as_slice(), &groups);
    assert_close(posterior.rows.as_slice(), &rows);

    let next = model().climb(&data, &FitOptions::steps(1)).unwrap();
    assert_within(1e-7, &[next.log_likelihood], &[next.model.log_likelihood(&data).unwrap()]);
    assert_close(next.model.weights(), &normalized(collectives));
    let compositions = flat(next.model.compositions().rows().to_vec());
    assert_close(&compositions, members.map(normalized).as_flattened());
    let rates = [0, 1, 2].map(|own| totals[own] / (members[0][own] + members[1][own]));
    assert_close(next.model.family().rates(), &rates);
}

#[test]
fn each_group_of_a_sample_has_a_collective_of_its_own() {
    let pure = StochasticMatrix::identity(2).unwrap();
    let model = Hierarchy::new(WEIGHTS, pure, Poisson::new([1.0, 9.0]).unwrap()).unwrap();
    let lengths: Vec<usize> = (0..2000).map(|group| 1 + group % 4).collect();
    let drawn = model.sample(&lengths, 0).unwrap();
    let members = drawn.collectives.iter().zip(&lengths).flat_map(|(&own, &rows)| vec![own; rows]);
    assert!(members.eq(drawn.types));
    let share = drawn.collectives.iter().sum::<usize>() as f64 / 2000.0;
    assert_within(0.04, &[share], &[WEIGHTS[1]]);
}

#[test]
fn a_collective_is_dead_when_it_accounts_for_no_group() {
    let rare = Hierarchy::new(
        [1.0 - 1e-3, 1e-3],
        model().compositions().clone(),
        model().family().clone(),
    );
    let dead = [10, 1000].map(|groups| rare.as_ref().unwrap().dead_collectives(groups));
    assert_eq!(dead, [vec![1], vec![]]);
}

#[test]
fn the_sizes_tried_are_those_asked_for_that_can_differ() {
    let data = model().sample(&[6; 12], 0).unwrap().observations;
    let options = FitOptions { restarts: Some(1), ..FitOptions::steps(3) };
    for (collectives, types, expected) in [
        (1..=2, 1..=3, &[(1, 1), (1, 2), (1, 3), (2, 2), (2, 3)][..]),
        (1..=3, 1..=1, &[(1, 1)]),
        (2..=3, 1..=1, &[(2, 1)]),
        (2..=3, 3..=3, &[(2, 3), (3, 3)]),
    ] {
        let choice =
            Hierarchy::select(&data, model().family(), collectives, types, &options).unwrap();
        let sizes = choice
            .fits()
            .iter()
            .map(|fit| (fit.model.weights().len(), fit.model.family().rates().len()));
        assert_eq!(sizes.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn the_prior_of_a_row_is_each_weight_times_its_composition() {
    let joint = model().to_population().unwrap().joint().unwrap();
    assert_close(&joint, &[0.42, 0.21, 0.07, 0.03, 0.06, 0.21]);
}
