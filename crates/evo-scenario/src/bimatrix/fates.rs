//! What two finite populations do in the long run, computed and not simulated.

use evo_report::{Listing, Report};
use evo_selection::{PairFixation, Simplex};
use evo_text::Result;
use itertools::Itertools;
use serde::Serialize;

use super::scenario::Scenario;
use crate::charts::invasions::Invasion;
use crate::measures::Measure;
use crate::population::{Fate, LongRun, MAX_FIXATION_WORK};

#[derive(Default, Serialize)]
pub struct Fates {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixation: Vec<Mutant>,
    /// For each pair of types, by the first population's and then the second's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rare_mutation: Option<Simplex>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stationary: Option<[LongRun; 2]>,
    #[serde(skip)]
    pub invasions: Vec<Invasion>,
}

#[derive(Serialize)]
struct Mutant {
    population: String,
    mutant: String,
    residents: [String; 2],
    #[serde(flatten)]
    fate: Fate,
}

/// The name of each pair of types.
pub fn states(scenario: &Scenario) -> Vec<String> {
    scenario.types[0]
        .iter()
        .cartesian_product(&scenario.types[1])
        .map(|(a, b)| format!("{a}, {b}"))
        .collect()
}

pub fn stationary(scenario: &Scenario) -> Result<[LongRun; 2]> {
    let [first, second] =
        scenario.setting.at("drift.stationary", scenario.finite()?.stationary())?;
    Ok([LongRun::of(&first)?, LongRun::of(&second)?])
}

impl Fates {
    /// Nothing without drift.
    pub fn of(scenario: &Scenario) -> Result<Self> {
        let Some(drift) = scenario.drift else { return Ok(Self::default()) };
        let stationary = drift.stationary.then(|| stationary(scenario)).transpose()?;
        let note =
            |error: &_| scenario.setting.monitor.note(format!("fixation is left out: {error}"));
        Ok(Self { stationary, ..Self::paired(scenario).inspect_err(note).unwrap_or_default() })
    }

    /// Only what follows from the fates of single mutants.
    pub fn paired(scenario: &Scenario) -> Result<Self> {
        let finite = scenario.finite()?;
        if finite.fixation_work() > MAX_FIXATION_WORK {
            return Err("it takes long for so many types and individuals".into());
        }
        let fixations = finite.fixations()?;
        let sizes = scenario.drift.map_or([0; 2], |drift| drift.size.each());
        let state = |[first, second]: [usize; 2]| first * scenario.types[1].len() + second;
        let invasion = |of: &PairFixation| Invasion {
            from: state(of.residents),
            to: state(of.outcome()),
            advantage: of.fate.probability() * sizes[of.population] as f64,
        };
        let mutant = |of: &PairFixation| Mutant {
            population: scenario.names[of.population].clone(),
            mutant: scenario.types[of.population][of.mutant].clone(),
            residents: [0, 1].map(|own| scenario.types[own][of.residents[own]].clone()),
            fate: of.fate.into(),
        };
        let note = |error: &_| {
            scenario
                .setting
                .monitor
                .note(format!("the limit of rare mutation is left out: {error}"))
        };
        Ok(Self {
            fixation: fixations.iter().map(mutant).collect(),
            rare_mutation: finite
                .rare_mutation(&fixations)
                .inspect_err(note)
                .ok()
                .map(|logs| logs.to_simplex()),
            stationary: None,
            invasions: fixations.iter().map(invasion).collect(),
        })
    }

    pub fn measure(&self) -> Measure {
        let name =
            |of: &Mutant| format!("{}_{} in {}", of.population, of.mutant, of.residents.join(", "));
        let probabilities: Vec<f64> = self.fixation.iter().map(|of| of.fate.probability).collect();
        Measure::shares("fixation", self.fixation.iter().map(name), &probabilities)
    }

    pub fn describe<'a>(&'a self, scenario: &'a Scenario, mut report: Report<'a>) -> Report<'a> {
        let names = || scenario.names.iter().map(String::as_str);
        if let Some(first) = self.fixation.first() {
            let header = names().chain(["mutant in", "of type"]).chain(Fate::HEADER);
            let listing = Listing::new(header, self.fixation.len(), |index, cells| {
                let of = &self.fixation[index];
                of.fate.write(
                    cells
                        .text(&of.residents[0])
                        .text(&of.residents[1])
                        .text(&of.population)
                        .text(&of.mutant),
                );
            });
            report = report.table(listing.titled(first.fate.title()));
        }
        if let Some(shares) = &self.rare_mutation {
            let [firsts, seconds] = &scenario.types;
            let listing =
                Listing::new(names().chain(["share of time"]), shares.len(), |state, cells| {
                    cells
                        .text(&firsts[state / seconds.len()])
                        .text(&seconds[state % seconds.len()])
                        .number(shares[state]);
                });
            report = report.table(listing.titled("The long run, if mutation is rare"));
        }
        if let Some([first, second]) = &self.stationary {
            let rows: Vec<_> =
                scenario.all_types().zip(first.mean.iter().chain(second.mean.iter())).collect();
            let listing =
                Listing::new(["type", "at this mutation"], rows.len(), move |index, cells| {
                    cells.text(&rows[index].0).number(*rows[index].1);
                });
            report = report.table(listing.titled("Mean frequencies in the long run"));
        }
        report
    }
}
