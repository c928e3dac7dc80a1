//! A population scenario, read and checked.

use evo_core::{Error as ModelError, Simplex};
use evo_selection::{Drift, FlowOptions, Founders, Process, Replicates};
use evo_table::Document;
use evo_text::{Locate, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::sections::{Environment, FitnessSection, MutationSection, TypeNames};
use crate::setting::Setting;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File<A> {
    types: Option<Vec<String>>,
    initial: Option<Vec<f64>>,
    #[serde(default)]
    time: Time,
    generations: Option<usize>,
    duration: Option<f64>,
    intervals: Option<usize>,
    tolerance: Option<f64>,
    steady_mutation: Option<f64>,
    fitness: FitnessSection,
    mutation: Option<MutationSection>,
    drift: Option<DriftSection>,
    analysis: Option<A>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Time {
    #[default]
    Discrete,
    Continuous,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DriftSection {
    size: usize,
    #[serde(default)]
    process: Process,
    replicates: Option<usize>,
    self_interaction: Option<bool>,
    #[serde(default)]
    pub start: Founders,
    #[serde(default)]
    pub stationary: bool,
}

impl DriftSection {
    pub fn drift(&self) -> Drift {
        let self_interaction = self.self_interaction.unwrap_or_default();
        Drift { size: self.size, process: self.process, self_interaction }
    }

    pub fn replicates(&self) -> usize {
        self.replicates.unwrap_or(Replicates::default().count)
    }
}

pub struct Population<'a> {
    pub setting: Setting<'a>,
    pub names: TypeNames,
    pub initial: Simplex,
    /// In continuous time, the number of intervals.
    pub generations: usize,
    pub environment: Environment,
    pub mutation: Option<MutationSection>,
    pub dynamics: Dynamics,
}

#[derive(Clone, Copy)]
pub enum Dynamics {
    Discrete,
    Continuous { span: FlowOptions, steady_mutation: Option<f64> },
    Drift(DriftSection),
}

impl<'a> Population<'a> {
    /// Also gives the table `[analysis]`.
    pub fn load<A: DeserializeOwned>(setting: &Setting<'a>) -> Result<(Self, Option<A>)> {
        let document = setting.document;
        let file: File<A> = document.parse()?;
        let dynamics = file.dynamics(document)?;
        let mutation = file.mutation;
        let (environment, generations) = if let Dynamics::Continuous { span, .. } = dynamics {
            let environment = file.fitness.build_rates(mutation.as_ref(), setting)?;
            (environment, span.intervals)
        } else {
            let environment = file.fitness.build(mutation.as_ref(), setting)?;
            let generations = environment.generations(file.generations, document)?;
            (environment, generations)
        };
        let types = environment.types;
        let weights = file.initial.unwrap_or_else(|| vec![1.0; types]);
        if weights.len() != types {
            let (found, key) = (weights.len(), environment.key);
            let problem = format!("its length is {found}, but `{key}` has {types} types");
            return Err(document.error("initial", problem));
        }
        let initial = Simplex::from_weights(weights).at(document.key("initial"))?;
        let names = TypeNames::new(file.types, environment.genome, types, document)?;
        let setting = setting.clone();
        Ok((
            Self { setting, names, initial, generations, environment, mutation, dynamics },
            file.analysis,
        ))
    }
}

impl<A> File<A> {
    /// How time passes, once no key is left that this would ignore.
    fn dynamics(&self, document: &Document) -> Result<Dynamics> {
        const MAX_INTERVALS: usize = 1_000_000_000;
        let is_continuous = self.time == Time::Continuous;
        let (flows, steps) = ("time = \"continuous\"", "discrete time");
        let meets_others = self.drift.is_some_and(|drift| drift.process != Process::WrightFisher);
        let sets_partners = self.drift.is_some_and(|drift| drift.self_interaction == Some(false));
        for (key, is_given, applies, need) in [
            (
                "generations",
                self.generations.is_some(),
                !is_continuous,
                "discrete time; give a `duration`",
            ),
            ("drift", self.drift.is_some(), !is_continuous, steps),
            ("duration", self.duration.is_some(), is_continuous, flows),
            ("intervals", self.intervals.is_some(), is_continuous, flows),
            ("tolerance", self.tolerance.is_some(), is_continuous, flows),
            ("steady_mutation", self.steady_mutation.is_some(), is_continuous, flows),
            (
                "steady_mutation",
                self.steady_mutation.is_some(),
                self.mutation.is_some(),
                "a [mutation]",
            ),
            (
                "drift.self_interaction",
                sets_partners,
                meets_others,
                "the process moran or imitation",
            ),
        ] {
            if is_given && !applies {
                return Err(document.error(key, format!("it needs {need}")));
            }
        }
        if !is_continuous {
            return Ok(self.drift.map_or(Dynamics::Discrete, Dynamics::Drift));
        }
        let missing = || document.error("duration", "it is missing; give the time to run for");
        let span = FlowOptions {
            duration: self.duration.ok_or_else(missing)?,
            intervals: self.intervals.unwrap_or(FlowOptions::default().intervals),
            tolerance: self.tolerance.unwrap_or(FlowOptions::default().tolerance),
        };
        ModelError::check_size("intervals", span.intervals, MAX_INTERVALS)
            .at(document.key("intervals"))?;
        Ok(Dynamics::Continuous { span, steady_mutation: self.steady_mutation })
    }
}
