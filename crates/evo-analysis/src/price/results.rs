//! What was found, in the shape of its JSON.
#![allow(missing_docs, reason = "the fields are the keys that the manual explains")]

use evo_adapt::{GradientEstimate, GradientOptions};
use evo_text::Result;
use serde::Serialize;

use super::columns::Sample;

/// Selection on each trait of a population.
#[derive(Serialize)]
pub struct Selection {
    pub mean_fitness: f64,
    pub rows: usize,
    pub incomplete_rows: usize,
    pub sample_size: f64,
    pub standardized: bool,
    pub traits: Vec<Trait>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quadratic: Vec<Pair>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bootstrap: Option<Bootstrap>,
    #[serde(skip)]
    pub has_offspring: bool,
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
#[derive(Serialize)]
pub struct Gradient {
    #[serde(rename = "gradient")]
    pub value: f64,
    #[serde(rename = "gradient_standard_error")]
    pub standard_error: f64,
    #[serde(rename = "gradient_interval")]
    pub interval: [f64; 2],
}

#[derive(Serialize)]
pub struct Bootstrap {
    pub resamples: usize,
    pub failed: usize,
}

impl From<GradientEstimate> for Gradient {
    fn from(GradientEstimate { value, standard_error, interval }: GradientEstimate) -> Self {
        let standard_error = standard_error.unwrap_or(f64::NAN);
        Self { value, standard_error, interval: interval.unwrap_or([f64::NAN; 2]) }
    }
}

impl Selection {
    pub(super) fn of(sample: Sample, options: &GradientOptions) -> Result<Self> {
        let individuals = &sample.individuals;
        let (columns, gradients) = (individuals.measurements(), individuals.gradients(options)?);
        let mut traits = Vec::new();
        for (index, price) in individuals.price()?.into_iter().enumerate() {
            traits.push(Trait {
                name: columns.names[index].clone(),
                mean: individuals.means()[index],
                change: price.change(),
                selection: price.selection,
                transmission: price.transmission,
                levels: levels(&sample, index)?,
                gradient: gradients.linear[index].into(),
            });
        }
        let pair = |&(indices, estimate): &([usize; 2], GradientEstimate)| Pair {
            traits: indices.map(|index| columns.names[index].clone()),
            gradient: estimate.into(),
        };
        let failed = gradients.failed_resamples;
        Ok(Self {
            mean_fitness: individuals.mean_fitness(),
            rows: columns.fitness.len(),
            incomplete_rows: individuals.complete().len() - columns.fitness.len(),
            sample_size: individuals.sample_size(),
            standardized: sample.standardized,
            traits,
            quadratic: gradients.quadratic.iter().map(pair).collect(),
            bootstrap: options.bootstrap.map(|resamples| Bootstrap { resamples, failed }),
            has_offspring: !columns.offspring.is_empty(),
        })
    }
}

impl Pair {
    pub fn name(&self) -> String {
        let [a, b] = &self.traits;
        if a == b { format!("{a}²") } else { format!("{a} × {b}") }
    }
}

fn levels(sample: &Sample, index: usize) -> Result<Vec<Level>> {
    let Some((names, nesting)) = &sample.levels else { return Ok(Vec::new()) };
    let (population, columns) =
        (sample.individuals.population(), sample.individuals.measurements());
    let terms = nesting.selection(population, &columns.fitness, &columns.traits[index])?;
    let names = names.iter().cloned().chain(["within".into()]);
    Ok(names.zip(terms).map(|(name, selection)| Level { name, selection }).collect())
}
