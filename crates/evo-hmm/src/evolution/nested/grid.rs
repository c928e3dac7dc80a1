use evo_core::{Abundances, Error, Fitness, LogSimplex, Mutation, Order, Result, Simplex};

use super::{Nested, founders, joint_log_fitness};
use crate::MutatorReplicator;

/// Nested adaptation over a list of mechanisms, exactly.
///
/// Read as inference, this is a hidden Markov model on pairs of a mechanism and a type. If nobody changes
/// mechanism, the weights are the mechanisms' posterior probabilities.
pub struct Grid<M, V> {
    pairs: MutatorReplicator<Switching<M, V>>,
    initial: LogSimplex,
}

impl<M: Mutation, V: Mutation> Grid<M, V> {
    /// `weights` are the mechanisms' starting shares, and `variation` is mutation from one mechanism to another.
    pub fn new(
        initial: &Simplex,
        mechanisms: Vec<M>,
        weights: &Simplex,
        variation: V,
        order: Order,
    ) -> Result<Self> {
        Error::check_shape("the number of mechanisms", weights.len(), mechanisms.len())?;
        Error::check_shape(
            "the number of mechanisms in the variation",
            weights.len(),
            variation.types(),
        )?;
        for mechanism in &mechanisms {
            Error::check_shape(
                "the number of types in the mutation",
                initial.len(),
                mechanism.types(),
            )?;
        }
        let joint = founders(weights, initial)?;
        let switching = Switching { mechanisms, variation };
        let pairs = MutatorReplicator::in_order(&joint, switching, order)?;
        Ok(Self { pairs, initial: initial.to_log() })
    }
}

impl<M: Mutation, V: Mutation> Nested for Grid<M, V> {
    fn step(&mut self, fitness: &dyn Fitness) -> Result<f64> {
        self.pairs.breed()?;
        let log_fitness =
            joint_log_fitness(fitness, self.pairs.generation(), self.joint(), &self.initial)?;
        self.pairs.observe(&log_fitness)
    }

    fn joint(&self) -> &Abundances {
        self.pairs.abundances()
    }

    fn types(&self) -> usize {
        self.initial.len()
    }
}

/// Mutation of a pair: first of the mechanism, and then of the type under the new mechanism.
struct Switching<M, V> {
    mechanisms: Vec<M>,
    variation: V,
}

impl<M: Mutation, V: Mutation> Switching<M, V> {
    fn within_subgroups(&self, values: &mut [f64], apply: impl Fn(&M, &mut [f64])) {
        let subgroups = values.chunks_mut(self.mechanisms[0].types());
        self.mechanisms
            .iter()
            .zip(subgroups)
            .for_each(|(mechanism, subgroup)| apply(mechanism, subgroup));
    }

    fn across_subgroups(&self, values: &mut [f64], apply: impl Fn(&V, &mut [f64])) {
        let types = values.len() / self.variation.types();
        let mut carriers = Vec::with_capacity(self.variation.types());
        for index in 0..types {
            carriers.clear();
            carriers.extend(values[index..].iter().step_by(types));
            apply(&self.variation, &mut carriers);
            values[index..]
                .iter_mut()
                .step_by(types)
                .zip(&carriers)
                .for_each(|(old, new)| *old = *new);
        }
    }
}

impl<M: Mutation, V: Mutation> Mutation for Switching<M, V> {
    fn types(&self) -> usize {
        self.mechanisms.len() * self.mechanisms[0].types()
    }

    fn offspring(&self, abundances: &mut [f64]) {
        self.across_subgroups(abundances, V::offspring);
        self.within_subgroups(abundances, M::offspring);
    }

    fn expectation(&self, values: &mut [f64]) {
        self.within_subgroups(values, M::expectation);
        self.across_subgroups(values, V::expectation);
    }
}
