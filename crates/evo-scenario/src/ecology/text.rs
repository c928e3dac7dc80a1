//! The result of an ecology scenario: for people, as CSV and as JSON.

use evo_analysis::{Describe, Parameter, parameter_table};
use evo_report::{Listing, Report};
use evo_text::{Monitor, Result, count, readable};
use serde_json::{Value, json};

use super::figures;
use super::run::{Record, Run};

pub fn warn(run: &Run, monitor: &Monitor) {
    let named = |species: &[usize]| {
        species.iter().map(|&index| &*run.names[index]).collect::<Vec<_>>().join(", ")
    };
    let end = &run.end;
    if !end.collapsed.is_empty() {
        monitor.note(format!(
            "the run ends in generation {}, as the niche of {} is shrinking onto tied resources, where utilization has no \
             maximum; freeze the width, or start elsewhere",
            run.last().generation,
            named(&end.collapsed)
        ));
    }
    if !end.extinct.is_empty() {
        monitor.note(format!("extinct at the end: {}", named(&end.extinct)));
    }
    if end.backtracks > 0 {
        monitor.note(format!(
            "in {} the step overshot, and was shortened",
            count(end.backtracks, "generation")
        ));
    }
    if end.missed_equilibria > 0 {
        monitor.note(format!(
            "in {} the abundances did not reach equilibrium",
            count(end.missed_equilibria, "generation")
        ));
    }
}

impl Describe for Run {
    fn report(&self) -> Result<Report<'_>> {
        let run = self;
        let mut report = Report::new("Competition for resources")
            .say(format!(
                "In {} the log utilization of the resources went from {} to {}.",
                count(run.last().generation, "generation"),
                readable(run.records[0].log_utilization),
                readable(run.last().log_utilization)
            ))
            .table(abundances(run))
            .table(species(run)?)
            .say(format!(
                "With these traits, no other abundances could raise it by more than {:.1e}.",
                run.end.certificate
            ));
        if !run.end.invasion_fitness.is_empty() {
            report = report.table(mutants(&run.end.invasion_fitness));
        }
        let labels = run.emissions(run.last()).parameters()?.into_iter().map(|line| line.label);
        let header: Vec<String> = ["generation", "species", "abundance"]
            .map(String::from)
            .into_iter()
            .chain(labels)
            .chain(["log utilization".into()])
            .collect();
        let report = report.csv_stream(
            move || header.clone(),
            move |records| {
                for record in &run.records {
                    let parameters = run.emissions(record).parameters()?;
                    for (index, name) in run.names.iter().enumerate() {
                        records.row(|row| {
                            row.integer(record.generation)
                                .text(name)
                                .number(record.mixture.weights()[index]);
                            parameters
                                .iter()
                                .fold(row, |row, line| row.number(line.values[index]))
                                .number(record.log_utilization);
                        })?;
                    }
                }
                Ok(())
            },
        );
        let report = report.figure(|| figures::niches(run)).figure(|| Ok(figures::course(run)));
        Ok(report.json_with(|| Ok(json(run))))
    }
}

fn abundances(run: &Run) -> Listing<'_> {
    let header = [&["generation".into()], &run.names[..], &["log utilization".into()]].concat();
    Listing::new(header, run.records.len(), move |index, row| {
        let record = &run.records[index];
        let shares = record.mixture.weights().iter();
        shares
            .fold(row.integer(record.generation), |row, &share| row.percent(share))
            .number(record.log_utilization);
    })
}

pub fn species(run: &Run) -> Result<Listing<'static>> {
    let own = [
        Parameter::share("abundance", run.last().mixture.weights().to_vec()),
        Parameter::new("fitness", run.end.fitness.clone()),
    ];
    let mut listing =
        parameter_table("species", own.into_iter().chain(run.emissions(run.last()).parameters()?));
    listing.header[1..].clone_from_slice(&run.names);
    Ok(listing.titled("The species at the end"))
}

fn mutants(fitness: &[f64]) -> Listing<'_> {
    let listing = Listing::new(
        ["mutant", "invasion fitness", "can invade"],
        fitness.len(),
        move |index, row| {
            row.integer(index).number(fitness[index]).text(if fitness[index] > 1.0 + 1e-12 {
                "yes"
            } else {
                "no"
            });
        },
    );
    listing.titled("Rare mutants at the end")
}

fn json(run: &Run) -> Value {
    let each = |value: &dyn Fn(&Record) -> Value| run.records.iter().map(value).collect::<Value>();
    json!({
        "species": run.names,
        "generations": each(&|record| json!(record.generation)),
        "abundances": each(&|record| json!(record.mixture.weights())),
        "log_utilization": each(&|record| json!(record.log_utilization)),
        "emissions": each(&|record| json!(run.emissions(record))),
        "end": run.end,
    })
}
