//! The landscape of each generation: peaks that may move, or the likelihood of rows of a table.

use evo_adapt::{
    Error as ModelError, Frozen, Landscape, LikelihoodLandscape, Observations, Peak, Peaks,
    Product, Variation,
};
use evo_analysis::Emissions;
use evo_fit::Parameters;
use evo_table::Column;
use evo_text::Result;

use super::scenario::{PeakSection, Scenario};
use crate::sections::{DEFAULT_RATE, observations, rows_by_generation, table_of};
use crate::setting::Setting;

pub enum Fitness {
    Peaks { peaks: Peaks, velocities: Vec<Option<Vec<f64>>> },
    Niche(Box<Niche>),
}

pub struct Niche {
    pub emissions: Emissions,
    pub data: Observations,
    /// The rows of each generation, if they differ. A generation without any measurement has none.
    batches: Option<Vec<Option<Observations>>>,
    frozen: Frozen,
    prior: Option<Peak>,
}

/// The population before the first generation.
pub struct Start {
    pub names: Vec<String>,
    pub traits: Vec<f64>,
    pub variation: Variation,
}

impl Fitness {
    pub fn load(scenario: &Scenario, setting: &Setting) -> Result<(Self, Start)> {
        match (&scenario.fitness.emissions, scenario.fitness.peaks.is_empty()) {
            (Some(emissions), true) => Niche::load(emissions, scenario, setting),
            (None, false) => load_peaks(scenario, setting),
            _ => Err(setting
                .document
                .error("fitness", "give either `peaks`, or `emissions` with their data")),
        }
    }

    /// The number of generations that it covers, if it comes to an end.
    pub fn generations(&self) -> Option<usize> {
        self.niche()?.batches.as_ref().map(Vec::len)
    }

    pub fn changes(&self) -> bool {
        match self {
            Self::Peaks { velocities, .. } => velocities.iter().any(Option::is_some),
            Self::Niche(niche) => niche.batches.is_some(),
        }
    }

    pub fn niche(&self) -> Option<&Niche> {
        if let Self::Niche(niche) = self { Some(niche) } else { None }
    }

    pub fn optima(&self) -> Vec<Vec<f64>> {
        let Self::Peaks { peaks, .. } = self else { return Vec::new() };
        peaks.0.iter().map(|peak| peak.optimum().to_vec()).collect()
    }

    /// Moves the peaks on by one generation.
    pub fn advance(&mut self) -> evo_core::Result<()> {
        let Self::Peaks { peaks, velocities } = self else { return Ok(()) };
        let mut moves = peaks.0.iter_mut().zip(velocities);
        moves.try_for_each(|(peak, velocity)| {
            velocity.as_ref().map_or(Ok(()), |velocity| peak.shift(velocity))
        })
    }

    /// Applies `job` to the landscape of a generation, unless that generation has no measurement.
    pub fn meet<T>(
        &self,
        generation: usize,
        job: impl FnOnce(&dyn Landscape) -> evo_core::Result<T>,
    ) -> evo_core::Result<Option<T>> {
        let niche = match self {
            Self::Peaks { peaks, .. } => return job(peaks).map(Some),
            Self::Niche(niche) => niche,
        };
        let data = match &niche.batches {
            Some(batches) => batches[generation.saturating_sub(1)].as_ref(),
            None => Some(&niche.data),
        };
        data.map(|data| job(&niche.environment(data)?)).transpose()
    }
}

fn load_peaks(scenario: &Scenario, setting: &Setting) -> Result<(Fitness, Start)> {
    let section = &scenario.fitness;
    for (key, is_given) in [
        ("rate", scenario.rate.is_some()),
        ("fitness.data", section.data.is_some()),
        ("fitness.rows", section.rows.is_some()),
        ("fitness.weights", section.weights.is_some()),
        ("fitness.generation", section.generation.is_some()),
        ("fitness.freeze", !section.freeze.is_empty()),
        ("fitness.prior", section.prior.is_some()),
    ] {
        setting.refuse(key, is_given, "it goes with `emissions`, not with `peaks`")?;
    }
    let count = section.peaks[0].optimum.len();
    let check = |key: &str, found| {
        setting.at(key, ModelError::check_shape("the number of traits", count, found))
    };
    let peak = |(index, given): (usize, &PeakSection)| {
        let key = format!("fitness.peaks[{index}]");
        check(&format!("{key}.optimum"), given.optimum.len())?;
        check(&format!("{key}.velocity"), given.velocity.as_ref().map_or(count, Vec::len))?;
        let peak = Peak::new(&given.optimum, &given.covariance);
        setting.at(&key, peak.and_then(|peak| peak.with_height(given.height.unwrap_or(1.0))))
    };
    let peaks = Peaks(section.peaks.iter().enumerate().map(peak).collect::<Result<_>>()?);
    let names = scenario
        .traits
        .clone()
        .unwrap_or_else(|| (0..count).map(|index| format!("trait {index}")).collect());
    let traits = scenario.initial.clone().unwrap_or_else(|| vec![0.0; count]);
    check("traits", names.len())?;
    check("initial", traits.len())?;
    let missing = || {
        setting
            .document
            .error("variation", "is missing: give G as a variance, a list of them, or a matrix")
    };
    let variation = scenario.variation.clone().ok_or_else(missing)?;
    let velocities = section.peaks.iter().map(|peak| peak.velocity.clone()).collect();
    Ok((Fitness::Peaks { peaks, velocities }, Start { names, traits, variation }))
}

impl Niche {
    fn load(
        emissions: &Emissions,
        scenario: &Scenario,
        setting: &Setting,
    ) -> Result<(Fitness, Start)> {
        let section = &scenario.fitness;
        let reason = "the traits are the parameters of `emissions`, and start there";
        setting.refuse("traits", scenario.traits.is_some(), reason)?;
        setting.refuse("initial", scenario.initial.is_some(), reason)?;
        setting.refuse(
            "rate",
            scenario.rate.is_some() && scenario.variation.is_some(),
            "`variation` gives G already",
        )?;
        let others = [section.weights.as_deref(), section.generation.as_deref()];
        let source = (section.data.as_deref(), section.rows.as_ref());
        let table = table_of("fitness.", source, emissions, &others, setting)?;
        let data = observations(&table, emissions, section.weights.as_deref())?;
        let batches = section
            .generation
            .as_ref()
            .map(|name| batches(&data, table.column(name)?))
            .transpose()?;
        let frozen = Frozen::new(&section.freeze);
        setting.at("fitness.freeze", frozen.check(&emissions.family))?;
        let prior = section
            .prior
            .as_ref()
            .map(|prior| Peak::new(&prior.mean, &prior.covariance))
            .transpose();
        let prior = setting.at("fitness.prior", prior)?;
        let niche = Self { emissions: emissions.clone(), data, batches, frozen, prior };

        let environment = setting.at("fitness.emissions", niche.environment(&niche.data))?;
        environment.check_bounded().map_err(|error| emissions.variables.explain(error, &table))?;
        let (names, traits) =
            (numbered(&environment.start().names), environment.start().values.clone());
        if let Some(prior) = &niche.prior {
            let what = format!("a value for each of {}", names.join(", "));
            setting.at(
                "fitness.prior.mean",
                ModelError::check_shape(&what, names.len(), prior.optimum().len()),
            )?;
        }
        let variation = match &scenario.variation {
            Some(variation) => variation.clone(),
            None => {
                setting.at("rate", environment.variation(scenario.rate.unwrap_or(DEFAULT_RATE)))?
            }
        };
        Ok((Fitness::Niche(Box::new(niche)), Start { names, traits, variation }))
    }

    fn environment<'a>(
        &'a self,
        data: &'a Observations,
    ) -> evo_core::Result<LikelihoodLandscape<'a, Product>> {
        let environment =
            LikelihoodLandscape::new(self.emissions.family.clone(), data, self.frozen.clone())?;
        Ok(self.prior.iter().fold(environment, |environment, prior| environment.with_prior(prior)))
    }

    /// The emissions that have these traits.
    pub fn with_traits(&self, traits: &[f64]) -> Result<Emissions> {
        let family = self.emissions.family.with_coordinates(traits, &self.frozen)?;
        Ok(Emissions::new(&self.emissions.variables, &family))
    }
}

/// "means[0]", "means[1]", "covariances[0]" and so on.
fn numbered(names: &[&str]) -> Vec<String> {
    let mut seen = std::collections::HashMap::new();
    let number = |name| {
        format!("{name}[{}]", *seen.entry(name).and_modify(|count| *count += 1).or_insert(0))
    };
    names.iter().map(number).collect()
}

fn batches(data: &Observations, column: Column) -> Result<Vec<Option<Observations>>> {
    let batch = |rows: Vec<usize>| {
        let counted = rows.iter().filter(|&&row| data.weight(row) > 0.0);
        let runs: Vec<_> = counted.map(|&row| row..row + 1).collect();
        let batch = (!runs.is_empty()).then(|| data.subsample(&runs)).transpose()?;
        Ok(batch.filter(|batch| batch.sample_size() > 0.0))
    };
    rows_by_generation(column)?.into_iter().map(batch).collect()
}
