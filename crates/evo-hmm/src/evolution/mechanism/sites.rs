use evo_core::random::Random;
use evo_core::simd::{Cell, LANES, Lanes, load, splat, store};
use evo_core::{Error, Mutation, Result, parallel};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rand::RngExt;

use super::check_probability;

/// How one site mutates: from 0, the master's letter, to 1, and back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flip {
    forward: f64,
    back: f64,
}

/// A site's matrix, as `[source][target]`.
type Site = [[f64; 2]; 2];

impl Flip {
    /// Takes the probabilities that 0 is copied as 1, and that 1 is copied as 0.
    pub fn new(forward: f64, back: f64) -> Result<Self> {
        check_probability("the mutation rate", forward)?;
        check_probability("the rate of back mutation", back)?;
        Ok(Self { forward, back })
    }

    /// The same probability in both directions.
    pub fn symmetric(rate: f64) -> Result<Self> {
        Self::new(rate, rate)
    }

    pub(super) fn matrix(self) -> Site {
        [[1.0 - self.forward, self.forward], [self.back, 1.0 - self.back]]
    }

    pub(super) fn projective_diameter(self) -> f64 {
        let [[a, b], [c, d]] = self.matrix();
        if a == c && b == d { 0.0 } else { (a.ln() + d.ln() - b.ln() - c.ln()).abs() }
    }
}

/// Each of L sites flips independently. The 2ᴸ genotypes take L × 2ᴸ operations, and no matrix is formed.
///
/// A type is its genotype read as a binary number, with the first site leftmost. Type 0 is the master sequence.
#[doc(alias("genotypes", "sequence space", "hypercube", "Eigen", "factorial"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Sites {
    /// From the lowest bit up, so the last site comes first.
    flips: Vec<Flip>,
}

impl Sites {
    /// The longest genome. [`HammingClasses`](super::HammingClasses) take longer ones.
    pub const MAX_SITES: usize = 24;

    /// Each site flips with probability `rate`, in either direction.
    pub fn new(sites: usize, rate: f64) -> Result<Self> {
        Self::with_flips(std::iter::repeat_n(Flip::symmetric(rate)?, sites))
    }

    /// Gives each site its own rates.
    pub fn with_flips(
        flips: impl IntoIterator<Item = Flip, IntoIter: ExactSizeIterator>,
    ) -> Result<Self> {
        let flips = flips.into_iter();
        Error::check_size("sites", flips.len(), Self::MAX_SITES)?;
        let mut flips: Vec<Flip> = flips.collect();
        flips.reverse();
        Ok(Self { flips })
    }

    fn apply(&self, values: &mut [f64], orient: impl Fn(Site) -> Site) {
        let sites: Vec<Site> = self.flips.iter().map(|flip| orient(flip.matrix())).collect();
        if values.len() == self.types() {
            flip_all(values, &sites);
        }
    }
}

impl Mutation for Sites {
    fn types(&self) -> usize {
        1 << self.flips.len()
    }

    fn mutant(&self, parent: usize, rng: &mut Random) -> usize {
        self.flips.iter().enumerate().fold(parent, |genotype, (site, flip)| {
            let rate = if parent >> site & 1 == 0 { flip.forward } else { flip.back };
            genotype ^ usize::from(rng.random::<f64>() < rate) << site
        })
    }

    fn offspring(&self, abundances: &mut [f64]) {
        self.apply(abundances, |site| site);
    }

    fn expectation(&self, values: &mut [f64]) {
        self.apply(values, |[[a, b], [c, d]]| [[a, c], [b, d]]);
    }

    fn projective_diameter(&self) -> Option<f64> {
        Some(self.flips.iter().map(|flip| flip.projective_diameter()).sum())
    }
}

/// The sites that vary within one cell, within the fastest cache, and within one thread's share.
const CELL_SITES: usize = LANES.ilog2() as usize;
const CACHE_SITES: usize = 11;
const THREAD_SITES: usize = 15;

const FAITHFUL: Site = [[1.0, 0.0], [0.0, 1.0]];

/// Finishes each quarter while it is in cache, and then mixes the quarters by the last two sites.
fn flip_all(values: &mut [f64], sites: &[Site]) {
    if sites.len() < CELL_SITES {
        let (mut cell, mut padded) = ([0.0; LANES], [FAITHFUL; CELL_SITES]);
        cell[..values.len()].copy_from_slice(values);
        padded[..sites.len()].copy_from_slice(sites);
        flip_all(&mut cell, &padded);
        return values.copy_from_slice(&cell[..values.len()]);
    }
    if sites.len() <= CACHE_SITES {
        return dispatch!(Level::new(), simd => flip_in_cache(simd, values.as_chunks_mut().0, sites));
    }
    let (inner, outer) = sites.split_at(sites.len() - 2);
    let mix = |parts| dispatch!(Level::new(), simd => flip_two(simd, parts, outer[0], outer[1]));
    if sites.len() <= THREAD_SITES {
        values.chunks_mut(values.len() / 4).for_each(|quarter| flip_all(quarter, inner));
        return mix(quarters(values.as_chunks_mut().0));
    }
    parallel::for_each(values.chunks_mut(values.len() / 4), |quarter| flip_all(quarter, inner));
    let strip = (1 << THREAD_SITES) / (4 * LANES);
    let [a, b, c, d] = quarters(values.as_chunks_mut().0).map(|cells| cells.chunks_mut(strip));
    parallel::for_each(a.zip(b).zip(c).zip(d).map(|(((a, b), c), d)| [a, b, c, d]), mix);
}

#[inline(always)]
fn quarters(cells: &mut [Cell]) -> [&mut [Cell]; 4] {
    let quarter = cells.len() / 4;
    let (low, high) = cells.split_at_mut(2 * quarter);
    let ((a, b), (c, d)) = (low.split_at_mut(quarter), high.split_at_mut(quarter));
    [a, b, c, d]
}

#[simd]
fn flip_in_cache<S: Simd>(simd: S, cells: &mut [Cell], sites: &[Site]) {
    let first = LaneFlip::<S, 1>::new(simd, sites[0]);
    let second = LaneFlip::<S, 2>::new(simd, sites[1]);
    let third = LaneFlip::<S, 4>::new(simd, sites[2]);
    for cell in cells.iter_mut() {
        store(third.apply(second.apply(first.apply(load(simd, cell)))), cell);
    }
    let (pairs, last) = sites[CELL_SITES..].as_chunks::<2>();
    for (pair, &[low, high]) in pairs.iter().enumerate() {
        for group in cells.chunks_mut(4 << (2 * pair)) {
            flip_two(simd, quarters(group), low, high);
        }
    }
    if let &[site] = last {
        let (zeros, ones) = cells.split_at_mut(cells.len() / 2);
        for (zero, one) in zeros.iter_mut().zip(ones) {
            let flipped = flip_one(load(simd, zero), load(simd, one), site);
            store(flipped.0, zero);
            store(flipped.1, one);
        }
    }
}

/// A site whose two letters are `APART` lanes apart in one cell.
struct LaneFlip<S: Simd, const APART: usize> {
    from_own: Lanes<S>,
    from_partner: Lanes<S>,
}

impl<S: Simd, const APART: usize> LaneFlip<S, APART> {
    #[inline(always)]
    fn new(simd: S, site: Site) -> Self {
        let letter = |lane: usize| lane / APART % 2;
        Self {
            from_own: Lanes::from_fn(simd, |lane| site[letter(lane)][letter(lane)]),
            from_partner: Lanes::from_fn(simd, |lane| site[1 - letter(lane)][letter(lane)]),
        }
    }

    #[inline(always)]
    fn apply(&self, own: Lanes<S>) -> Lanes<S> {
        let partners = Lanes::from_fn(own.simd, |lane| own[lane ^ APART]);
        partners.mul_add(self.from_partner, own * self.from_own)
    }
}

#[inline(always)]
fn flip_one<S: Simd>(zero: Lanes<S>, one: Lanes<S>, site: Site) -> (Lanes<S>, Lanes<S>) {
    let [[a, b], [c, d]] = site;
    (zero.mul_add(splat(zero.simd, a), one * c), zero.mul_add(splat(zero.simd, b), one * d))
}

#[simd]
fn flip_two<S: Simd>(simd: S, [a, b, c, d]: [&mut [Cell]; 4], low: Site, high: Site) {
    for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
        let first = flip_one(load(simd, a), load(simd, b), low);
        let second = flip_one(load(simd, c), load(simd, d), low);
        let (zeros, ones) = (flip_one(first.0, second.0, high), flip_one(first.1, second.1, high));
        store(zeros.0, a);
        store(ones.0, b);
        store(zeros.1, c);
        store(ones.1, d);
    }
}
