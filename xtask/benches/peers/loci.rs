//! `evo fit loci` from the file to the answer: against SelNeTime, and on a whole genome.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use evo_core::random::stream;
use evo_selection::loci::{Experiment, Reading};
use rand::RngExt;
use serde_json::json;

use super::{Bench, Timing};
use xtask::shell;

/// One locus in twenty is selected, at rates evenly spread over this range.
const STRONGEST_RATE: f64 = 0.1;

type Writer = fn(&Genome, &Bench) -> Result<Vec<String>>;

/// A simulated genome.
struct Genome {
    experiment: Experiment,
    loci: usize,
}

impl Genome {
    fn of_flies(loci: usize, replicates: usize) -> Self {
        let generations = vec![0, 10, 20, 40, 60];
        Self {
            experiment: Experiment { population_size: 600, replicates, generations, depth: 80 },
            loci,
        }
    }

    /// Each locus's true rate, and its readings.
    fn simulate(&self) -> impl Iterator<Item = Result<(f64, Vec<Reading>)>> {
        let mut rng = stream(0, 0);
        (0..self.loci).map(move |_| {
            let is_selected = rng.random_bool(0.05);
            let rate =
                if is_selected { rng.random_range(-STRONGEST_RATE..STRONGEST_RATE) } else { 0.0 };
            Ok((rate, self.experiment.simulate(rng.random_range(0.1..0.9), rate, 0.5, &mut rng)?))
        })
    }

    fn times(&self) -> String {
        let times: Vec<String> = self.experiment.generations.iter().map(u32::to_string).collect();
        vec![times.join(","); self.experiment.replicates].join(",")
    }

    /// Writes a sync file, and returns the command's arguments.
    fn write_sync(&self, bench: &Bench) -> Result<Vec<String>> {
        let mut file = BufWriter::new(File::create(bench.path("loci.sync"))?);
        for (position, locus) in self.simulate().enumerate() {
            write!(file, "2L\t{}\tT", position + 1)?;
            for Reading { count, depth } in locus?.1 {
                write!(file, "\t{count}:{}:0:0:0:0", depth - count)?;
            }
            writeln!(file)?;
        }
        file.flush()?;
        Ok(vec!["loci.sync".into(), "--times".into(), self.times()])
    }

    /// The same as a VCF of haploid individuals, with their table of dates.
    fn write_vcf(&self, bench: &Bench) -> Result<Vec<String>> {
        let Experiment { generations, depth, .. } = &self.experiment;
        let individuals =
            || generations.iter().flat_map(|&time| (0..*depth).map(move |copy| (time, copy)));
        let dates: String =
            individuals().map(|(time, copy)| format!("i{time}_{copy},{time}\n")).collect();
        fs::write(bench.path("dates.csv"), format!("sample,generation\n{dates}"))?;
        let mut file = BufWriter::new(File::create(bench.path("loci.vcf"))?);
        write!(
            file,
            "##fileformat=VCFv4.3\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"
        )?;
        individuals().try_for_each(|(time, copy)| write!(file, "\ti{time}_{copy}"))?;
        for (position, locus) in self.simulate().enumerate() {
            write!(file, "\n2\t{}\t.\tC\tT\t.\t.\t.\tGT", position + 1)?;
            for Reading { count, .. } in locus?.1 {
                (0..*depth)
                    .try_for_each(|copy| write!(file, "\t{}", u8::from(copy < count as u64)))?;
            }
        }
        writeln!(file)?;
        file.flush()?;
        Ok(["loci.vcf", "--sample-times", "dates.csv"].map(Into::into).into())
    }
}

/// `evo fit loci` under GNU time, which saves the peak memory.
fn command(bench: &Bench, arguments: &[String]) -> Result<Command> {
    let mut command = Command::new("time");
    command
        .args(["-f", "%M", "-o", "peak"])
        .arg(bench.evo()?)
        .args(["fit", "loci"])
        .args(arguments);
    command.args(["--quiet", "-o", "loci.csv"]).current_dir(bench.path(""));
    Ok(command)
}

pub fn run(bench: &mut Bench) -> Result<()> {
    against_selnetime(bench)?;
    let generations = (0..100).map(|date| date * 3 / 2).collect();
    let ancient = Experiment { population_size: 10_000, replicates: 1, generations, depth: 4 };
    let alone: [(_, _, Writer); 3] = [
        ("100,000 loci × 3 replicates × 5 times", Genome::of_flies(100_000, 3), Genome::write_sync),
        (
            "a million loci × 3 replicates × 5 times",
            Genome::of_flies(1_000_000, 3),
            Genome::write_sync,
        ),
        (
            "20,000 loci × 100 dates of 4 individuals",
            Genome { experiment: ancient, loci: 20_000 },
            Genome::write_vcf,
        ),
    ];
    for (name, genome, write) in alone.into_iter().filter(|(name, ..)| bench.wants(name)) {
        let mut command = command(bench, &write(&genome, bench)?)?;
        let start = Instant::now();
        shell::run(&mut command)?;
        let seconds = start.elapsed().as_secs_f64();
        let megabytes = fs::read_to_string(bench.path("peak"))?.trim().parse::<f64>()? / 1e3;
        println!("{name}: {seconds:.1} s, {megabytes:.0} MB");
        ensure!(megabytes < 1000.0, "{name} take more than 1 GB");
    }
    Ok(())
}

/// SelNeTime takes one replicate. Both estimate the population size.
fn against_selnetime(bench: &mut Bench) -> Result<()> {
    const NAME: &str = "20,000 loci × 5 times, against SelNeTime";
    if !bench.wants(NAME) {
        return Ok(());
    }
    let genome = Genome::of_flies(20_000, 1);
    let mut command = command(bench, &genome.write_sync(bench)?)?;
    let seconds = Timing::of(|| shell::run(&mut command), |()| Vec::new())?.seconds;
    let rate = |line: &str| line.split(',').nth(2).and_then(|rate| rate.parse().ok());
    let ours: Vec<Option<f64>> =
        fs::read_to_string(bench.path("loci.csv"))?.lines().skip(1).map(rate).collect();

    let (truth, readings): (Vec<f64>, Vec<_>) = genome.simulate().collect::<Result<_>>()?;
    let line = |locus: &Vec<Reading>| {
        let pairs =
            locus.iter().map(|Reading { count, depth }| format!("{count} {}", depth - count));
        pairs.collect::<Vec<_>>().join(" ") + "\n"
    };
    fs::write(bench.path("peer.genobaypass"), readings.iter().map(line).collect::<String>())?;
    fs::write(bench.path("peer.times"), genome.times() + "\n")?;
    let Some(theirs) = bench.peer("selnetime", &json!({ "prefix": bench.path("peer") }))? else {
        bench.report(NAME, 100.0, seconds, &[]);
        return Ok(());
    };
    bench.report(NAME, 100.0, seconds, &[("SelNeTime", theirs.seconds)]);

    let errors = |locus: usize| {
        Some([ours[locus]?, theirs.answer[locus]].map(|rate| (rate - truth[locus]).abs()))
    };
    let errors: Vec<[f64; 2]> = (0..truth.len()).filter_map(errors).collect();
    let mean = |power: i32| {
        let sum = |side: usize| errors.iter().map(|pair| pair[side].powi(power)).sum::<f64>();
        [0, 1].map(|side| (sum(side) / errors.len() as f64).powf(1.0 / f64::from(power)))
    };
    let [absolute, squared] = [1, 2].map(mean);
    println!(
        "\nErrors of {} finite rates, evo's and SelNeTime's: root mean square {squared:.5?}, mean {absolute:.5?}\n",
        errors.len()
    );
    ensure!(squared[0] <= squared[1], "evo's rates are further from the truth");
    Ok(())
}
