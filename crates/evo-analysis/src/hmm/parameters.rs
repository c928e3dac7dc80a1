//! An HMM's parameters, and what follows from them, as standard errors need them.

use evo_fit::{Bounds, Product};
use evo_hmm::Hmm;
use evo_text::Result;
use serde_json::{Value, json};

use super::{HmmModel, NOUN};
use crate::emissions::{Emissions, Parameter};
use crate::fitting::Parametric;
use crate::model_file::ModelFile;

/// A chain whose states do not all meet has none.
fn long_run(hmm: &Hmm<Product>) -> Vec<f64> {
    hmm.transitions().stationary().map_or_else(|_| vec![f64::NAN; hmm.initial().len()], Vec::from)
}

impl HmmModel {
    /// For each state to move to, the coefficient of each predictor in each state that is left.
    pub(super) fn slopes(&self, hmm: &Hmm<Product>) -> Vec<Parameter> {
        let Some(all) = hmm.coefficients().filter(|_| self.states() > 1) else { return Vec::new() };
        let (terms, mut lines) = (self.variables.terms_of(all.predictors()), Vec::new());
        for (to, (place, term)) in itertools::iproduct!(0..self.states(), terms.iter().enumerate())
        {
            let slope =
                |from: usize| if from == to { f64::NAN } else { all.values()[from][to][place] };
            lines.push(Parameter::new(
                format!("to {NOUN} {to}: slope of {}", term.label()),
                (0..self.states()).map(slope),
            ));
        }
        lines
    }
}

impl Parametric for HmmModel {
    type Inner = Hmm<Product>;

    fn keys_with(&self, hmm: &Hmm<Product>) -> Value {
        let model = Self {
            hmm: hmm.clone(),
            variables: self.variables.clone(),
            arrangement: Default::default(),
            fit: None,
        };
        let mut keys = json!(model.keys());
        keys["mean_stays"] = json!(hmm.mean_stays());
        keys["long_run"] = json!(long_run(hmm));
        keys
    }

    fn lines_with(&self, hmm: &Hmm<Product>) -> Result<Vec<(&'static str, Parameter)>> {
        let mut lines = Emissions::new(&self.variables, hmm.family()).parameters()?;
        if self.states() > 1 {
            let into = |to: usize| {
                Parameter::share(
                    format!("to {NOUN} {to}"),
                    hmm.transitions().rows().iter().map(|row| row[to]),
                )
            };
            lines.extend((0..self.states()).map(into).chain(self.slopes(hmm)));
            lines.push(Parameter {
                bounds: Bounds::AboveOne,
                ..Parameter::new("mean stay in steps", hmm.mean_stays())
            });
            lines.push(Parameter::share("long-run share", long_run(hmm)));
            if !hmm.is_stationary() {
                lines.push(Parameter::share("initial", hmm.initial().to_vec()));
            }
        }
        Ok(lines.into_iter().map(|line| (NOUN, line)).collect())
    }
}
