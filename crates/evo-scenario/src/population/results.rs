//! A run as text, JSON and CSV.

use evo_report::{Listing, Report};
use evo_selection::{Census, Process};
use evo_text::{Result, count, readable};
use serde::{Serialize, Serializer};

use super::fates::Fates;
use super::figures;
use super::game::Game;
use super::record::{self, Record};
use super::scenario::{Dynamics, Population};
use crate::charts::Leaders;
use crate::sections::{DriftSection, Form, TypeNames, pairs};

#[derive(Serialize)]
struct Json<'a, F> {
    types: &'a TypeNames,
    times: &'a [f64],
    frequencies: F,
    log_mean_fitness: &'a [f64],
    log_evidence: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    information_gained: Option<&'a [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    drift: Option<DriftJson<'a>>,
    #[serde(flatten)]
    game: Option<&'a Game>,
    #[serde(flatten)]
    fates: Option<&'a Fates>,
}

#[derive(Serialize)]
struct DriftJson<'a> {
    size: usize,
    process: Process,
    replicates: usize,
    low: Vec<&'a [f64]>,
    median: Vec<&'a [f64]>,
    high: Vec<&'a [f64]>,
    fixed: &'a [usize],
    extinct: usize,
    unbiased_evidence: bool,
}

/// The rows of a matrix, without a list of them.
struct Rows<'a>(std::slice::Chunks<'a, f64>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

pub fn report<'a>(
    population: &'a Population,
    record: &'a Record,
    game: Option<&'a Game>,
    fates: Option<&'a Fates>,
) -> Report<'a> {
    let shown = Leaders::of(&population.names, record.frequencies());
    let mut report =
        Report::new(title(population)).table(frequencies(population, record, shown.clone()));
    if let (Dynamics::Drift(section), Some(census)) = (population.dynamics, record.last().census) {
        let replicates = count(section.replicates(), "replicate");
        report = report
            .table(outcome(census, shown.clone()).titled(format!("At the end, over {replicates}")))
            .say_all((census.extinct > 0).then(|| format!("{} of them died out.", census.extinct)));
    }
    if let Some(genotypes) = genotypes(population, record) {
        report = report.table(genotypes.titled("Genotypes at the end, before selection"));
    }
    report = report.say_all(summary(population, record));
    if let Some(game) = game {
        report = game.describe(population, report);
    }
    if let Some(fates) = fates {
        report = fates.describe(&population.names, report);
    }
    let write =
        |index, cells: &mut evo_report::Row| record::write(population, record.row(index), cells);
    figures::add(population, record, game, fates, shown, report)
        .csv_stream(
            || record::header(population),
            move |records| {
                (0..record.times.len())
                    .try_for_each(|index| records.row(|cells| write(index, cells)))
            },
        )
        .json_with(move || Ok(json(population, record, game, fates)))
}

fn json<'a>(
    population: &'a Population,
    record: &'a Record,
    game: Option<&'a Game>,
    fates: Option<&'a Fates>,
) -> impl Serialize {
    let quantile =
        |index: usize| record.censuses.iter().map(|census| &census.quantiles[index][..]).collect();
    let drift = match (population.dynamics, record.last().census) {
        (Dynamics::Drift(section), Some(last)) => Some(DriftJson {
            size: section.drift().size,
            process: section.drift().process,
            replicates: section.replicates(),
            low: quantile(0),
            median: quantile(1),
            high: quantile(2),
            fixed: &last.fixed,
            extinct: last.extinct,
            unbiased_evidence: is_particle_filter(population, &section),
        }),
        _ => None,
    };
    let is_discrete = matches!(population.dynamics, Dynamics::Discrete);
    Json {
        types: &population.names,
        times: &record.times,
        frequencies: Rows(record.frequencies()),
        log_mean_fitness: &record.log_mean_fitness[1..],
        log_evidence: record.log_evidence(),
        information_gained: is_discrete.then(|| &record.information_gained[1..]),
        drift,
        game,
        fates,
    }
}

fn is_particle_filter(population: &Population, section: &DriftSection) -> bool {
    section.drift().process == Process::WrightFisher
        && !population.environment.fitness().depends_on_frequencies()
}

fn title(population: &Population) -> String {
    let is_diploid = population.environment.is_diploid();
    let (types, generations) = (
        count(population.names.len(), if is_diploid { "allele" } else { "type" }),
        count(population.generations, "generation"),
    );
    match population.dynamics {
        Dynamics::Discrete => format!("A population of {types}, over {generations}"),
        Dynamics::Continuous { span, .. } => {
            format!("A population of {types}, to time {}", readable(span.duration))
        }
        Dynamics::Drift(section) => {
            let process = section.process_name();
            let individuals = if is_diploid {
                format!("{} gene copies", section.size)
            } else {
                count(section.size, "individual")
            };
            format!("{individuals} of {types}, over {generations} of the {process} process")
        }
    }
}

fn frequencies<'a>(population: &Population, record: &'a Record, shown: Leaders) -> Listing<'a> {
    let header = [&[record::time_name(population).into()], &shown.names[..]].concat();
    let title =
        shown.title(if record.censuses.is_empty() { "Frequencies" } else { "Mean frequencies" });
    let listing = Listing::new(header, record.times.len(), move |index, cells| {
        let row = record.row(index);
        shown.write(row.frequencies, cells.number(row.time));
    });
    listing.titled(title)
}

/// Hardy and Weinberg's proportions. They do not hold for the mean of finite populations.
fn genotypes<'a>(population: &'a Population, record: &'a Record) -> Option<Listing<'a>> {
    let Form::Game(fitness) = &population.environment.form else { return None };
    let (names, alleles) = (&population.names, record.last().frequencies);
    (population.environment.is_diploid() && record.censuses.is_empty()).then(|| {
        let pairs: Vec<[usize; 2]> = pairs(names.len()).collect();
        Listing::new(["genotype", "fitness", "frequency"], pairs.len(), move |index, cells| {
            let [first, second] = pairs[index];
            let orders = if first == second { 1.0 } else { 2.0 };
            cells.text(format!("{}/{}", names.get(first), names.get(second)));
            cells
                .number(fitness.rows()[first][second])
                .number(orders * alleles[first] * alleles[second]);
        })
    })
}

fn outcome(census: &Census, shown: Leaders) -> Listing<'_> {
    let header = ["type", "mean", "2.5%", "median", "97.5%", "fixed in"];
    Listing::new(header, shown.types.len(), move |row, cells| {
        let own = shown.types[row];
        cells.text(&shown.names[row]).number(census.mean[own]);
        let cells =
            census.quantiles.iter().fold(cells, |cells, quantile| cells.number(quantile[own]));
        cells.integer(census.fixed[own]);
    })
}

fn summary(population: &Population, record: &Record) -> Vec<String> {
    let meaning = match population.dynamics {
        Dynamics::Drift(section) if is_particle_filter(population, &section) => {
            "the replicates' mean growth, which is unbiased for an infinite population's"
        }
        Dynamics::Drift(_) => "the replicates' mean product of mean fitnesses",
        _ if population.environment.data.is_some() => {
            "the population's growth, and the probability of the data"
        }
        _ => "the population's growth",
    };
    let mut sentences =
        vec![format!("Log evidence: {}, the log of {meaning}.", readable(record.log_evidence()))];
    if let Dynamics::Discrete = population.dynamics {
        let gained = record.information_gained[1..].iter().sum();
        sentences.push(format!(
            "Selection gained {} nats, summed over the generations.",
            readable(gained)
        ));
    }
    sentences
}
