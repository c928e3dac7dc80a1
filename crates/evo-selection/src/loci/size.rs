//! The population size that best explains all loci, when a share of them may be selected.
//!
//! Each locus's rate is 0 or one of the lattice's, in shares that are fitted too. Rates within a few standard errors of
//! 0 are left out. The data can hardly tell them from drift, and to count them as drift errs towards fewer findings.

use evo_core::{Reason, Result, parallel};

use super::JOB;
use super::curve::{Curve, Lattice, Profile};
use super::design::Design;
use super::likelihood::Likelihood;
use super::shares::{Evidence, most_likely_shares};
use super::start::Spectrum;
use super::tier::{Nodes, Tier, rank};
use crate::chain::Reading;

/// The fewest loci that vary from which a population size is estimated.
pub const FEWEST_LOCI: usize = 10;

/// An estimate of the number of gene copies.
#[derive(Clone, Debug, PartialEq)]
pub struct SizeEstimate {
    /// `None` if the samples show no drift at all.
    pub size: Option<u64>,
    /// The 95% profile interval, widened as far as neighbouring loci agree with each other. `None` is no bound.
    pub interval: [Option<u64>; 2],
    /// The share of loci whose rates stand out from drift.
    pub selected_share: f64,
    /// How many loci it rests on.
    pub loci: usize,
}

/// `loci` are all informative, and in the order of the genome.
pub(super) fn estimate(
    design: &Design,
    mut loci: Vec<&[Reading]>,
    dominance: f64,
) -> Result<SizeEstimate> {
    /// Enough to find the right node.
    const PILOT_LOCI: usize = 1000;
    const SPECTRUM_LOCI: usize = 10_000;
    /// The few loci that are deeper than this share would call for a finer grid, and are often duplicated sequence.
    const USUAL_SHARE: f64 = 0.99;
    if loci.len() < FEWEST_LOCI {
        return Err(Reason::TooLittleData.error(format!(
            "a population size can be estimated from {FEWEST_LOCI} loci that vary, and there are {}: give the \
             population size",
            loci.len()
        )));
    }
    let mut depths: Vec<f64> = loci.iter().map(|locus| design.depth(locus)).collect();
    depths.sort_unstable_by(f64::total_cmp);
    let rank = rank(depths[(USUAL_SHARE * depths.len() as f64) as usize]);
    loci.retain(|locus| design.depth(locus) <= Tier::depth(rank));
    let thinned = |most: usize| -> Vec<&[Reading]> {
        loci.iter().copied().step_by(loci.len().div_ceil(most)).collect()
    };

    let mut search = Search::new(design, rank, depths[depths.len() / 2], dominance);
    let pilot = thinned(PILOT_LOCI);
    search.climb(&pilot);
    search.start = Spectrum::learn(&search.tier(search.summit), &thinned(SPECTRUM_LOCI));
    // Selection that passed for drift made weak rates look too weak to tell, so the two are refined in turn.
    for _ in 0..2 {
        search.allow_selection();
        search.climb(&pilot);
    }
    search.finish(&loci).ok_or_else(|| {
        Reason::NoViableChoice
            .error("no population size explains the counts: give the population size")
    })
}

struct Search<'a> {
    design: &'a Design,
    rank: usize,
    usual_depth: f64,
    dominance: f64,
    /// Of 1/N, so that node 0 is no drift.
    drifts: Lattice,
    summit: i32,
    start: Spectrum,
    rates: Nodes,
    /// The nodes of the rates that a locus may have, in order. The middle one is 0.
    support: Vec<i32>,
}

/// The mixture at one population size.
struct Mixture {
    /// Of each locus.
    log_likelihoods: Vec<f64>,
    neutral_share: f64,
}

impl<'a> Search<'a> {
    fn new(design: &'a Design, rank: usize, usual_depth: f64, dominance: f64) -> Self {
        /// Neighbouring sizes differ by a factor of √2.
        const LOG_RATIO: f64 = 0.35;
        const STRONGEST_BEND: f64 = 0.01;
        const FIRST_SIZE: f64 = 500.0;
        // Here drift is about as strong as the sampling noise.
        let bend = (4.0 / (usual_depth * design.span)).min(STRONGEST_BEND);
        let drifts = Lattice { spacing: LOG_RATIO * bend, bend };
        Self {
            design,
            rank,
            usual_depth,
            dominance,
            drifts,
            summit: drifts.reaching(FIRST_SIZE.recip()),
            start: Spectrum::Uniform,
            rates: Nodes::new(design, FIRST_SIZE, usual_depth, Some(dominance)),
            support: vec![0],
        }
    }

    fn ends(&self) -> [i32; 2] {
        const SMALLEST_SIZE: f64 = 10.0;
        [0, self.drifts.reaching(SMALLEST_SIZE.recip())]
    }

    fn size(&self, node: i32) -> f64 {
        self.drifts.at(node).recip().round()
    }

    /// The scale on which the likelihood is interpolated.
    fn place(&self, node: i32) -> f64 {
        (self.size(node) * self.drifts.bend).recip().asinh()
    }

    fn size_at(&self, place: f64) -> Option<u64> {
        (place > 0.0).then(|| (place.sinh() * self.drifts.bend).recip().round() as u64)
    }

    fn tier(&self, node: i32) -> Tier {
        Tier::new(self.design, self.size(node), self.rank, self.rates)
    }

    fn allow_selection(&mut self) {
        /// In standard errors.
        const WEAKEST: f64 = 3.0;
        /// In log odds over the experiment: a sweep in a fraction of it.
        const STRONGEST: f64 = 30.0;
        let size = self.size(self.summit);
        self.rates = Nodes::new(self.design, size, self.usual_depth, Some(self.dominance));
        let error = self.design.rate_variance(size, self.usual_depth).sqrt();
        let [first, last] =
            [WEAKEST * error, (STRONGEST / self.design.span).max(2.0 * WEAKEST * error)]
                .map(|rate| self.rates.lattice.reaching(rate).min(self.rates.last));
        self.support = (-last..=-first).chain([0]).chain(first..=last).collect();
    }

    fn climb(&mut self, loci: &[&[Reading]]) {
        let measure =
            |node| (self.place(node), self.mixture(node, loci).log_likelihoods.iter().sum());
        let summit = Curve::new(self.ends(), measure).climb(self.summit);
        self.summit = summit;
    }

    fn finish(&self, loci: &[&[Reading]]) -> Option<SizeEstimate> {
        let mut mixtures: Vec<Option<Mixture>> = (0..=self.ends()[1]).map(|_| None).collect();
        let mut fit = |node: i32| {
            let mixture = mixtures[node as usize].get_or_insert_with(|| self.mixture(node, loci));
            (mixture.log_likelihoods.clone(), mixture.neutral_share)
        };
        let summit =
            Curve::new(self.ends(), |node| (0.0, fit(node).0.iter().sum())).climb(self.summit);
        let [below, above] =
            [summit - 1, summit + 1].map(|node| fit(node.clamp(0, self.ends()[1])).0);
        let slopes: Vec<f64> =
            above.iter().zip(below).map(|(above, below)| above - below).collect();
        let redundancy = redundancy(&slopes);
        let measure = |node| (self.place(node), fit(node).0.iter().sum::<f64>() / redundancy);
        let Profile { peak, interval, .. } = Curve::new(self.ends(), measure).profile(summit)?;
        Some(SizeEstimate {
            size: self.size_at(peak.0),
            interval: [interval[1], interval[0]].map(|end| self.size_at(end?)),
            selected_share: 1.0 - fit(summit).1,
            loci: loci.len(),
        })
    }

    fn mixture(&self, node: i32, loci: &[&[Reading]]) -> Mixture {
        /// As if so many more loci were neutral, so that a handful is not explained by selection alone.
        const ADDED_NEUTRAL: f64 = 10.0;
        /// Keeps every share above 0.
        const ADDED_SELECTED: f64 = 1e-4;
        let tier = self.tier(node);
        let start = self.start.on(&tier.grid);
        let evidence = parallel::map(loci.chunks(JOB), |loci| -> Vec<_> {
            loci.iter()
                .filter_map(|locus| self.evidence(Likelihood::new(&tier, locus, &start)))
                .collect()
        });
        let evidence: Vec<Evidence> = evidence.into_iter().flatten().collect();
        if evidence.len() < loci.len() {
            return Mixture { log_likelihoods: vec![f64::NEG_INFINITY], neutral_share: 1.0 };
        }
        let added = |&node: &i32| if node == 0 { ADDED_NEUTRAL } else { ADDED_SELECTED };
        let shares =
            most_likely_shares(&evidence, &self.support.iter().map(added).collect::<Vec<_>>());
        Mixture {
            log_likelihoods: evidence.iter().map(|one| one.log_likelihood(&shares)).collect(),
            neutral_share: shares[shares.len() / 2],
        }
    }

    /// A locus's likelihood at the rates about its peak.
    fn evidence(&self, mut likelihood: Likelihood) -> Option<Evidence> {
        /// The next rate past one that is this far below the peak adds nothing.
        const FALL: f64 = 4.0;
        let last = self.support.len() as i32 - 1;
        let measure = |at| (0.0, likelihood.at([self.support[at as usize], 0]));
        let mut curve = Curve::new([0, last], measure);
        let summit = curve.climb(last / 2);
        let lowest = curve.height(summit) - FALL;
        (summit..=last).find(|&at| curve.height(at) < lowest);
        (0..summit).rfind(|&at| curve.height(at) < lowest);
        Evidence::new(curve.heights().map(|(at, height)| (at as usize, height)))
    }
}

/// How many neighbouring loci are worth one independent locus, from how much more the sums of long runs vary.
fn redundancy(slopes: &[f64]) -> f64 {
    const RUNS: usize = 40;
    let mean = slopes.iter().sum::<f64>() / slopes.len() as f64;
    let scatter = |run: usize| -> f64 {
        let departure = |run: &[f64]| run.iter().map(|slope| slope - mean).sum::<f64>();
        slopes.chunks(run).map(|run| departure(run).powi(2)).sum()
    };
    (scatter(slopes.len().div_ceil(RUNS)) / scatter(1)).max(1.0)
}
