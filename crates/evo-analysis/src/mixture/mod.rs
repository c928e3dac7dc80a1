//! Mixtures: their model file, and the verbs on them.

mod fit;
mod verbs;

use evo_ecology::Mixture;
use evo_fit::{Observations, Product, Simplex};
use evo_report::plot::Figure;
use evo_table::{Column, Document, Table};
use evo_text::{Locate, Monitor, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::emissions::{Emissions, Variables};
use crate::figures::{components, residuals};
use crate::fitting::row_weights;
use crate::model_file::ModelFile;

pub use fit::{MixtureFit, MixtureOptions, fit_mixture};
pub use verbs::Components;

const NOUN: &str = "component";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MixtureFile {
    weights: Simplex,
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
        let MixtureFile { weights, emissions, row_weights, fit } = document.parse()?;
        let mixture =
            Mixture::new(weights.to_vec(), emissions.family).at(document.key("weights"))?;
        Ok(Self { mixture, variables: emissions.variables, row_weights, fit })
    }

    fn keys(&self) -> impl Serialize {
        MixtureFile {
            weights: self.mixture.weights().clone(),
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
        components::figure(&self.variables, &self.mixture, data)
    }

    fn residuals_figure(&self, data: &Observations) -> Result<Figure> {
        residuals::figure(&self.emissions(), data, |_| self.mixture.weights())
    }
}

/// The column given or, if the table has it, the one that the model was fitted with.
fn weight_column<'a>(
    table: &'a Table,
    given: Option<&str>,
    remembered: Option<&str>,
    monitor: &Monitor,
) -> Result<Option<Column<'a>>> {
    Ok(match (given, remembered) {
        (Some("none"), _) => table.find(&["none"]),
        (Some(name), _) => Some(table.column(name)?),
        (None, Some(name)) => table.find(&[name]).or_else(|| {
            monitor
                .note(format!("there is no column `{name}` of weights, so each row counts once"));
            None
        }),
        (None, None) => None,
    })
}

fn weighted(data: Observations, weights: Option<Column>) -> Result<Observations> {
    let Some(column) = weights else { return Ok(data) };
    data.with_weights(row_weights(column)?).at(column)
}
