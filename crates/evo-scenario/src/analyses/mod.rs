//! The `[analysis]` table of a population scenario: what to find out in place of the plain trajectory.

mod ancestry;
mod forgetting;
mod nested;
mod rate;

use evo_core::Mutation;
use evo_hmm::Evolution;
use evo_text::{Error, Locate, Result};
use serde::Deserialize;

use crate::measures::Measured;
use crate::population::{Dynamics, Population};
use crate::sections::{MutationSection, TypeNames};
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
    pub fn run<'a>(&self, population: Population<'a>) -> Result<Box<dyn Measured + 'a>> {
        let (subject, thinning) = (Subject::new(&population)?, Thinning::new(&population.setting));
        Ok(match self {
            Self::Ancestry {} => Box::new(ancestry::run(subject, thinning)?),
            Self::Forgetting(options) => Box::new(options.run(subject, thinning)?),
            Self::FitRate(options) => Box::new(options.run(subject)?),
            Self::Nested(options) => Box::new(options.run(subject, thinning)?),
        })
    }
}

/// The log evidence of a population scenario, with the mechanism that its analysis gives it.
pub fn log_evidence(population: &Population, analysis: Option<&Analysis>) -> Result<f64> {
    match analysis {
Some(Analysis::Nested(options)) => options.log_evidence(Subject::new(population)?),
Some(Analysis::FitRate(_)) => Err(population.setting.document.error("analysis.fit_rate",
"a rate fitted to this environment would win unfairly; fix the rate, or average over rates with \
             [analysis.nested] and `variation = 0`",
)),
_ if population.mutation.is_some() && matches!(population.dynamics, Dynamics::Discrete) => {
            let subject = Subject::new(population)?;
            subject.evolution(&subject.mutation()?).log_evidence().at(population.setting.document)
        }
        _ => population.log_evidence(),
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
        let needs =
            |what| population.setting.document.error("analysis", format!("it needs {what}"));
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

    fn blame<E: Into<Error>>(self, key: &'static str) -> impl Fn(E) -> Error {
        move |error| self.population.setting.document.error(key, error)
    }
}
