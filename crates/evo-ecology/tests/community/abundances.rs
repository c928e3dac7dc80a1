use evo_ecology::{
    Community, Dynamics, EquilibriumOptions, FitOptions, Gaussian, Mixture, Observations, Simplex,
    Stop, TraitChange,
};
use proptest::prelude::*;

use crate::{assert_close, assert_never_falls, niches, numbered, tabled};

#[test]
fn d1_the_abundance_update_is_a_replicator_step() {
    let resources = numbered(3);
    let mut community = tabled(&[0.5, 0.5], &[&[4.0, 2.0, 2.0], &[1.0, 1.0, 6.0]], &resources);
    let shares = community.shares().unwrap().to_matrix();
    assert_close(shares.column(0).as_slice(), &[0.8, 2.0 / 3.0, 0.25], 1e-15);
    assert_close(shares.row_sum().as_slice(), &[103.0 / 60.0, 77.0 / 60.0], 1e-15);
    assert_close(&community.fitness().unwrap(), &[103.0 / 90.0, 77.0 / 90.0], 1e-15);
    assert_close(&community.velocity(), &[13.0 / 180.0, -13.0 / 180.0], 1e-15);
    community.compete().unwrap();
    assert_close(community.abundances(), &[103.0 / 180.0, 77.0 / 180.0], 1e-15);
    assert_close(community.history(), &[-1.176758141, -1.158365872], 1e-9);
}

#[test]
fn d2_survivors_have_fitness_one_and_the_extinct_less() {
    let resources = numbered(3);
    let mut community =
        tabled(&[0.5, 0.5], &[&[0.75, 0.75, 0.25], &[0.25, 0.25, 0.75]], &resources);
    community.compete().unwrap();
    assert_close(community.abundances(), &[7.0 / 12.0, 5.0 / 12.0], 1e-15);
    assert!(community.equilibrate(&EquilibriumOptions::default()).unwrap().certificate <= 1e-12);
    assert_close(community.abundances(), &[5.0 / 6.0, 1.0 / 6.0], 1e-10);
    assert_close(&community.fitness().unwrap(), &[1.0, 1.0], 1e-10);
    assert!(community.extinct().is_empty());

    let resources = numbered(2);
    let mut community = tabled(&[0.5, 0.5], &[&[0.5, 0.5], &[0.25, 0.5]], &resources);
    community.equilibrate(&EquilibriumOptions::default()).unwrap();
    assert_close(&community.fitness().unwrap(), &[1.0, 0.75], 1e-10);
    assert_eq!(community.extinct(), [1]);
}

#[test]
fn d2_a_vertex_is_fixed_and_its_certificate_shows_that_it_is_not_the_best() {
    let resources = numbered(2);
    let mut community = tabled(&[0.0, 1.0], &[&[0.5, 0.5], &[0.25, 0.5]], &resources);
    let equilibrium = community.equilibrate(&EquilibriumOptions::default()).unwrap();
    assert!(equilibrium.converged && community.abundances()[0] == 0.0);
    assert_close(&[equilibrium.certificate], &[1.5f64.ln()], 1e-14);
}

#[test]
fn weights_are_repeated_resources() {
    let weighted =
        Observations::from_series([0.0, 1.0, 50.0]).unwrap().with_weights([1.0, 0.5, 0.0]).unwrap();
    let repeated = Observations::from_series([0.0, 0.0, 1.0]).unwrap();
    let mutants = Gaussian::univariate(&[0.3, 50.0], &[1.0, 1.0]).unwrap();
    let [a, b] = [&weighted, &repeated].map(|resources| {
        let mut community = niches(&[-1.0, 2.0], resources);
        let invasion = community.invasion_fitness(&mutants).unwrap();
        community.equilibrate(&EquilibriumOptions::default()).unwrap();
        [&invasion[..], community.abundances(), community.history()].concat()
    });
    assert_close(&a, &b, 1e-11);
}

#[test]
fn the_flow_follows_the_closed_form_for_separate_resources() {
    let resources = Observations::from_series([0.0, 0.0, 0.0, 1.0]).unwrap();
    let mut community = tabled(&[0.1, 0.9], &[&[1.0, 0.0], &[0.0, 1.0]], &resources);
    community.flow(1.3).unwrap();
    assert_close(&community.abundances()[..1], &[0.75 - 0.65 * (-1.3f64).exp()], 1e-5);
}

#[test]
fn many_similar_species_reach_equilibrium_in_few_rounds() {
    let values: Vec<f64> = (0..500).map(|row| 3.0 * f64::from(row).sin().powi(3)).collect();
    let resources = Observations::from_series(values).unwrap();
    let centres: Vec<f64> = (-15..=15).map(|step| f64::from(step) / 5.0).chain([0.0]).collect();
    let mut community = niches(&centres, &resources);
    let equilibrium = community.equilibrate(&EquilibriumOptions::default()).unwrap();
    assert!(equilibrium.certificate <= 1e-12 && equilibrium.rounds < 100, "{equilibrium:?}");
    assert!(community.extinct().len() > 20);
}

#[test]
fn a_species_below_the_smallest_float_keeps_its_place() {
    let resources = Observations::from_series([0.0]).unwrap();
    let species = Gaussian::univariate(&[3.0, 0.0], &[1.0, 1.0]).unwrap();
    let mut community =
        Community::new(Mixture::new([1.0, 1e-310], species).unwrap(), &resources).unwrap();
    assert_close(&community.fitness().unwrap(), &[1.0, 4.5f64.exp()], 1e-10);
    let dynamics = Dynamics { traits: TraitChange::Fixed, ..Default::default() };
    assert_eq!(community.evolve(&dynamics, 1000).unwrap(), Stop::Converged);
    assert_eq!(community.extinct(), [0]);
}

#[test]
fn an_equilibrium_counts_its_rounds_and_says_when_they_ran_out() {
    let resources = numbered(6);
    let reach = |max_rounds| {
        let options = EquilibriumOptions { max_rounds, ..Default::default() };
        let equilibrium = niches(&[0.0, 0.3, 4.0], &resources).equilibrate(&options).unwrap();
        (equilibrium.rounds, equilibrium.converged)
    };
    let (needed, converged) = reach(1000);
    assert!(converged && needed > 1, "{needed} rounds");
    assert_eq!([reach(needed - 1), reach(needed)], [(needed - 1, false), (needed, true)]);
}

#[test]
fn icl_adds_twice_the_entropy_of_the_shares_to_bic() {
    let resources = numbered(5).with_weights([2.0, 0.5, 0.0, 3.0, 1.0]).unwrap();
    let mixture = niches(&[1.0, 2.5], &resources).mixture().clone();
    let fit = mixture.climb(&resources, &FitOptions::steps(1)).unwrap();
    let shares = fit.model.shares(&resources).unwrap();
    let entropy =
        |row: usize| resources.weight(row) * Simplex::new(&shares[row]).unwrap().entropy();
    let expected = fit.bic() + 2.0 * (0..5).map(entropy).sum::<f64>();
    assert_close(&[Mixture::icl(&fit, &resources).unwrap()], &[expected], 1e-12);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn competition_obeys_its_four_bounds(
        species in prop::collection::vec((0.01..1.0f64, prop::array::uniform5(0.01..1.0f64)), 2..7),
    ) {
        let resources = numbered(5);
        let start = Simplex::from_weights(species.iter().map(|one| one.0).collect::<Vec<_>>()).unwrap();
        let mut community = tabled(&start, &species.iter().map(|one| &one.1[..]).collect::<Vec<_>>(), &resources);
        let mut best = community.clone();
        prop_assert!(best.equilibrate(&EquilibriumOptions::default()).unwrap().converged);
        let distance = |abundances: &Simplex| best.abundances().kl(abundances).unwrap();
        for generation in 1..=20 {
            let (before, level) = (community.abundances().clone(), community.log_utilization());
            let gap = best.log_utilization() - level - 1e-10;
            assert_close(&[before.mean(&community.fitness().unwrap()).unwrap()], &[1.0], 1e-13);
            prop_assert!(gap <= community.certificate().unwrap());
            community.compete().unwrap();
            let after = community.abundances();
            prop_assert!(community.log_utilization() - level >= after.kl(&before).unwrap() - 1e-13);
            prop_assert!(distance(&before) - distance(after) >= gap);
            let left = best.log_utilization() - community.log_utilization();
            prop_assert!(left <= distance(&start) / f64::from(generation) + 1e-10);
        }
        community.flow(0.5).unwrap();
        assert_never_falls(&community);
    }
}
