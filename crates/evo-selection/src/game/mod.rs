//! The rest points of a game, found face by face of the simplex.

mod cone;
mod ess;
mod face;
mod group;
mod pair;
mod polynomial;
mod spectrum;
mod stability;

pub use pair::{PairEquilibria, PairRestPoint};
pub use stability::Stability;

use evo_core::fitness::Payoff;
use evo_core::{Error, Result, Simplex, parallel};
use nalgebra::Complex;

use cone::Ray;
use face::{AtRest, Face, largest, supports};
use spectrum::{eigenvalues, jacobian};
use stability::Linearized;

/// Relative to the payoffs that it comes from, a difference this small is a tie.
const TIE: f64 = 1e-10;

/// Every population that a game leaves at rest, when all individuals play one another and none mutates.
///
/// Only symmetric Nash equilibria appear here, since there is one population.
#[doc(alias("Nash", "ESS", "fixed points"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Equilibria {
    /// The rest points that are alone on their face of the simplex, from the pure ones to the most mixed.
    pub rest_points: Vec<RestPoint>,
    /// The largest sets of rest points that run through a face.
    pub continua: Vec<Continuum>,
    /// Whether there is a continuum, or a type that is absent from a rest point and ties with it. The slightest
    /// change to such a game can change its rest points.
    pub degenerate: bool,
}

/// A population in which every type that is present earns the same.
#[derive(Clone, Debug, PartialEq)]
pub struct RestPoint {
    /// Where it is.
    pub frequencies: Simplex,
    /// What every type that is present earns.
    pub payoff: f64,
    /// The eigenvalues of the continuous replicator: those within the face, then each absent type's advantage.
    pub eigenvalues: Vec<Complex<f64>>,
    /// What becomes of populations near it in continuous time.
    pub stability: Stability,
    /// The same in discrete generations, which can overshoot. It is `None` where the fitness allows no generation.
    pub discrete_stability: Option<Stability>,
    /// Whether no absent type would earn more.
    pub nash: bool,
    /// Whether it is evolutionarily stable: it earns more than any rare mutant, pure or mixed.
    pub ess: bool,
}

/// A convex set of rest points.
#[derive(Clone, Debug, PartialEq)]
pub struct Continuum {
    /// Every mixture of these is at rest.
    pub corners: Vec<Simplex>,
    /// Every mixture of these is also a Nash equilibrium.
    pub nash_corners: Vec<Simplex>,
}

impl Equilibria {
    /// The most types in a game. The work doubles with each.
    pub const MAX_TYPES: usize = 16;

    /// Finds them all.
    pub fn of(payoff: &Payoff) -> Result<Self> {
        let types = payoff.rows().len();
        Error::check_size("types for a search of every rest point", types, Self::MAX_TYPES)?;
        let search = |supports: &[u32]| -> Vec<AtRest> {
            let face = |support| Face { rows: payoff.rows(), earners: support, support };
            supports.iter().filter_map(|&support| face(support).at_rest()).collect()
        };
        let found = parallel::map(supports(types).chunks(256), search).into_iter().flatten();
        let (points, sets): (Vec<_>, Vec<_>) = found.partition(|(_, rays)| rays.len() == 1);
        let describe = |points: &[AtRest]| -> Vec<_> {
            points
                .iter()
                .map(|(face, rays)| describe(*face, &rays[0], payoff.intensity()))
                .collect()
        };
        let rest_points = parallel::map(points.chunks(64), describe).into_iter().flatten();
        let sets = largest(sets, std::slice::from_ref);
        let continua = sets.iter().map(|(face, rays)| face.continuum(rays));
        Ok(Self::new(rest_points.collect::<Result<_>>()?, continua.collect::<Result<_>>()?))
    }

    fn new(rest_points: Vec<RestPoint>, continua: Vec<Continuum>) -> Self {
        let has_tie = |point: &RestPoint| point.eigenvalues.contains(&Complex::new(0.0, 0.0));
        let degenerate = !continua.is_empty() || rest_points.iter().any(has_tie);
        Self { rest_points, continua, degenerate }
    }

    /// The rest points that are Nash equilibria. A degenerate game may have more in its [`Self::continua`].
    pub fn nash(&self) -> impl Iterator<Item = &RestPoint> {
        self.rest_points.iter().filter(|point| point.nash)
    }

    /// The evolutionarily stable states. No continuum holds another.
    pub fn ess(&self) -> impl Iterator<Item = &RestPoint> {
        self.rest_points.iter().filter(|point| point.ess)
    }
}

fn describe(face: Face, ray: &Ray, intensity: Option<f64>) -> Result<RestPoint> {
    let (present, frequencies) = (face.present(), face.population(ray)?);
    let shares: Vec<f64> = present.iter().map(|&index| frequencies[index]).collect();
    let invasions = face.invasions(&frequencies);
    let nash = invasions.iter().all(|&advantage| advantage <= 0.0);
    let tied =
        face.outsiders().into_iter().zip(&invasions).filter(|&(_, &advantage)| advantage == 0.0);
    let rivals: Vec<usize> = present.iter().copied().chain(tied.map(|(index, _)| index)).collect();
    let ess = nash && ess::repels(&face.advantages(&rivals, &rivals), present.len());
    let within = eigenvalues(jacobian(&face.advantages(&present, &present), &shares, &shares))?;
    let payoff = face.payoff(&frequencies)?;
    Ok(RestPoint::new(frequencies, payoff, Linearized { within, invasions }, intensity, ess))
}

impl RestPoint {
    fn new(
        frequencies: Simplex,
        payoff: f64,
        near: Linearized,
        intensity: Option<f64>,
        ess: bool,
    ) -> Self {
        let step = stability::step(payoff, &near.invasions, intensity);
        Self {
            stability: if ess { Stability::Stable } else { near.in_flow() },
            discrete_stability: step.map(|step| near.in_steps(step)),
            nash: near.is_nash(),
            eigenvalues: near.eigenvalues(),
            frequencies,
            payoff,
            ess,
        }
    }
}
