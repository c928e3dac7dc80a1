use evo_mls::fitness::{Constant, Series};
use evo_mls::{Error, Factored, FitnessFactors, Graph, Grouping, Level, Nesting, Structure};

use super::*;

const BAD: [&[f64]; 4] = [&[], &[1.0; 3], &[1.0, f64::NAN, 1.0, 1.0], &[f64::INFINITY; 4]];

#[test]
fn a_table_of_the_wrong_shape_names_the_levels() {
    let levels = Levels::new([Level::new("deme", ["x", "y"]), Level::new("kind", 0..3)]).unwrap();
    let message = JointPopulation::new(levels.clone(), &[1.0; 4]).unwrap_err().to_string();
    assert!(message.contains("2 at level `deme` × 3 at level `kind`"), "{message}");
    let mut population = JointPopulation::new(levels, &[1.0; 6]).unwrap();
    let error = population.mutate(1, &StochasticMatrix::identity(2).unwrap()).unwrap_err();
    assert!(error.to_string().contains("level `kind`"), "{error}");
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let too_large = |error: Option<Error>| assert!(matches!(error, Some(Error::Limit { .. })));
    too_large(JointPopulation::new(Levels::numbered(&[10; 100]).unwrap(), &[]).err());
    too_large(Levels::numbered(&[usize::MAX, 2]).err());
    too_large(Graph::chain(usize::MAX).err());
    too_large(Grouping::new(usize::MAX, &[[0]]).err());
    let fitness = Series::new(&[[1.0; 501]]).unwrap();
    too_large(
        Structure { initial: Simplex::uniform(501).unwrap(), fitness }.best_grouping(1.0).err(),
    );
}

#[test]
fn bad_numbers_are_errors() {
    let (good, population) = ([1.0; 4], population(&[2, 2], &[1.0; 4]));
    let (nesting, equal) = (Nesting::new(&[[0, 0, 1, 1]]).unwrap(), Simplex::uniform(4).unwrap());
    for bad in BAD {
        assert!(JointPopulation::new(population.levels().clone(), bad).is_err());
        assert!(JointPopulation::from_log_weights(population.levels().clone(), bad).is_err());
        assert!(population.effective_log_fitness(&[0], bad).is_err());
        assert!(population.is_frozen_in_time(&[1], &[0], bad).is_err());
        assert!(population.price(bad, &good).is_err() && population.price(&good, bad).is_err());
        assert!(population.mean(bad).is_err());
        assert!(nesting.selection(&equal, bad, &good).is_err());
        assert!(nesting.selection(&equal, &good, bad).is_err());
    }
    assert!(nesting.selection(&equal, &[0.0; 4], &good).is_err());
    assert!(nesting.selection(&Simplex::uniform(5).unwrap(), &[1.0; 5], &[1.0; 5]).is_err());
    assert!(Nesting::new(&[vec![0], vec![]]).is_err() && Nesting::new::<u8>(&[[0; 0]]).is_err());
}

#[test]
fn bad_levels_and_graphs_are_errors() {
    let table = population(&[2, 2], &[1.0; 4]);
    let (levels, chain) = (table.levels(), Graph::chain(2).unwrap());
    let mut factored = Factored::from_population(&table, chain.clone()).unwrap();
    let constant = || Constant::new([1.0; 3]).unwrap();
    for bad in [&[2][..], &[0, 0]] {
        assert!(table.marginal(bad).is_err() && factored.marginal(bad).is_err());
        assert!(table.compositions(1, bad).is_err());
        assert!(table.conditional_mutual_information(&[1], bad, &[]).is_err());
        assert!(FitnessFactors::new(levels).times(bad, constant()).is_err());
    }
    assert!(Levels::new([]).is_err() && Levels::numbered(&[2, 0]).is_err());
    assert!(Levels::new([Level::new("a", ["x", "x"])]).is_err());
    assert!(Levels::new([Level::new("a", ["x"]), Level::new("a", ["y"])]).is_err());
    assert!(Graph::new([vec![1], vec![0]]).is_err() && Graph::new([vec![1]]).is_err());
    assert!(table.follows(&Graph::fork()).is_err());
    let square = StochasticMatrix::identity(2).unwrap();
    assert!(Factored::new(levels.clone(), chain, &[square.clone(), square]).is_err());
    for owner in
        [levels.clone(), Levels::numbered(&[3, 2]).unwrap(), Levels::numbered(&[3]).unwrap()]
    {
        let fitness = FitnessFactors::new(&owner).times(&[0], constant()).unwrap();
        assert!(
            factored.select(&fitness, 0).is_err() && table.clone().select(&fitness, 0).is_err()
        );
    }
}

#[test]
fn bad_transitions_are_errors() {
    let fitness = Series::new(&[[1.0, 2.0]]).unwrap();
    let free = Structure { initial: Simplex::uniform(2).unwrap(), fitness: fitness.clone() };
    let uneven = Structure { initial: Simplex::uniform(3).unwrap(), fitness };
    assert!(Grouping::new(2, &[[0, 2]]).is_err() && Grouping::new(2, &[[1, 1]]).is_err());
    assert!(free.pooled(&Grouping::new(3, &[[0, 2]]).unwrap(), 1.0).is_err());
    assert!(free.best_grouping(f64::NAN).is_err() && uneven.best_grouping(1.0).is_err());
    assert!(free.compete(&free, f64::NAN, 1).is_err() && free.compete(&free, 0.5, 2).is_err());
    assert!(uneven.log_evidence(1).is_err());
    assert!(uneven.beside(&free, 0.5, Level::new("type", 0..2)).is_err());
}
