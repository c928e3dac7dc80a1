use evo_core::random::Random;
use evo_core::{Abundances, Error, Fitness, LogSimplex, Mutation, Order, Result, Simplex};
use rand::RngExt;

use super::{Nested, founders, joint_log_fitness, subgroup_totals};

/// Nested adaptation of any parameters `P`, in a sample of subgroups that reproduce by their growth.
///
/// Read as inference, this is a particle filter over the parameters, with an exact filter inside each particle.
/// The evidence that it gives is unbiased, but its log is not.
#[doc(alias("nested particle filter", "Rao-Blackwellized"))]
pub struct Particles<P, B, V> {
    parameters: Vec<P>,
    mechanism: B,
    vary: V,
    joint: Abundances,
    initial: LogSimplex,
    awaits_selection: bool,
    generation: usize,
    rng: Random,
}

impl<P, M, B, V> Particles<P, B, V>
where
    M: Mutation,
    B: Fn(&P) -> Result<M>,
    V: Fn(&P, &mut Random) -> P,
{
    /// Starts a subgroup for each of `parameters`, which are a sample of the prior.
    ///
    /// `mechanism` builds a subgroup's mutation, and `vary` draws the parameters of a daughter subgroup.
    pub fn new(
        initial: &Simplex,
        parameters: Vec<P>,
        mechanism: B,
        vary: V,
        order: Order,
        rng: Random,
    ) -> Result<Self> {
        super::check_size(parameters.len(), initial.len())?;
        let joint = Abundances::new(&founders(&Simplex::uniform(parameters.len())?, initial)?);
        let (initial, awaits_selection) = (initial.to_log(), order == Order::SelectFirst);
        Ok(Self {
            parameters,
            mechanism,
            vary,
            joint,
            initial,
            awaits_selection,
            generation: 0,
            rng,
        })
    }

    /// The parameters of each subgroup.
    pub fn parameters(&self) -> &[P] {
        &self.parameters
    }

    /// Replaces the subgroups by as many daughters of equal weight, and mutates their types.
    fn breed(&mut self) -> Result<()> {
        let types = self.types();
        let weights = subgroup_totals(&self.joint.to_simplex(), types);
        let mothers = systematic_sample(&weights, self.rng.random());
        let daughter = |&mother: &usize| (self.vary)(&self.parameters[mother], &mut self.rng);
        let daughters: Vec<P> = mothers.iter().map(daughter).collect();
        let mut mechanisms = Vec::with_capacity(daughters.len());
        for daughter in &daughters {
            let mechanism = (self.mechanism)(daughter)?;
            if mechanism.types() != types {
                return Error::check_shape(
                    "the number of types in the mutation",
                    types,
                    mechanism.types(),
                );
            }
            mechanisms.push(mechanism);
        }
        self.joint.redistribute(&|joint| {
            let before = joint.to_vec();
            for ((subgroup, &mother), mechanism) in
                joint.chunks_exact_mut(types).zip(&mothers).zip(&mechanisms)
            {
                let scale = (weights[mother] * weights.len() as f64).recip();
                subgroup
                    .iter_mut()
                    .zip(&before[mother * types..])
                    .for_each(|(new, old)| *new = old * scale);
                mechanism.offspring(subgroup);
            }
        });
        self.parameters = daughters;
        self.awaits_selection = true;
        Ok(())
    }
}

impl<P, M, B, V> Nested for Particles<P, B, V>
where
    M: Mutation,
    B: Fn(&P) -> Result<M>,
    V: Fn(&P, &mut Random) -> P,
{
    fn step(&mut self, fitness: &dyn Fitness) -> Result<f64> {
        if !self.awaits_selection {
            self.breed()?;
        }
        let log_fitness = joint_log_fitness(fitness, self.generation, &self.joint, &self.initial)?;
        let selected = self.joint.reweight(&log_fitness);
        let log_mean_fitness =
            selected.map_err(|error| error.in_generation(self.generation + 1))?;
        (self.awaits_selection, self.generation) = (false, self.generation + 1);
        Ok(log_mean_fitness)
    }

    fn joint(&self) -> &Abundances {
        &self.joint
    }

    fn types(&self) -> usize {
        self.initial.len()
    }
}

/// The subgroups under equally spaced points. Each is drawn within 1 of its expected number of times.
fn systematic_sample(weights: &[f64], offset: f64) -> Vec<usize> {
    let count = weights.len();
    let last = weights.iter().rposition(|&weight| weight > 0.0).unwrap_or(0);
    // Counting the subgroups that end before each point avoids a branch that cannot be predicted.
    let (mut ends, mut sum) = (vec![0; count + 1], 0.0);
    for weight in &weights[..last] {
        sum += weight;
        ends[((sum * count as f64 + offset) as usize).min(count)] += 1;
    }
    ends.truncate(count);
    (1..count).for_each(|point| ends[point] += ends[point - 1]);
    ends
}
