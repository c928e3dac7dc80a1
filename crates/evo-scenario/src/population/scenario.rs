//! A population scenario, read and checked.

use evo_core::Simplex;
use evo_selection::{FlowOptions, Process};
use evo_table::Document;
use evo_text::{Locate, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::sections::{
    Clock, DriftSection, Environment, FitnessSection, MutationSection, Time, TypeNames, check_needs,
};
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
        let file: File<A> = document.parse_toml()?;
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
        if let Some(drift) = file.drift.filter(|_| environment.is_diploid()) {
            let mates = drift.process == Process::WrightFisher;
            setting.refuse("drift.process", !mates, "diploids drift only by wright-fisher")?;
        }
        let types = environment.types;
        let weights = file.initial.unwrap_or_else(|| vec![1.0; types]);
        if weights.len() != types {
            let (found, key) = (weights.len(), environment.key);
            let problem = format!("its length is {found}, but `{key}` has {types} types");
            return Err(document.error("initial", problem));
        }
        let initial = Simplex::from_weights(weights).at(document.key("initial"))?;
        let names = TypeNames::new(
            file.types.or(environment.type_names()),
            environment.genome,
            types,
            document,
        )?;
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
        let Self {
            time, generations, duration, intervals, tolerance, steady_mutation, drift, ..
        } = *self;
        let clock =
            Clock { time, generations, duration, intervals, tolerance, has_drift: drift.is_some() };
        let span = clock.span(document)?;
        let meets_others = drift.is_some_and(|drift| drift.process != Process::WrightFisher);
        let sets_partners = drift.is_some_and(|drift| drift.self_interaction == Some(false));
        check_needs(
            document,
            &[
                ("steady_mutation", steady_mutation.is_some(), span.is_some(), Clock::CONTINUOUS),
                (
                    "steady_mutation",
                    steady_mutation.is_some(),
                    self.mutation.is_some(),
                    "a [mutation]",
                ),
                (
                    "drift.self_interaction",
                    sets_partners,
                    meets_others,
                    "the process moran or imitation",
                ),
            ],
        )?;
        Ok(match span {
            Some(span) => Dynamics::Continuous { span, steady_mutation },
            None => drift.map_or(Dynamics::Discrete, Dynamics::Drift),
        })
    }
}
