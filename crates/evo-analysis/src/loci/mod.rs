//! Selection and drift at many loci, from a long table, a sync file or a VCF.

mod figures;
mod genome;
mod reading;
mod results;
mod summary;

use std::borrow::Borrow;
use std::path::Path;

use evo_report::Report;
use evo_selection::loci::{
    Dominance, FEWEST_LOCI, Locus, Scanner, SizeEstimate, Survey, add_q_values,
};
use evo_table::Table;
use evo_text::{Locate, Monitor, Result, bail, ensure, error, option};

use crate::outcome::{Describe, Outcome};
use genome::Genome;
pub use genome::Site;
pub use results::{LociFit, TopLocus};

/// Where the loci are.
pub enum LociData<'a> {
    /// A row for each locus and sample.
    Table(Box<dyn Borrow<Table> + 'a>),
    /// PoPoolation's sync file, perhaps compressed.
    Sync(&'a Path),
    /// A VCF, perhaps compressed, and a table with each sample's name, its time and perhaps its group.
    Vcf(&'a Path, &'a Table),
}

/// How to fit loci.
#[derive(Clone, Default)]
pub struct LociOptions {
    /// A long table's column that names the loci.
    pub locus: Option<String>,
    /// The column of times, in a long table or in a VCF's table of samples.
    pub time: Option<String>,
    /// The column of replicates there, or `none`.
    pub group: Option<String>,
    /// A long table's column of the reads or gene copies with the allele.
    pub count: Option<String>,
    /// Its column of all reads or gene copies.
    pub depth: Option<String>,
    /// The time of each sample of a sync file.
    pub times: Vec<String>,
    /// The replicate of each. By default, a time that repeats marks the next replicate.
    pub groups: Vec<String>,
    /// The times count backwards from the present.
    pub ago: bool,
    /// The length of a generation, in days or in the unit of the times. By default, 1.
    pub generation_time: Option<f64>,
    /// The gene copies in a population. By default, it is estimated.
    pub population_size: Option<u64>,
    /// The gene copies that each sample's reads come from.
    pub pool_size: Option<u64>,
    /// How the heterozygote compares with the homozygotes.
    pub dominance: Dominance,
}

impl LociOptions {
    /// Fails if an option is set that belongs to another kind of file.
    fn check(&self, data: &LociData) -> Result<()> {
        let (kind, allowed): (_, &[_]) = match data {
            LociData::Table(_) => ("a table", &["locus", "time", "group", "count", "depth"]),
            LociData::Sync(_) => ("a sync file", &["times", "groups"]),
            LociData::Vcf(..) => ("a VCF", &["time", "group"]),
        };
        let given = [
            ("locus", self.locus.is_some()),
            ("time", self.time.is_some()),
            ("group", self.group.is_some()),
            ("count", self.count.is_some()),
            ("depth", self.depth.is_some()),
            ("times", !self.times.is_empty()),
            ("groups", !self.groups.is_empty()),
        ];
        if let Some((name, _)) =
            given.iter().find(|(name, is_set)| *is_set && !allowed.contains(name))
        {
            bail!(Usage, "{} does not apply to {kind}", option(name));
        }
        ensure!(self.pool_size != Some(0), Usage, "{} must be at least 1", option("pool_size"));
        Ok(())
    }
}

/// Estimates the population size and each locus's selection, as `evo fit loci` does.
///
/// A table that is given by value is freed before the fit.
pub fn fit_loci(
    data: LociData,
    options: &LociOptions,
    monitor: &Monitor,
) -> Result<Outcome<LociFit>> {
    options.check(&data)?;
    Outcome::of(None, monitor, |monitor| {
        let mut genome = reading::read(data, options, monitor)?;
        let (mut scanner, estimate) = match options.population_size {
            Some(size) => {
                (Scanner::with_size(genome.design.clone(), size, options.dominance)?, None)
            }
            None => {
                let (scanner, estimate) = estimate_size(&mut genome, options.dominance, monitor)?;
                (scanner, Some(estimate))
            }
        };
        let mut loci: Vec<Locus> = Vec::with_capacity(genome.sites.len());
        genome.for_each_batch(&monitor.task("Fitting"), |batch| {
            loci.extend(scanner.fit(batch)?);
            Ok(())
        })?;
        add_q_values(&mut loci);
        let fit = LociFit::new(genome, loci, &scanner, estimate, options)?;
        monitor.note_each(summary::warnings(&fit));
        Ok(fit)
    })
}

fn estimate_size(
    genome: &mut Genome,
    dominance: Dominance,
    monitor: &Monitor,
) -> Result<(Scanner, SizeEstimate)> {
    let task = monitor.task("Estimating the population size");
    let mut survey = Survey::new(genome.design.clone());
    genome.for_each_batch(&task, |batch| Ok(survey.add(batch)?))?;
    if survey.loci() < FEWEST_LOCI {
        let problem = error!(
            Unsuitable,
            "it takes {FEWEST_LOCI} loci that vary to estimate the population size, and this has {}: give {}",
            survey.loci(),
            option("population_size")
        );
        return Err(problem.at(&*genome.source));
    }
    Scanner::estimate(survey, dominance).at(&*genome.source)
}

impl Describe for LociFit {
    fn report(&self) -> Result<Report<'_>> {
        Ok(figures::add(summary::report(self), self).json(self.stored()))
    }
}
