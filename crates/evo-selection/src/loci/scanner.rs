//! Fitting loci batch by batch, at one population size.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use evo_core::{Error, Reason, Result, parallel};
use statrs::function::erf::erfc;
use statrs::function::gamma::checked_gamma_ur;

use super::design::{Design, MAX_DEPTH};
use super::likelihood::Likelihood;
use super::locus::{self, Locus};
use super::null::neutral_loci;
use super::size::{self, SizeEstimate};
use super::start::own_start;
use super::survey::Survey;
use super::tier::{Nodes, Reach, Tier, rank};
use crate::chain::{Chain, Frequency, Reading, Selection};
use crate::counts::check_population_size;

/// How the heterozygote compares with the homozygotes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dominance {
    /// At a rate r, the genotypes have log fitness 0, 2Hr and 2r. H is from −10 to 10.
    Given(f64),
    /// Each locus has its own.
    Fitted,
}

impl Default for Dominance {
    /// The copies of an allele act independently, as in a haploid.
    fn default() -> Self {
        Self::Given(0.5)
    }
}

impl Dominance {
    fn given(self) -> Result<Option<f64>> {
        let Self::Given(value) = self else { return Ok(None) };
        Error::check_each("the dominance", &[value], "from -10 to 10", |value| {
            value.abs() <= 10.0
        })?;
        Ok(Some(value))
    }
}

/// Fits any number of loci in bounded memory.
pub struct Scanner {
    design: Design,
    size: f64,
    dominance: Option<f64>,
    /// By rank.
    tiers: Vec<OnceLock<Tier>>,
    /// By rank, those of a neutral locus's ratio when the dominance is fitted.
    degrees_of_freedom: BTreeMap<usize, f64>,
}

impl Scanner {
    /// With `size` gene copies. No locus has any effect on another's result but through the size.
    pub fn with_size(design: Design, size: u64, dominance: Dominance) -> Result<Self> {
        check_population_size(size)?;
        Ok(Self::new(design, size as f64, dominance.given()?))
    }

    /// With the population size that best explains the survey's loci.
    pub fn estimate(survey: Survey, dominance: Dominance) -> Result<(Self, SizeEstimate)> {
        let Survey { design, readings, .. } = survey;
        let dominance = dominance.given()?;
        let loci = readings.chunks(design.samples().len()).collect();
        let estimate = size::estimate(&design, loci, dominance.unwrap_or(0.5))?;
        let size = estimate.size.map_or(f64::INFINITY, |size| size as f64);
        Ok((Self::new(design, size, dominance), estimate))
    }

    fn new(design: Design, size: f64, dominance: Option<f64>) -> Self {
        let tiers = (0..=rank(MAX_DEPTH as f64)).map(|_| OnceLock::new()).collect();
        Self { design, size, dominance, tiers, degrees_of_freedom: BTreeMap::new() }
    }

    fn tier(&self, locus: &[Reading]) -> &Tier {
        let rank = rank(self.design.depth(locus)).min(self.tiers.len() - 1);
        self.tiers[rank].get_or_init(|| {
            let nodes = Nodes::new(&self.design, self.size, Tier::depth(rank), self.dominance);
            Tier::new(&self.design, self.size, rank, nodes)
        })
    }

    /// Fits whole loci, each with one reading for each sample. Their q-values wait for [`super::add_q_values`].
    pub fn fit(&mut self, readings: &[Reading]) -> Result<Vec<Locus>> {
        self.design.check(readings)?;
        let mut loci = self.untested(readings);
        for (locus, readings) in loci.iter_mut().zip(readings.chunks(self.design.samples().len())) {
            locus.p_value = locus.likelihood_ratio.map(|ratio| self.p_value(ratio, readings));
        }
        Ok(loci)
    }

    fn p_value(&mut self, ratio: f64, locus: &[Reading]) -> f64 {
        match self.dominance {
            Some(_) => erfc((ratio / 2.0).sqrt()),
            None => {
                let freedom = self.degrees_of_freedom(rank(self.design.depth(locus)));
                checked_gamma_ur(freedom / 2.0, ratio / 2.0).unwrap_or(1.0)
            }
        }
    }

    fn degrees_of_freedom(&mut self, rank: usize) -> f64 {
        if let Some(&known) = self.degrees_of_freedom.get(&rank) {
            return known;
        }
        let neutral =
            self.untested(&neutral_loci(&self.design, self.size, Tier::depth(rank) / 2.0));
        let ratios: Vec<f64> = neutral.iter().filter_map(|locus| locus.likelihood_ratio).collect();
        let mean = (ratios.iter().sum::<f64>() / ratios.len() as f64).max(1.0);
        self.degrees_of_freedom.insert(rank, mean);
        mean
    }

    fn untested(&mut self, readings: &[Reading]) -> Vec<Locus> {
        /// Past this, the transitions are dropped, and built again as loci ask for them.
        const MOST_BYTES: usize = 300 << 20;
        /// The jobs between two looks at the memory.
        const WAVE: usize = 128;
        let samples = self.design.samples().len();
        let job = samples * if self.dominance.is_some() { super::JOB } else { 1 };
        let mut loci = Vec::with_capacity(readings.len() / samples);
        for wave in readings.chunks(WAVE * job) {
            let fit =
                |job: &[Reading]| -> Vec<_> { job.chunks(samples).map(|x| self.one(x)).collect() };
            loci.extend(parallel::map(wave.chunks(job), fit).into_iter().flatten());
            let bytes = self.tiers.iter().filter_map(|tier| Some(tier.get()?.grid.bytes()));
            if bytes.sum::<usize>() > MOST_BYTES {
                self.tiers.fill_with(OnceLock::new);
            }
        }
        loci
    }

    fn one(&self, locus: &[Reading]) -> Locus {
        if !self.design.is_informative(locus) {
            return Locus::default();
        }
        let tier = self.tier(locus);
        let start = own_start(&tier.grid, locus);
        let fit = locus::fit(&mut Likelihood::new(tier, locus, &start), self.dominance)
            .unwrap_or_default();
        let per_time = |rate: Option<f64>| Some(rate? / self.design.generation_time());
        Locus { rate: per_time(fit.rate), interval: fit.interval.map(per_time), ..fit }
    }

    /// One locus at any rate and dominance.
    pub fn path(&self, locus: &[Reading], rate: f64, dominance: f64) -> Result<Path> {
        const STRONGEST: f64 = 500.0;
        Error::check_shape("the number of readings", self.design.samples().len(), locus.len())?;
        self.design.check(locus)?;
        let selection = Selection::with_dominance(rate * self.design.generation_time(), dominance);
        let logs = [2.0 * selection.rate, selection.rate + selection.excess];
        Error::check_each("log fitness", &logs, "from -500 to 500", |log| log.abs() <= STRONGEST)?;
        if !self.design.is_informative(locus) {
            return Err(Reason::TooLittleData
                .error("the locus never varies, or is never seen at two times"));
        }
        let grid = &self.tier(locus).grid;
        let chain = Chain::new(grid, selection, Reach::Far.into());
        let start = own_start(grid, locus);
        let mut path = Path { log_likelihood: 0.0, frequencies: vec![None; locus.len()] };
        for family in 0..grid.families() {
            let smoothed = chain.smooth(family, locus, &start);
            let (log_likelihood, frequencies) = smoothed.unwrap_or((f64::NEG_INFINITY, Vec::new()));
            path.log_likelihood += log_likelihood;
            for (sample, frequency) in frequencies {
                path.frequencies[sample] = Some(frequency);
            }
        }
        Ok(path)
    }
}

/// A locus's hidden frequencies, given its selection.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// Without the binomial coefficients.
    pub log_likelihood: f64,
    /// At each sample. A group has none before its first sample that is not missing.
    pub frequencies: Vec<Option<Frequency>>,
}
