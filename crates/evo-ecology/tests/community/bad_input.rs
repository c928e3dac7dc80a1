use evo_ecology::{
    Categorical, Community, Covariance, Dynamics, EquilibriumOptions, Error, Frozen, Gaussian,
    Mixture, TraitChange,
};

use crate::{niches, numbered};

#[test]
fn bad_settings_are_errors_that_leave_the_community_alone() {
    let resources = numbered(3);
    let mut community = niches(&[0.0, 1.0], &resources);
    for bad in [f64::NAN, -1.0, f64::INFINITY] {
        assert!(community.flow(bad).is_err());
        assert!(
            community
                .equilibrate(&EquilibriumOptions { tolerance: bad, ..Default::default() })
                .is_err()
        );
        assert!(
            community
                .step(&Dynamics {
                    traits: TraitChange::Gradient { rate: bad },
                    ..Default::default()
                })
                .is_err()
        );
    }
    assert!(
        community.step(&Dynamics { frozen: Frozen::new(["wings"]), ..Default::default() }).is_err()
    );
    assert!(community.invasion_fitness(&Gaussian::standard(2, Covariance::Full).unwrap()).is_err());
    assert_eq!(community.history().len(), 1);
}

#[test]
fn a_resource_that_no_species_can_use_is_named() {
    let species = Mixture::new([1.0], Categorical::new(&[[1.0, 0.0]]).unwrap()).unwrap();
    assert_eq!(Community::new(species, &numbered(2)).unwrap_err(), Error::Impossible { row: 1 });
}

#[cfg(feature = "serde")]
#[test]
fn a_stored_mixture_is_checked() {
    let read = serde_json::from_value::<evo_ecology::Mixture<evo_ecology::Gaussian>>;
    let mixture = niches(&[0.0, 1.0], &numbered(2)).mixture().clone();
    let mut stored = serde_json::to_value(&mixture).unwrap();
    assert_eq!(read(stored.clone()).unwrap(), mixture);
    stored["weights"] = serde_json::json!([1.0]);
    assert!(read(stored).is_err());
}
