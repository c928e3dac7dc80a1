//! Reads an ecology scenario, runs it, and keeps what happened.

use std::path::PathBuf;

use evo_analysis::{Emissions, Variables};
use evo_core::{Error as ModelError, Likelihood, Observations, Simplex};
use evo_ecology::{AbundanceChange, Community, Dynamics, Frozen, Mixture, Product, TraitChange};
use evo_fit::Parameters;
use evo_text::{Locate, Result};
use serde::Deserialize;

use crate::measures::{Measure, Measured};
use crate::sections::{DEFAULT_RATE, InlineRows, observations, table_of};
use crate::setting::Setting;
use crate::thinning::Thinning;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    generations: usize,
    species: Option<Vec<String>>,
    initial: Option<Vec<f64>>,
    #[serde(default)]
    abundances: AbundanceChange,
    #[serde(default)]
    traits: Traits,
    rate: Option<f64>,
    #[serde(default)]
    freeze: Vec<String>,
    emissions: Emissions,
    mutants: Option<Emissions>,
    data: Option<PathBuf>,
    rows: Option<InlineRows>,
    weights: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Traits {
    Fixed,
    #[default]
    Gradient,
    Optimum,
}

pub struct Run {
    pub names: Vec<String>,
    pub variables: Variables,
    pub resources: Observations,
    pub records: Vec<Record>,
    pub end: End,
}

/// The community after a generation.
pub struct Record {
    pub generation: usize,
    pub mixture: Mixture<Product>,
    pub log_utilization: f64,
}

#[derive(Default, serde::Serialize)]
pub struct End {
    pub fitness: Vec<f64>,
    pub certificate: f64,
    pub extinct: Vec<usize>,
    pub collapsed: Vec<usize>,
    pub backtracks: usize,
    pub missed_equilibria: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub invasion_fitness: Vec<f64>,
}

impl Scenario {
    fn mixture(&self, setting: &Setting) -> Result<Mixture<Product>> {
        let abundances = self.initial.clone().unwrap_or_else(|| vec![1.0; self.emissions.types()]);
        setting.at(
            "initial",
            Simplex::from_weights(abundances)
                .and_then(|shares| Mixture::new(shares, self.emissions.family.clone())),
        )
    }

    fn dynamics(&self, mixture: &Mixture<Product>, setting: &Setting) -> Result<Dynamics> {
        setting.refuse(
            "rate",
            self.rate.is_some() && self.traits != Traits::Gradient,
            "only `traits = \"gradient\"` has a rate",
        )?;
        setting.at("rate", ModelError::check_positive("the rate", self.rate.as_slice()))?;
        let traits = match self.traits {
            Traits::Fixed => TraitChange::Fixed,
            Traits::Gradient => TraitChange::Gradient { rate: self.rate.unwrap_or(DEFAULT_RATE) },
            Traits::Optimum => TraitChange::Optimum,
        };
        let frozen = Frozen::new(&self.freeze);
        setting.at("freeze", frozen.check(mixture))?;
        Ok(Dynamics { abundances: self.abundances, traits, frozen })
    }

    fn names(&self, setting: &Setting) -> Result<Vec<String>> {
        let species = self.emissions.types();
        let names = self
            .species
            .clone()
            .unwrap_or_else(|| (0..species).map(|index| format!("species {index}")).collect());
        setting
            .at("species", ModelError::check_shape("the number of names", species, names.len()))?;
        Ok(names)
    }

    fn check_mutants(&self, resources: &Observations, setting: &Setting) -> Result<()> {
        let Some(mutants) = &self.mutants else { return Ok(()) };
        let columns = |emissions: &Emissions| -> Vec<_> {
            emissions
                .variables
                .iter()
                .map(|column| (column.name.clone(), column.symbols.clone()))
                .collect()
        };
        if columns(mutants) != columns(&self.emissions) {
            return Err(setting.document.error(
                "mutants",
                "must have the columns and symbols of `emissions`, in the same order",
            ));
        }
        setting.at("mutants", mutants.family.check(resources))
    }
}

impl Run {
    pub fn of(setting: &Setting) -> Result<Self> {
        let scenario: Scenario = setting.document.parse_toml()?;
        let (names, mixture) = (scenario.names(setting)?, scenario.mixture(setting)?);
        let (dynamics, generations) = (scenario.dynamics(&mixture, setting)?, scenario.generations);
        // A kept species also holds the factors of its covariance.
        let thinning = Thinning::of_traits(
            generations,
            10 * mixture.coordinates(&Frozen::default())?.values.len(),
            setting,
        )?;
        let source = (scenario.data.as_deref(), scenario.rows.as_ref());
        let table =
            table_of("", source, &scenario.emissions, &[scenario.weights.as_deref()], setting)?;
        let resources = observations(&table, &scenario.emissions, scenario.weights.as_deref())?;
        scenario.check_mutants(&resources, setting)?;
        let variables = scenario.emissions.variables;
        let mut community = Community::new(mixture, &resources)
            .map_err(|error| variables.explain(error, &table))?;
        let (mut records, mut end) = (vec![Record::of(0, &community)], End::default());
        let (task, name) = (setting.monitor.task("Simulating"), setting.document.name());
        for generation in 1..=generations {
            task.reach(generation, generations, "")?;
            let step = community
                .step(&dynamics)
                .within(format_args!("{name}, generation {generation}"))?;
            end.backtracks += usize::from(step.backtracked);
            end.missed_equilibria += usize::from(!step.equilibrated);
            end.collapsed = step.collapsed;
            if thinning.keeps(generation, generations) || !end.collapsed.is_empty() {
                records.push(Record::of(generation, &community));
            }
            if !end.collapsed.is_empty() {
                break;
            }
        }
        if let Some(mutants) = &scenario.mutants {
            end.invasion_fitness = community.invasion_fitness(&mutants.family)?;
        }
        let end = End {
            fitness: community.fitness()?,
            certificate: community.certificate()?,
            extinct: community.extinct(),
            ..end
        };
        let run = Self { names, variables, resources, records, end };
        super::text::warn(&run, &setting.monitor);
        Ok(run)
    }

    pub fn last(&self) -> &Record {
        &self.records[self.records.len() - 1]
    }

    pub fn emissions(&self, record: &Record) -> Emissions {
        Emissions::new(&self.variables, record.mixture.family())
    }
}

impl Record {
    fn of(generation: usize, community: &Community<Product>) -> Self {
        Self {
            generation,
            mixture: community.mixture().clone(),
            log_utilization: community.log_utilization(),
        }
    }
}

impl Measured for Run {
    fn measures(&self) -> Vec<Measure> {
        vec![
            Measure::shares("abundance", &self.names, self.last().mixture.weights()),
            Measure::single("log_utilization", self.last().log_utilization),
        ]
    }
}
