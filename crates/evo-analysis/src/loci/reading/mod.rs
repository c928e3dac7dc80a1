//! The three formats, and what they share.

mod long;
mod samples;
mod sync;
mod vcf;

use std::io::BufRead;
use std::path::Path;

use evo_text::{Monitor, Result};

use super::genome::Genome;
use super::{LociData, LociOptions};

pub(super) fn read(data: LociData, options: &LociOptions, monitor: &Monitor) -> Result<Genome> {
    match data {
        LociData::Table(table) => {
            let table = (*table).borrow();
            let genome = long::read(table, options, monitor)?;
            monitor.adopt(table.notes());
            Ok(genome)
        }
        LociData::Sync(path) => sync::read(Text::open(path, monitor)?, options, monitor),
        LociData::Vcf(path, samples) => {
            let genome = vcf::read(Text::open(path, monitor)?, samples, options, monitor)?;
            monitor.adopt(samples.notes());
            Ok(genome)
        }
    }
}

/// A file that is read as it comes.
struct Text {
    name: String,
    lines: Box<dyn BufRead>,
}

impl Text {
    fn open(path: &Path, monitor: &Monitor) -> Result<Self> {
        monitor.callbacks().check_input(path)?;
        Ok(Self { name: evo_table::file_name(path), lines: Box::new(evo_table::stream(path)?) })
    }
}

/// Lines that share a feature which the user should hear of.
#[derive(Default)]
struct Tally {
    lines: usize,
    first: usize,
}

impl Tally {
    fn add_if(&mut self, holds: bool, line: usize) {
        if holds && self.lines == 0 {
            self.first = line;
        }
        self.lines += usize::from(holds);
    }

    fn note(&self, monitor: &Monitor, what: &str) {
        match self.lines {
            0 => {}
            1 => monitor.note(format!("line {} has {what}", self.first)),
            lines => {
                monitor.note(format!("{lines} lines, from line {} on, have {what}", self.first))
            }
        }
    }
}

const THIRD_ALLELE: &str = "a third allele. The rate is that of one allele against all the others";
