use evo_core::{Error, Result, parallel};

use crate::Individuals;

/// A table with a row for each individual, as it was recorded. NaN is a missing value.
#[derive(Clone, Debug, Default)]
pub struct Measurements {
    /// Survival, or the number of offspring.
    pub fitness: Vec<f64>,
    /// A column for each trait.
    pub traits: Vec<Vec<f64>>,
    /// For each trait, its mean in each individual's offspring; or no columns at all.
    pub offspring: Vec<Vec<f64>>,
    /// How many individuals each row stands for.
    ///
    /// Weights that are not all whole numbers cannot be counts, so only their ratios matter, and the sample size is
    /// Kish's: (Σ weight)² / Σ weight².
    pub weights: Option<Vec<f64>>,
    /// The traits' names, for error messages. Without them, traits are numbered from 0.
    pub names: Vec<String>,
    /// Numbers that the gradients hold constant.
    pub covariates: Vec<Variable>,
    /// Labels that the gradients hold constant.
    #[doc(alias("factors", "fixed effects"))]
    pub categories: Vec<Variable>,
    /// The labels of nested units, outermost first. Gradients are those within the innermost units.
    pub levels: Vec<Variable>,
    /// Labels that mark rows which are not independent, such as the records of one individual.
    pub cluster: Option<Variable>,
    /// Labels of years, places or the like, for [`Individuals::fluctuation`]. Other gradients hold them constant.
    pub periods: Option<Variable>,
}

/// A named column of numbers, or of labels that are written as numbers. NaN is a missing value.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// For error messages.
    pub name: String,
    /// One for each row.
    pub values: Vec<f64>,
}

impl Measurements {
    fn variables(&self) -> impl Iterator<Item = &Vec<f64>> {
        let lists = self.covariates.iter().chain(&self.categories).chain(&self.levels);
        lists.chain(&self.cluster).chain(&self.periods).map(|variable| &variable.values)
    }

    fn all(&self) -> impl Iterator<Item = &Vec<f64>> {
        let measured = [&self.fitness].into_iter().chain(&self.traits).chain(&self.offspring);
        measured.chain(&self.weights).chain(self.variables())
    }

    pub(crate) fn all_mut(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        let lists = self.covariates.iter_mut().chain(&mut self.categories).chain(&mut self.levels);
        let variables = lists.chain(&mut self.cluster).chain(&mut self.periods);
        let measured = [&mut self.fitness].into_iter().chain(&mut self.traits);
        let measured = measured.chain(&mut self.offspring).chain(&mut self.weights);
        measured.chain(variables.map(|variable| &mut variable.values))
    }

    /// The rows of one period, with all that its gradients need.
    pub(crate) fn of_period(&self, rows: &[usize]) -> Self {
        let take = |values: &Vec<f64>| rows.iter().map(|&row| values[row]).collect();
        let variable = |of: &Variable| Variable { name: of.name.clone(), values: take(&of.values) };
        Self {
            fitness: take(&self.fitness),
            traits: self.traits.iter().map(take).collect(),
            offspring: Vec::new(),
            weights: self.weights.as_ref().map(take),
            names: self.names.clone(),
            covariates: self.covariates.iter().map(variable).collect(),
            categories: self.categories.iter().map(variable).collect(),
            levels: self.levels.iter().map(variable).collect(),
            cluster: self.cluster.as_ref().map(variable),
            periods: None,
        }
    }

    /// Refuses a bad table, and otherwise says whether any value is missing.
    pub(crate) fn check(&self) -> Result<bool> {
        let traits = self.traits.len();
        Error::check_size("traits", traits, Individuals::MAX_TRAITS)?;
        if !self.offspring.is_empty() {
            Error::check_shape("the number of offspring columns", traits, self.offspring.len())?;
        }
        let weights = self.weights.as_ref().map(|_| 1 + traits + self.offspring.len());
        let gaps = parallel::map(self.all().enumerate(), |(column, values)| {
            Error::check_shape("the length of each column", self.fitness.len(), values.len())?;
            let (lowest, requirement) = match column {
                0 => (0.0, "finite and at least 0, as fitness cannot be negative"),
                _ if Some(column) == weights => (0.0, "finite and at least 0"),
                _ => (f64::MIN, "finite or missing"),
            };
            if values
                .iter()
                .fold(true, |sound, &value| sound & (value >= lowest) & (value <= f64::MAX))
            {
                return Ok(false);
            }
            let bad = values.iter().position(|&value| value < lowest || value > f64::MAX);
            bad.map_or(Ok(true), |row| {
                Err(Error::Cell {
                    row,
                    column,
                    value: values[row],
                    requirement: requirement.into(),
                })
            })
        });
        Ok(gaps.into_iter().collect::<Result<Vec<bool>>>()?.contains(&true))
    }

    pub(crate) fn complete_rows(&self) -> Vec<bool> {
        let mut complete = vec![true; self.fitness.len()];
        let measured = [&self.fitness].into_iter().chain(&self.traits).chain(&self.weights);
        for column in measured.chain(self.variables()) {
            complete.iter_mut().zip(column).for_each(|(keep, value)| *keep &= !value.is_nan());
        }
        for column in &self.offspring {
            for ((keep, value), &fitness) in complete.iter_mut().zip(column).zip(&self.fitness) {
                *keep &= !value.is_nan() || fitness == 0.0;
            }
        }
        complete
    }
}
