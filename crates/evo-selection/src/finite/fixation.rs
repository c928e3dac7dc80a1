//! The fate of mutants among residents of one other type, without further mutation. Nothing is subtracted.

use evo_core::stationary::Chain;
use evo_core::{Error, Reason, Result, log_add_exp, parallel};
use statrs::function::factorial::ln_binomial;

use super::{Drift, FinitePopulation, Process};

/// How likely mutants are to take over, and how long that takes. All are logs, since they can lie beyond any float.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fixation {
    /// The log of the probability that the mutants take over.
    pub log_probability: f64,
    /// The log of the mean number of generations until either type has taken over.
    pub log_absorption_time: f64,
    /// The log of the mean number of generations until the mutants take over, given that they do. NaN if they never do.
    pub log_fixation_time: f64,
    /// False for the diffusion approximation, which needs weak selection. See [`Self::MAX_EXACT_WRIGHT_FISHER`].
    pub exact: bool,
}

impl Fixation {
    /// The largest Wright-Fisher population that is solved exactly, since that costs the cube of the size.
    pub const MAX_EXACT_WRIGHT_FISHER: usize = 1024;

    /// The probability that the mutants take over.
    pub fn probability(&self) -> f64 {
        self.log_probability.exp()
    }

    /// Takes the log of E[time; fixation], of which the fixation time is the part for each unit of probability.
    fn new(log_probability: f64, log_time: f64, log_fixing_time: f64, exact: bool) -> Self {
        Self {
            log_probability: log_probability.min(0.0),
            log_absorption_time: log_time,
            log_fixation_time: log_fixing_time - log_probability,
            exact,
        }
    }
}

impl Drift {
    /// The cost of [`FinitePopulation::fixations`] for this many types, in steps of a walk from one mutant to all.
    pub fn fixation_work(self, types: usize) -> f64 {
        let (pairs, size) = (types as f64 * (types as f64 - 1.0) / 2.0, self.size as f64);
        pairs * if self.is_dense() { size.max(size.powi(3) / 1000.0) } else { size }
    }

    fn is_dense(self) -> bool {
        self.process == Process::WrightFisher && self.size <= Fixation::MAX_EXACT_WRIGHT_FISHER
    }
}

impl FinitePopulation<'_> {
    /// The fate of `count` individuals of the type `mutant`, when all the others are of the type `resident`.
    pub fn fixation(&self, mutant: usize, resident: usize, count: usize) -> Result<Fixation> {
        self.check_countable()?;
        if mutant.max(resident) >= self.types || mutant == resident {
            let requirement = format!("below {}, and unlike the other of the pair", self.types);
            return Err(Error::value("the type", mutant.max(resident) as f64, requirement));
        }
        if !(1..self.drift.size).contains(&count) {
            let requirement = format!("from 1 to {}", self.drift.size - 1);
            return Err(Error::value("the number of mutants", count as f64, requirement));
        }
        if self.drift.is_dense() {
            return Ok(self.duel([mutant, resident], count)?[0]);
        }
        self.walk([mutant, resident], count)
    }

    /// The fate of one mutant for every pair of types: row = resident, column = mutant. The diagonal is `None`.
    pub fn fixations(&self) -> Result<Vec<Vec<Option<Fixation>>>> {
        self.check_countable()?;
        Error::check_size("types to pair", self.types, Self::MAX_PAIRED_TYPES)?;
        let pairs = (0..self.types).flat_map(|a| (0..a).map(move |b| [a, b]));
        let both_ways = |[a, b]: [usize; 2]| match self.drift.is_dense() {
            true => self.duel([a, b], 1),
            false => Ok([self.walk([a, b], 1)?, self.walk([b, a], 1)?]),
        };
        let mut table = vec![vec![None; self.types]; self.types];
        for ([a, b], fates) in pairs.clone().zip(parallel::map(pairs, both_ways)) {
            [table[b][a], table[a][b]] = fates?.map(Some);
        }
        Ok(table)
    }

    /// The gradient of selection between two types: at each number of mutants, from none to all, the expected change
    /// of their frequency in a generation, at the rate of its first turn. Nothing mutates.
    pub fn selection_gradient(&self, mutant: usize, resident: usize) -> Result<Vec<f64>> {
        self.check_countable()?;
        Error::check_index("the type", mutant.max(resident), self.types)?;
        let mut advantage = self.advantage([mutant, resident]);
        let change = |count: usize| {
            if count == 0 || count == self.drift.size {
                return Ok(0.0);
            }
            let (share, advantage) = (count as f64 / self.size(), advantage(count as f64)?);
            if self.drift.process == Process::WrightFisher {
                return Ok(share / (share + (1.0 - share) * (-advantage).exp()) - share);
            }
            let [up, down] = self.log_rates(count as f64, advantage);
            Ok(up.exp() - down.exp())
        };
        (0..=self.drift.size).map(change).collect()
    }

    fn check_countable(&self) -> Result<()> {
        self.check_solvable()?;
        if self.drift.size < 2 {
            return Err(Error::value(
                "the size",
                self.size(),
                "at least 2 for a mutant to meet a resident",
            ));
        }
        Error::check_size("individuals for fixation", self.drift.size, Drift::MAX_INDIVIDUALS)
    }

    /// A function from the number of mutants to the log of their fitness over the residents'.
    fn advantage(&self, pair: [usize; 2]) -> impl FnMut(f64) -> Result<f64> {
        let (contest, mut fixed) = (self.contest(), None);
        move |mutants| {
            let counts = [(pair[0], mutants), (pair[1], self.size() - mutants)];
            let [own, theirs] = match (contest, fixed) {
                (_, Some(logs)) => logs,
                (Some(contest), _) => {
                    let log =
                        |own| contest.log_fitness(own, contest.score(own, counts.into_iter()));
                    [log(pair[0])?, log(pair[1])?]
                }
                (None, None) => {
                    let mut all = vec![0.0; self.types];
                    counts.into_iter().for_each(|(index, count)| all[index] = count);
                    let logs = self.log_fitness(0, &all)?;
                    let logs = pair.map(|index| logs[index]);
                    fixed = (!self.model.fitness.depends_on_frequencies()).then_some(logs);
                    logs
                }
            };
            Some(own - theirs)
                .filter(|log| !log.is_nan())
                .ok_or(Error::Extinction { generation: None })
        }
    }

    /// Solves a chain that moves by one individual at a time, by taking out its states from the top.
    fn walk(&self, pair: [usize; 2], start: usize) -> Result<Fixation> {
        let (size, mut advantage) = (self.size(), self.advantage(pair));
        // From a count, the chain either rises to fixation or falls by one. These are the logs of the two
        // probabilities, and of the mean time that each takes, for the count above the present one.
        let (mut rise, mut fall) = (0.0, f64::NEG_INFINITY);
        let (mut rise_time, mut fall_time) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        // The same for falling from the start to the present count, and the sums over the count that is lowest.
        let (mut reach, mut reach_time) = (0.0, f64::NEG_INFINITY);
        let [mut probability, mut time, mut fixing_time] = [f64::NEG_INFINITY; 3];
        for count in (1..self.drift.size).rev() {
            let [up, down] = self.log_rates(count as f64, advantage(count as f64)?);
            let leaving = log_add_exp(down, up + rise);
            if leaving == f64::NEG_INFINITY {
                return Err(Reason::Reducible.error("neither type may ever take over"));
            }
            let above_time = rise + rise_time;
            fall_time = log_add_exp(0.0, up + fall + fall_time) - leaving;
            rise_time = log_add_exp(fall_time, rise_time);
            (rise, fall) = (up + rise - leaving, down - leaving);
            if count <= start {
                let spent = log_add_exp(fall_time, up - leaving + above_time);
                let fixing = log_add_exp(reach_time, rise_time);
                probability = log_add_exp(probability, reach + rise);
                time = log_add_exp(time, reach + spent);
                fixing_time = log_add_exp(fixing_time, reach + rise + fixing);
                (reach, reach_time) = (reach + fall, log_add_exp(reach_time, fall_time));
            }
        }
        let exact = self.drift.process != Process::WrightFisher;
        Ok(Fixation::new(probability, time - size.ln(), fixing_time - size.ln(), exact))
    }

    /// The log probabilities that one turn adds a mutant, and that it removes one.
    fn log_rates(&self, mutants: f64, advantage: f64) -> [f64; 2] {
        let (size, residents) = (self.size(), self.size() - mutants);
        let (pairs, weights, advantage) = match self.drift.process {
            Process::Moran => (size, [mutants, residents], advantage),
            Process::Imitation => (size * (size - 1.0), [1.0; 2], advantage),
            // A walk with half the variance of imitation has Wright-Fisher's diffusion limit.
            Process::WrightFisher => (size * size, [1.0; 2], 2.0 * advantage),
        };
        let (odds, fitter) = ((-advantage.abs()).exp(), usize::from(advantage < 0.0));
        let total = weights[fitter] + weights[1 - fitter] * odds;
        let base = (mutants * residents / (pairs * total)).ln();
        [base + advantage.min(0.0), base - advantage.max(0.0)]
    }

    /// Solves the Wright-Fisher chain of a pair, for `start` mutants of the first type and then of the second.
    fn duel(&self, pair: [usize; 2], start: usize) -> Result<[Fixation; 2]> {
        let (size, mut advantage) = (self.drift.size, self.advantage(pair));
        let ways: Vec<f64> =
            (0..=size).map(|count| ln_binomial(size as u64, count as u64)).collect();
        // State 0 stands for both ends. A step into either is rewarded on a sheet of its own.
        let (mut links, mut sweeps) =
            (vec![Vec::new()], [vec![f64::NEG_INFINITY], vec![f64::NEG_INFINITY]]);
        for count in 1..size {
            let odds = advantage(count as f64)? + (count as f64 / (size - count) as f64).ln();
            let [own, other] = [-odds, odds].map(|against| -log_add_exp(0.0, against));
            let [won, lost] = [own, other].map(|log| self.size() * log);
            let mass = |next: usize| ways[next] + next as f64 * own + (size - next) as f64 * other;
            let ends = (0, log_add_exp(won, lost).min(0.0));
            links
                .push([ends].into_iter().chain((1..size).map(|next| (next, mass(next)))).collect());
            sweeps[0].push(won);
            sweeps[1].push(lost);
        }
        Chain::new(links)?.absorption(|chain| {
            let times = chain.log_expected_total(&vec![0.0; size])?;
            let fate = |sweeps: &[f64], start: usize| -> Result<Fixation> {
                let probabilities = chain.log_expected_total(sweeps)?;
                let fixing_times = chain.log_expected_total(&probabilities)?;
                Ok(Fixation::new(probabilities[start], times[start], fixing_times[start], true))
            };
            Ok([fate(&sweeps[0], start)?, fate(&sweeps[1], size - start)?])
        })
    }
}
