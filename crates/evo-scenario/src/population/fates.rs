//! What a finite population does in the long run, computed and not simulated.

use evo_report::{Listing, Report, Row};
use evo_selection::{Fixation, Simplex, Stationary};
use evo_text::{Result, readable};
use serde::Serialize;

use super::scenario::{Dynamics, Population};
use crate::charts::invasions::Invasion;
use crate::measures::Measure;
use crate::sections::{Form, TypeNames};

/// The most [`evo_selection::Drift::fixation_work`] that is spent on a game's fixation probabilities.
pub const MAX_FIXATION_WORK: f64 = 3e7;

/// Under constant fitness they are an extra, given only for a few types and while they are quick.
const MAX_CONSTANT_TYPES: usize = 4;
const MAX_CONSTANT_WORK: f64 = 6e6;

#[derive(Default, Serialize)]
pub struct Fates {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixation: Vec<Mutant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rare_mutation: Option<Simplex>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stationary: Option<LongRun>,
    #[serde(skip)]
    pub invasions: Vec<Invasion>,
}

#[derive(Serialize)]
struct Mutant {
    mutant: String,
    resident: String,
    #[serde(flatten)]
    fate: Fate,
}

/// The fate of one mutant. Times are in generations.
#[derive(Serialize)]
pub struct Fate {
    pub probability: f64,
    log_probability: f64,
    fixation_time: f64,
    log_fixation_time: f64,
    absorption_time: f64,
    exact: bool,
}

#[derive(Serialize)]
pub struct LongRun {
    pub mean: Simplex,
    pub counts: Vec<Vec<u32>>,
    pub probabilities: Simplex,
}

/// The stationary distribution of a population with drift.
pub fn stationary(population: &Population) -> Result<Stationary> {
    let mutation = population.build_mutation()?;
    population
        .finite(mutation.as_deref())?
        .stationary()
        .map_err(population.blame("drift.stationary"))
}

impl Fates {
    /// Nothing without drift.
    pub fn of(population: &Population) -> Result<Option<Self>> {
        let Dynamics::Drift(section) = population.dynamics else { return Ok(None) };
        let mutation = population.build_mutation()?;
        population.finite(mutation.as_deref())?;
        let stationary =
            section.stationary.then(|| LongRun::of(&stationary(population)?)).transpose()?;
        let types = population.names.len();
        let is_wanted = match population.environment.form {
            Form::Constant(_) => {
                types <= MAX_CONSTANT_TYPES
                    && section.drift().fixation_work(types) <= MAX_CONSTANT_WORK
            }
            Form::Series(_) => false,
            Form::Game(_) | Form::Group(_) => true,
        };
        let note =
            |error: &_| population.setting.monitor.note(format!("fixation is left out: {error}"));
        let paired = is_wanted.then(|| Self::paired(population).inspect_err(note).ok());
        Ok(Some(Self { stationary, ..paired.flatten().unwrap_or_default() }))
    }

    /// Only what follows from the fates of single mutants.
    pub fn paired(population: &Population) -> Result<Self> {
        let (names, drift) = (&population.names, population.drift_section()?.drift());
        let readings = match &population.environment.form {
            Form::Group(game) => game.groups().len() * game.types(),
            _ => 0,
        };
        // A step of the walk takes about as long as this many payoffs of a group.
        const READINGS_IN_A_STEP: f64 = 30.0;
        if drift.fixation_work(names.len()) * (1.0 + readings as f64 / READINGS_IN_A_STEP)
            > MAX_FIXATION_WORK
        {
            return Err("it takes long for so many types and individuals".into());
        }
        let mutation = population.build_mutation()?;
        let finite = population.finite(mutation.as_deref())?;
        let (table, mut fates) = (finite.fixations()?, Self::default());
        for (from, row) in table.iter().enumerate() {
            for (to, fate) in row.iter().enumerate().filter_map(|(to, fate)| Some((to, (*fate)?))) {
                fates.fixation.push(Mutant {
                    mutant: names.get(to),
                    resident: names.get(from),
                    fate: fate.into(),
                });
                fates.invasions.push(Invasion {
                    from,
                    to,
                    advantage: fate.probability() * drift.size as f64,
                });
            }
        }
        let note = |error: &_| {
            population
                .setting
                .monitor
                .note(format!("the limit of rare mutation is left out: {error}"))
        };
        fates.rare_mutation =
            finite.rare_mutation_from(&table).inspect_err(note).ok().map(|logs| logs.to_simplex());
        Ok(fates)
    }

    pub fn measure(&self) -> Measure {
        let names = self.fixation.iter().map(|of| format!("{} in {}", of.mutant, of.resident));
        Measure::shares(
            "fixation",
            names,
            &Vec::from_iter(self.fixation.iter().map(|of| of.fate.probability)),
        )
    }

    pub fn describe<'a>(&'a self, names: &'a TypeNames, mut report: Report<'a>) -> Report<'a> {
        if let Some(first) = self.fixation.first() {
            let header = ["mutant", "resident"].into_iter().chain(Fate::HEADER);
            let listing = Listing::new(header, self.fixation.len(), |index, cells| {
                let of = &self.fixation[index];
                of.fate.write(cells.text(&of.mutant).text(&of.resident));
            });
            report = report.table(listing.titled(first.fate.title()));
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

impl From<Fixation> for Fate {
    fn from(fate: Fixation) -> Self {
        Self {
            probability: fate.probability(),
            log_probability: fate.log_probability,
            fixation_time: fate.log_fixation_time.exp(),
            log_fixation_time: fate.log_fixation_time,
            absorption_time: fate.log_absorption_time.exp(),
            exact: fate.exact,
        }
    }
}

impl Fate {
    pub const HEADER: [&str; 2] = ["probability", "generations, if it does"];

    pub fn write(&self, cells: &mut Row) {
        for log in [self.log_probability, self.log_fixation_time] {
            if log.is_finite() && log.abs() > 700.0 {
                cells.text(format!("exp({})", readable(log)));
            } else {
                cells.number(log.exp());
            }
        }
    }

    pub fn title(&self) -> String {
        let method = if self.exact { "exact" } else { "by diffusion, which needs weak selection" };
        format!("Fixation of one mutant ({method})")
    }
}

impl LongRun {
    pub fn of(stationary: &Stationary) -> Result<Self> {
        Ok(Self {
            mean: stationary.mean()?,
            counts: stationary.compositions().map(<[u32]>::to_vec).collect(),
            probabilities: stationary.log_probabilities().to_simplex(),
        })
    }
}
