//! Mixtures: their model file, and the verbs on them.

mod classes;
mod fit;
mod verbs;
mod weights;

use evo_ecology::Mixture;
use evo_fit::{Distributions, Observations, Product, Simplex};
use evo_report::plot::Figure;
use evo_table::{Document, Table};
use evo_text::{Locate, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::emissions::{Emissions, Parameter, Role, Term, Variables};
use crate::figures::{components, residuals};
use crate::fitting::Parametric;
use crate::model_file::ModelFile;
use crate::predictors::Rows;

pub use fit::{MixtureFit, MixtureOptions, fit_mixture};
pub use verbs::Components;

const NOUN: &str = "component";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MixtureFile {
    weights: Simplex,
    #[serde(skip_serializing_if = "Option::is_none")]
    state_predictors: Option<Vec<Term>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight_coefficients: Option<Vec<Vec<f64>>>,
    emissions: Emissions,
    #[serde(skip_serializing_if = "Option::is_none")]
    row_weights: Option<String>,
    fit: Option<Value>,
}

/// A mixture with the names of its columns.
#[derive(Clone)]
pub struct MixtureModel {
    /// The library's model.
    pub mixture: Mixture<Product>,
    /// Its columns.
    pub variables: Variables,
    /// The column that said how many times each row counts.
    pub row_weights: Option<String>,
    /// How the fit went: the file's key `fit`, which is a record and no input.
    pub fit: Option<Value>,
}

impl ModelFile for MixtureModel {
    const KIND: &str = "mixture";

    fn from_document(document: &Document) -> Result<Self> {
        let MixtureFile {
            weights,
            state_predictors,
            weight_coefficients,
            mut emissions,
            row_weights,
            fit,
        } = document.parse_json()?;
        let mut mixture =
            Mixture::new(weights.to_vec(), emissions.family).at(document.key("weights"))?;
        if state_predictors.is_some() || weight_coefficients.is_some() {
            let terms = state_predictors
                .into_iter()
                .flatten()
                .map(|term| term.enlist(Role::State, &mut emissions.variables.terms));
            let predictors = terms.collect::<Result<_>>().at(document.key("state_predictors"))?;
            mixture = mixture
                .with_predictors(predictors, weight_coefficients.unwrap_or_default())
                .at(document.key("weight_coefficients"))?;
        }
        Ok(Self { mixture, variables: emissions.variables, row_weights, fit })
    }

    fn keys(&self) -> impl Serialize {
        MixtureFile {
            weights: self.mixture.weights().clone(),
            state_predictors: self
                .mixture
                .coefficients()
                .map(|all| self.variables.terms_of(all.predictors())),
            weight_coefficients: self.mixture.coefficients().map(|all| all.values()[0].clone()),
            emissions: self.emissions(),
            row_weights: self.row_weights.clone(),
            fit: self.fit.clone(),
        }
    }
}

impl MixtureModel {
    fn emissions(&self) -> Emissions {
        Emissions::new(&self.variables, self.mixture.family())
    }

    fn components_figure(&self, data: &Observations) -> Result<Figure> {
        if self.variables.len() > 1 && !self.variables.iter().any(|fitted| fitted.is_number()) {
            return Ok(classes::profiles(self));
        }
        components::figure(&self.variables, &self.mixture, &self.mean_weights(data)?, data)
    }

    /// The table's columns and predictors, and which rows lack one of those.
    fn read(&self, table: &Table) -> Result<(Observations, Vec<bool>)> {
        let attached = rows_of(table).attach(&self.variables, self.variables.read(table)?)?;
        Ok((attached.data, attached.left_out))
    }

    /// Each row's weights, if they differ.
    fn row_by_row(&self, data: &Observations) -> Result<Option<Distributions>> {
        let types = self.mixture.weights().len();
        let fill = |values: &mut [f64]| {
            values.chunks_mut(types).enumerate().try_for_each(|(row, own)| {
                own.copy_from_slice(&self.mixture.weights_at(&data.predictors_of(row))?);
                Ok(())
            })
        };
        Ok(self
            .mixture
            .coefficients()
            .map(|_| Distributions::filled(data.rows(), types, fill))
            .transpose()?)
    }

    /// The components' shares of these rows, before their values are seen.
    fn mean_weights(&self, data: &Observations) -> Result<Simplex> {
        let Some(all) = self.row_by_row(data)? else { return Ok(self.mixture.weights().clone()) };
        let counted = (0..data.rows())
            .filter(|&row| (0..data.columns()).any(|column| !data.column(column)[row].is_nan()));
        let mut sums = vec![0.0; all.types()];
        evo_core::simd::add_rows(&mut sums, counted.map(|row| (data.weight(row), &all[row])));
        Ok(Simplex::from_weights(sums)?)
    }

    /// The coefficient of each predictor of the weights, in each component but the first.
    fn slopes(&self, mixture: &Mixture<Product>) -> Vec<Parameter> {
        let Some(all) = mixture.coefficients() else { return Vec::new() };
        let line = |(place, term): (usize, &Term)| {
            let slopes = all.values()[0][1..].iter().map(|own| own[place]);
            Parameter::new(
                format!("weight: slope of {}", term.label()),
                [f64::NAN].into_iter().chain(slopes),
            )
        };
        self.variables.terms_of(all.predictors()).iter().enumerate().map(line).collect()
    }

    fn residuals_figure(&self, data: &Observations) -> Result<Figure> {
        let varying = self.row_by_row(data)?;
        let expected =
            |row: usize| varying.as_ref().map_or(&self.mixture.weights()[..], |all| &all[row]);
        residuals::figure(&self.variables, self.mixture.family(), data, expected)
    }
}

impl Parametric for MixtureModel {
    type Inner = Mixture<Product>;

    fn keys_with(&self, mixture: &Mixture<Product>) -> Value {
        let model = Self {
            mixture: mixture.clone(),
            variables: self.variables.clone(),
            row_weights: None,
            fit: None,
        };
        json!(model.keys())
    }

    fn lines_with(&self, mixture: &Mixture<Product>) -> Result<Vec<(&'static str, Parameter)>> {
        let own = [Parameter::share("weight", mixture.weights().to_vec())]
            .into_iter()
            .chain(self.slopes(mixture));
        let lines = own.chain(Emissions::new(&self.variables, mixture.family()).parameters()?);
        Ok(lines.map(|line| (NOUN, line)).collect())
    }
}

fn rows_of(table: &Table) -> Rows<'_> {
    Rows { table, row_of: &Some, are_steps: false }
}
