//! Competition is EM.

use anyhow::Result;
use evo_core::random::{Random, stream};
use evo_core::{Observations, Simplex};
use evo_ecology::{
    AbundanceChange, Community, Dynamics, EquilibriumOptions, Frozen, Gaussian, Mixture,
    TraitChange,
};
use evo_fit::Parameters;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Equivalence, random_simplex};
use crate::oracle::adapt::slopes;
use crate::oracle::community::Normals;

struct Instance {
    points: Vec<f64>,
    masses: Simplex,
    resources: Observations,
    start: Normals,
}

impl Instance {
    fn draw(rng: &mut Random) -> Result<Self> {
        let centres = [-4.0, 0.0, 5.0];
        let points: Vec<f64> =
            (0..150).map(|row| centres[row % 3] + rng.sample::<f64, _>(StandardNormal)).collect();
        let masses = random_simplex(points.len(), rng)?;
        let resources = Observations::from_series(&points[..])?.with_weights(masses.clone())?;
        let start = Normals {
            weights: random_simplex(3, rng)?.into(),
            means: centres.map(|centre| centre + rng.random_range(-1.0..1.0)).into(),
            variances: centres.map(|_| rng.random_range(1.0..3.0)).into(),
        };
        Ok(Self { points, masses, resources, start })
    }

    fn community(&self) -> Result<Community<'_, Gaussian>> {
        let species = Gaussian::univariate(&self.start.means, &self.start.variances)?;
        Ok(Community::new(Mixture::new(&self.start.weights[..], species)?, &self.resources)?)
    }

    fn after(&self, dynamics: Dynamics, generations: usize) -> Result<Vec<f64>> {
        let mut community = self.community()?;
        community.evolve(&dynamics, generations)?;
        let species = community.species();
        Ok([community.abundances().to_vec(), species.means().concat(), species.covariances()]
            .concat())
    }

    fn em(&self, steps: usize) -> Normals {
        (0..steps).fold(self.start.clone(), |model, _| model.em_step(&self.points, &self.masses))
    }
}

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let mut em =
        Equivalence::new("community dynamics = textbook EM", "abundances at equilibrium", 1e-11);
    let mut fixed_points = Equivalence::new(
        "gradient and M-step communities share their fixed points",
        "their first steps",
        1e-8,
    );
    let mut equilibrium = Equivalence::new(
        "the abundance equilibrium = the best mixture weights",
        "one replicator step",
        1e-9,
    );
    let mut gradient = Equivalence::new(
        "the selection gradient = finite differences of log invasion fitness",
        "no competition",
        1e-7,
    );
    for seed in 0..5 {
        let instance = Instance::draw(&mut stream(seed, 0))?;
        let dynamics = |abundances, traits| Dynamics { abundances, traits, ..Default::default() };
        let textbook = instance.em(4);
        em.agree(&instance.after(Dynamics::default(), 4)?, &textbook.parameters());
        let mut community = instance.community()?;
        community.evolve(&Dynamics::default(), 4)?;
        em.agree(
            &community.history()[4..],
            &[textbook.mean_log_likelihood(&instance.points, &instance.masses)],
        );
        let fast_ecology = dynamics(AbundanceChange::Equilibrium, TraitChange::Optimum);
        em.differ(&instance.after(fast_ecology, 4)?, &textbook.parameters());

        let (limit, climbing) =
            (instance.em(1000).parameters(), TraitChange::Gradient { rate: 0.3 });
        for abundances in
            [AbundanceChange::Step, AbundanceChange::Flow, AbundanceChange::Equilibrium]
        {
            for traits in [climbing, TraitChange::Optimum] {
                fixed_points.agree(&instance.after(dynamics(abundances, traits), 5000)?, &limit);
            }
        }
        let first_step = instance.after(dynamics(AbundanceChange::Step, climbing), 1)?;
        fixed_points.differ(&first_step, &instance.em(1).parameters());

        check_equilibrium(&instance, &mut equilibrium)?;
        check_gradient(&instance, &mut gradient)?;
    }
    Ok(vec![em, fixed_points, equilibrium, gradient])
}

fn check_equilibrium(instance: &Instance, equivalence: &mut Equivalence) -> Result<()> {
    let mut best = instance.start.clone();
    for _ in 0..500 {
        best.weights = best.em_step(&instance.points, &instance.masses).weights;
    }
    let mut community = instance.community()?;
    community.compete()?;
    equivalence.differ(community.abundances(), &best.weights);
    community.equilibrate(&EquilibriumOptions::default())?;
    equivalence.agree(community.abundances(), &best.weights);
    Ok(())
}

fn check_gradient(instance: &Instance, equivalence: &mut Equivalence) -> Result<()> {
    let (community, free) = (instance.community()?, Frozen::default());
    let gradient = community.selection_gradient(&free)?;
    let traits = community.species().coordinates(&free)?.values;
    // Each trait belongs to one species, so the slopes of the sum are those of its own term.
    let log_invasion_fitness = |traits: &[f64]| {
        let mutants = community.species().with_coordinates(traits, &free);
        let fitness = mutants.and_then(|mutants| community.invasion_fitness(&mutants));
        fitness.map_or(f64::NAN, |fitness| fitness.iter().map(|value| value.ln()).sum())
    };
    equivalence.agree(&gradient, &slopes(log_invasion_fitness, &traits));
    let alone = |traits: &[f64]| -> f64 {
        let of_species = |k: usize| {
            let lone = Normals {
                weights: vec![1.0],
                means: vec![traits[k]],
                variances: vec![(2.0 * traits[3 + k]).exp()],
            };
            lone.mean_log_likelihood(&instance.points, &instance.masses)
        };
        (0..3).map(of_species).sum()
    };
    equivalence.differ(&gradient, &slopes(alone, &traits));
    Ok(())
}
