//! What a finite population does in the long run, computed and not simulated.

use evo_report::{Listing, Report};
use evo_selection::{FinitePopulation, Fixation, Simplex};
use evo_text::{Result, readable};
use serde::Serialize;

use super::scenario::{Dynamics, Population};
use crate::sections::{Form, TypeNames};

/// The most [`evo_selection::Drift::fixation_work`] that is spent on a game's fixation probabilities.
const MAX_WORK: f64 = 3e7;

/// Under constant fitness they are an extra, given only for a few types and while they are quick.
const MAX_CONSTANT_TYPES: usize = 4;
const MAX_CONSTANT_WORK: f64 = 6e6;

#[derive(Serialize)]
pub struct Fates {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixation: Vec<Invasion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rare_mutation: Option<Simplex>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stationary: Option<LongRun>,
}

/// The fate of one mutant. Times are in generations.
#[derive(Serialize)]
struct Invasion {
    mutant: String,
    resident: String,
    probability: f64,
    log_probability: f64,
    fixation_time: f64,
    log_fixation_time: f64,
    absorption_time: f64,
    exact: bool,
}

#[derive(Serialize)]
pub struct LongRun {
    mean: Simplex,
    counts: Vec<Vec<u32>>,
    probabilities: Simplex,
}

impl Fates {
    /// Nothing without drift.
    pub fn of(population: &Population, stationary: Option<LongRun>) -> Result<Option<Self>> {
        let Dynamics::Drift(section) = population.dynamics else { return Ok(None) };
        let mut fates = Self { fixation: Vec::new(), rare_mutation: None, stationary };
        let types = population.names.len();
        let work = section.drift().fixation_work(types);
        match population.environment.form {
            Form::Game(_) if work > MAX_WORK => {
                population.setting.monitor.note(
                    "fixation is left out, as it takes long for so many types and individuals",
                );
            }
            Form::Constant(_) if types > MAX_CONSTANT_TYPES || work > MAX_CONSTANT_WORK => {}
            Form::Series(_) => {}
            Form::Game(_) | Form::Constant(_) => {
                let mutation = population.build_mutation()?;
                fates.pair_up(&population.finite(&section, mutation.as_deref())?, population);
            }
        }
        Ok(Some(fates))
    }

    fn pair_up(&mut self, finite: &FinitePopulation, population: &Population) {
        let names = &population.names;
        let table = match finite.fixations() {
            Ok(table) => table,
            Err(error) => {
                return population.setting.monitor.note(format!("fixation is left out: {error}"));
            }
        };
        for (resident, row) in names.iter().zip(&table) {
            let invasion = |(mutant, fate): (String, &Option<Fixation>)| {
                fate.map(|fate| Invasion::new(&mutant, &resident, fate))
            };
            self.fixation.extend(names.iter().zip(row).filter_map(invasion));
        }
        match finite.rare_mutation_from(&table) {
            Ok(logs) => self.rare_mutation = Some(logs.to_simplex()),
            Err(error) => population
                .setting
                .monitor
                .note(format!("the limit of rare mutation is left out: {error}")),
        }
    }

    pub fn describe<'a>(&'a self, names: &'a TypeNames, mut report: Report<'a>) -> Report<'a> {
        if let Some(first) = self.fixation.first() {
            let header = ["mutant", "resident", "probability", "generations, if it does"];
            let listing = Listing::new(header, self.fixation.len(), |index, cells| {
                let fate = &self.fixation[index];
                cells.text(&fate.mutant).text(&fate.resident);
                for log in [fate.log_probability, fate.log_fixation_time] {
                    if log.is_finite() && log.abs() > 700.0 {
                        cells.text(format!("exp({})", readable(log)));
                    } else {
                        cells.number(log.exp());
                    }
                }
            });
            let method =
                if first.exact { "exact" } else { "by diffusion, which needs weak selection" };
            report = report.table(listing.titled(format!("Fixation of one mutant ({method})")));
        }
        let mean = self.stationary.as_ref().map(|long_run| &long_run.mean);
        let columns =
            [("if mutation is rare", self.rare_mutation.as_ref()), ("at this mutation", mean)];
        let (titles, columns): (Vec<&str>, Vec<&Simplex>) =
            columns.into_iter().filter_map(|(title, shares)| Some((title, shares?))).unzip();
        if columns.is_empty() {
            return report;
        }
        let listing =
            Listing::new(["type"].into_iter().chain(titles), names.len(), move |own, cells| {
                columns
                    .iter()
                    .fold(cells.text(names.get(own)), |cells, shares| cells.number(shares[own]));
            });
        report.table(listing.titled("Mean frequencies in the long run"))
    }
}

impl Invasion {
    fn new(mutant: &str, resident: &str, fate: Fixation) -> Self {
        Self {
            mutant: mutant.into(),
            resident: resident.into(),
            probability: fate.probability(),
            log_probability: fate.log_probability,
            fixation_time: fate.log_fixation_time.exp(),
            log_fixation_time: fate.log_fixation_time,
            absorption_time: fate.log_absorption_time.exp(),
            exact: fate.exact,
        }
    }
}

impl LongRun {
    /// Nothing unless the scenario asks for it.
    pub fn of(population: &Population) -> Result<Option<Self>> {
        let section = match population.dynamics {
            Dynamics::Drift(section) if section.stationary => section,
            _ => return Ok(None),
        };
        let mutation = population.build_mutation()?;
        let solved = population.finite(&section, mutation.as_deref())?.stationary();
        let stationary = solved.map_err(population.blame("drift.stationary"))?;
        Ok(Some(Self {
            mean: stationary.mean()?,
            counts: stationary.compositions().map(<[u32]>::to_vec).collect(),
            probabilities: stationary.log_probabilities().to_simplex(),
        }))
    }
}
