//! What was found.

use evo_report::Each;
use evo_selection::loci::{Design, Dominance, Frequency, Locus, Reading, Scanner, SizeEstimate};
use evo_text::Result;
use itertools::Itertools;
use serde::Serialize;

use super::LociOptions;
use super::genome::{Genome, Labels, Site};

/// The population size, and selection at each locus.
pub struct LociFit {
    /// The gene copies, as given or estimated. `None` if the samples show no drift.
    pub population_size: Option<u64>,
    /// `None` if the size was given.
    pub estimate: Option<SizeEstimate>,
    /// The name and place of each locus, in the order of the file.
    pub sites: Vec<Site>,
    /// The results, in the same order.
    pub loci: Vec<Locus>,
    /// In order of first appearance.
    pub chromosomes: Vec<String>,
    /// The loci with the most evidence of selection, the strongest first.
    pub top: Vec<TopLocus>,
    /// The samples. Times that counted backwards are negative.
    pub design: Design,
    pub(super) labels: Labels,
    pub(super) account: String,
    pub(super) options: LociOptions,
}

/// A locus with its samples.
pub struct TopLocus {
    /// Its place among all loci.
    pub index: usize,
    /// One for each sample of the design.
    pub readings: Vec<Reading>,
    /// The population's frequency at each sample, at the fitted rate, or at the bound of one that is not finite.
    pub path: Vec<Option<Frequency>>,
}

impl LociFit {
    pub(super) fn new(
        mut genome: Genome,
        loci: Vec<Locus>,
        scanner: &Scanner,
        estimate: Option<SizeEstimate>,
        options: &LociOptions,
    ) -> Result<Self> {
        const TOP_LOCI: usize = 10;
        let tested = loci
            .iter()
            .enumerate()
            .filter_map(|(index, locus)| Some((index, locus.likelihood_ratio?)));
        let mut top = Vec::new();
        for (index, _) in
            tested.k_smallest_by(TOP_LOCI, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)))
        {
            let Locus { rate, interval: [lower, upper], dominance, .. } = loci[index];
            let readings = genome.readings(index..index + 1)?;
            let path = scanner.path(
                &readings,
                rate.or(lower).or(upper).unwrap_or(0.0),
                dominance.unwrap_or(0.5),
            )?;
            top.push(TopLocus { index, readings, path: path.frequencies });
        }
        let Genome { sites, chromosomes, design, labels, account, .. } = genome;
        Ok(Self {
            population_size: estimate
                .as_ref()
                .map_or(options.population_size, |estimate| estimate.size),
            estimate,
            sites,
            loci,
            chromosomes,
            top,
            design,
            labels,
            account,
            options: options.clone(),
        })
    }

    pub(super) fn fits_dominance(&self) -> bool {
        self.options.dominance == Dominance::Fitted
    }

    pub(super) fn stored(&self) -> impl Serialize + '_ {
        let locus = |index: usize| {
            let Site { name, allele, .. } = &self.sites[index];
            let Locus { rate, interval, dominance, likelihood_ratio, p_value, q_value } =
                self.loci[index];
            StoredLocus {
                name,
                allele: allele.as_deref(),
                rate,
                interval,
                dominance,
                likelihood_ratio,
                p_value,
                q_value,
            }
        };
        Stored {
            population_size: self.population_size,
            population_size_interval: self.estimate.as_ref().map(|estimate| estimate.interval),
            generation_time: self.design.generation_time(),
            loci: Each(self.loci.len(), Box::new(locus)),
        }
    }
}

#[derive(Serialize)]
struct Stored<'a> {
    population_size: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    population_size_interval: Option<[Option<u64>; 2]>,
    generation_time: f64,
    loci: Each<'a, StoredLocus<'a>>,
}

#[derive(Serialize)]
struct StoredLocus<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    allele: Option<&'a str>,
    rate: Option<f64>,
    interval: [Option<f64>; 2],
    dominance: Option<f64>,
    likelihood_ratio: Option<f64>,
    p_value: Option<f64>,
    q_value: Option<f64>,
}
