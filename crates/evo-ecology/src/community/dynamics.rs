//! Generations in which both abundances and traits change.

use evo_core::Result;
use evo_fit::{Family, Frozen, Parameters, Stop, Update};

use super::{Community, EquilibriumOptions, State};

/// How far abundances move between two changes of the traits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum AbundanceChange {
    /// One replicator step, from the same shares as the traits' change, as in EM.
    #[default]
    Step,
    /// One unit of time of the game dynamics.
    Flow,
    /// All the way: ecology is much faster than evolution.
    Equilibrium,
}

/// How traits change in a generation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TraitChange {
    /// Not at all.
    Fixed,
    /// By G × [`Community::selection_gradient`], halved for as long as that would lower the log utilization.
    Gradient {
        /// G, as a share of the square of each trait's own scale. For a niche's centre that is the niche's variance.
        rate: f64,
    },
    /// To the best traits for the resources that each species now gets: the M step.
    #[default]
    Optimum,
}

/// The rules of a generation. The default is textbook EM.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dynamics {
    /// How abundances change.
    pub abundances: AbundanceChange,
    /// How traits change.
    pub traits: TraitChange,
    /// The parameters that do not change. `weights` are the abundances.
    pub frozen: Frozen,
}

/// What happened in one generation.
#[derive(Clone, Debug, PartialEq)]
pub struct Generation {
    /// Whether a gradient step was too large, and was shortened.
    pub backtracked: bool,
    /// False if the abundances were to reach equilibrium, and did not.
    pub equilibrated: bool,
    /// The species whose niches are shrinking onto tied resources, where utilization has no maximum.
    pub collapsed: Vec<usize>,
}

impl<F: Family + Clone> Community<'_, F> {
    /// Runs one generation. An error leaves the community as it was.
    pub fn step(&mut self, dynamics: &Dynamics) -> Result<Generation> {
        let (resources, frozen) = (self.resources, &dynamics.frozen);
        frozen.check(self.mixture())?;
        let change = (!frozen.contains("weights")).then_some(dynamics.abundances);
        let (state, equilibrated) = match change {
            None | Some(AbundanceChange::Step) => (self.state.clone(), true),
            Some(AbundanceChange::Flow) => (self.state.flowed(1.0, resources)?, true),
            Some(AbundanceChange::Equilibrium) => {
                let (state, _, converged) =
                    self.state.equilibrated(&EquilibriumOptions::default(), resources)?;
                (state, converged)
            }
        };
        let abundances = match change {
            Some(AbundanceChange::Step) => state.replicated(resources)?,
            _ => state.log_abundances.clone(),
        };
        let mut generation = Generation { backtracked: false, equilibrated, collapsed: Vec::new() };
        let next = match dynamics.traits {
            TraitChange::Fixed => state.with_abundances(abundances, resources)?,
            TraitChange::Gradient { rate } => {
                let (next, backtracked) = state.adapted(abundances, rate, frozen, resources)?;
                generation = Generation {
                    backtracked,
                    collapsed: next.collapsing(frozen, resources)?,
                    ..generation
                };
                next
            }
            TraitChange::Optimum => {
                let (mut species, mut update) = (self.species().clone(), Update::new(frozen));
                update.family(&mut species, state.expectation.statistics)?;
                generation.collapsed = update.collapsed().to_vec();
                State::new(abundances, species, resources)?
            }
        };
        self.advance_to(next);
        Ok(generation)
    }

    /// Runs generations until nothing changes beyond rounding, or a niche collapses.
    ///
    /// This follows the dynamics faithfully. To fit a mixture, [`Mixture::fit`](crate::Mixture::fit) is far faster.
    pub fn evolve(&mut self, dynamics: &Dynamics, max_generations: usize) -> Result<Stop> {
        const STILL: f64 = 1e-12;
        let mut before = self.mixture().coordinates(&dynamics.frozen)?;
        for _ in 0..max_generations {
            if !self.step(dynamics)?.collapsed.is_empty() {
                return Ok(Stop::Collapsed);
            }
            let after = self.mixture().coordinates(&dynamics.frozen)?;
            let mut changes = before.values.iter().zip(&after.values).zip(&after.scales);
            let moving = changes.any(|((a, b), scale)| {
                (a - b).abs() > STILL * scale + 4.0 * f64::EPSILON * b.abs()
            });
            if !moving && !self.has_rising_species(dynamics)? {
                return Ok(Stop::Converged);
            }
            before = after;
        }
        Ok(Stop::IterationLimit)
    }

    /// Whether a species that is too rare to show any change is on its way back.
    fn has_rising_species(&self, dynamics: &Dynamics) -> Result<bool> {
        let fitness = self.state.log_fitness(self.resources)?;
        let rising =
            |index: usize| fitness[index] > 1e-9 && self.state.log_abundances[index].is_finite();
        Ok(!dynamics.frozen.contains("weights") && self.extinct().into_iter().any(rising))
    }
}
