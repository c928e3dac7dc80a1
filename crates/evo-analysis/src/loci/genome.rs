//! The loci of a file, whatever its format. Their readings wait on disk, so that memory holds only their names.

use std::io::{BufWriter, Read, Seek, SeekFrom, Write};

use evo_core::parallel;
use evo_selection::loci::{Design, Reading};
use evo_table::TimeScale;
use evo_text::{Locate, Result, Task, ensure};
use foldhash::HashMap;
use tempfile::SpooledTempFile;

/// A count and a depth as `f32`, which holds every whole number up to the deepest locus allowed.
const READING_BYTES: usize = 8;

const SCRATCH: &str = "cannot keep the counts in a temporary file (TMPDIR says where)";

/// What a locus is called, and where it is.
#[derive(Clone, Debug)]
pub struct Site {
    /// As the file gives it, or `CHROM:POS`.
    pub name: Box<str>,
    /// The allele whose rate is given, if the file names it.
    pub allele: Option<Box<str>>,
    /// The chromosome's place in their list, and the position on it.
    pub place: Option<(u32, u32)>,
}

/// How the samples are labelled.
pub(super) struct Labels {
    pub scale: TimeScale,
    /// Of each replicate. There are none if the samples are not grouped.
    pub groups: Vec<String>,
}

/// A genome that is being read.
pub(super) struct Collector {
    design: Design,
    labels: Labels,
    sites: Vec<Site>,
    chromosomes: HashMap<String, u32>,
    spool: BufWriter<SpooledTempFile>,
    /// Of the locus that is being read.
    readings: Vec<Reading>,
    pool_size: Option<f64>,
}

impl Collector {
    pub fn new(design: Design, labels: Labels, pool_size: Option<u64>) -> Self {
        const BYTES_IN_MEMORY: usize = 1 << 24;
        Self {
            readings: vec![Reading::default(); design.samples().len()],
            design,
            labels,
            sites: Vec::new(),
            chromosomes: HashMap::default(),
            spool: BufWriter::with_capacity(1 << 16, SpooledTempFile::new(BYTES_IN_MEMORY)),
            pool_size: pool_size.map(|size| size as f64),
        }
    }

    /// Adds gene copies that were drawn from the population to one of the design's samples.
    pub fn add_copies(&mut self, sample: usize, Reading { count, depth }: Reading) {
        self.readings[sample].count += count;
        self.readings[sample].depth += depth;
    }

    /// Adds reads, which are worth less if they come from a pool.
    pub fn add_reads(&mut self, sample: usize, reads: Reading) {
        self.add_copies(sample, self.pool_size.map_or(reads, |size| reads.of_pool(size)));
    }

    /// Ends the locus that the samples were added to.
    pub fn end_locus(
        &mut self,
        name: &str,
        allele: Option<&str>,
        place: Option<(&str, u32)>,
    ) -> Result<()> {
        self.design.check(&self.readings)?;
        for Reading { count, depth } in self.readings.iter_mut().map(std::mem::take) {
            let bytes = [count, depth].map(|value| (value as f32).to_le_bytes());
            self.spool.write_all(bytes.as_flattened()).within(SCRATCH)?;
        }
        let place = place.map(|(chromosome, position)| {
            let next = self.chromosomes.len() as u32;
            let known = self.chromosomes.get(chromosome).copied();
            (
                known.unwrap_or_else(|| *self.chromosomes.entry(chromosome.into()).or_insert(next)),
                position,
            )
        });
        self.sites.push(Site { name: name.into(), allele: allele.map(Into::into), place });
        Ok(())
    }

    /// `account` says what was read as what.
    pub fn finish(self, source: &str, account: String) -> Result<Genome> {
        let Self { design, labels, sites, chromosomes, spool, .. } = self;
        ensure!(!sites.is_empty(), Invalid, "{source} has no loci");
        let mut names = vec![String::new(); chromosomes.len()];
        chromosomes.into_iter().for_each(|(name, at)| names[at as usize] = name);
        let spool = spool.into_inner().map_err(|error| error.into_error()).within(SCRATCH)?;
        Ok(Genome {
            source: source.into(),
            account,
            design,
            labels,
            sites,
            chromosomes: names,
            worth: 1.0,
            spool,
        })
    }
}

pub(super) struct Genome {
    pub source: String,
    pub account: String,
    pub design: Design,
    pub labels: Labels,
    pub sites: Vec<Site>,
    pub chromosomes: Vec<String>,
    /// What each gene copy that was read counts for.
    pub worth: f64,
    spool: SpooledTempFile,
}

impl Genome {
    /// The readings of a run of loci.
    pub fn readings(&mut self, loci: std::ops::Range<usize>) -> Result<Vec<Reading>> {
        let locus_bytes = self.design.samples().len() * READING_BYTES;
        let mut bytes = vec![0; loci.len() * locus_bytes];
        self.spool.seek(SeekFrom::Start((loci.start * locus_bytes) as u64)).within(SCRATCH)?;
        self.spool.read_exact(&mut bytes).within(SCRATCH)?;
        let reading = |pair: &[[u8; 4]; 2]| {
            let [count, depth] =
                pair.map(|bytes| self.worth * f64::from(f32::from_le_bytes(bytes)));
            Reading { count, depth }
        };
        Ok(bytes.as_chunks().0.as_chunks().0.iter().map(reading).collect())
    }

    pub fn for_each_batch(
        &mut self,
        task: &Task,
        mut job: impl FnMut(&[Reading]) -> Result<()>,
    ) -> Result<()> {
        const BATCH_LOCI: usize = 4096;
        const BATCH_READINGS: usize = 1 << 20;
        let batch = BATCH_LOCI.min(BATCH_READINGS / self.design.samples().len());
        for loci in parallel::chunks(0..self.sites.len(), batch) {
            task.reach(loci.start, self.sites.len(), "")?;
            job(&self.readings(loci)?)?;
        }
        Ok(())
    }
}
