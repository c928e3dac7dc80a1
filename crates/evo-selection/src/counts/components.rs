//! The covariance of the common rates, in independent pieces where groups share only one type.
//!
//! With that type's rate held fixed, groups that have no other type in common say nothing about each other's rates.

use evo_core::graph::{Graph, depth_first};
use evo_core::{Result, parallel};
use nalgebra::DVector;

use super::coupling::{Part, add_at, invert};
use super::low_rank::Covariance;
use super::table::sort_distinct;
use super::trajectory::Members;

/// The covariance of the common rates, of which one is held fixed.
pub(super) struct RateCovariance {
    types: usize,
    pieces: Vec<Piece>,
    /// Each group's piece, and its position among that piece's groups.
    places: Vec<[usize; 2]>,
}

struct Piece {
    slots: Vec<usize>,
    /// For each of its groups, the positions among `slots` of the group's types.
    rows: Vec<Vec<usize>>,
    covariance: Covariance,
}

impl RateCovariance {
    /// The inverse of a ridge plus the groups' parts, and the log determinant of that sum.
    pub fn of_sum(parts: &[Part], members: &Members, ridge: DVector<f64>) -> Result<(Self, f64)> {
        let mut spreads = ridge;
        for ((part, _), slots) in parts.iter().zip(&members.slots) {
            add_at(&mut spreads, slots, part);
        }
        let (pinned, components) = match split_at_hub(members) {
            Some(split) => split,
            None => (spreads.imax(), vec![(0..parts.len()).collect()]),
        };
        let mut places = vec![[0; 2]; parts.len()];
        for (piece, groups) in components.iter().enumerate() {
            groups.iter().zip(0..).for_each(|(&group, at)| places[group] = [piece, at]);
        }
        let pieces = parallel::map(components, |groups| {
            let (slots, rows) = renumber(members, &groups);
            let parts: Vec<Part> = groups.iter().map(|&group| parts[group]).collect();
            let pinned = slots.partition_point(|&slot| slot < pinned);
            let (covariance, log_determinant) =
                invert(&parts, &rows, &spreads.select_rows(&slots), pinned)?;
            Ok((Piece { slots, rows, covariance }, log_determinant))
        });
        let (pieces, log_determinants): (_, Vec<f64>) =
            pieces.into_iter().collect::<Result<_>>()?;
        Ok((Self { types: spreads.len(), pieces, places }, log_determinants.iter().sum()))
    }

    pub fn times(&self, x: &DVector<f64>) -> DVector<f64> {
        self.gather(|piece| piece.covariance.times(&x.select_rows(&piece.slots)))
    }

    pub fn diagonal(&self) -> DVector<f64> {
        self.gather(|piece| piece.covariance.diagonal())
    }

    /// The covariance of the rates of one group's types.
    pub fn of_group(&self, group: usize) -> Covariance {
        let [piece, at] = self.places[group];
        let piece = &self.pieces[piece];
        piece.covariance.select(&piece.rows[at])
    }

    fn gather(&self, values: impl Fn(&Piece) -> DVector<f64>) -> DVector<f64> {
        let mut all = DVector::zeros(self.types);
        self.pieces.iter().for_each(|piece| add_at(&mut all, &piece.slots, &values(piece)));
        all
    }
}

/// The slots of these groups' types, and the positions among them of each group's.
fn renumber(members: &Members, groups: &[usize]) -> (Vec<usize>, Vec<Vec<usize>>) {
    if groups.len() == members.slots.len() {
        return ((0..members.types.len()).collect(), members.slots.clone());
    }
    let mut slots = groups.iter().flat_map(|&group| &members.slots[group]).copied().collect();
    sort_distinct(&mut slots);
    let row = |slot: &usize| slots.partition_point(|other| other < slot);
    let rows = groups.iter().map(|&group| members.slots[group].iter().map(row).collect()).collect();
    (slots, rows)
}

/// The slot that is in the most groups, and the sets of groups that are joined without it, if there are several.
fn split_at_hub(members: &Members) -> Option<(usize, Vec<Vec<usize>>)> {
    let (groups, types) = (members.slots.len(), members.types.len());
    if members.slots.iter().any(|slots| slots.len() == types) {
        return None;
    }
    let mut presence = vec![0; types];
    members.slots.iter().flatten().for_each(|&slot| presence[slot] += 1);
    let hub = (0..types).max_by_key(|&slot| presence[slot])?;
    let mut edges = Vec::new();
    for (group, slots) in members.slots.iter().enumerate() {
        for &slot in slots.iter().filter(|&&slot| slot != hub && presence[slot] > 1) {
            edges.extend([[group, groups + slot], [groups + slot, group]]);
        }
    }
    let graph = Graph::new(groups + types, edges.iter().copied());
    let (mut visited, mut components) = (vec![false; graph.nodes()], Vec::new());
    for root in 0..groups {
        let mut joined = Vec::new();
        depth_first(root, |node| graph.successors(node), &mut visited, |node| joined.push(node));
        joined.retain(|&node| node < groups);
        if !joined.is_empty() {
            components.push(joined);
        }
    }
    // A piece that lacked the hub would have no rate to hold fixed.
    let has_hub = |&group: &usize| members.slots[group].binary_search(&hub).is_ok();
    let is_anchored = components.iter().all(|groups| groups.iter().any(has_hub));
    (components.len() > 1 && is_anchored).then_some((hub, components))
}
