//! What the whole data look like as one type.

use evo_core::{Error, Observations, Reason, Result};

use super::Features;
use crate::policy::POOLED_REGRESSION_STEPS;
use crate::{Family, Frozen, Statistics, Support};

/// Each column's mean and standard deviation, by which no start depends on units or origin.
#[derive(Clone, Debug)]
pub struct Standardizer {
    means: Vec<f64>,
    deviations: Vec<f64>,
}

impl Standardizer {
    fn new(data: &Observations) -> Self {
        let moments = evo_core::parallel::map(0..data.columns(), |column| {
            let mean = average(data, column, |value| value);
            let deviation = average(data, column, |value| (value - mean).powi(2)).sqrt();
            (mean, if deviation > 0.0 { deviation } else { 1.0 })
        });
        let (means, deviations) = moments.into_iter().unzip();
        Self { means, deviations }
    }

    /// The standard scores of a column's values, with 0 for the missing ones.
    pub fn scores<'v>(&self, column: usize, values: &'v [f64]) -> impl Iterator<Item = f64> + 'v {
        let (mean, scale) = (self.means[column], self.deviations[column].recip());
        values.iter().map(move |value| if value.is_nan() { 0.0 } else { (value - mean) * scale })
    }
}

/// The weighted mean of a term over the cells of a column that are present.
fn average(data: &Observations, column: usize, term: impl Fn(f64) -> f64) -> f64 {
    let add = |(total, sum): (f64, f64), (&value, &weight): (&f64, &f64)| match value.is_nan() {
        true => (total, sum),
        false => (total + weight, sum + weight * term(value)),
    };
    let values = data.column(column).iter();
    let (total, sum) = match data.weights() {
        Some(weights) => values.zip(weights).fold((0.0, 0.0), add),
        None => values.zip(std::iter::repeat(&1.0)).fold((0.0, 0.0), add),
    };
    sum / total
}

#[derive(Debug)]
pub struct Pooled<F> {
    pub family: F,
    pub scales: Standardizer,
}

impl<F: Family + Clone> Pooled<F> {
    pub fn each(templates: &[F], data: &Observations) -> Result<Vec<Self>> {
        templates.iter().try_for_each(|template| template.check(data))?;
        let scales = Standardizer::new(data);
        let pooled = |template| Self::new(template, data, scales.clone());
        evo_core::parallel::map(templates, pooled).into_iter().collect()
    }

    fn new(template: &F, data: &Observations, scales: Standardizer) -> Result<Self> {
        for (column, summary) in data.summaries().iter().enumerate() {
            if scales.means[column].is_nan() {
                return Err(Error::Column { column, problem: "has no values".into() });
            }
            if summary.min == summary.max
                && matches!(template.support(column), Support::Continuous | Support::Angles)
            {
                return Err(Error::Column { column, problem: "is constant; leave it out".into() });
            }
        }
        let mut family = template.clone();
        family.select(&[0]);
        family.adopt_scale(&scales.means, &scales.deviations)?;
        // A regression has no closed form, and its starts are made from its residuals.
        let steps = if family.predictors() > 0 { POOLED_REGRESSION_STEPS } else { 1 };
        for _ in 0..steps {
            family.maximize(Statistics::of(&family, data)?.values(), &Frozen::default())?;
        }
        Ok(Self { family, scales })
    }

    /// The rows as points, if starts with this many types need them.
    pub fn features(&self, data: &Observations, types: usize) -> Features {
        if types > 1 {
            Features::new(&self.family, &self.scales, data)
        } else {
            Features::default()
        }
    }

    /// Names the column to blame when no sound fit was found, if the complete rows show one.
    pub fn check_rank(&self, data: &Observations) -> Result<()> {
        for (column, summary) in data.summaries().iter().enumerate() {
            if summary.max > summary.min && (summary.max - summary.min).powi(2) < f64::MIN_POSITIVE
            {
                let problem =
                    "varies so little that its squares do not fit in a float; change its units";
                return Err(Error::Column { column, problem: problem.into() });
            }
        }
        if let Some(column) = self.first_collapse(data, &vec![1.0; data.rows()])?
            && self.collapses_alone(data, column)?
        {
            let problem = match self.family.predictors() {
                0 => "varies too little for its size to have this family; fit it as gaussian",
                _ => "follows from its predictors exactly; leave it or one of them out",
            };
            return Err(Error::Column { column, problem: problem.into() });
        }
        let is_complete =
            |row: usize| (0..data.columns()).all(|column| !data.column(column)[row].is_nan());
        let complete: Vec<f64> = (0..data.rows()).map(|row| f64::from(is_complete(row))).collect();
        let count = complete.iter().sum::<f64>() as usize;
        if count <= data.columns() {
            let (columns, remedy) = (data.columns(), "fit fewer columns, or without correlations");
            let message = format!(
                "{count} complete rows are too few for {columns} correlated columns; {remedy}"
            );
            return self
                .first_collapse(data, &vec![1.0; data.rows()])?
                .map_or(Ok(()), |_| Err(Reason::TooLittleData.error(message)));
        }
        let problem =
            "is a combination of the columns before it; leave it out, or fit without correlations";
        self.first_collapse(data, &complete)?
            .map_or(Ok(()), |column| Err(Error::Column { column, problem: problem.into() }))
    }

    /// Whether a column has no spread even where all others are missing.
    fn collapses_alone(&self, data: &Observations, column: usize) -> Result<bool> {
        let mut values = vec![f64::NAN; data.rows() * data.columns()];
        values[column * data.rows()..][..data.rows()].copy_from_slice(data.column(column));
        let predictors =
            (0..data.predictors()).map(|index| data.predictor(index).to_vec()).collect();
        let alone =
            Observations::from_column_major(values, data.columns())?.with_predictors(predictors)?;
        let weights: Vec<f64> = (0..data.rows()).map(|row| data.weight(row)).collect();
        Ok(self.first_collapse(&alone, &weights)? == Some(column))
    }

    fn first_collapse(&self, data: &Observations, shares: &[f64]) -> Result<Option<usize>> {
        let statistics = Statistics::of_shares(&self.family, data, |row, _| shares[row])?;
        let collapses = self.family.clone().maximize(statistics.values(), &Frozen::default())?;
        Ok(collapses.first().map(|collapse| collapse.column))
    }
}
