//! The `[analysis]` table of a population scenario: what to find out in place of the plain trajectory.

mod ancestry;
mod forgetting;
mod nested;
mod rate;

use anyhow::{Context, Result};
use evo_core::Mutation;
use evo_hmm::Evolution;
use serde::Deserialize;

use super::MutationSection;

use crate::population::{Dynamics, Population, TypeNames};
use crate::session::Session;
use crate::simulate::SimulateArgs;
use crate::thinning::Thinning;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Analysis {
    Ancestry {},
    Forgetting(forgetting::Options),
    FitRate(rate::Options),
    Nested(nested::Options),
}

impl Analysis {
    pub fn run(
        &self,
        population: &Population,
        args: &SimulateArgs,
        session: &Session,
    ) -> Result<()> {
        let (subject, thinning) = (Subject::new(population)?, Thinning::new(args.every));
        match self {
            Self::Ancestry {} => ancestry::run(subject, thinning, session),
            Self::Forgetting(options) => options.run(subject, thinning, session),
            Self::FitRate(options) => options.run(subject, session),
            Self::Nested(options) => options.run(subject, thinning, session),
        }
    }
}

/// The log evidence of a population scenario, with the mechanism that its analysis gives it.
pub fn log_evidence(population: &Population, session: &Session) -> Result<f64> {
    match &population.analysis {
        Some(Analysis::Nested(options)) => options.log_evidence(Subject::new(population)?, session),
        Some(Analysis::FitRate(_)) => Err(population.document.error(
            "analysis.fit_rate",
            "a rate fitted to this environment would win unfairly; fix the rate, or average over rates with \
             [analysis.nested] and `variation = 0`",
        )),
        _ if population.mutation.is_some() && matches!(population.dynamics, Dynamics::Discrete) => {
            let subject = Subject::new(population)?;
            subject.evolution(&subject.mutation()?).log_evidence().with_context(|| population.document.name())
        }
        _ => population.log_evidence(session),
    }
}

/// An endless population that mutates, in discrete time.
#[derive(Clone, Copy)]
struct Subject<'a> {
    population: &'a Population<'a>,
    section: &'a MutationSection,
}

impl<'a> Subject<'a> {
    fn new(population: &'a Population<'a>) -> Result<Self> {
        let needs = |what| population.document.error("analysis", format!("it needs {what}"));
        match (population.dynamics, &population.mutation) {
            (Dynamics::Discrete, Some(section)) => Ok(Self { population, section }),
            (Dynamics::Discrete, None) => Err(needs("a [mutation]")),
            _ => Err(needs("discrete time and no [drift]")),
        }
    }

    fn names(self) -> &'a TypeNames {
        &self.population.names
    }

    fn mutation(self) -> Result<Box<dyn Mutation>> {
        self.section.build(self.names().len()).map_err(self.blame("mutation"))
    }

    fn family(self) -> Result<impl Fn(f64) -> evo_core::Result<Box<dyn Mutation>> + Sync> {
        self.section.family(self.names().len()).map_err(self.blame("mutation"))
    }

    fn evolution(self, mutation: &'a dyn Mutation) -> Evolution<'a> {
        let Population { initial, environment, generations, .. } = self.population;
        Evolution {
            initial,
            fitness: environment.fitness(),
            mutation,
            order: self.section.order,
            generations: *generations,
        }
    }

    fn blame<E: std::fmt::Display>(self, key: &'static str) -> impl Fn(E) -> anyhow::Error {
        move |error| self.population.document.error(key, error)
    }
}
