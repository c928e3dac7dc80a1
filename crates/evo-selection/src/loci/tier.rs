//! The chains that loci of about one depth share, at one population size.

use std::sync::{Arc, OnceLock};

use super::curve::Lattice;
use super::design::Design;
use crate::chain::{Chain, Grid, Pass, Reading, Selection};

/// How far a chain follows improbable states, in logs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Near = 24,
    /// For samples that lie in the tails of the other.
    Far = 600,
}

impl From<Reach> for f64 {
    fn from(reach: Reach) -> Self {
        (reach as u32).into()
    }
}

/// Loci are sorted into tiers by the power of 4 that their depth reaches. So a locus's result depends on no other's depth.
pub(super) fn rank(depth: f64) -> usize {
    (depth.max(1.0).log2() / 2.0).ceil() as usize
}

/// The selections at which likelihoods are computed.
#[derive(Clone, Copy)]
pub(super) struct Nodes {
    pub lattice: Lattice,
    /// They run from −`last` to `last`.
    pub last: i32,
    /// `None` if the heterozygote's excess has a lattice of its own, which is the same.
    dominance: Option<f64>,
    span: f64,
}

impl Nodes {
    pub fn new(design: &Design, size: f64, depth: f64, dominance: Option<f64>) -> Self {
        /// The likelihood departs from a parabola as the log odds change by about 1 over the experiment.
        const SPACING: f64 = 0.6;
        /// Past this change in log odds, a sweep is over before the end, and the likelihood is smoother.
        const BEND: f64 = 3.0;
        /// A balance between the rate and the excess stays sharp however strong both are.
        const FREE_BEND: f64 = 10.0;
        /// In standard errors. Nodes that are further from a peak would lie in the tails that a chain drops.
        const WIDEST: f64 = 1.5;
        /// A rate per generation, or a change in log odds, that counts as infinite if it is the larger.
        const STRONGEST_RATE: f64 = 5.0;
        const STRONGEST_CHANGE: f64 = 20.0;
        /// Two unknowns are each less certain than one, and their nodes multiply.
        const FREE_STEEPNESS: f64 = 0.7;
        let steepest =
            dominance.map_or(FREE_STEEPNESS, |dominance| 1.0 + (2.0 * dominance - 1.0).abs());
        let error = design.rate_variance(size, depth).sqrt();
        let lattice = Lattice {
            spacing: (SPACING / design.span).min(WIDEST * error) / steepest,
            bend: dominance.map_or(FREE_BEND, |_| BEND / steepest) / design.span,
        };
        let last = lattice.reaching(STRONGEST_RATE.max(STRONGEST_CHANGE / design.span));
        Self { lattice, last, dominance, span: design.span }
    }

    pub fn ends(&self) -> [i32; 2] {
        [-self.last, self.last]
    }

    /// The nodes of the excess that go with a rate.
    ///
    /// A stronger one would hold the frequency so tightly at its balance that the samples cannot tell how tightly. At any
    /// rate, the dominance may be from 0 to 1.
    pub fn excesses(&self, rate: i32) -> [i32; 2] {
        /// In log odds over the experiment.
        const STRONGEST: f64 = 16.0;
        let last = self.lattice.reaching(STRONGEST / self.span).max(rate.abs()).min(self.last);
        [-last, last]
    }

    fn selection(&self, [rate, excess]: [i32; 2]) -> Selection {
        let rate = self.lattice.at(rate);
        match self.dominance {
            Some(dominance) => Selection::with_dominance(rate, dominance),
            None => Selection { rate, excess: self.lattice.at(excess) },
        }
    }
}

type Lazy<T> = Box<[OnceLock<T>]>;

fn lazy<T>(len: usize) -> Lazy<T> {
    (0..len).map(|_| OnceLock::new()).collect()
}

pub(super) struct Tier {
    pub grid: Arc<Grid>,
    pub nodes: Nodes,
    /// By the node of the excess, the node of the rate, and the reach.
    chains: Lazy<Lazy<Lazy<Chain>>>,
}

impl Tier {
    pub fn new(design: &Design, size: f64, rank: usize, nodes: Nodes) -> Self {
        let grid = Arc::new(Grid::coarse(&design.origins, size, Self::depth(rank)));
        Self { grid, nodes, chains: lazy(2 * nodes.last as usize + 1) }
    }

    /// The depth of the deepest loci of a rank.
    pub fn depth(rank: usize) -> f64 {
        4f64.powi(rank as i32)
    }

    fn chain(&self, node: [i32; 2], reach: Reach) -> &Chain {
        let [rate, excess] = node.map(|node| (node + self.nodes.last) as usize);
        let rates = self.chains[excess].get_or_init(|| lazy(self.chains.len()));
        let chain = &rates[rate].get_or_init(|| lazy(2))[usize::from(reach == Reach::Far)];
        chain.get_or_init(|| Chain::new(&self.grid, self.nodes.selection(node), reach.into()))
    }

    /// Leaves one family's likelihood in `pass`. It reaches further than asked if a sample calls for that.
    pub fn run(
        &self,
        node: [i32; 2],
        reach: Reach,
        family: usize,
        locus: &[Reading],
        pass: &mut Pass,
    ) {
        self.chain(node, reach).run(family, locus, pass);
        if reach == Reach::Near && pass.surprise() > f64::from(reach) / 2.0 {
            self.chain(node, Reach::Far).run(family, locus, pass);
        }
    }
}
