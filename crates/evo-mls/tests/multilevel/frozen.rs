use evo_core::random::stream;
use evo_mls::fitness::{Constant, Payoff};
use evo_mls::{Error, Factored, FitnessFactors, Graph};
use proptest::prelude::*;

use super::*;

const CHAIN: [f64; 8] = [9.0, 3.0, 1.0, 3.0, 3.0, 1.0, 3.0, 9.0];
const LINK: [f64; 4] = [0.75, 0.25, 0.25, 0.75];

fn on(levels: &Levels, over: &[usize], fitness: &[f64]) -> FitnessFactors {
    FitnessFactors::new(levels).times(over, Constant::new(fitness).unwrap()).unwrap()
}

fn random_factored(sizes: &[usize], graph: Graph, rng: &mut Random) -> Factored {
    let table = |(parents, &types): (&Vec<usize>, &usize)| {
        stochastic(parents.iter().map(|&parent| sizes[parent]).product(), types, rng)
    };
    let tables: Vec<_> = graph.parents().iter().zip(sizes).map(table).collect();
    Factored::new(Levels::numbered(sizes).unwrap(), graph, &tables).unwrap()
}

#[test]
fn f4_frozen_across_contexts_is_not_frozen_in_time() {
    let mut table = population(&[2, 2, 2], &CHAIN);
    let mut chain = Factored::from_population(&table, Graph::chain(3).unwrap()).unwrap();
    let fitness = on(table.levels(), &[2], &[2.0, 1.0]);
    let log_fitness = table.log_fitness(&fitness, 0).unwrap();
    assert!(table.is_frozen_in_time(&[0], &[1], &log_fitness).unwrap());
    assert!(table.is_frozen_in_time(&[1], &[2], &log_fitness).unwrap());
    assert!(!table.is_frozen_in_time(&[2], &[1], &log_fitness).unwrap());
    assert_close(&[table.select(&fitness, 0).unwrap()], &[chain.select(&fitness, 0).unwrap()]);
    let expected = over(48.0, &[18.0, 3.0, 2.0, 3.0, 6.0, 1.0, 6.0, 9.0]);
    assert_close(&table.joint().unwrap(), &expected);
    assert_close(&chain.to_population().unwrap().joint().unwrap(), &expected);
    assert!(table.is_frozen_across(&[2], &[0], &[1]).unwrap());
    assert!(table.follows(chain.graph()).unwrap() && table.follows(&Graph::fork()).unwrap());
    assert_close(&[table.conditional_mutual_information(&[2], &[0], &[1]).unwrap()], &[0.0]);
    assert_close(&flat(table.compositions(0, &[1]).unwrap()), &LINK);
    assert_close(&flat(table.compositions(1, &[2]).unwrap()), &LINK);
    let moved = [6.0 / 7.0, 1.0 / 7.0, 0.4, 0.6];
    assert_close(&flat(chain.compositions().unwrap().remove(2)), &moved);
}

#[test]
fn f5_selection_destroys_a_chain() {
    let mut table = population(&[2, 2, 2], &CHAIN);
    let mut chain = Factored::from_population(&table, Graph::chain(3).unwrap()).unwrap();
    let (before, fitness) = (chain.clone(), on(table.levels(), &[0, 2], &[2.0, 1.0, 1.0, 1.0]));
    assert!(!chain.is_preserved_by(&fitness, 0).unwrap());
    let message = chain.select(&fitness, 0).unwrap_err().to_string();
    assert!(message.contains("level `2`") && message.contains("add `0`"), "{message}");
    assert_eq!(chain, before);
    table.select(&fitness, 0).unwrap();
    let compositions = flat(table.compositions(2, &[0, 1]).unwrap());
    assert_close(&[compositions[0], compositions[4]], &[6.0 / 7.0, 0.75]);
    assert!(!table.is_frozen_across(&[2], &[0], &[1]).unwrap());
    let enforced = Factored::from_population(&table, before.graph().clone()).unwrap();
    let enforced = enforced.to_population().unwrap().joint().unwrap();
    let information = table.conditional_mutual_information(&[2], &[0], &[1]).unwrap();
    assert!(information > 1e-3);
    assert_close(&[information], &[table.joint().unwrap().kl(&enforced).unwrap()]);
}

#[test]
fn f6_selection_on_a_collider_explains_away() {
    let fair = StochasticMatrix::new(&[[0.5, 0.5]]).unwrap();
    let or = StochasticMatrix::new(&[[1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [0.0, 1.0]]).unwrap();
    let levels = Levels::numbered(&[2; 3]).unwrap();
    let collider = Factored::new(levels, Graph::collider(), &[fair.clone(), or, fair]).unwrap();
    let (mut table, fitness) =
        (collider.to_population().unwrap(), on(collider.levels(), &[1], &[1.0, 2.0]));
    assert!(table.is_frozen_across(&[2], &[0], &[]).unwrap());
    assert!(!collider.is_preserved_by(&fitness, 0).unwrap());
    table.select(&fitness, 0).unwrap();
    assert_close(&table.marginal(&[0, 2]).unwrap(), &over(7.0, &[1.0, 2.0, 2.0, 2.0]));
    assert!(!table.is_frozen_across(&[2], &[0], &[]).unwrap());
}

#[test]
fn a_whole_table_preserves_a_graph_if_it_factorizes() {
    let rng = &mut stream(3, 0);
    let (g, h) = (positive(4, rng), positive(4, rng));
    let linked: Vec<f64> = (0..8).map(|cell| g[cell / 2] * h[cell % 4]).collect();
    let apart: Vec<f64> = (0..8).map(|cell| g[cell / 4] * h[cell % 2]).collect();
    for (graph, keeps_linked) in
        [(Graph::chain(3).unwrap(), true), (Graph::fork(), true), (Graph::collider(), false)]
    {
        let factored = random_factored(&[2; 3], graph, rng);
        let keeps = |table| factored.is_preserved_by(&on(factored.levels(), &[0, 1, 2], table), 0);
        assert_eq!((keeps(&linked), keeps(&apart)), (Ok(keeps_linked), Ok(true)));
    }
}

#[test]
fn a_chain_of_fifty_levels_evolves_without_its_table() {
    let link = StochasticMatrix::new(&[[0.99, 0.01], [0.01, 0.99]]).unwrap();
    let tables = [vec![StochasticMatrix::new(&[[0.5, 0.5]]).unwrap()], vec![link; 49]].concat();
    let levels = Levels::numbered(&[2; 50]).unwrap();
    let fitness = on(&levels, &[49], &[3.0, 1.0]);
    let mut chain = Factored::new(levels, Graph::chain(50).unwrap(), &tables).unwrap();
    assert_close(&[chain.select(&fitness, 0).unwrap().exp()], &[2.0]);
    for (level, abundances) in chain.abundances().unwrap().iter().enumerate() {
        assert_close(&abundances[..1], &[0.5 + 0.25 * 0.98f64.powi(49 - level as i32)]);
    }
    assert!(matches!(chain.to_population(), Err(Error::Limit { .. })));
}

#[test]
fn a_game_among_factors_is_the_game_in_the_table() {
    let graph = Graph::new([vec![], vec![0], vec![0, 1]]).unwrap();
    let mut factored = random_factored(&[2, 3, 2], graph, &mut stream(4, 0));
    let mut table = factored.to_population().unwrap();
    let game = Payoff::new(&[[5.0, 1.0], [6.0, 2.0]]).unwrap();
    let fitness = FitnessFactors::new(table.levels()).times(&[2], game).unwrap();
    assert_close(&[factored.select(&fitness, 0).unwrap()], &[table.select(&fitness, 0).unwrap()]);
    assert_close(&flat(factored.abundances().unwrap()), &flat(table.abundances().unwrap()));
}

proptest! {
    /// The graph is any on four levels, and some abundances and fitness values are 0.
    #[test]
    fn factors_are_preserved_exactly_when_the_table_still_follows_the_graph(seed: u64) {
        let (rng, sizes, order) = (&mut stream(seed, 0), [2, 3, 2, 2], [2, 0, 3, 1]);
        let earlier = |level: usize| (0..4).filter(move |&other| order[other] < order[level]);
        let parents = (0..4).map(|level| earlier(level).filter(|_| rng.random()).collect());
        let graph = Graph::new(parents.collect::<Vec<_>>()).unwrap();
        let mut weights = positive(24, rng);
        weights[..[0, 12, 16][rng.random_range(0..3)]].fill(0.0);
        let mut factored = Factored::from_population(&population(&sizes, &weights), graph).unwrap();
        let mut table = factored.to_population().unwrap();
        let mut fitness = FitnessFactors::new(table.levels());
        for _ in 0..2 {
            let mut over = vec![rng.random_range(0..4), rng.random_range(0..4)];
            over.dedup();
            let mut values = positive(table.levels().cells_over(&over).unwrap(), rng);
            values[0] *= f64::from(rng.random::<bool>());
            fitness = fitness.times(&over, Constant::new(values).unwrap()).unwrap();
        }
        let log_mean = table.select(&fitness, 0).unwrap();
        let follows = table.follows(factored.graph()).unwrap();
        assert_eq!(factored.is_preserved_by(&fitness, 0), Ok(follows));
        if follows {
            assert_close(&[factored.select(&fitness, 0).unwrap()], &[log_mean]);
            assert_close(&factored.marginal(&[0, 1, 2, 3]).unwrap(), &table.joint().unwrap());
            assert_close(&factored.marginal(&[3, 0]).unwrap(), &table.marginal(&[3, 0]).unwrap());
            assert_close(&flat(factored.abundances().unwrap()), &flat(table.abundances().unwrap()));
        }
    }
}
