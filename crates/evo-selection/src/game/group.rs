//! The rest points of a game of N players, where payoffs are polynomials in the frequencies.

use evo_core::{Error, Result, Simplex, parallel};
use nalgebra::{DMatrix, DVector};

use super::cone::members;
use super::face::{advantage, supports};
use super::polynomial::{APART, roots};
use super::spectrum::{eigenvalues, jacobian};
use super::stability::Linearized;
use super::{Continuum, Equilibria, RestPoint, TIE, ess};
use crate::GroupGame;
use crate::compositions::Compositions;

/// About how many starts Newton's method gets in a face, and how many payoffs it may read in one step from all of them.
const MOST_STARTS: usize = 300;
const MOST_READINGS: usize = 3_000_000;

impl Equilibria {
    /// The most types in a game of more than two players.
    pub const MAX_GROUP_TYPES: usize = 6;

    /// Finds every rest point with one type or two. Those with more are sought by Newton's method from a lattice of
    /// starts, which can miss some. A continuum of them only makes the game degenerate.
    ///
    /// A rest point at which an absent type ties is not called an ESS.
    pub fn of_group_game(game: &GroupGame) -> Result<Self> {
        Error::check_size(
            "types for a search of every rest point",
            game.types(),
            Self::MAX_GROUP_TYPES,
        )?;
        let (mut rest_points, mut continua, mut is_singular) = (Vec::new(), Vec::new(), false);
        for present in supports(game.types()).into_iter().map(|set| Vec::from_iter(members(set))) {
            let face = GroupFace { game, present };
            let points = match face.present[..] {
                [_] => vec![(vec![1.0], false)],
                [_, second] if face.gains(second).iter().all(|&gain| gain == 0.0) => {
                    continua.extend(face.neutral_edge()?);
                    continue;
                }
                [_, second] => {
                    let point = |(share, touches)| (vec![1.0 - share, share], touches);
                    roots(&face.gains(second)).into_iter().map(point).collect()
                }
                _ => {
                    let (isolated, singular): (Vec<_>, Vec<_>) =
                        face.search().into_iter().partition(|point| !point.1);
                    is_singular |= !singular.is_empty();
                    isolated
                }
            };
            for (shares, touches) in points {
                rest_points.push(face.describe(&shares, touches)?);
            }
        }
        let found = Self::new(rest_points, continua);
        Ok(Self { degenerate: found.degenerate || is_singular, ..found })
    }
}

struct GroupFace<'a> {
    game: &'a GroupGame,
    present: Vec<usize>,
}

/// Against a population, each type's advantage over the first that is present.
struct Advantages {
    values: Vec<f64>,
    /// The same with no term cancelling another.
    sizes: Vec<f64>,
    /// Row = the type, column = the type present whose share changes.
    slopes: DMatrix<f64>,
}

impl GroupFace<'_> {
    fn absent(&self) -> impl Iterator<Item = usize> {
        (0..self.game.types()).filter(|own| !self.present.contains(own))
    }

    fn population(&self, shares: &[f64]) -> Vec<f64> {
        let mut frequencies = vec![0.0; self.game.types()];
        self.present.iter().zip(shares).for_each(|(&own, &share)| frequencies[own] = share);
        frequencies
    }

    /// On an edge, a type's advantage for each number of co-players of the second type.
    fn gains(&self, own: usize) -> Vec<f64> {
        let on_edge = self
            .game
            .groups()
            .filter(|(others, _)| self.absent().all(|absent| others[absent] == 0));
        on_edge.map(|(_, payoffs)| advantage(payoffs[own], payoffs[self.present[0]])).collect()
    }

    fn advantages(&self, shares: &[f64]) -> Advantages {
        let types = self.game.types();
        let mut found = Advantages {
            values: vec![0.0; types],
            sizes: vec![0.0; types],
            slopes: DMatrix::zeros(types, shares.len()),
        };
        let chances = self.game.chances(&self.population(shares));
        for ((others, payoffs), chance) in
            self.game.groups().zip(chances).filter(|(_, chance)| *chance > 0.0)
        {
            for (own, &payoff) in payoffs.iter().enumerate() {
                let term = chance * advantage(payoff, payoffs[self.present[0]]);
                found.values[own] += term;
                found.sizes[own] += term.abs();
                for (column, (&other, share)) in self.present.iter().zip(shares).enumerate() {
                    found.slopes[(own, column)] += term * f64::from(others[other]) / share;
                }
            }
        }
        found
    }

    fn invasions(&self, at: &Advantages) -> Vec<f64> {
        let invasion = |own: usize| {
            if at.values[own].abs() <= TIE * at.sizes[own] { 0.0 } else { at.values[own] }
        };
        self.absent().map(invasion).collect()
    }

    /// `touches` marks a double root, where the slope is 0.
    fn describe(&self, shares: &[f64], touches: bool) -> Result<RestPoint> {
        let at = self.advantages(shares);
        let slopes = at.slopes.select_rows(&self.present) * f64::from(!touches);
        let within = eigenvalues(jacobian(&slopes, shares, shares))?;
        let near = Linearized { within, invasions: self.invasions(&at) };
        let ess =
            near.invasions.iter().all(|&gain| gain < 0.0) && ess::repels(&slopes, shares.len());
        let frequencies = Simplex::from_weights(self.population(shares))?;
        let payoff = self.game.with_replacement(&frequencies)[self.present[0]];
        Ok(RestPoint::new(frequencies, payoff, near, self.game.intensity(), ess))
    }

    /// An edge whose two types always earn the same, once for each stretch of it that no other type can invade.
    fn neutral_edge(&self) -> Result<Vec<Continuum>> {
        let crossings =
            self.absent().flat_map(|own| roots(&self.gains(own))).map(|(share, _)| share);
        let mut cuts: Vec<f64> = crossings.chain([0.0, 1.0]).collect();
        cuts.sort_unstable_by(f64::total_cmp);
        let mut stretches: Vec<Vec<f64>> = Vec::new();
        for ends in cuts.windows(2) {
            let middle = ends[0].midpoint(ends[1]);
            let is_nash = self
                .invasions(&self.advantages(&[1.0 - middle, middle]))
                .iter()
                .all(|&gain| gain <= 0.0);
            match stretches.last_mut() {
                Some(last) if is_nash && last[1] == ends[0] => last[1] = ends[1],
                _ if is_nash => stretches.push(ends.to_vec()),
                _ => {}
            }
        }
        stretches.resize(stretches.len().max(1), Vec::new());
        let points = |shares: &[f64]| -> Result<Vec<Simplex>> {
            shares
                .iter()
                .map(|&share| Simplex::from_weights(self.population(&[1.0 - share, share])))
                .collect()
        };
        let continuum = |ends: &Vec<f64>| {
            Ok(Continuum { corners: points(&[0.0, 1.0])?, nash_corners: points(ends)? })
        };
        stretches.iter().map(continuum).collect()
    }

    /// The rest points inside the face, each with whether it is singular.
    fn search(&self) -> Vec<(Vec<f64>, bool)> {
        let types = self.present.len();
        let starts = (MOST_READINGS / self.game.payoffs().len()).clamp(types, MOST_STARTS);
        let steps = (1..).take_while(|&steps| Compositions::count(types, steps) <= starts).count();
        let lattice = Compositions::new(types, steps);
        let start = |counts: &[u32]| {
            let total = steps as f64 + 0.5 * types as f64;
            self.newton(counts.iter().map(|&count| (f64::from(count) + 0.5) / total).collect())
        };
        let mut found: Vec<(Vec<f64>, bool)> = Vec::new();
        for point in parallel::map(lattice.iter(), start).into_iter().flatten() {
            let is_near =
                |known: &[f64]| known.iter().zip(&point.0).all(|(a, b)| (a - b).abs() <= APART);
            if !found.iter().any(|known| is_near(&known.0)) {
                found.push(point);
            }
        }
        found
    }

    fn newton(&self, mut shares: Vec<f64>) -> Option<(Vec<f64>, bool)> {
        const MAX_STEPS: usize = 60;
        const SETTLED: f64 = 1e-13;
        const SINGULAR: f64 = 1e-8;
        let (rest, free) = (&self.present[1..], shares.len() - 1);
        for _ in 0..MAX_STEPS {
            let at = self.advantages(&shares);
            let size = |row: usize| at.sizes[rest[row]].max(f64::MIN_POSITIVE);
            let gaps = DVector::from_fn(free, |row, _| at.values[rest[row]] / size(row));
            let slope = |row: usize, column: usize| {
                (at.slopes[(rest[row], column + 1)] - at.slopes[(rest[row], 0)]) / size(row)
            };
            let parts =
                DMatrix::from_fn(free, free, slope).try_svd(true, true, f64::EPSILON, 1000)?;
            if gaps.amax() <= SETTLED {
                return Some((shares, parts.singular_values.min() <= SINGULAR));
            }
            let moves = parts.solve(&-gaps, SINGULAR).ok()?;
            let moves: Vec<f64> = [-moves.sum()].into_iter().chain(moves.iter().copied()).collect();
            // No step takes more than half of any type's share.
            let boldest = moves
                .iter()
                .zip(&shares)
                .map(|(step, share)| -2.0 * step / share)
                .fold(1.0, f64::max);
            shares.iter_mut().zip(moves).for_each(|(share, step)| *share += step / boldest);
            if !shares.iter().all(|&share| share > APART) {
                break;
            }
        }
        None
    }
}
