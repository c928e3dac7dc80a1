use evo_ecology::{
    AbundanceChange, Community, Covariance, Dynamics, Frozen, Gaussian, Mixture, Observations,
    Poisson, Stop, TraitChange,
};
use proptest::prelude::*;

use crate::{assert_close, assert_never_falls, niches};

const GRADIENT: TraitChange = TraitChange::Gradient { rate: 0.2 };
const ABUNDANCES: [AbundanceChange; 3] =
    [AbundanceChange::Step, AbundanceChange::Flow, AbundanceChange::Equilibrium];

fn centres_only(traits: TraitChange) -> Dynamics {
    Dynamics { traits, frozen: Frozen::new(["covariances"]), ..Default::default() }
}

fn centres(community: &Community<Gaussian>) -> Vec<f64> {
    community.species().means().concat()
}

fn d3_resources() -> Observations {
    Observations::from_series([-2.0, -1.0, 1.0, 2.0, 3.0]).unwrap()
}

#[test]
fn d3_one_step_of_each_kind() {
    let resources = d3_resources();
    let em = [-1.339459734, 1.895639550];
    let whole_variance = TraitChange::Gradient { rate: 1.0 };
    for (traits, expected) in
        [(TraitChange::Optimum, em), (GRADIENT, [-1.067891947, 1.179127910]), (whole_variance, em)]
    {
        let mut community = niches(&[-1.0, 1.0], &resources);
        community.step(&centres_only(traits)).unwrap();
        assert_close(&centres(&community), &expected, 1e-9);
        assert_close(
            &[community.abundances()[0], community.history()[0]],
            &[0.4004945246, -2.153559401],
            1e-9,
        );
    }
}

#[test]
fn d3_all_dynamics_share_their_fixed_point() {
    let resources = d3_resources();
    for traits in [TraitChange::Optimum, GRADIENT, TraitChange::Gradient { rate: 50.0 }] {
        for abundances in ABUNDANCES {
            let mut community = niches(&[-1.0, 1.0], &resources);
            let stop =
                community.evolve(&Dynamics { abundances, ..centres_only(traits) }, 2000).unwrap();
            assert_eq!(stop, Stop::Converged, "{traits:?}, {abundances:?}");
            let end =
                [centres(&community), vec![community.abundances()[0], community.log_utilization()]];
            assert_close(
                &end.concat(),
                &[-1.432451775, 2.000417051, 0.4079436536, -1.827519102],
                1e-9,
            );
            assert_never_falls(&community);
        }
    }
}

#[test]
fn evolution_comes_to_rest_far_from_the_origin() {
    for origin in [-1e9, 1e9] {
        let values = [-2.0, -1.0, 1.0, 2.0, 3.0].map(|value| origin + value);
        let resources = Observations::from_series(values).unwrap();
        let mut community = niches(&[origin - 1.0, origin + 1.0], &resources);
        let stop = community.evolve(&centres_only(TraitChange::Optimum), 500).unwrap();
        assert_eq!(stop, Stop::Converged);
        assert_close(&centres(&community), &[origin - 1.432451775, origin + 2.000417051], 1e-5);
    }
}

#[test]
fn d4_niches_separate_only_past_the_threshold() {
    for (gap, end) in [(0.5, 0.0), (2.0, 1.998651346)] {
        let resources = Observations::from_series([-gap, gap]).unwrap();
        let mutants = Gaussian::univariate(&[-1e-3, 0.0, 1e-3], &[1.0; 3]).unwrap();
        let fitness = niches(&[0.0], &resources).invasion_fitness(&mutants).unwrap();
        let curvature = (fitness[0].ln() - 2.0 * fitness[1].ln() + fitness[2].ln()) / 1e-6;
        assert_close(&[curvature], &[gap * gap - 1.0], 1e-5);
        for (start, end) in [([-0.1, 0.1], [-end, end]), ([0.1, 0.1], [0.0, 0.0])] {
            let mut community = niches(&start, &resources);
            community.evolve(&centres_only(GRADIENT), 2000).unwrap();
            assert_close(&centres(&community), &end, 1e-9);
        }
    }
}

#[test]
fn d5_a_collapse_onto_one_resource_is_reported() {
    let resources = Observations::from_series([-10.0, -9.0, -8.5, -8.0, 0.0]).unwrap();
    for traits in [TraitChange::Optimum, GRADIENT] {
        let (mut community, dynamics) =
            (niches(&[-9.0, -1.0], &resources), Dynamics { traits, ..Default::default() });
        assert_eq!(community.evolve(&dynamics, 30).unwrap(), Stop::Collapsed);
        for _ in 0..3000 {
            community.step(&dynamics).unwrap();
        }
        assert!(community.log_utilization().is_finite());
        assert_never_falls(&community);
    }
}

#[test]
fn a_shared_covariance_has_the_same_fixed_point_under_the_gradient() {
    let resources = Observations::from_series([-3.0, -1.0, -2.0, -4.5, 0.0, 7.0, 7.4]).unwrap();
    let [a, b] = [TraitChange::Optimum, GRADIENT].map(|traits| {
        let species = Gaussian::new(Covariance::Tied, &[[-1.0], [5.0]], &[1.0]).unwrap();
        let mut community =
            Community::new(Mixture::new([0.5, 0.5], species).unwrap(), &resources).unwrap();
        community.evolve(&Dynamics { traits, ..Default::default() }, 1000).unwrap();
        [centres(&community), community.species().covariances()].concat()
    });
    assert_close(&a, &b, 1e-9);
}

#[test]
fn large_counts_converge_by_backtracking() {
    let resources = Observations::from_series([90.0, 110.0, 380.0, 420.0]).unwrap();
    let species = Mixture::new([0.5, 0.5], Poisson::new([80.0, 300.0]).unwrap()).unwrap();
    let mut community = Community::new(species, &resources).unwrap();
    let stop =
        community.evolve(&Dynamics { traits: GRADIENT, ..Default::default() }, 2000).unwrap();
    assert_eq!(stop, Stop::Converged);
    assert_close(community.species().rates(), &[100.0, 400.0], 1e-6);
}

#[test]
fn a_species_far_from_all_resources_dies_and_keeps_its_traits() {
    let resources = d3_resources();
    for traits in [TraitChange::Optimum, GRADIENT] {
        let mut community = niches(&[0.0, 500.0], &resources);
        assert_eq!(community.evolve(&centres_only(traits), 1000).unwrap(), Stop::Converged);
        assert_eq!(community.extinct(), [1]);
        assert_close(&centres(&community), &[0.6, 500.0], 1e-9);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn utilization_never_falls_and_units_do_not_matter(
        values in prop::collection::vec(-3.0..3.0f64, 20..40),
        start in prop::array::uniform3(-2.0..2.0f64),
        rate in 0.05..20.0f64,
    ) {
        let run = |dynamics: &Dynamics, unit: f64| {
            let resources = Observations::from_series(values.iter().map(|value| value * unit).collect::<Vec<_>>()).unwrap();
            let species = Gaussian::univariate(&start.map(|centre| centre * unit), &[unit * unit; 3]).unwrap();
            let mut community = Community::new(Mixture::new([0.2, 0.3, 0.5], species).unwrap(), &resources).unwrap();
            community.evolve(dynamics, 4).unwrap();
            assert_never_falls(&community);
            community.abundances().clone()
        };
        for traits in [TraitChange::Fixed, TraitChange::Gradient { rate }, TraitChange::Optimum] {
            for abundances in ABUNDANCES {
                let dynamics = Dynamics { abundances, traits, ..Default::default() };
                let (plain, scaled) = (run(&dynamics, 1.0), run(&dynamics, 1e-9));
                if abundances != AbundanceChange::Equilibrium {
                    assert_close(&plain, &scaled, 1e-6);
                }
            }
        }
    }
}
