//! The flags of `evo fit loci`.

use std::path::PathBuf;

use evo_analysis::{Dominance, LociOptions};

use super::numbers::positive;
use super::table::Reading;

const TABLE: &str = "A long table";
const SYNC: &str = "A sync file";

/// Find the selected loci among many that drift, and the population size
///
/// The data are a long table (a row for each locus and sample), a sync file (--times) or a VCF (--sample-times).
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo example simulated-experiment > flies.sync
  evo fit loci flies.sync --times 0,20,40,60,0,20,40,60,0,20,40,60 --plot manhattan.svg
  evo fit loci counts.csv --count alt --depth reads -o loci.csv
  evo fit loci ancient.vcf.gz --sample-times ages.tsv --ago --generation-time 28 --population-size 20000")]
#[group(skip)]
pub struct Loci {
    /// The counts, perhaps compressed; `-` is standard input
    #[arg(id = "DATA")]
    pub path: PathBuf,
    #[command(flatten)]
    pub fit: LociFit,
    /// A table with a sample, its time and perhaps its group on each row
    #[arg(long, value_name = "FILE", help_heading = "A VCF")]
    pub sample_times: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

flags! {
    LociFit => LociOptions {
        /// The gene copies in a population, which is twice the diploids [default: estimated from the loci]
        #[arg(long, value_name = "N", value_parser = positive::<u64>)]
        population_size: Option<u64>,
        /// The heterozygote's share of the homozygote's log fitness, or `fit` for each locus's own
        #[arg(long, value_name = "H", default_value = "0.5", value_parser = dominance, allow_negative_numbers = true)]
        dominance: Dominance,
        /// The length of a generation, in days or in the unit of the times
        #[arg(long, value_name = "X", default_value_t = 1.0)]
        generation_time: f64,
        /// The times count backwards from the present
        #[arg(long)]
        ago: bool,
        /// The gene copies that each sample's reads come from [default: each read is a copy of its own]
        #[arg(long, value_name = "N", value_parser = positive::<u64>)]
        pool_size: Option<u64>,
        /// The column that names the loci [default: locus]
        #[arg(long, value_name = "COL", help_heading = TABLE)]
        locus: Option<String>,
        /// The column of times, here or in --sample-times [default: time, generation, date and the like]
        #[arg(long, value_name = "COL", help_heading = TABLE)]
        time: Option<String>,
        /// The column of replicates, here or in --sample-times, or `none` [default: replicate, group and the like]
        #[arg(long, value_name = "COL", help_heading = TABLE)]
        group: Option<String>,
        /// The column of the reads or gene copies with the allele [default: count]
        #[arg(long, value_name = "COL", help_heading = TABLE)]
        count: Option<String>,
        /// The column of all reads or gene copies [default: depth]
        #[arg(long, value_name = "COL", help_heading = TABLE)]
        depth: Option<String>,
        /// The time of each sample. A time that repeats marks replicates, which share a start that stands once
        #[arg(long, value_name = "TIMES", value_delimiter = ',', allow_hyphen_values = true, help_heading = SYNC)]
        times: Vec<String>,
        /// The replicate of each sample
        #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = SYNC)]
        groups: Vec<String>,
    }
}

impl Loci {
    /// Whether the file's name has this extension, perhaps before that of its compression.
    pub fn is_named(&self, extension: &str) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let ends = name.split('.').skip(1).filter(|end| !["gz", "bgz", "zst"].contains(end));
        ends.last() == Some(extension)
    }
}

fn dominance(text: &str) -> Result<Dominance, &'static str> {
    if text == "fit" {
        return Ok(Dominance::Fitted);
    }
    text.parse()
        .map(Dominance::Given)
        .map_err(|_| "give a number, such as 0 for a recessive allele, or `fit`")
}
