//! The rest points of a game between two populations. Each population must leave the other's types indifferent.

use evo_core::{Error, Result, Simplex, parallel};
use nalgebra::{Complex, DMatrix};

use super::face::{AtRest, Face, largest, supports};
use super::spectrum::{eigenvalues, jacobian};
use super::stability::{Linearized, step};
use super::{Continuum, Equilibria, Stability};
use crate::Bimatrix;

/// The face of each population, with the corners of its rest points.
type Faces<'a> = [AtRest<'a>; 2];

/// Every pair of populations that a [`Bimatrix`] game leaves at rest, when none mutates.
#[derive(Clone, Debug, PartialEq)]
pub struct PairEquilibria {
    /// The rest points that are alone on their faces, from the pure ones to the most mixed.
    pub rest_points: Vec<PairRestPoint>,
    /// The largest sets of rest points. Any mixture of the first's corners rests with any of the second's, and the
    /// pair is a Nash equilibrium if both are mixtures of their Nash corners.
    pub continua: Vec<[Continuum; 2]>,
    /// Whether there is a continuum or a tie.
    pub degenerate: bool,
}

/// Two populations, in each of which every type that is present earns the same.
#[derive(Clone, Debug, PartialEq)]
pub struct PairRestPoint {
    /// Where it is.
    pub frequencies: [Simplex; 2],
    /// What each population earns.
    pub payoffs: [f64; 2],
    /// The eigenvalues of the continuous replicator: those within the faces, then each absent type's advantage.
    pub eigenvalues: Vec<Complex<f64>>,
    /// What becomes of populations near it in continuous time.
    pub stability: Stability,
    /// The same in discrete generations. It is `None` where the fitness allows no generation.
    pub discrete_stability: Option<Stability>,
    /// Whether no absent type would earn more.
    pub nash: bool,
    /// Whether it is evolutionarily stable, which between two populations means a strict Nash equilibrium (Selten).
    pub ess: bool,
}

impl PairEquilibria {
    /// Finds them all. The two populations together may have [`Equilibria::MAX_TYPES`].
    pub fn of(game: &Bimatrix) -> Result<Self> {
        let types = game.types();
        let what = "types for a search of every rest point";
        Error::check_size(what, types[0] + types[1], Equilibria::MAX_TYPES)?;
        let seconds = supports(types[1]);
        let search = |first: u32| -> Vec<Faces> {
            seconds.iter().filter_map(|&second| at_rest(game, [first, second])).collect()
        };
        let mut found: Vec<Faces> =
            parallel::map(supports(types[0]), search).into_iter().flatten().collect();
        found
            .sort_by_key(|faces| faces[0].0.support.count_ones() + faces[1].0.support.count_ones());
        let is_point = |faces: &Faces| faces.iter().all(|(_, rays)| rays.len() == 1);
        let (points, sets): (Vec<_>, Vec<_>) = found.into_iter().partition(is_point);
        let rest_points = parallel::map(&points, |faces| describe(faces, game.intensity()));
        let rest_points: Vec<PairRestPoint> = rest_points.into_iter().collect::<Result<_>>()?;
        let continuum = |[first, second]: Faces| {
            Ok([first.0.continuum(&first.1)?, second.0.continuum(&second.1)?])
        };
        let continua: Vec<_> =
            largest(sets, |faces| faces).into_iter().map(continuum).collect::<Result<_>>()?;
        let has_tie = |point: &PairRestPoint| point.eigenvalues.contains(&Complex::new(0.0, 0.0));
        let degenerate = !continua.is_empty() || rest_points.iter().any(has_tie);
        Ok(Self { rest_points, continua, degenerate })
    }

    /// The rest points that are Nash equilibria. A degenerate game may have more in its [`Self::continua`].
    pub fn nash(&self) -> impl Iterator<Item = &PairRestPoint> {
        self.rest_points.iter().filter(|point| point.nash)
    }
}

fn at_rest(game: &Bimatrix, supports: [u32; 2]) -> Option<Faces<'_>> {
    let solve = |own: usize| {
        Face { rows: game.rows(1 - own), earners: supports[1 - own], support: supports[own] }
            .at_rest()
    };
    // The population with fewer types has more equations to meet, and is soonest found to fail.
    let smaller = usize::from(supports[1].count_ones() < supports[0].count_ones());
    let mut faces = [solve(smaller)?, solve(1 - smaller)?];
    faces.rotate_left(smaller);
    Some(faces)
}

fn describe([first, second]: &Faces, intensity: Option<f64>) -> Result<PairRestPoint> {
    let frequencies = [first.0.population(&first.1[0])?, second.0.population(&second.1[0])?];
    // What a population earns is found on the face of the other.
    let met = [(second.0, &frequencies[1]), (first.0, &frequencies[0])];
    let shares = frequencies
        .each_ref()
        .map(|all| Vec::from_iter(all.iter().copied().filter(|&share| share > 0.0)));
    let free = shares.each_ref().map(|shares| shares.len() - 1);
    let mut whole = DMatrix::zeros(free[0] + free[1], free[0] + free[1]);
    for (own, corner) in [(0, free[0]), (free[0], 0)].into_iter().enumerate() {
        let (face, _) = met[own];
        let advantages = face.advantages(&face.earning(), &face.present());
        let block = jacobian(&advantages, &shares[own], &shares[1 - own]);
        whole.view_mut(corner, block.shape()).copy_from(&block);
    }
    let payoffs = [met[0].0.payoff(met[0].1)?, met[1].0.payoff(met[1].1)?];
    let invasions = met.map(|(face, others)| face.invasions(others));
    let steps = [0, 1].map(|own| step(payoffs[own], &invasions[own], intensity));
    let near = Linearized { within: eigenvalues(whole)?, invasions: invasions.concat() };
    Ok(PairRestPoint {
        stability: near.in_flow(),
        // Each eigenvalue within the faces is the root of a product of the two populations' rates.
        discrete_stability: steps[0].zip(steps[1]).map(|(a, b)| near.in_steps(a.sqrt() * b.sqrt())),
        nash: near.is_nash(),
        ess: near.within.is_empty() && near.invasions.iter().all(|&advantage| advantage < 0.0),
        eigenvalues: near.eigenvalues(),
        frequencies,
        payoffs,
    })
}
