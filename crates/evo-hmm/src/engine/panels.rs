use std::ops::Range;

use evo_core::StochasticMatrix;
use evo_core::simd::{Cell, Lanes, load, splat, store};
use fearless_simd::prelude::*;

use super::Direction;

/// The states of offspring that are computed at once.
const PANEL: usize = 4;

/// A matrix in the order in which a product with eight vectors reads it.
pub struct Panels {
    entries: Vec<[f64; PANEL]>,
    /// For each panel, the parents outside of which every transition is 0.
    bands: Vec<Range<usize>>,
}

impl Panels {
    pub fn new(
        transitions: &StochasticMatrix,
        direction: Direction,
        convert: impl Fn(f64) -> f64,
    ) -> Self {
        let (states, zero) = (transitions.columns(), convert(0.0));
        let mut entries = Vec::with_capacity(states * states.div_ceil(PANEL));
        let mut bands = Vec::new();
        for first in (0..states).step_by(PANEL) {
            let entry = |parent, child| {
                convert(direction.entry(transitions, parent, (states - 1).min(child)))
            };
            let start = entries.len();
            entries.extend(
                (0..states)
                    .map(|parent| std::array::from_fn(|offset| entry(parent, first + offset))),
            );
            let is_used = |entries: &[f64; PANEL]| *entries != [zero; PANEL];
            let panel = &entries[start..];
            bands.push(
                panel.iter().position(is_used).unwrap_or(0)
                    ..panel.iter().rposition(is_used).unwrap_or(0) + 1,
            );
        }
        Self { entries, bands }
    }

    /// The sums of products or, in `LOGS`, the maxima of sums.
    #[inline(always)]
    pub fn apply<S: Simd, const LOGS: bool>(
        &self,
        simd: S,
        parents: &[Cell],
        scale: Lanes<S>,
        offspring: &mut [Cell],
    ) {
        let states = parents.len();
        for (panel, children) in offspring[..states].chunks_mut(PANEL).enumerate() {
            let band = if states <= PANEL { 0..states } else { self.bands[panel].clone() };
            let entries = &self.entries[panel * states..][band.clone()];
            let parents = &parents[band];
            match children.len() {
                PANEL => apply_panel::<S, LOGS, PANEL>(simd, entries, parents, scale, children),
                3 => apply_panel::<S, LOGS, 3>(simd, entries, parents, scale, children),
                2 => apply_panel::<S, LOGS, 2>(simd, entries, parents, scale, children),
                _ => apply_panel::<S, LOGS, 1>(simd, entries, parents, scale, children),
            }
        }
    }
}

#[inline(always)]
fn apply_panel<S: Simd, const LOGS: bool, const N: usize>(
    simd: S,
    entries: &[[f64; PANEL]],
    parents: &[Cell],
    scale: Lanes<S>,
    children: &mut [Cell],
) {
    let mut sums = [splat(simd, if LOGS { f64::NEG_INFINITY } else { 0.0 }); N];
    for (entries, parent) in entries.iter().zip(parents) {
        let parent = load(simd, parent);
        for (sum, &entry) in sums.iter_mut().zip(entries) {
            *sum = if LOGS { sum.max(parent + entry) } else { parent.mul_add(entry, *sum) };
        }
    }
    for (child, sum) in children[..N].iter_mut().zip(sums) {
        store(if LOGS { sum + scale } else { sum * scale }, child);
    }
}
