use evo_core::random::stream;
use evo_mls::fitness::{Constant, Payoff, Series};
use evo_mls::{Error, FitnessFactors};

use super::*;

#[test]
fn f1_altruists_lose_in_each_collective_and_win_overall() {
    let mut altruists = population(&[2, 2], &[3.0, 1.0, 1.0, 3.0]);
    let fitness = Constant::new([4.0, 5.0, 1.0, 2.0]).unwrap();
    let effective = |level| -> Vec<f64> {
        let logs = altruists.effective_log_fitness(&[level], fitness.logs()).unwrap();
        logs.iter().map(|log| log.unwrap().exp()).collect()
    };
    assert_close(&effective(0), &over(4.0, &[17.0, 7.0]));
    assert_close(&effective(1), &over(4.0, &[13.0, 11.0]));
    assert_close(&[altruists.select(&fitness, 0).unwrap().exp()], &[3.0]);
    assert_close(&altruists.joint().unwrap(), &over(24.0, &[12.0, 5.0, 1.0, 6.0]));
    let abundances = flat(altruists.abundances().unwrap());
    assert_close(&abundances, &over(24.0, &[17.0, 7.0, 13.0, 11.0]));
    let compositions = flat(altruists.compositions(1, &[0]).unwrap());
    assert_close(&compositions, &[12.0 / 17.0, 5.0 / 17.0, 1.0 / 7.0, 6.0 / 7.0]);
    // Summed fitness × abundance / mean fitness gives (5/6, 7/6): the levels do not decouple.
    assert!((abundances[2] - (4.0 + 1.0) * 0.5 / 3.0).abs() > 0.25);
}

#[test]
fn f7_the_fittest_collective_does_not_hold_the_fittest_cell() {
    let population = population(&[2, 2], &[4.0, 0.0, 3.0, 3.0]);
    assert_eq!(population.joint().unwrap().mode(), 0);
    assert_eq!(population.fittest().unwrap(), [1, 0]);
}

#[test]
fn an_empty_collective_has_no_composition_and_no_fitness() {
    let population = population(&[2, 2], &[0.0, 0.0, 1.0, 3.0]);
    let compositions = population.compositions(1, &[0]).unwrap();
    assert_eq!(compositions[0], None);
    assert_close(compositions[1].as_ref().unwrap(), &[0.25, 0.75]);
    let effective = population.effective_log_fitness(&[0], &logs(&[1.0, 1.0, 0.0, 0.0])).unwrap();
    assert_eq!(effective, [None, Some(f64::NEG_INFINITY)]);
}

#[test]
fn a_collective_below_the_smallest_float_keeps_its_composition_and_comes_back() {
    for width in [2, 6000] {
        let weights: Vec<f64> = (0..2 * width).map(|cell| (cell % width) as f64).collect();
        let mut population = population(&[2, width], &weights);
        let before = flat(population.compositions(1, &[0]).unwrap());
        let against = |first, second| [vec![first; width], vec![second; width]].concat();
        let fitness = Series::from_logs(&[against(-2000.0, 0.0), against(0.0, -2000.0)]).unwrap();
        population.select(&fitness, 0).unwrap();
        population.mutate(0, &StochasticMatrix::identity(2).unwrap()).unwrap();
        assert_eq!(population.abundances().unwrap()[0][0], 0.0);
        assert_close(&flat(population.compositions(1, &[0]).unwrap()), &before);
        population.select(&fitness, 1).unwrap();
        assert_close(&population.abundances().unwrap()[0], &[0.5, 0.5]);
    }
}

const SHAPES: [&[usize]; 7] =
    [&[1], &[9001], &[3, 1, 4], &[2, 4500], &[4500, 2], &[3, 7, 41, 19], &[2; 14]];

fn digit(sizes: &[usize], level: usize, cell: usize) -> usize {
    cell / sizes[level + 1..].iter().product::<usize>() % sizes[level]
}

#[test]
fn tables_of_any_shape_are_selected_and_summed_as_flat_ones() {
    let rng = &mut stream(1, 0);
    for sizes in SHAPES {
        let cells = sizes.iter().product();
        let (mut weights, mut fitness) = (positive(cells, rng), positive(cells, rng));
        weights[..cells / 3].fill(0.0);
        fitness[cells - cells / 2..].fill(0.0);
        let mut population = population(sizes, &weights);
        let mut expected = Simplex::from_weights(weights).unwrap().to_log();
        let log_mean = population.select(&Constant::new(&*fitness).unwrap(), 0).unwrap();
        assert_close(&[log_mean], &[expected.reweight(&logs(&fitness)).unwrap()]);
        let expected = expected.to_simplex();
        assert_close(&population.joint().unwrap(), &expected);
        for (level, abundances) in population.abundances().unwrap().iter().enumerate() {
            let mut sums = vec![0.0; sizes[level]];
            (0..cells).for_each(|cell| sums[digit(sizes, level, cell)] += expected[cell]);
            assert_close(abundances, &sums);
            assert_close(&population.marginal(&[level]).unwrap(), &sums);
        }
    }
}

#[test]
fn mutation_at_a_level_changes_only_that_level() {
    let rng = &mut stream(2, 0);
    for sizes in [[3, 40, 2], [5, 40, 301]] {
        for level in 0..3 {
            let (cells, types) = (sizes.iter().product(), sizes[level]);
            let mut population = population(&sizes, &positive(cells, rng));
            let (before, matrix) = (population.joint().unwrap(), stochastic(types, types, rng));
            let inner: usize = sizes[level + 1..].iter().product();
            let offspring = |cell: usize| {
                let to = digit(&sizes, level, cell);
                (0..types)
                    .map(|from| before[cell - to * inner + from * inner] * matrix[from][to])
                    .sum()
            };
            population.mutate(level, &matrix).unwrap();
            assert_close(&population.joint().unwrap(), &Vec::from_iter((0..cells).map(offspring)));
        }
    }
}

#[test]
fn a_game_is_played_within_the_units_outside_its_level() {
    let population = population(&[3, 2], &[3.0, 1.0, 1.0, 3.0, 0.0, 0.0]);
    let dilemma = Payoff::new(&[[5.0, 1.0], [6.0, 2.0]]).unwrap();
    let rivalry = Payoff::new(&[[0.0, 2.0, 9.0], [4.0, 0.0, 9.0], [1.0, 1.0, 1.0]]).unwrap();
    let fitness = FitnessFactors::new(population.levels()).times(&[1], dilemma).unwrap();
    assert_close(&population.log_fitness(&fitness, 0).unwrap()[..4], &logs(&[4.0, 5.0, 2.0, 3.0]));
    let fitness = fitness.times(&[0], rivalry).unwrap();
    assert_close(&population.log_fitness(&fitness, 0).unwrap()[..4], &logs(&[4.0, 5.0, 4.0, 6.0]));
}

#[test]
fn extinction_names_its_generation_and_changes_nothing() {
    let mut population = population(&[2, 2], &[1.0, 1.0, 0.0, 0.0]);
    let before = population.clone();
    let error = population.select(&Constant::new([0.0, 0.0, 1.0, 1.0]).unwrap(), 4);
    assert_eq!((error, population), (Err(Error::Extinction { generation: Some(5) }), before));
}
