//! Scenarios of the kind `gaussian`: continuous traits, and the Kalman filter.

use std::path::PathBuf;
use std::sync::Arc;

use evo_analysis::{Arrangement, Describe, Timeline, Variables};
use evo_core::{Error as ModelError, Observations, Order};
use evo_hmm::{
    GaussianDual, GaussianFitness, GaussianMutation, GaussianPopulation, GaussianTrajectory,
};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel};
use evo_report::{Listing, Report};
use evo_text::{Locate, Result, count, readable};
use serde::{Deserialize, Serialize};

use crate::charts::{band, points};
use crate::measures::{Measure, Measured};
use crate::setting::Setting;
use crate::thinning::Thinning;

type Matrix = Vec<Vec<f64>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    traits: Option<Vec<String>>,
    initial: Initial,
    fitness: Fitness,
    mutation: Mutation,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Initial {
    mean: Vec<f64>,
    covariance: Matrix,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fitness {
    data: PathBuf,
    columns: Vec<String>,
    time: Option<String>,
    covariance: Matrix,
    expression: Option<Matrix>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mutation {
    covariance: Matrix,
    inheritance: Option<Matrix>,
    #[serde(default)]
    order: Order,
}

/// A scenario, read and checked.
pub struct GaussianScenario {
    variables: Variables,
    environments: Observations,
    traits: Vec<String>,
    start: GaussianDual,
    order: Order,
    /// Each column is the best value of one trait.
    has_optima: bool,
    description: String,
}

#[derive(Serialize)]
struct Followed<'a> {
    traits: &'a [String],
    generations: Vec<usize>,
    means: Vec<&'a [f64]>,
    #[serde(serialize_with = "as_matrices")]
    covariances: Vec<&'a [f64]>,
    log_mean_fitness: &'a [f64],
    log_evidence: f64,
}

fn as_matrices<S: serde::Serializer>(all: &[&[f64]], serializer: S) -> Result<S::Ok, S::Error> {
    serializer
        .collect_seq(all.iter().map(|cells| Vec::from_iter(cells.chunks(cells.len().isqrt()))))
}

pub struct Run {
    scenario: GaussianScenario,
    trajectory: GaussianTrajectory,
    thinning: Thinning,
}

impl Run {
    pub fn of(setting: &Setting) -> Result<Self> {
        let scenario = GaussianScenario::load(setting)?;
        let trajectory = scenario.start.clone().run(&scenario.environments).at(setting.document)?;
        Ok(Self { scenario, trajectory, thinning: Thinning::new(setting) })
    }
}

impl Describe for Run {
    fn report(&self) -> Result<Report<'_>> {
        let Self { scenario, trajectory, thinning } = self;
        let followed = Arc::new(Followed {
            traits: &scenario.traits,
            generations: thinning.generations(0, scenario.environments.rows()),
            means: thinning.keep(0, trajectory.means()),
            covariances: thinning.keep(0, trajectory.covariances()),
            log_mean_fitness: trajectory.log_mean_fitness(),
            log_evidence: trajectory.log_evidence(),
        });
        let reading = match scenario.order {
            Order::SelectFirst => {
                "After selection and then mutation: the Kalman filter's prediction"
            }
            Order::MutateFirst => "After mutation and then selection: the Kalman filter's estimate",
        };
        let caption = format!("{reading}. The band holds 95% of the population.");
        Ok(Report::new(format!(
            "A Gaussian population with {}",
            count(scenario.traits.len(), "trait")
        ))
        .say(format!("The environment is {}", scenario.description))
        .say(format!("Log evidence (log growth): {}.", readable(followed.log_evidence)))
        .table(followed.clone().listing().titled(reading))
        .json(followed.clone())
        .figure(move || Ok(followed.figure(scenario).caption(caption))))
    }
}

impl GaussianScenario {
    pub fn load(setting: &Setting) -> Result<Self> {
        let File { traits, initial, fitness, mutation } = setting.document.parse_toml()?;
        let blame = |key: &'static str| move |error: ModelError| setting.document.error(key, error);
        let (size, has_optima) = (initial.mean.len(), fitness.expression.is_none());
        let population = GaussianPopulation::new(&initial.mean, &initial.covariance)
            .map_err(blame("initial"))?;
        let plain =
            GaussianFitness::new(&fitness.covariance).map_err(blame("fitness.covariance"))?;
        let selection =
            fitness.expression.iter().try_fold(plain, |plain, rows| plain.with_expression(rows));
        let plain =
            GaussianMutation::new(&mutation.covariance).map_err(blame("mutation.covariance"))?;
        let variation =
            mutation.inheritance.iter().try_fold(plain, |plain, rows| plain.with_inheritance(rows));
        let (selection, variation) = (
            selection.map_err(blame("fitness.expression"))?,
            variation.map_err(blame("mutation.inheritance"))?,
        );
        let start = GaussianDual::new(population, selection, variation, mutation.order)
            .map_err(blame("initial"))?;
        ModelError::check_shape(
            "the number of columns",
            fitness.covariance.len(),
            fitness.columns.len(),
        )
        .map_err(blame("fitness.columns"))?;
        let numbered = || (0..size).map(|index| format!("trait {index}")).collect();
        let traits =
            traits.or(has_optima.then(|| fitness.columns.clone())).unwrap_or_else(numbered);
        ModelError::check_shape("the number of names", size, traits.len())
            .map_err(blame("traits"))?;

        let table = setting.at("fitness.data", setting.table(&fitness.data))?;
        let arrangement = Arrangement {
            time: fitness.time,
            sequence: Some(Arrangement::NONE.into()),
            step: None,
        };
        let timeline = Timeline::new(&table, &arrangement, &Arrangement::default())?;
        let variables = Variables::gaussian(&fitness.columns);
        let environments = timeline.arrange(variables.read(&table)?)?;
        Ok(Self {
            variables,
            environments,
            traits,
            start,
            order: mutation.order,
            has_optima,
            description: timeline.describe(),
        })
    }

    pub fn generations(&self) -> usize {
        self.environments.rows()
    }

    /// The data as a population of types holds them, with a sequence for each generation.
    pub fn data(&self) -> Result<(Variables, Observations)> {
        let lengths = vec![1; self.generations()];
        Ok((self.variables.clone(), self.environments.clone().with_lengths(&lengths)?))
    }

    pub fn log_evidence(&self) -> Result<f64> {
        Ok(self.start.clone().observe_all(&self.environments)?)
    }
}

impl<'a> Followed<'a> {
    fn deviation(&self, index: usize, own: usize) -> f64 {
        self.covariances[index][own * (self.traits.len() + 1)].max(0.0).sqrt()
    }

    fn listing(self: Arc<Self>) -> Listing<'a> {
        let columns = self.traits.iter().flat_map(|name| [name.clone(), format!("{name} sd")]);
        Listing::new(
            ["generation".into()].into_iter().chain(columns),
            self.generations.len(),
            move |index, row| {
                row.integer(self.generations[index]);
                for (own, &mean) in self.means[index].iter().enumerate() {
                    row.number(mean).number(self.deviation(index, own));
                }
            },
        )
    }

    fn figure(&self, scenario: &GaussianScenario) -> Figure {
        const MAX_PANELS: usize = 6;
        const DEVIATIONS: f64 = 1.959_963_984_540_054;
        // The start is often so wide that it would hide the rest.
        let generations = &self.generations[1..];
        let panel = |(own, name): (usize, &String)| {
            let means = self.means[1..].iter().map(|mean| mean[own]);
            let around = |(mean, index)| {
                [-DEVIATIONS, DEVIATIONS].map(|side| mean + side * self.deviation(index, own))
            };
            let optima = scenario.has_optima.then(|| {
                let values = generations
                    .iter()
                    .map(|generation| scenario.environments.column(own)[generation - 1]);
                Mark::Points(points(generations, values))
                    .coloured(Colour::Muted)
                    .labelled("environment")
            });
            Panel::over_generations(Axis::linear(name))
                .layer(band(generations, means.clone().zip(1..).map(around)).of_type(0))
                .layers(optima)
                .layer(Mark::Line(points(generations, means)).of_type(0).labelled("mean"))
        };
        Figure::new(
            "A Gaussian population follows its environment",
            self.traits.iter().enumerate().take(MAX_PANELS).map(panel),
        )
    }
}

impl Measured for Run {
    fn measures(&self) -> Vec<Measure> {
        let (names, trajectory) = (&self.scenario.traits, &self.trajectory);
        let last = trajectory.covariances().next_back().unwrap_or_default();
        let variances: Vec<f64> = last.iter().copied().step_by(names.len() + 1).collect();
        vec![
            Measure::single("log_evidence", trajectory.log_evidence()),
            Measure::numbers("mean", names, trajectory.means().next_back().unwrap_or_default()),
            Measure::numbers("variance", names, &variances),
        ]
    }
}
