//! Two finite populations that play each other. While one stands still, the other is under constant fitness.

use evo_core::fitness::Constant;
use evo_core::stationary::Chain;
use evo_core::{Error, LogSimplex, Order, Reason, Result, StochasticMatrix, parallel};

use super::stationary::{Moves, as_floats};
use super::{Drift, FinitePopulation, Fixation, Process, Stationary};
use crate::compositions::Compositions;
use crate::group_game::log_fitness;
use crate::{Bimatrix, Forces};

/// A [`Bimatrix`] game between two finite populations: simulated, or solved exactly.
///
/// Under Wright-Fisher both are replaced at once. Otherwise each turn goes to one individual of either population,
/// and a generation is as many turns as both have individuals.
pub struct FinitePair<'a> {
    pub(super) game: &'a Bimatrix,
    pub(super) drifts: [Drift; 2],
    mutations: [StochasticMatrix; 2],
}

/// The fate of one mutant, when each population holds one type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PairFixation {
    /// The type of each population.
    pub residents: [usize; 2],
    /// The population in which it arises: 0 or 1.
    pub population: usize,
    /// Its type.
    pub mutant: usize,
    /// Its fate.
    pub fate: Fixation,
}

impl PairFixation {
    /// The type of each population, if it takes over.
    pub fn outcome(&self) -> [usize; 2] {
        let mut types = self.residents;
        types[self.population] = self.mutant;
        types
    }
}

impl<'a> FinitePair<'a> {
    /// Two populations of these sizes.
    pub fn new(game: &'a Bimatrix, sizes: [usize; 2], process: Process) -> Result<Self> {
        let drifts = sizes.map(|size| Drift { size, process, ..Drift::default() });
        let pair =
            Self { game, drifts, mutations: [game.mutation_matrix(0)?, game.mutation_matrix(1)?] };
        (0..2).try_for_each(|own| pair.neutral(own, |_| Ok(())))?;
        Ok(pair)
    }

    pub(super) fn log_fitness(&self, own: usize, others: &[f64]) -> Result<Vec<f64>> {
        let imitates = self.drifts[own].process == Process::Imitation;
        log_fitness(
            self.game.expected(own, others),
            self.game.intensity().or(imitates.then_some(1.0)),
        )
    }

    /// Asks about one population under a constant fitness.
    fn ask<T>(
        &self,
        own: usize,
        logs: Vec<f64>,
        question: impl FnOnce(FinitePopulation) -> Result<T>,
    ) -> Result<T> {
        let fitness = Constant::from_logs(logs)?;
        let forces = Forces::new(&fitness).with_mutation(&self.mutations[own], Order::SelectFirst);
        question(FinitePopulation::new(forces, self.game.types()[own], self.drifts[own])?)
    }

    pub(super) fn neutral<T>(
        &self,
        own: usize,
        question: impl FnOnce(FinitePopulation) -> Result<T>,
    ) -> Result<T> {
        self.ask(own, vec![0.0; self.game.types()[own]], question)
    }

    /// The cost of [`Self::fixations`], as [`Drift::fixation_work`] counts it.
    pub fn fixation_work(&self) -> f64 {
        let types = self.game.types();
        (0..2).map(|own| types[1 - own] as f64 * self.drifts[own].fixation_work(types[own])).sum()
    }

    /// The fate of every mutant among every pair of residents.
    pub fn fixations(&self) -> Result<Vec<PairFixation>> {
        let types = self.game.types();
        Error::check_size(
            "pairs of types",
            types[0] * types[1],
            FinitePopulation::MAX_PAIRED_TYPES,
        )?;
        let mut all = Vec::new();
        for (population, other) in
            (0..2).flat_map(|own| (0..types[1 - own]).map(move |other| (own, other)))
        {
            let others: Vec<f64> =
                (0..types[1 - population]).map(|index| f64::from(index == other)).collect();
            let table = self.ask(population, self.log_fitness(population, &others)?, |alone| {
                alone.fixations()
            })?;
            for (resident, fates) in table.into_iter().enumerate() {
                let mut residents = [other; 2];
                residents[population] = resident;
                let fates = fates.into_iter().enumerate();
                all.extend(fates.filter_map(|(mutant, fate)| {
                    Some(PairFixation { residents, population, mutant, fate: fate? })
                }));
            }
        }
        all.sort_by_key(|fixation| fixation.residents);
        Ok(all)
    }

    /// The log of the share of time for which each pair of types holds the populations, as mutation becomes rare.
    ///
    /// The pairs go by the first population's type, and then the second's. The game's mutation gives only the relative
    /// rates. Without any, every individual is as likely to mutate as any other.
    pub fn rare_mutation(&self, fixations: &[PairFixation]) -> Result<LogSimplex> {
        let types = self.game.types();
        let rates = if self.game.mutation() == [0.0; 2] { [1.0; 2] } else { self.game.mutation() };
        let arising = [0, 1].map(|own| rates[own] * self.drifts[own].size as f64);
        let mut links = vec![Vec::new(); types[0] * types[1]];
        for fixation in fixations {
            let own = fixation.population;
            Error::check_index("the population", own, 2)?;
            let [from, to] = [fixation.residents, fixation.outcome()]
                .map(|[first, second]| first * types[1] + second);
            Error::check_index("the pair of residents", from, links.len())?;
            let chance = arising[own] / (arising[0] + arising[1]) / (types[own] - 1) as f64;
            links[from].push((to, chance.ln() + fixation.fate.log_probability));
        }
        Chain::new(links)?.stationary()
    }

    /// Each population's part of the stationary distribution of the whole chain. Both must mutate.
    pub fn stationary(&self) -> Result<[Stationary; 2]> {
        let types = self.game.types();
        if (0..2).any(|own| self.game.mutation()[own] == 0.0 && types[own] > 1) {
            return Err(Reason::Reducible
                .error("a population without mutation has no single stationary distribution"));
        }
        let [[firsts, longest_move], [seconds, _]] =
            [0, 1].map(|own| self.drifts[own].chain_shape(types[own]));
        let is_dense = self.drifts[0].process == Process::WrightFisher;
        Stationary::check_size(
            firsts.saturating_mul(seconds),
            longest_move.saturating_mul(seconds),
            is_dense,
        )?;
        let compositions = [0, 1].map(|own| Compositions::new(types[own], self.drifts[own].size));
        // For each composition of the other population, the moves from each of this one's.
        let moves = |own: usize| -> Result<Vec<Vec<Moves>>> {
            let against = |others: &[u32]| {
                self.ask(own, self.log_fitness(own, &as_floats(others))?, |alone| {
                    alone.moves(&compositions[own])
                })
            };
            parallel::map(compositions[1 - own].iter(), against).into_iter().collect()
        };
        let [of_first, of_second] = [moves(0)?, moves(1)?];
        let sizes = self.drifts.map(|drift| drift.size as f64);
        let turns = sizes.map(|size| (size / (sizes[0] + sizes[1])).ln());
        let links = |state: usize| -> Moves {
            let (first, second) = (state / seconds, state % seconds);
            let (own, other) = (of_first[second][first].iter(), of_second[first][second].iter());
            if is_dense {
                own.flat_map(|&(a, log)| {
                    other.clone().map(move |&(b, more)| (a * seconds + b, log + more))
                })
                .collect()
            } else {
                let own = own.map(|&(to, log)| (to * seconds + second, log + turns[0]));
                own.chain(other.map(|&(to, log)| (first * seconds + to, log + turns[1]))).collect()
            }
        };
        let joint = Chain::new((0..firsts * seconds).map(links).collect())?.stationary()?;
        let mut margins = [vec![f64::NEG_INFINITY; firsts], vec![f64::NEG_INFINITY; seconds]];
        for (state, &log) in joint.iter().enumerate() {
            for (margin, index) in margins.iter_mut().zip([state / seconds, state % seconds]) {
                margin[index] = evo_core::log_add_exp(margin[index], log);
            }
        }
        let [first, second] = compositions;
        let margin = |compositions, logs: &[f64]| -> Result<Stationary> {
            Ok(Stationary { compositions, log_probabilities: LogSimplex::from_log_weights(logs)? })
        };
        Ok([margin(first, &margins[0])?, margin(second, &margins[1])?])
    }
}
