//! Runs an adaptation scenario by its method, and keeps what happened.

use evo_adapt::nalgebra::DMatrix;
use evo_adapt::random::{Random, stream};
use evo_adapt::{Adaptation, Cloud, Cma, CmaOptions, CmaStop, Landscape, Response, Variation};
use evo_text::{Locate, Result, count};

use super::fitness::{Fitness, Start};
use super::scenario::{Method, Scenario};
use crate::measures::{Measure, Measured};
use crate::setting::Setting;
use crate::thinning::Thinning;

const DEFAULT_MUTANTS: usize = 1000;

/// The widths, relative to G's, at which the first cloud is selected again.
const SHRINKING: [f64; 5] = [1.0, 0.3, 0.1, 0.03, 0.01];

pub struct Run {
    pub fitness: Fitness,
    pub method: Method,
    pub names: Vec<String>,
    pub records: Vec<Record>,
    pub backtracks: usize,
    pub stop: Option<CmaStop>,
    pub shrinking: Vec<(f64, Response)>,
}

/// The population after a generation.
pub struct Record {
    pub generation: usize,
    pub traits: Vec<f64>,
    /// NaN in a generation without measurements.
    pub log_fitness: f64,
    pub optima: Vec<Vec<f64>>,
    pub response: Option<Response>,
    /// G, where it evolves.
    pub covariance: Option<DMatrix<f64>>,
}

enum Population {
    Gradient {
        adaptation: Adaptation,
        backtracks: usize,
    },
    Cloud {
        mean: Vec<f64>,
        variation: Variation,
        mutants: usize,
        rng: Box<Random>,
        response: Option<Response>,
    },
    Cma(Box<Cma>),
}

impl Run {
    pub fn of(setting: &Setting) -> Result<Self> {
        let scenario: Scenario = setting.document.parse_toml()?;
        let (mut fitness, start) = Fitness::load(&scenario, setting)?;
        let generations = generations(&scenario, &fitness, setting)?;
        let (traits, peaks) = (start.traits.len(), scenario.fitness.peaks.len());
        let of_g = if scenario.method == Method::CmaEs { traits } else { 0 };
        let thinning = Thinning::of_traits(generations, 10 + traits * (3 + peaks + of_g), setting)?;
        let mut population = Population::new(&scenario, &start, setting)?;
        let shrinking =
            fitness.meet(1, |landscape| population.shrinking(landscape, setting.options.seed));
        let shrinking = setting.at("mutants", shrinking)?.unwrap_or_default();
        let (mut records, mut stop) = (vec![population.record(0, &fitness)?], None);
        let (task, name) = (setting.monitor.task("Simulating"), setting.document.name());
        for generation in 1..=generations {
            task.reach(generation, generations, "")?;
            let step = fitness
                .advance()
                .and_then(|()| fitness.meet(generation, |landscape| population.step(landscape)));
            step.within(format_args!("{name}, generation {generation}"))?;
            if let Population::Cma(cma) = &population {
                stop = cma.stop().filter(|_| !fitness.changes());
            }
            if thinning.keeps(generation, generations) || stop.is_some() {
                records.push(population.record(generation, &fitness)?);
            }
            if stop.is_some() {
                break;
            }
        }
        let backtracks =
            if let Population::Gradient { backtracks, .. } = population { backtracks } else { 0 };

        if backtracks > 0 {
            setting.monitor.note(format!(
                "in {} the step overshot, and was shortened",
                count(backtracks, "generation")
            ));
        }
        let (method, names) = (scenario.method, start.names);
        Ok(Self { fitness, method, names, records, backtracks, stop, shrinking })
    }

    pub fn last(&self) -> &Record {
        &self.records[self.records.len() - 1]
    }
}

fn generations(scenario: &Scenario, fitness: &Fitness, setting: &Setting) -> Result<usize> {
    let error = |problem: String| Err(setting.document.error("generations", problem));
    match (scenario.generations, fitness.generations()) {
        (Some(asked), Some(most)) if asked > most => {
            error(format!("is {asked}, but the table holds only {most}"))
        }
        (Some(generations), _) | (None, Some(generations)) => Ok(generations),
        (None, None) => error("is missing: say how many to run".into()),
    }
}

impl Population {
    fn new(scenario: &Scenario, start: &Start, setting: &Setting) -> Result<Self> {
        let Scenario { method, overshoot, mutants, .. } = *scenario;
        let is_gradient = method == Method::Gradient;
        setting.refuse(
            "overshoot",
            !is_gradient && overshoot.is_some(),
            "only the method `gradient` takes steps",
        )?;
        setting.refuse(
            "mutants",
            is_gradient && mutants.is_some(),
            "the method `gradient` draws no mutants",
        )?;
        let (mean, variation) = (start.traits.clone(), start.variation.clone());
        let adaptation =
            setting.at("variation", Adaptation::new(mean.clone(), variation.clone()))?;
        Ok(match method {
            Method::Gradient => Self::Gradient {
                adaptation: adaptation.on_overshoot(overshoot.unwrap_or_default()),
                backtracks: 0,
            },
            Method::Cloud => {
                let (mutants, rng) =
                    (mutants.unwrap_or(DEFAULT_MUTANTS), Box::new(stream(setting.options.seed, 0)));
                Self::Cloud { mean, variation, mutants, rng, response: None }
            }
            Method::CmaEs => {
                let options =
                    CmaOptions { mutants, seed: setting.options.seed, ..Default::default() };
                Self::Cma(Box::new(setting.at("method", Cma::new(&mean, &variation, &options))?))
            }
        })
    }

    fn step(&mut self, landscape: &dyn Landscape) -> evo_core::Result<()> {
        match self {
            Self::Gradient { adaptation, backtracks } => {
                *backtracks += usize::from(adaptation.step(landscape)?.backtracked)
            }
            Self::Cloud { mean, variation, mutants, rng, response } => {
                let cloud = Cloud::sample(mean, variation, *mutants, rng)?;
                *mean = cloud.mean_after(response.insert(cloud.select(landscape)?));
            }
            Self::Cma(cma) => cma.step(landscape)?,
        }
        Ok(())
    }

    fn shrinking(
        &self,
        landscape: &dyn Landscape,
        seed: u64,
    ) -> evo_core::Result<Vec<(f64, Response)>> {
        let Self::Cloud { mean, variation, mutants, .. } = self else { return Ok(Vec::new()) };
        let cloud = Cloud::sample(mean, variation, *mutants, &mut stream(seed, 0))?;
        SHRINKING
            .iter()
            .map(|&width| Ok((width, cloud.scaled(width)?.select(landscape)?)))
            .collect()
    }

    fn record(&mut self, generation: usize, fitness: &Fitness) -> Result<Record> {
        let (traits, response, covariance) = match self {
            Self::Gradient { adaptation, .. } => (adaptation.traits().to_vec(), None, None),
            Self::Cloud { mean, response, .. } => (mean.clone(), response.take(), None),
            Self::Cma(cma) => (cma.mean().to_vec(), None, Some(cma.covariance())),
        };
        let log_fitness = fitness
            .meet(generation, |landscape| landscape.log_fitness(&traits))?
            .unwrap_or(f64::NAN);
        Ok(Record {
            generation,
            traits,
            log_fitness,
            optima: fitness.optima(),
            response,
            covariance,
        })
    }
}

impl Measured for Run {
    fn measures(&self) -> Vec<Measure> {
        vec![
            Measure::numbers("trait", &self.names, &self.last().traits),
            Measure::single("log_fitness", self.last().log_fitness),
        ]
    }
}
