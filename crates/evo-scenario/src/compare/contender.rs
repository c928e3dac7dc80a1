//! A scenario in a ranking, and whether it may be set beside the others.

use evo_analysis::Variables;
use evo_core::{Error as ModelError, Observations};
use evo_table::Document;
use evo_text::{ErrorKind, Result, count, ensure};

use crate::analyses::Analysis;
use crate::gaussian::GaussianScenario;
use crate::population::{Dynamics, Population};
use crate::sections::{Data, same_data};
use crate::setting::Setting;
use crate::{analyses, multilevel};

pub struct Contender<'a> {
    document: &'a Document,
    scenario: Scenario<'a>,
}

enum Scenario<'a> {
    Population(Box<Population<'a>>, Option<Analysis>),
    Multilevel(Box<multilevel::Scenario<'a>>),
    Gaussian(Box<GaussianScenario>, (Variables, Observations)),
}

/// Refuses environments that differ. Says whether growth is evidence: all have the same data, or the same fitness.
pub fn share_evidence(contenders: &[Contender]) -> Result<bool> {
    let first = &contenders[0];
    let differ = |a: &Contender, b: &Contender| {
        format!("the environments of {} and {} differ", a.document.name(), b.document.name())
    };
    let mut with_data =
        contenders.iter().filter_map(|contender| Some((contender, contender.data()?)));
    if let Some((first, data)) = with_data.next() {
        for (other, other_data) in with_data {
            ensure!(
                same_data(data, other_data),
                Unsuitable,
                "{}: their data are not the same rows of the same columns",
                differ(first, other)
            );
        }
    }
    for other in contenders {
        let (length, other_length) = (first.length(), other.length());
        ensure!(
            length == other_length,
            Unsuitable,
            "{}: one lasts {length}, and the other {other_length}",
            differ(first, other)
        );
    }
    Ok(contenders.iter().all(|contender| contender.data().is_some())
        || contenders.iter().all(|contender| contender.has_same_fitness(first)))
}

impl<'a> Contender<'a> {
    pub fn load(setting: &Setting<'a>) -> Result<Self> {
        let document = setting.document;
        let scenario = match document.kind() {
            "population" => {
                let (population, analysis) = Population::load(setting)?;
                Scenario::Population(population.into(), analysis)
            }
            "multilevel" => Scenario::Multilevel(multilevel::Scenario::load(setting)?.into()),
            "gaussian" => {
                let scenario = GaussianScenario::load(setting)?;
                let data = scenario.data()?;
                Scenario::Gaussian(scenario.into(), data)
            }
            other => {
                let problem = format!(
                    "`{other}` has no evidence to rank; the kinds that do are population, multilevel and gaussian"
                );
                return Err(document.error("kind", problem));
            }
        };
        Ok(Self { document, scenario })
    }

    /// It is `-inf` for a population that dies out.
    pub fn log_evidence(&self) -> Result<f64> {
        let found = match &self.scenario {
            Scenario::Population(population, analysis) => {
                if let Dynamics::Drift(_) = population.dynamics {
                    population.setting.monitor.note(format!(
                        "{} has drift, so its evidence is an estimate",
                        self.document.name()
                    ));
                }
                analyses::log_evidence(population, analysis.as_ref())
            }
            Scenario::Multilevel(scenario) => scenario.log_evidence(),
            Scenario::Gaussian(scenario, _) => scenario.log_evidence(),
        };
        found.or_else(|error| match error.kind() {
            ErrorKind::Model(ModelError::Extinction { .. }) => Ok(f64::NEG_INFINITY),
            _ => Err(error),
        })
    }

    /// What its fitness is a likelihood of.
    fn data(&self) -> Option<(&Variables, &Observations)> {
        fn parts(data: &Data) -> (&Variables, &Observations) {
            (&data.emissions.variables, &data.observations)
        }
        match &self.scenario {
            Scenario::Population(population, _) => population.environment.data.as_ref().map(parts),
            Scenario::Multilevel(scenario) => scenario.data().map(parts),
            Scenario::Gaussian(_, (variables, observations)) => Some((variables, observations)),
        }
    }

    fn length(&self) -> String {
        let generations = match &self.scenario {
            Scenario::Population(population, _) => match population.dynamics {
                Dynamics::Continuous { span, .. } => return format!("a time of {}", span.duration),
                _ => population.generations,
            },
            Scenario::Multilevel(scenario) => scenario.generations,
            Scenario::Gaussian(scenario, _) => scenario.generations(),
        };
        count(generations, "generation")
    }

    fn has_same_fitness(&self, other: &Self) -> bool {
        match (&self.scenario, &other.scenario) {
            (Scenario::Population(a, _), Scenario::Population(b, _)) => {
                a.environment.form == b.environment.form
            }
            (Scenario::Multilevel(a), Scenario::Multilevel(b)) => a.has_same_fitness(b),
            _ => false,
        }
    }
}
