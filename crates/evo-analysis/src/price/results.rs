//! What was found, in the shape of its JSON.
#![allow(missing_docs, reason = "the fields are the keys that the manual explains")]

use evo_adapt::{
    CanonicalAxis, Errors, Fluctuation, GradientEstimate, GradientOptions, Gradients,
    Heterogeneity, Individuals, Reason, Variable,
};
use evo_mls::Nesting;
use evo_text::{Monitor, Result, count, option};
use serde::Serialize;

use super::PriceOptions;
use super::columns::Sample;

/// Selection on each trait of a population.
#[derive(Serialize)]
pub struct Selection {
    pub mean_fitness: f64,
    pub rows: usize,
    pub incomplete_rows: usize,
    pub sample_size: f64,
    pub standardized: bool,
    /// `robust`, `least-squares` or `bootstrap`.
    pub errors: &'static str,
    pub traits: Vec<Trait>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quadratic: Vec<Pair>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub canonical_axes: Vec<CanonicalAxis>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contextual: Vec<Context>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<ByPeriod>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bootstrap: Option<Bootstrap>,
    /// The complete rows, from which the fitness curves are computed.
    #[serde(skip)]
    pub individuals: Individuals,
    #[serde(skip)]
    pub(super) fitness: String,
}

#[derive(Serialize)]
pub struct Trait {
    pub name: String,
    pub mean: f64,
    pub change: f64,
    pub selection: f64,
    pub transmission: f64,
    pub levels: Vec<Level>,
    #[serde(flatten)]
    pub gradient: Gradient,
}

#[derive(Serialize)]
pub struct Level {
    pub name: String,
    pub selection: f64,
}

#[derive(Serialize)]
pub struct Pair {
    pub traits: [String; 2],
    #[serde(flatten)]
    pub gradient: Gradient,
}

/// What cannot be estimated is NaN.
#[derive(Clone, Copy, Serialize)]
pub struct Gradient {
    #[serde(rename = "gradient")]
    pub value: f64,
    #[serde(rename = "gradient_standard_error")]
    pub standard_error: f64,
    #[serde(rename = "gradient_interval")]
    pub interval: [f64; 2],
}

/// Selection on the mean of one trait in the units of one level.
#[derive(Serialize)]
pub struct Context {
    pub level: String,
    pub units: usize,
    #[serde(rename = "trait")]
    pub name: String,
    #[serde(flatten)]
    pub gradient: Gradient,
    pub between: Gradient,
}

#[derive(Serialize)]
pub struct ByPeriod {
    pub column: String,
    pub groups: Vec<InPeriod>,
    pub fluctuation: Vec<Fluctuating>,
}

#[derive(Serialize)]
pub struct InPeriod {
    pub name: String,
    pub rows: usize,
    pub mean_fitness: f64,
    /// For each trait, and then each pair.
    pub gradients: Vec<Gradient>,
}

#[derive(Serialize)]
pub struct Fluctuating {
    pub term: String,
    pub test: Option<Heterogeneity>,
}

#[derive(Serialize)]
pub struct Bootstrap {
    pub resamples: usize,
    pub failed: usize,
}

impl Gradient {
    pub(super) const UNKNOWN: Self =
        Self { value: f64::NAN, standard_error: f64::NAN, interval: [f64::NAN; 2] };

    /// Those of the traits and then the pairs, which are unknown if there are none.
    fn all(gradients: Option<&Gradients>, terms: usize) -> Vec<Self> {
        let known = gradients.into_iter().flat_map(Gradients::all).map(|&estimate| estimate.into());
        known.chain(std::iter::repeat(Self::UNKNOWN)).take(terms).collect()
    }
}

impl From<GradientEstimate> for Gradient {
    fn from(GradientEstimate { value, standard_error, interval, .. }: GradientEstimate) -> Self {
        let standard_error = standard_error.unwrap_or(f64::NAN);
        Self { value, standard_error, interval: interval.unwrap_or([f64::NAN; 2]) }
    }
}

impl Selection {
    pub(super) fn of(sample: Sample, options: &PriceOptions, monitor: &Monitor) -> Result<Self> {
        let Sample { individuals, fitness, periods } = sample;
        let (gradients, fluctuation) = estimate(&individuals, options, periods.len(), monitor)?;
        let columns = individuals.measurements();
        let pair = |&(indices, estimate): &([usize; 2], GradientEstimate)| Pair {
            traits: indices.map(|index| columns.names[index].clone()),
            gradient: estimate.into(),
        };
        let failed = gradients.failed_resamples;
        let mut selection = Self {
            mean_fitness: individuals.mean_fitness(),
            rows: columns.fitness.len(),
            incomplete_rows: individuals.complete().len() - columns.fitness.len(),
            sample_size: individuals.sample_size(),
            standardized: options.standardize,
            errors: match (options.bootstrap, options.errors) {
                (Some(_), _) => "bootstrap",
                (None, Errors::Robust) => "robust",
                (None, Errors::LeastSquares) => "least-squares",
            },
            traits: traits(&individuals, &gradients)?,
            quadratic: gradients.quadratic.iter().map(pair).collect(),
            contextual: contexts(&individuals, &gradients, monitor),
            canonical_axes: gradients.canonical_axes,
            by: None,
            bootstrap: options.bootstrap.map(|resamples| Bootstrap { resamples, failed }),
            individuals,
            fitness,
        };
        if !gradients.linear.is_empty() {
            let held = selection.terms().filter(|(_, gradient)| gradient.value.is_nan());
            monitor.note_each(held.map(|(name, _)| {
                format!(
                    "`{name}` has no gradient, as it does not vary once the rest is held constant"
                )
            }));
        }
        selection.by = fluctuation.map(|found| selection.by_period(found, &periods, monitor));
        Ok(selection)
    }

    /// Each trait and then each pair, with its gradient.
    pub fn terms(&self) -> impl Iterator<Item = (String, &Gradient)> {
        let linear = self.traits.iter().map(|of| (of.name.clone(), &of.gradient));
        linear.chain(self.quadratic.iter().map(|pair| (pair.name(), &pair.gradient)))
    }

    fn by_period(&self, found: Fluctuation, names: &[String], monitor: &Monitor) -> ByPeriod {
        let periods = &self.individuals.measurements().periods;
        let column = periods.as_ref().map(|periods| periods.name.clone()).unwrap_or_default();
        let name = |label: f64| names[label as usize].clone();
        monitor.note_each(found.periods.iter().filter_map(|period| {
            let problem = period.gradients.as_ref().err()?;
            Some(format!("`{column}` {} has no gradients: {problem}", name(period.label)))
        }));
        let terms = self.terms().count();
        let groups = found.periods.iter().map(|period| InPeriod {
            name: name(period.label),
            rows: period.rows,
            mean_fitness: period.mean_fitness,
            gradients: Gradient::all(period.gradients.as_ref().ok(), terms),
        });
        let tests =
            self.terms().zip(&found.tests).map(|((term, _), &test)| Fluctuating { term, test });
        ByPeriod { groups: groups.collect(), fluctuation: tests.collect(), column }
    }
}

impl Pair {
    pub fn name(&self) -> String {
        let [a, b] = &self.traits;
        if a == b { format!("{a}²") } else { format!("{a} × {b}") }
    }
}

fn estimate(
    individuals: &Individuals,
    options: &PriceOptions,
    periods: usize,
    monitor: &Monitor,
) -> Result<(Gradients, Option<Fluctuation>)> {
    let PriceOptions { quadratic, errors, bootstrap, seed, .. } = *options;
    if bootstrap.is_some() && errors == Errors::LeastSquares {
        monitor.note(format!("errors come from {}, not from least squares", option("bootstrap")));
    }
    let wanted = GradientOptions { quadratic, errors, bootstrap, seed };
    let steps = monitor.steps("Resampling", bootstrap.unwrap_or(0).saturating_mul(1 + periods));
    let tick = || steps.step();
    let fluctuation =
        options.by.as_ref().map(|_| individuals.fluctuation(&wanted, &tick)).transpose()?;
    let gradients = match individuals.gradients_with(&wanted, &tick) {
        // Traits that cannot be told apart within the units still have the Price equation's split between levels.
        Err(error) if error.reason() == Some(Reason::Collinear) && !options.levels.is_empty() => {
            monitor
                .note(format!("there are no gradients, since within the innermost units {error}"));
            Gradients::default()
        }
        found => found?,
    };
    Ok((gradients, fluctuation))
}

fn traits(individuals: &Individuals, gradients: &Gradients) -> Result<Vec<Trait>> {
    let columns = individuals.measurements();
    let labels = |level: &Variable| level.values.iter().map(|&code| code as u32).collect();
    let labels: Vec<Vec<u32>> = columns.levels.iter().map(labels).collect();
    let nesting = (!labels.is_empty()).then(|| Nesting::new(&labels)).transpose()?;
    let levels = |values: &[f64]| -> Result<Vec<Level>> {
        let Some(nesting) = &nesting else { return Ok(Vec::new()) };
        let terms = nesting.selection(individuals.population(), &columns.fitness, values)?;
        let names = columns.levels.iter().map(|level| level.name.clone()).chain(["within".into()]);
        Ok(names.zip(terms).map(|(name, selection)| Level { name, selection }).collect())
    };
    let gradients = Gradient::all(Some(gradients), columns.traits.len());
    let mut traits = Vec::new();
    for (index, price) in individuals.price()?.into_iter().enumerate() {
        traits.push(Trait {
            name: columns.names[index].clone(),
            mean: individuals.means()[index],
            change: price.change(),
            selection: price.selection,
            transmission: price.transmission,
            levels: levels(&columns.traits[index])?,
            gradient: gradients[index],
        });
    }
    Ok(traits)
}

fn contexts(individuals: &Individuals, gradients: &Gradients, monitor: &Monitor) -> Vec<Context> {
    let columns = individuals.measurements();
    let mut contexts = Vec::new();
    for (level, found) in columns.levels.iter().zip(&gradients.levels) {
        if found.between.iter().any(|slope| slope.standard_error.is_none()) {
            monitor.note(format!(
                "`{}` has {}, too few or too alike to measure selection among them",
                level.name,
                count(found.units, "unit")
            ));
        }
        contexts.extend(columns.names.iter().enumerate().map(|(index, name)| Context {
            level: level.name.clone(),
            units: found.units,
            name: name.clone(),
            gradient: found.contextual[index].into(),
            between: found.between[index].into(),
        }));
    }
    contexts
}
