//! Games that are played in groups, which form at random.

use std::borrow::Cow;

use evo_core::{Error, Fitness, LogSimplex, Result, fitness};

use crate::compositions::Compositions;

/// Fitness from a game of N players: a payoff for each type, beside each composition of its N − 1 co-players.
///
/// In a finite population the co-players are drawn without replacement from the other individuals.
#[doc(alias("N-player", "multiplayer", "public goods"))]
#[derive(Clone, Debug, PartialEq)]
pub struct GroupGame {
    players: usize,
    co_players: Compositions,
    /// For each composition of the co-players, the payoff of each type.
    payoffs: Vec<f64>,
    intensity: Option<f64>,
}

/// A game of cooperators, who are type 0 and pay a cost, and defectors, who share the reward all the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PublicGoods {
    /// The size of a group.
    pub players: usize,
    /// What a cooperator pays, whether or not the group succeeds.
    pub cost: f64,
    /// What each member of a group gets.
    pub reward: Reward,
    /// A group with fewer cooperators gets no reward.
    pub threshold: usize,
    /// What everyone gets besides.
    pub baseline: f64,
}

/// What each member gets from [`PublicGoods`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reward {
    /// An equal share of the cooperators' costs, times this.
    Multiplied(f64),
    /// This, however many cooperate beyond the threshold.
    Fixed(f64),
}

impl GroupGame {
    /// The largest group. Its multinomial weights, which reach e^players, must fit in a float.
    pub const MAX_PLAYERS: usize = 500;

    /// The most types × compositions of the co-players.
    pub const MAX_PAYOFFS: usize = 1_000_000;

    /// Takes the payoff of a type, given the number of its co-players of each type.
    pub fn from_fn(
        types: usize,
        players: usize,
        payoff: impl Fn(usize, &[u32]) -> f64,
    ) -> Result<Self> {
        let co_players = Self::co_players(types, players)?;
        let of_each = |others| (0..types).map(|own| payoff(own, others)).collect::<Vec<f64>>();
        let payoffs: Vec<f64> = co_players.iter().flat_map(of_each).collect();
        Error::check_finite("payoff", &payoffs)?;
        Ok(Self { players, co_players, payoffs, intensity: None })
    }

    /// Takes a row for each type, with a column for each composition of the co-players.
    ///
    /// The columns go by falling number of type 0, then of type 1, and so on. So with two players this is the usual
    /// matrix, and with two types column k is for k co-players of type 1.
    pub fn new(players: usize, rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let co_players = Self::co_players(rows.len(), players)?;
        for row in rows {
            let what =
                "the length of each row of payoffs (one for each composition of the co-players)";
            Error::check_shape(what, co_players.iter().len(), row.as_ref().len())?;
        }
        Self::from_fn(rows.len(), players, |own, others| {
            rows[own].as_ref()[co_players.rank(others)]
        })
    }

    /// The game of cooperators and defectors.
    pub fn public_goods(goods: &PublicGoods) -> Result<Self> {
        let PublicGoods { players, cost, reward, threshold, baseline } = *goods;
        if threshold > players {
            return Err(Error::value(
                "the threshold",
                threshold as f64,
                format!("at most the {players} players"),
            ));
        }
        Self::from_fn(2, players, |own, others| {
            let cooperators = others[0] as usize + usize::from(own == 0);
            let gain = match reward {
                _ if cooperators < threshold => 0.0,
                Reward::Multiplied(factor) => factor * cost * cooperators as f64 / players as f64,
                Reward::Fixed(benefit) => benefit,
            };
            baseline + gain - if own == 0 { cost } else { 0.0 }
        })
    }

    fn co_players(types: usize, players: usize) -> Result<Compositions> {
        if !(2..=Self::MAX_PLAYERS).contains(&players) {
            let requirement = format!("from 2 to {}", Self::MAX_PLAYERS);
            return Err(Error::value("the number of players", players as f64, requirement));
        }
        Error::check_size("types", types, Self::MAX_PAYOFFS)?;
        let payoffs = Compositions::count(types, players - 1).saturating_mul(types);
        Error::check_size(
            "payoffs (types × compositions of the co-players)",
            payoffs,
            Self::MAX_PAYOFFS,
        )?;
        Ok(Compositions::new(types, players - 1))
    }

    /// Makes fitness exp(intensity × expected payoff), which allows negative payoffs in discrete time.
    pub fn exponential(self, intensity: f64) -> Result<Self> {
        Error::check_non_negative("the selection intensity", &[intensity])?;
        Ok(Self { intensity: Some(intensity), ..self })
    }

    /// The selection intensity, if fitness is exponential.
    pub fn intensity(&self) -> Option<f64> {
        self.intensity
    }

    /// The number of types.
    pub fn types(&self) -> usize {
        self.co_players.types
    }

    /// The size of a group.
    pub fn players(&self) -> usize {
        self.players
    }

    /// Each composition of the co-players, with the payoff of each type beside them.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = (&[u32], &[f64])> {
        self.co_players.iter().zip(self.payoffs.chunks(self.types()))
    }

    /// Each type's expected payoff in an infinite population with these frequencies.
    pub fn expected(&self, frequencies: &evo_core::Simplex) -> Result<Vec<f64>> {
        Error::check_shape("the number of types in the game", frequencies.len(), self.types())?;
        Ok(self.with_replacement(frequencies))
    }

    pub(crate) fn payoffs(&self) -> &[f64] {
        &self.payoffs
    }

    /// The chance of each composition, up to a factor. `left` is a type's share once so many of it are drawn.
    fn weights(&self, left: impl Fn(usize, f64) -> f64) -> impl Iterator<Item = f64> {
        let mut factors = vec![1.0; self.types() * self.players];
        for (own, factors) in factors.chunks_mut(self.players).enumerate() {
            for drawn in 1..self.players {
                let share = left(own, (drawn - 1) as f64);
                factors[drawn] = factors[drawn - 1] * share * self.players as f64 / drawn as f64;
            }
        }
        self.co_players.iter().map(move |others| {
            factors
                .chunks(self.players)
                .zip(others)
                .map(|(factors, &count)| factors[count as usize])
                .product()
        })
    }

    /// The chance of each composition of the co-players in an infinite population.
    pub(crate) fn chances(&self, frequencies: &[f64]) -> Vec<f64> {
        let mut chances: Vec<f64> = self.weights(|own, _| frequencies[own]).collect();
        let total: f64 = chances.iter().sum();
        chances.iter_mut().for_each(|chance| *chance /= total);
        chances
    }

    pub(crate) fn with_replacement(&self, frequencies: &[f64]) -> Vec<f64> {
        let mut expected = vec![0.0; self.types()];
        for ((_, payoffs), chance) in self.groups().zip(self.chances(frequencies)) {
            expected.iter_mut().zip(payoffs).for_each(|(sum, payoff)| *sum += chance * payoff);
        }
        expected
    }

    /// The co-players are drawn first, and then the player from those who are left. An absent type gets 0.
    fn without_replacement(&self, counts: &[f64], size: f64) -> Vec<f64> {
        let mut sums = vec![[0.0; 2]; self.types()];
        let weights = self.weights(|own, drawn| (counts[own] - drawn).max(0.0) / size);
        for ((others, payoffs), weight) in self.groups().zip(weights) {
            for (own, [total, chances]) in sums.iter_mut().enumerate() {
                let chance = weight * (counts[own] - f64::from(others[own])) / size;
                *total += chance * payoffs[own];
                *chances += chance;
            }
        }
        sums.iter()
            .map(|&[total, chances]| if chances > 0.0 { total / chances } else { 0.0 })
            .collect()
    }
}

/// The log fitness that expected payoffs give.
pub(crate) fn log_fitness(mut payoffs: Vec<f64>, intensity: Option<f64>) -> Result<Vec<f64>> {
    match intensity {
        Some(intensity) => payoffs.iter_mut().for_each(|payoff| *payoff *= intensity),
        None => {
            fitness::check(&payoffs)?;
            payoffs.iter_mut().for_each(|payoff| *payoff = payoff.ln());
        }
    }
    Ok(payoffs)
}

impl Fitness for GroupGame {
    fn log_fitness(&self, _generation: usize, population: &LogSimplex) -> Result<Cow<'_, [f64]>> {
        Ok(log_fitness(self.expected(&population.to_simplex())?, self.intensity)?.into())
    }

    fn in_groups(
        &self,
        counts: &[f64],
        meets_itself: bool,
        is_exponential: bool,
    ) -> Option<Result<Vec<f64>>> {
        let size: f64 = counts.iter().sum();
        let logs = || {
            Error::check_shape("the number of types in the game", counts.len(), self.types())?;
            let mut payoffs = if meets_itself {
                self.with_replacement(&Vec::from_iter(counts.iter().map(|count| count / size)))
            } else if size < self.players as f64 {
                let requirement = format!("at least the {} players of a group", self.players);
                return Err(Error::value("the size of the population", size, requirement));
            } else {
                self.without_replacement(counts, size)
            };
            payoffs
                .iter_mut()
                .zip(counts)
                .filter(|(_, count)| **count == 0.0)
                .for_each(|(payoff, _)| *payoff = 0.0);
            log_fitness(payoffs, self.intensity.or(is_exponential.then_some(1.0)))
        };
        Some(logs())
    }
}
