//! PoPoolation's sync files: the chromosome, the position, the reference base, and `A:T:C:G:N:deleted` for each sample.

use std::io::BufRead;

use evo_selection::loci::Reading;
use evo_table::TimeScale;
use evo_text::{Locate, Monitor, Result, count, ensure, error, option, shortened};

use super::samples::Samples;
use super::{THIRD_ALLELE, Tally, Text};
use crate::loci::LociOptions;
use crate::loci::genome::{Collector, Genome, Labels};
use crate::replicates::Replicates;

const BASES: [&str; 4] = ["A", "T", "C", "G"];

pub fn read(
    Text { name, mut lines }: Text,
    options: &LociOptions,
    monitor: &Monitor,
) -> Result<Genome> {
    let (collector, places) = design(options, monitor)?;
    let mut reader = Reader { collector, places, cells: Vec::new() };
    let mut third_alleles = Tally::default();
    let mut text = String::new();
    let mut is_first = true;
    let mut number = 0;
    let locate = |error: evo_text::Error, number| error.on_line(number).at(&*name);
    while lines.read_line(&mut text).map_err(|error| locate(error.into(), number + 1))? > 0 {
        for line in text.trim_end_matches(['\r', '\n']).split('\r') {
            number += 1;
            let is_skipped = line.starts_with('#') || words(line).next().is_none();
            if !(is_skipped || (std::mem::take(&mut is_first) && is_header(line))) {
                let bases = reader.locus(line).map_err(|error| locate(error, number))?;
                third_alleles.add_if(bases > 2, number);
            }
        }
        text.clear();
    }
    third_alleles.note(monitor, THIRD_ALLELE);
    monitor.note_each(options.pool_size.is_none().then(|| {
        format!(
            "the reads are taken as direct samples. The noise of a small pool then counts as drift and lowers the population size; give {}",
            option("pool_size")
        )
    }));
    let account =
        "The allele is the commonest base that is not the reference, out of all of A, C, G and T.";
    reader.collector.finish(&name, account.into())
}

/// With each column's place in the design.
fn design(options: &LociOptions, monitor: &Monitor) -> Result<(Collector, Vec<usize>)> {
    ensure!(
        !options.times.is_empty(),
        Usage,
        "a sync file does not say when its samples were taken: give {}",
        option("times").set_to("0,10,20,0,10,20")
    );
    let is_number = TimeScale::Number.parse(&options.times[0]).is_ok();
    let scale = if is_number { TimeScale::Number } else { TimeScale::Date };
    let times: Result<Vec<f64>> = options.times.iter().map(|time| scale.parse(time)).collect();
    let times = times.at(option("times"))?;
    let Replicates { names, of_columns } = Replicates::new(&times, &options.groups, options.ago)?;
    let mut samples = Samples::default();
    let place = |(group, time)| samples.place(group, time);
    let places = of_columns.into_iter().zip(times).map(place).collect();
    Ok((samples.collector(Labels { scale, groups: names }, options, monitor)?, places))
}

/// A spreadsheet may have put quotes around them.
fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace().map(|word| word.trim_matches('"'))
}

fn is_header(line: &str) -> bool {
    !line.contains(':') && words(line).nth(1).is_some_and(|word| word.parse::<f64>().is_err())
}

struct Reader {
    collector: Collector,
    places: Vec<usize>,
    cells: Vec<[u32; 4]>,
}

impl Reader {
    /// Adds a line's locus, and returns how many bases it has.
    fn locus(&mut self, line: &str) -> Result<usize> {
        let mut words = words(line);
        let [Some(chromosome), Some(position), Some(reference)] = [(); 3].map(|()| words.next())
        else {
            return Err("a line of a sync file starts with a chromosome, a position and a base, with tabs between".into());
        };
        let position = whole(position)
            .ok_or_else(|| error!(Invalid, "`{}` is not a position", shortened(position)))?;
        self.cells.clear();
        for word in words {
            let unreadable =
                || error!(Invalid, "`{}` is not six counts such as 10:0:25:0:0:0", shortened(word));
            self.cells.push(bases(word).ok_or_else(unreadable)?);
        }
        ensure!(
            self.cells.len() == self.places.len(),
            Invalid,
            "there are {}, but {} gives {}",
            count(self.cells.len(), "sample"),
            option("times"),
            self.places.len()
        );
        let totals: [u64; 4] =
            std::array::from_fn(|base| self.cells.iter().map(|cell| u64::from(cell[base])).sum());
        let others = (0..BASES.len()).filter(|&base| !BASES[base].eq_ignore_ascii_case(reference));
        let allele = others.rev().max_by_key(|&base| totals[base]).unwrap_or(0);
        for (cell, &place) in self.cells.iter().zip(&self.places) {
            let depth = cell.iter().copied().map(f64::from).sum();
            self.collector.add_reads(place, Reading { count: cell[allele].into(), depth });
        }
        let base = (totals[allele] > 0).then_some(BASES[allele]);
        self.collector.end_locus(
            &format!("{chromosome}:{position}"),
            base,
            Some((chromosome, position)),
        )?;
        Ok(totals.iter().filter(|&&total| total > 0).count())
    }
}

/// R writes 100000 as `1e+05`.
fn whole(text: &str) -> Option<u32> {
    let number: f64 = text.parse().ok()?;
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}

/// The counts of A, T, C and G. A masked sample has none.
fn bases(cell: &str) -> Option<[u32; 4]> {
    if [".:.:.:.:.:.", ".", "-"].contains(&cell) {
        return Some([0; 4]);
    }
    let mut counts = cell.split(':').map(|count| count.parse().ok());
    let [a, t, c, g, unknown, deleted] = [(); 6].map(|()| counts.next().flatten());
    (unknown.and(deleted).is_some() && counts.next().is_none()).then_some([a?, t?, c?, g?])
}
