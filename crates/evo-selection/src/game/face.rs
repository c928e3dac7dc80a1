//! The populations in which just some types are present, against which some types earn the same.

use evo_core::{Result, Simplex};
use nalgebra::DMatrix;

use super::cone::{Ray, extreme_rays, members};
use super::{Continuum, TIE};

/// Every set of types, from the smallest to the largest.
pub(super) fn supports(types: usize) -> Vec<u32> {
    let mut supports: Vec<u32> = (1..1 << types).collect();
    supports.sort_by_key(|support| support.count_ones());
    supports
}

/// In one population the earners are the types that are present. Between two, they are those present in the other.
#[derive(Clone, Copy)]
pub(super) struct Face<'a> {
    /// A row for each type that may earn, and a column for each that may be present.
    pub rows: &'a [Vec<f64>],
    pub earners: u32,
    pub support: u32,
}

/// A face, with the corners of its set of rest points.
pub(super) type AtRest<'a> = (Face<'a>, Vec<Ray>);

impl Face<'_> {
    pub fn present(&self) -> Vec<usize> {
        members(self.support).collect()
    }

    pub fn earning(&self) -> Vec<usize> {
        members(self.earners).collect()
    }

    /// The types that are not among the earners.
    pub fn outsiders(&self) -> Vec<usize> {
        members(!self.earners).take_while(|&index| index < self.rows.len()).collect()
    }

    /// How much more than the first earner each of `own` earns against each of `others`.
    pub fn advantages(&self, own: &[usize], others: &[usize]) -> DMatrix<f64> {
        let first = &self.rows[self.earners.trailing_zeros() as usize];
        DMatrix::from_fn(own.len(), others.len(), |row, column| {
            advantage(self.rows[own[row]][others[column]], first[others[column]])
        })
    }

    /// The corners of the set of rest points, if it reaches inside the face.
    pub fn at_rest(self) -> Option<(Self, Vec<Ray>)> {
        let rays = extreme_rays(self.advantages(&self.earning()[1..], &self.present()));
        let reached = rays.iter().fold(0, |reached, ray| reached | self.types_in(ray));
        (reached == self.support).then_some((self, rays))
    }

    /// The corners of the set of rest points against which no outsider earns more.
    fn unbeaten(&self) -> Vec<Ray> {
        let (earning, present, outsiders) = (self.earning(), self.present(), self.outsiders());
        let equations = self.advantages(&[&earning[1..], &outsiders].concat(), &present);
        // Each outsider gets one more unknown: what it falls short by.
        let mut equations = equations.resize_horizontally(present.len() + outsiders.len(), 0.0);
        for outsider in 0..outsiders.len() {
            let row = earning.len() - 1 + outsider;
            let size = equations.row(row).amax();
            equations[(row, present.len() + outsider)] = if size > 0.0 { size } else { 1.0 };
        }
        extreme_rays(equations)
    }

    fn types_in(&self, ray: &Ray) -> u32 {
        let used = members(self.support).zip(ray).filter(|&(_, &weight)| weight > 0.0);
        used.fold(0, |types, (index, _)| types | 1 << index)
    }

    pub fn population(&self, ray: &Ray) -> Result<Simplex> {
        let mut weights = vec![0.0; self.rows[0].len()];
        members(self.support).zip(ray).for_each(|(index, &weight)| weights[index] = weight);
        Simplex::from_weights(weights)
    }

    pub fn continuum(&self, corners: &[Ray]) -> Result<Continuum> {
        let points =
            |rays: &[Ray]| rays.iter().map(|ray| self.population(ray)).collect::<Result<_>>();
        Ok(Continuum { corners: points(corners)?, nash_corners: points(&self.unbeaten())? })
    }

    /// What the earners earn against a population at rest.
    pub fn payoff(&self, population: &Simplex) -> Result<f64> {
        population.mean(&self.rows[self.earners.trailing_zeros() as usize])
    }

    /// How much more each outsider would earn.
    pub fn invasions(&self, population: &Simplex) -> Vec<f64> {
        let present = self.present();
        let advantages = self.advantages(&self.outsiders(), &present);
        let total = |outsider: usize| {
            let term = |(column, &index): (usize, &usize)| {
                advantages[(outsider, column)] * population[index]
            };
            let terms = present.iter().enumerate().map(term);
            let (sum, size) = (terms.clone().sum::<f64>(), terms.map(f64::abs).sum::<f64>());
            if sum.abs() <= TIE * size { 0.0 } else { sum }
        };
        (0..advantages.nrows()).map(total).collect()
    }
}

/// One payoff less another, unless only their rounding parts them.
pub(super) fn advantage(payoff: f64, base: f64) -> f64 {
    if (payoff - base).abs() <= 4.0 * f64::EPSILON * base.abs() { 0.0 } else { payoff - base }
}

/// Takes sets of rest points, smallest first, and drops those that only bound a larger one.
///
/// A set has a face, with its corners, for each population.
pub(super) fn largest<'a, Set>(sets: Vec<Set>, faces: fn(&Set) -> &[AtRest<'a>]) -> Vec<Set> {
    let holds = |((outer, own), (inner, rays)): (&AtRest, &AtRest)| {
        let is_corner =
            |ray| own.iter().any(|corner| outer.types_in(corner) == inner.types_in(ray));
        inner.support & !outer.support == 0 && rays.iter().all(is_corner)
    };
    let mut kept: Vec<Set> = Vec::new();
    for set in sets.into_iter().rev() {
        if !kept.iter().any(|larger| faces(larger).iter().zip(faces(&set)).all(holds)) {
            kept.push(set);
        }
    }
    kept
}
