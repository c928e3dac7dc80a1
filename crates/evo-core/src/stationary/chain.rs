use super::arithmetic::Logs;
use super::band::{Band, Envelope};
use super::{closed_class, log_weights, plain_weights};
use crate::graph::Graph;
use crate::{Error, LogSimplex, Reason, Result, log_add_exp, log_sum_exp, simd};

/// A Markov chain held as the logs of its possible moves, however unlikely they are.
///
/// It is solved fastest when its states are numbered so that every move is short.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    links: Vec<Vec<(usize, f64)>>,
}

impl Chain {
    /// Takes the moves from each state, as targets with log probabilities. What they leave over stays put.
    pub fn new(mut links: Vec<Vec<(usize, f64)>>) -> Result<Self> {
        let states = links.len();
        Error::check_size("states", states, usize::MAX)?;
        for (from, moves) in links.iter_mut().enumerate() {
            moves.retain(|&(to, log)| to != from && log != f64::NEG_INFINITY);
            moves.sort_unstable_by_key(|&(to, _)| to);
            for (index, &(to, log)) in moves.iter().enumerate() {
                if to >= states || (index > 0 && moves[index - 1].0 == to) {
                    let requirement = format!("below {states}, and named once");
                    return Err(Error::value("the target of a move", to as f64, requirement));
                }
                if log.is_nan() || log > 1e-9 {
                    return Err(Error::value("the log probability of a move", log, "at most 0"));
                }
            }
        }
        Ok(Self { links })
    }

    /// The share of its time that the chain spends in each state in the long run.
    ///
    /// States that it leaves for good get 0. A chain with several closed classes is an error.
    pub fn stationary(&self) -> Result<LogSimplex> {
        let class = self.closed_class()?;
        if class.len() < self.links.len() {
            let mut logs = vec![f64::NEG_INFINITY; self.links.len()];
            let inside = self.within(&class).stationary()?;
            class.iter().zip(inside.iter()).for_each(|(&state, &log)| logs[state] = log);
            return LogSimplex::from_log_weights(&logs);
        }
        let envelope = self.envelope()?;
        let links = |from: usize| self.links[from].iter().copied();
        let plain = |from| links(from).map(|(to, log)| (to, log.exp()));
        LogSimplex::from_log_weights(&match plain_weights(&envelope, plain) {
            Some(mut weights) => {
                simd::ln_in_place(&mut weights);
                weights
            }
            None => log_weights(&envelope, links),
        })
    }

    /// Follows the chain until it is absorbed in state 0, which every state must lead to, and which has no moves.
    ///
    /// `question` may ask the result for any number of expectations, which share one elimination.
    pub fn absorption<T>(&self, question: impl FnOnce(&Absorption) -> Result<T>) -> Result<T> {
        if !self.closed_class().is_ok_and(|class| class == [0]) {
            return Err(Reason::Reducible.error("the chain may never be absorbed"));
        }
        let envelope = &self.envelope()?;
        let band = Band::eliminate(envelope, |from| self.links[from].iter().copied());
        question(&Absorption { band, envelope, states: self.links.len() })
    }

    fn closed_class(&self) -> Result<Vec<usize>> {
        let targets = |from: usize| self.links[from].iter().map(|&(to, _)| to);
        let states = self.links.len();
        let reversed = (0..states).flat_map(|from| targets(from).map(move |to| [to, from]));
        let sources = Graph::new(states, reversed);
        closed_class(states, targets, |to| sources.successors(to))
    }

    fn within(&self, class: &[usize]) -> Self {
        let renumber =
            |&(to, log): &(usize, f64)| (class.partition_point(|&other| other < to), log);
        let moves = |&from: &usize| self.links[from].iter().map(renumber).collect();
        Self { links: class.iter().map(moves).collect() }
    }

    fn envelope(&self) -> Result<Envelope> {
        let mut lowest: Vec<usize> = (0..self.links.len()).collect();
        for (from, moves) in self.links.iter().enumerate() {
            for &(to, _) in moves {
                lowest[from.max(to)] = lowest[from.max(to)].min(from.min(to));
            }
        }
        Envelope::new(lowest)
    }
}

/// A [`Chain`] on its way to state 0.
pub struct Absorption<'a> {
    band: Band<'a, Logs>,
    envelope: &'a Envelope,
    states: usize,
}

impl Absorption<'_> {
    /// From each start, the expected sum of a reward for every step that begins in a state. All are logs.
    ///
    /// With a reward of 1 everywhere, this is the time to absorption.
    pub fn log_expected_total(&self, log_rewards: &[f64]) -> Result<Vec<f64>> {
        Error::check_shape("the number of rewards", self.states, log_rewards.len())?;
        Error::check_each("the log reward", log_rewards, "finite or -inf", |log| {
            log < f64::INFINITY
        })?;
        let mut totals = log_rewards.to_vec();
        for state in (1..self.states).rev() {
            totals[state] -= self.band.leaving(state);
            for from in self.envelope.reach(state)..state {
                let through = self.band.entry(from, state) + totals[state];
                totals[from] = log_add_exp(totals[from], through);
            }
        }
        totals[0] = f64::NEG_INFINITY;
        let mut terms = Vec::new();
        for state in 1..self.states {
            let earlier = self.envelope.reach(state)..state;
            terms.clear();
            terms.extend(earlier.map(|to| self.band.entry(state, to) + totals[to]));
            totals[state] = log_add_exp(totals[state], log_sum_exp(&terms));
        }
        Ok(totals)
    }
}
