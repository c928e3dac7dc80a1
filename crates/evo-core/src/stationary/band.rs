//! The elimination itself: from the last state to the first, in panels of eight, within a band.

use std::marker::PhantomData;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::MAX_BAND;
use super::arithmetic::Arithmetic;
use crate::simd::{Cell, LANES, Lanes, load, splat, store};
use crate::{Error, Result, Table, parallel};

/// From this many panels in reach, an update outlasts the handing over to another thread.
const PANELS_FOR_THREADS: usize = 32;

/// The part of the matrix that elimination can fill, in tiles of eight states by eight.
pub(super) struct Envelope {
    states: usize,
    /// For each panel, the first panel that it can be linked with.
    first: Vec<usize>,
    /// For each panel, where its rows' tiles start. A last entry gives their total.
    starts: Vec<usize>,
}

impl Envelope {
    /// Takes for each state the lowest that is linked with it in either direction, or else itself.
    pub(super) fn new(lowest: Vec<usize>) -> Result<Self> {
        let mut first: Vec<usize> =
            lowest.chunks(LANES).filter_map(|panel| Some(panel.iter().min()? / LANES)).collect();
        for panel in (1..first.len()).rev() {
            first[panel - 1] = first[panel - 1].min(first[panel]);
        }
        let mut starts = vec![0];
        for panel in 0..first.len() {
            let end = first.partition_point(|&reach| reach <= panel);
            starts.push(starts[panel] + end - first[panel]);
        }
        let numbers = starts[first.len()] * LANES * LANES;
        Error::check_size("numbers in the band of the chain", numbers, MAX_BAND)?;
        Ok(Self { states: lowest.len(), first, starts })
    }

    /// Where the rates from the states of one panel to those of another lie.
    #[inline(always)]
    fn tile(&self, from: usize, to: usize) -> usize {
        self.starts[from] + to - self.first[from]
    }

    /// The first state that this one can be linked with.
    pub(super) fn reach(&self, state: usize) -> usize {
        self.first[state / LANES] * LANES
    }
}

/// A cell of rates for each of eight states.
type Tile = [Cell; LANES];

/// A chain after elimination.
///
/// For i < k, entry (i, k) is the rate from i to k once all later states are passed through at once, and entry
/// (k, i) is the share of the exits from k to earlier states that go to i.
pub(super) struct Band<'a, A> {
    envelope: &'a Envelope,
    storage: Table,
    leaving: Vec<f64>,
    arithmetic: PhantomData<A>,
}

impl<'a, A: Arithmetic> Band<'a, A> {
    /// Takes the links from each state, as targets with probabilities. Every state must lead to state 0 in time.
    pub(super) fn eliminate<L: Iterator<Item = (usize, f64)>>(
        envelope: &'a Envelope,
        links: impl Fn(usize) -> L,
    ) -> Self {
        let panels = envelope.first.len();
        let mut storage = Table::new(1, envelope.starts[panels] * LANES * LANES);
        if A::ZERO != 0.0 {
            storage.line_mut(0).fill(A::ZERO);
        }
        let tiles: &mut [Tile] = storage.cells_mut(0).as_chunks_mut().0;
        for from in 0..envelope.states {
            for (to, rate) in links(from) {
                tiles[envelope.tile(from / LANES, to / LANES)][from % LANES][to % LANES] = rate;
            }
        }
        let mut leaving = vec![A::ONE; envelope.states];
        for (panel, leaving) in leaving.chunks_mut(LANES).enumerate().rev() {
            let first = envelope.first[panel];
            let (earlier, own) = tiles.split_at_mut(envelope.starts[panel]);
            let own = &mut own[..=panel - first];
            dispatch!(Level::new(), simd => eliminate_panel::<_, A>(simd, own, leaving, panel == 0));
            let mut rest = &mut earlier[envelope.starts[first]..];
            let rows = (first..panel).filter_map(|row| {
                let tiles =
                    rest.split_off_mut(..envelope.starts[row + 1] - envelope.starts[row])?;
                Some(&mut tiles[first - envelope.first[row]..][..own.len()])
            });
            let update =
                |row: &mut [Tile]| dispatch!(Level::new(), simd => reroute::<_, A>(simd, row, own));
            if own.len() < PANELS_FOR_THREADS {
                rows.for_each(update);
            } else {
                parallel::for_each(rows, update);
            }
        }
        Self { envelope, storage, leaving, arithmetic: PhantomData }
    }

    /// The rate at which a state goes to earlier ones, directly or through later ones.
    pub(super) fn leaving(&self, state: usize) -> f64 {
        self.leaving[state]
    }

    /// One entry within the envelope.
    pub(super) fn entry(&self, from: usize, to: usize) -> f64 {
        self.cell(from, to / LANES)[to % LANES]
    }

    #[inline(always)]
    fn cell(&self, from: usize, panel: usize) -> &Cell {
        &self.storage.cells(0)[self.envelope.tile(from / LANES, panel) * LANES + from % LANES]
    }

    /// The stationary distribution, relative to state 0.
    pub(super) fn stationary_weights(&self) -> Vec<f64> {
        dispatch!(Level::new(), simd => substitute(simd, self))
    }
}

/// Removes the states of a panel from its own rows, whose last tile is on the diagonal.
#[simd]
fn eliminate_panel<S: Simd, A: Arithmetic>(
    simd: S,
    own: &mut [Tile],
    leaving: &mut [f64],
    keep_first: bool,
) {
    let Some((diagonal, before)) = own.split_last_mut() else { return };
    for pivot in (usize::from(keep_first)..leaving.len()).rev() {
        let inside = below::<S, A>(load(simd, &diagonal[pivot]), pivot);
        let mut exits = inside;
        for tile in before.iter() {
            exits = A::add_product(exits, A::ONE, load(simd, &tile[pivot]));
        }
        leaving[pivot] = A::sum(exits);
        let inside = A::divide(inside, leaving[pivot]);
        diagonal[pivot][..pivot].copy_from_slice(&inside.as_slice()[..pivot]);
        for tile in before.iter_mut() {
            let shares = A::divide(load(simd, &tile[pivot]), leaving[pivot]);
            store(shares, &mut tile[pivot]);
            for row in 0..pivot {
                let rates = load(simd, &tile[row]);
                store(A::add_product(rates, diagonal[row][pivot], shares), &mut tile[row]);
            }
        }
        for cell in &mut diagonal[..pivot] {
            store(A::add_product(load(simd, cell), cell[pivot], inside), cell);
        }
    }
}

/// Sends what eight earlier states give to a panel on to where the panel's states go.
#[simd]
fn reroute<S: Simd, A: Arithmetic>(simd: S, row: &mut [Tile], own: &[Tile]) {
    let (Some((into_panel, row)), Some((diagonal, before))) =
        (row.split_last_mut(), own.split_last())
    else {
        return;
    };
    if into_panel.as_flattened().iter().all(|&rate| rate == A::ZERO) {
        return;
    }
    for pivot in (1..LANES).rev() {
        let inside = below::<S, A>(load(simd, &diagonal[pivot]), pivot);
        for cell in into_panel.iter_mut() {
            store(A::add_product(load(simd, cell), cell[pivot], inside), cell);
        }
    }
    for (tile, exits) in row.iter_mut().zip(before) {
        let mut shares = [splat(simd, A::ZERO); LANES];
        for pivot in 0..LANES {
            shares[pivot] = load(simd, &exits[pivot]);
        }
        for (cell, through) in tile.iter_mut().zip(&*into_panel) {
            store(A::add_products(load(simd, cell), through, &shares), cell);
        }
    }
}

/// Each state's weight balances what it receives from earlier states with what it gives them.
#[simd]
fn substitute<S: Simd, A: Arithmetic>(simd: S, band: &Band<A>) -> Vec<f64> {
    let mut weights = vec![A::ONE; band.envelope.states];
    for panel in 0..band.envelope.first.len() {
        let mut inflow = splat(simd, A::ZERO);
        let (start, end) = (panel * LANES, weights.len().min((panel + 1) * LANES));
        for (state, weight) in
            weights[..end].iter_mut().enumerate().skip(band.envelope.reach(start))
        {
            if state >= start.max(1) {
                *weight = A::divide(inflow, band.leaving[state]).as_slice()[state - start];
            }
            inflow = A::add_product(inflow, *weight, load(simd, band.cell(state, panel)));
        }
    }
    weights
}

#[inline(always)]
fn below<S: Simd, A: Arithmetic>(lanes: Lanes<S>, end: usize) -> Lanes<S> {
    let indices = Lanes::from_fn(lanes.simd, |lane| lane as f64);
    indices.simd_lt(end as f64).select(lanes, splat(lanes.simd, A::ZERO))
}
