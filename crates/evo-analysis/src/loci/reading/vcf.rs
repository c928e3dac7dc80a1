//! VCF, with genotypes or with allele depths, and a table that dates its samples.

use std::io::{BufRead, Read};

use evo_selection::loci::Reading;
use evo_table::{Kind, Table, TimeScale, Times};
use evo_text::{Error, Locate, Monitor, Result, count, ensure, error, option, shortened};
use foldhash::HashMap;
use noodles_vcf::{Header, Record, io::Reader};

use super::samples::{Samples, group_column, note_ages, pick};
use super::{THIRD_ALLELE, Tally, Text};
use crate::counts::TIME;
use crate::loci::LociOptions;
use crate::loci::genome::{Collector, Genome, Labels};

pub fn read(
    Text { name, lines }: Text,
    table: &Table,
    options: &LociOptions,
    monitor: &Monitor,
) -> Result<Genome> {
    let mut reader = Reader::new(lines);
    let (header, mut number) = header(&mut reader).at(&*name)?;
    let (collector, places, dating) = design(&header, table, options, monitor)?;
    let mut calls = Calls::new(collector, places, options);
    let mut record = Record::default();
    loop {
        number += 1;
        let locate = |error: Error| error.on_line(number).at(&*name);
        match reader.get_mut().fill_buf().map_err(|error| locate(error.into()))? {
            [] => break,
            [b'\n' | b'\r', ..] => _ = reader.get_mut().skip_until(b'\n')?,
            _ => {
                let read =
                    reader.read_record(&mut record).within("this is not a whole line of VCF");
                read.and_then(|_| calls.locus(&record, number)).map_err(locate)?;
            }
        }
    }
    calls.finish(&name, &dating, monitor)
}

/// With its number of lines. Only the names of the samples are needed, so a fault in the rest is let pass.
fn header(reader: &mut Reader<impl BufRead>) -> Result<(Header, usize)> {
    let mut bytes = Vec::new();
    reader.header_reader().read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let columns = text.lines().last().filter(|line| line.starts_with("#CHROM"));
    let columns =
        columns.ok_or("this is not VCF: no line that starts with #CHROM comes before the data")?;
    let header = format!("##fileformat=VCFv4.3\n{}\n", columns.trim_end()).parse();
    let unreadable =
        |_| "the line #CHROM must have VCF's nine columns and distinct samples, with tabs between";
    Ok((header.map_err(unreadable)?, text.lines().count()))
}

/// With the place in the design of each of the VCF's samples that has a time, and a sentence on the table's columns.
fn design(
    header: &Header,
    table: &Table,
    options: &LociOptions,
    monitor: &Monitor,
) -> Result<(Collector, Vec<Option<usize>>, String)> {
    let nth = |index| table.columns().nth(index);
    let (names, time) =
        nth(0).zip(pick(table, &options.time, TIME)?.or(nth(1))).ok_or_else(|| {
            error!(Invalid, "{} needs a sample and its time on each row", table.name())
        })?;
    let is_left =
        |column: &_| options.group.is_none() && table.header().len() == 3 && *column != time;
    let group = group_column(table, options)?.or(table.columns().skip(1).find(is_left));
    note_ages(time, options, monitor);
    let Times { values: times, scale } = match time.kind() {
        Kind::Numbers => Times { values: time.numbers()?, scale: TimeScale::Number },
        _ => time.times()?,
    };
    let groups = group.map(|group| group.names()).transpose()?;
    let mut rows = HashMap::default();
    for row in 0..table.rows() {
        if rows.insert(names.cell(row), row).is_some() {
            return Err(names.error(row, "is given twice"));
        }
    }
    let mut samples = Samples::default();
    let place = |name: &String| {
        let &row = rows.get(name.as_str()).filter(|&&row| !times[row].is_nan())?;
        Some(samples.place(Some(groups.as_ref().map_or(0, |groups| groups.codes[row])), times[row]))
    };
    let places: Vec<Option<usize>> = header.sample_names().iter().map(place).collect();
    let dated = places.iter().flatten().count();
    ensure!(
        dated > 0,
        Invalid,
        "the first column of {} names none of the VCF's samples",
        table.name()
    );
    if let Some(first) = places.iter().position(Option::is_none) {
        monitor.note(format!(
            "left out: {} of the VCF with no time in {}, such as `{}`",
            count(places.len() - dated, "sample"),
            table.name(),
            shortened(&header.sample_names()[first])
        ));
    }
    let grouped =
        group.map(|group| format!(" and grouped by `{}`", group.name())).unwrap_or_default();
    let dating = format!("{} dated by `{}`{grouped}", count(dated, "sample"), time.name());
    let labels = Labels { scale, groups: groups.map(|groups| groups.labels).unwrap_or_default() };
    Ok((samples.collector(labels, options, monitor).at(table.name())?, places, dating))
}

/// Turns records into loci, and keeps count of what it met.
struct Calls {
    collector: Collector,
    places: Vec<Option<usize>>,
    pool_size: Option<f64>,
    /// Of the record that is being read.
    readings: Vec<Reading>,
    third_alleles: Tally,
    by_genotypes: usize,
    by_depths: Tally,
    unused_depths: Tally,
    /// The genotypes with two copies of the allele, and those that could not come from one copy written twice.
    homozygotes: usize,
    not_doubled: usize,
}

impl Calls {
    fn new(collector: Collector, places: Vec<Option<usize>>, options: &LociOptions) -> Self {
        Self {
            collector,
            places,
            pool_size: options.pool_size.map(|size| size as f64),
            readings: Vec::new(),
            third_alleles: Tally::default(),
            by_genotypes: 0,
            by_depths: Tally::default(),
            unused_depths: Tally::default(),
            homozygotes: 0,
            not_doubled: 0,
        }
    }

    fn locus(&mut self, record: &Record, line: usize) -> Result<()> {
        let [genotypes, depths] =
            ["GT", "AD"].map(|key| record.samples().keys().iter().position(|known| known == key));
        ensure!(
            genotypes.or(depths).is_some(),
            Invalid,
            "there are neither genotypes (GT) nor allele depths (AD)"
        );
        // A pool's genotype means little, and neither does one that is never called.
        let genotypes = genotypes.filter(|_| self.pool_size.is_none() || depths.is_none());
        if let Some(field) = genotypes {
            self.read_field(record, field, genotype)?;
        }
        let is_called =
            genotypes.is_some() && self.readings.iter().any(|reading| reading.depth > 0.0);
        match depths.filter(|_| !is_called) {
            Some(field) => {
                self.read_field(record, field, allele_depths)?;
                self.by_depths.add_if(true, line);
                for (&place, &reads) in self.places.iter().flatten().zip(&self.readings) {
                    self.collector.add_reads(place, reads);
                }
            }
            None => {
                self.unused_depths.add_if(depths.is_some(), line);
                self.add_genotypes();
            }
        }
        let alleles = record.alternate_bases();
        let mut alleles =
            alleles.as_ref().split(',').filter(|allele| !["", "<*>", "<NON_REF>"].contains(allele));
        let allele = alleles.next();
        self.third_alleles.add_if(alleles.next().is_some(), line);
        let chromosome = record.reference_sequence_name();
        let position = record
            .variant_start()
            .transpose()
            .map_err(|_| "POS is not a position")?
            .map_or(0, usize::from);
        let name = match record.ids().as_ref() {
            "" | "." => format!("{chromosome}:{position}"),
            id => id.into(),
        };
        self.collector.end_locus(
            &name,
            allele,
            position.try_into().ok().map(|position| (chromosome, position)),
        )
    }

    /// Reads one field of each sample that has a time.
    fn read_field(
        &mut self,
        record: &Record,
        field: usize,
        read: fn(&str) -> Option<Reading>,
    ) -> Result<()> {
        self.readings.clear();
        let mut found = 0;
        for sample in record.samples().iter() {
            if let Some(Some(_)) = self.places.get(found) {
                let text = sample.as_ref().split(':').nth(field).unwrap_or(".");
                let unreadable = || {
                    error!(Invalid, "`{}` is neither a genotype nor allele depths", shortened(text))
                };
                self.readings.push(read(text).ok_or_else(unreadable)?);
            }
            found += 1;
        }
        let named = self.places.len();
        ensure!(
            found == named,
            Invalid,
            "the header names {}, but this line has {found}",
            count(named, "sample")
        );
        Ok(())
    }

    fn add_genotypes(&mut self) {
        self.by_genotypes += 1;
        for (&place, &Reading { count, depth }) in self.places.iter().flatten().zip(&self.readings)
        {
            self.homozygotes += usize::from(count == 2.0);
            self.not_doubled += usize::from(depth > 0.0 && (depth != 2.0 || count == 1.0));
            let worth = self.pool_size.map_or(1.0, |size| (size / depth).min(1.0));
            self.collector
                .add_copies(place, Reading { count: worth * count, depth: worth * depth });
        }
    }

    fn finish(self, name: &str, dating: &str, monitor: &Monitor) -> Result<Genome> {
        /// True diploids would have shown a heterozygote among this many homozygotes.
        const ENOUGH_HOMOZYGOTES: usize = 100;
        let pool_size = option("pool_size");
        self.third_alleles.note(monitor, THIRD_ALLELE);
        self.unused_depths.note(
            monitor,
            &format!("allele depths beside the genotypes, which were used. For pools, give {pool_size} to use the depths"),
        );
        if self.pool_size.is_none() {
            let problem = format!(
                "only allele depths, and each read is taken for a gene copy. For single diploids, give {}",
                pool_size.set_to("2")
            );
            self.by_depths.note(monitor, &problem);
        }
        let what = match (self.by_genotypes, self.by_depths.lines) {
            (_, 0) => "genotypes",
            (0, _) => "allele depths",
            _ => "genotypes or allele depths",
        };
        let mut genome = self
            .collector
            .finish(name, format!("The allele is the first ALT, in the {what} of {dating}."))?;
        let is_doubled = self.not_doubled == 0 && self.homozygotes >= ENOUGH_HOMOZYGOTES;
        if is_doubled && self.by_depths.lines == 0 && self.pool_size.is_none() {
            genome.worth = 0.5;
            monitor.note(format!(
                "no genotype is heterozygous, as in pseudo-haploid calls, so each counts as one gene copy. {} counts two",
                pool_size.set_to("2")
            ));
        }
        Ok(genome)
    }
}

/// Such as `0/1`, `1` or `./.`.
fn genotype(text: &str) -> Option<Reading> {
    let mut reading = Reading::default();
    for allele in text.split(['/', '|']).filter(|allele| !["", "."].contains(allele)) {
        reading.count += f64::from(allele.parse::<u32>().ok()? == 1);
        reading.depth += 1.0;
    }
    Some(reading)
}

/// Such as `12,30` or `.`.
fn allele_depths(text: &str) -> Option<Reading> {
    let mut reading = Reading::default();
    for (allele, reads) in text.split(',').enumerate().filter(|(_, reads)| *reads != ".") {
        let reads = f64::from(reads.parse::<u32>().ok()?);
        reading.count += if allele == 1 { reads } else { 0.0 };
        reading.depth += reads;
    }
    Some(reading)
}
