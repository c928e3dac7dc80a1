//! Hidden Markov models: their model file, and the verbs on them.

pub mod figures;
mod fit;
mod forecast;
mod infer;
mod sample;

use anyhow::Result;
use evo_fit::{Observations, Product, Simplex, StochasticMatrix};
use evo_hmm::Hmm;
use serde::{Deserialize, Serialize};

pub use fit::{FitHmmArgs, fit};
pub use forecast::forecast;
pub use infer::{infer, score};
pub use sample::sample;

use super::timeline::{Arrangement, Step, Timeline};
use super::{Emissions, FitSummary, Variables};
use crate::input::{DataTable, Document};
use crate::model_verbs::Layout;

const NOUN: &str = "state";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct HmmFile {
    initial: Simplex,
    transitions: StochasticMatrix,
    emissions: Emissions,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<Step>,
    #[serde(default, deserialize_with = "FitSummary::ignore")]
    fit: Option<FitSummary>,
}

/// An HMM with the names of its columns.
pub struct Model {
    pub hmm: Hmm<Product>,
    pub variables: Variables,
    pub arrangement: Arrangement,
}

/// A table as a model sees it.
pub struct Series<'a> {
    pub timeline: Timeline<'a>,
    pub data: Observations,
}

impl Model {
    pub fn open(document: &Document) -> Result<Self> {
        let HmmFile { initial, transitions, emissions, sequence, time, step, .. } =
            document.parse()?;
        let key = match transitions.rows().len() {
            states if states != transitions.columns() => "transitions",
            states if states != initial.len() => "initial",
            _ => "emissions",
        };
        let hmm = Hmm::new(initial.to_vec(), transitions, emissions.family);
        Ok(Self {
            hmm: hmm.map_err(|error| document.error(key, error))?,
            variables: emissions.variables,
            arrangement: Arrangement { sequence, time, step },
        })
    }

    fn file(&self, fit: FitSummary) -> HmmFile {
        let Arrangement { sequence, time, step } = self.arrangement.clone();
        let (initial, transitions) = (self.hmm.initial().clone(), self.hmm.transitions().clone());
        HmmFile {
            initial,
            transitions,
            emissions: self.emissions(),
            sequence,
            time,
            step,
            fit: Some(fit),
        }
    }

    fn emissions(&self) -> Emissions {
        Emissions::new(&self.variables, self.hmm.family())
    }

    fn states(&self) -> usize {
        self.hmm.initial().len()
    }

    /// Arranges the rows as the options say, or else as they were for the fit.
    fn read<'a>(&self, table: &'a DataTable, given: &Arrangement) -> Result<Series<'a>> {
        let timeline = Timeline::new(table, given.keys(&self.arrangement, table)?)?;
        Ok(Series { data: timeline.arrange(self.variables.read(table)?)?, timeline })
    }

    /// Runs one of the library's algorithms on a series, and words its errors for the table.
    fn apply<T>(
        &self,
        series: &Series,
        algorithm: impl FnOnce(&Hmm<Product>, &Observations) -> evo_fit::Result<T>,
    ) -> Result<T> {
        algorithm(&self.hmm, &series.data)
            .map_err(|error| series.timeline.explain(error, &self.variables))
    }
}

fn arrangement(layout: &Layout) -> Arrangement {
    Arrangement {
        sequence: layout.sequence.clone(),
        time: layout.time.clone(),
        step: layout.latent.step,
    }
}

fn state_names(states: usize) -> impl Iterator<Item = String> {
    (0..states).map(|index| format!("{NOUN} {index}"))
}
