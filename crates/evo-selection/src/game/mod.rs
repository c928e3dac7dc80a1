//! The rest points of a symmetric matrix game, found face by face of the simplex.

mod cone;
mod ess;
mod stability;

pub use stability::Stability;

use evo_core::fitness::Payoff;
use evo_core::{Error, Result, Simplex, parallel};
use nalgebra::{Complex, DMatrix};

use cone::{Ray, extreme_rays, members};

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
        let mut supports: Vec<u32> = (1..1 << types).collect();
        supports.sort_by_key(|support| support.count_ones());
        let search = |supports: &[u32]| -> Vec<(Face, Vec<Ray>)> {
            supports.iter().filter_map(|&support| Face { payoff, support }.at_rest()).collect()
        };
        let found = parallel::map(supports.chunks(256), search).into_iter().flatten();
        let (points, sets): (Vec<_>, Vec<_>) = found.partition(|(_, rays)| rays.len() == 1);
        let describe = |points: &[(Face, Vec<Ray>)]| -> Vec<_> {
            points.iter().map(|(face, rays)| face.describe(&rays[0])).collect()
        };
        let rest_points: Vec<RestPoint> = parallel::map(points.chunks(64), describe)
            .into_iter()
            .flatten()
            .collect::<Result<_>>()?;
        let continua = largest_continua(sets)?;
        let has_tie = |point: &RestPoint| point.eigenvalues.contains(&Complex::new(0.0, 0.0));
        let degenerate = !continua.is_empty() || rest_points.iter().any(has_tie);
        Ok(Self { rest_points, continua, degenerate })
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

/// Takes the faces with their corners, smallest first, and drops those that only bound a larger one.
fn largest_continua(sets: Vec<(Face, Vec<Ray>)>) -> Result<Vec<Continuum>> {
    let (mut continua, mut kept) = (Vec::new(), Vec::<(u32, Vec<u32>)>::new());
    for (face, rays) in sets.into_iter().rev() {
        let corners: Vec<u32> = rays.iter().map(|ray| face.types_in(ray)).collect();
        let holds_it = |(support, own): &(u32, Vec<u32>)| {
            face.support & !support == 0 && corners.iter().all(|corner| own.contains(corner))
        };
        if !kept.iter().any(holds_it) {
            let points = |rays: &[Ray]| -> Result<_> {
                rays.iter().map(|ray| face.population(ray)).collect()
            };
            let nash_corners = points(&face.unbeaten())?;
            continua.push(Continuum { corners: points(&rays)?, nash_corners });
            kept.push((face.support, corners));
        }
    }
    Ok(continua)
}

/// The populations of a game in which just these types are present.
#[derive(Clone, Copy)]
struct Face<'a> {
    payoff: &'a Payoff,
    support: u32,
}

impl Face<'_> {
    fn present(&self) -> Vec<usize> {
        members(self.support).collect()
    }

    fn absent(&self) -> Vec<usize> {
        members(!self.support).take_while(|&index| index < self.payoff.rows().len()).collect()
    }

    /// How much more than the first type present each of `own` earns against each of `others`.
    fn advantages(&self, own: &[usize], others: &[usize]) -> DMatrix<f64> {
        let (rows, first) = (self.payoff.rows(), self.support.trailing_zeros() as usize);
        DMatrix::from_fn(own.len(), others.len(), |row, column| {
            let (theirs, base) = (rows[own[row]][others[column]], rows[first][others[column]]);
            let is_rounding = (theirs - base).abs() <= 4.0 * f64::EPSILON * base.abs();
            if is_rounding { 0.0 } else { theirs - base }
        })
    }

    /// The corners of the set of rest points, if it reaches inside the face.
    fn at_rest(self) -> Option<(Self, Vec<Ray>)> {
        let present = self.present();
        let rays = extreme_rays(self.advantages(&present[1..], &present));
        let reached = rays.iter().fold(0, |reached, ray| reached | self.types_in(ray));
        (reached == self.support).then_some((self, rays))
    }

    /// The corners of the set of rest points against which no absent type earns more.
    fn unbeaten(&self) -> Vec<Ray> {
        let (present, absent) = (self.present(), self.absent());
        let equations = self.advantages(&[&present[1..], &absent].concat(), &present);
        // Each absent type gets one more unknown: what it falls short by.
        let mut equations = equations.resize_horizontally(present.len() + absent.len(), 0.0);
        for column in present.len()..equations.ncols() {
            let size = equations.row(column - 1).amax();
            equations[(column - 1, column)] = if size > 0.0 { size } else { 1.0 };
        }
        extreme_rays(equations)
    }

    fn types_in(&self, ray: &Ray) -> u32 {
        let used = members(self.support).zip(ray).filter(|&(_, &weight)| weight > 0.0);
        used.fold(0, |types, (index, _)| types | 1 << index)
    }

    fn population(&self, ray: &Ray) -> Result<Simplex> {
        let mut weights = vec![0.0; self.payoff.rows().len()];
        members(self.support).zip(ray).for_each(|(index, &weight)| weights[index] = weight);
        Simplex::from_weights(weights)
    }

    fn describe(&self, ray: &Ray) -> Result<RestPoint> {
        let (present, absent) = (self.present(), self.absent());
        let frequencies = self.population(ray)?;
        let shares: Vec<f64> = present.iter().map(|&index| frequencies[index]).collect();
        let invasions: Vec<f64> = (self.advantages(&absent, &present).row_iter())
            .map(|row| {
                let terms = row.iter().zip(&shares).map(|(advantage, share)| advantage * share);
                let (sum, size) = (terms.clone().sum::<f64>(), terms.map(f64::abs).sum::<f64>());
                if sum.abs() <= TIE * size { 0.0 } else { sum }
            })
            .collect();
        let nash = invasions.iter().all(|&advantage| advantage <= 0.0);
        let tied = absent.iter().zip(&invasions).filter(|&(_, &advantage)| advantage == 0.0);
        let rivals: Vec<usize> =
            present.iter().chain(tied.map(|(index, _)| index)).copied().collect();
        let ess = nash && ess::repels(&self.advantages(&rivals, &rivals), present.len());
        let within = stability::eigenvalues(&self.advantages(&present, &present), &shares)?;
        let payoff = frequencies.mean(&self.payoff.rows()[present[0]])?;
        Ok(RestPoint {
            stability: if ess {
                Stability::Stable
            } else {
                Stability::of_flow(&within, &invasions)
            },
            discrete_stability: Stability::of_steps(&within, &invasions, payoff, self.payoff),
            eigenvalues: within
                .into_iter()
                .chain(invasions.into_iter().map(Complex::from))
                .collect(),
            frequencies,
            payoff,
            nash,
            ess,
        })
    }
}
