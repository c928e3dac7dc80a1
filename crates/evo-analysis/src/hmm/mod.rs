//! Hidden Markov models: their model file, and the verbs on them.

mod figures;
mod fit;
mod forecast;
mod infer;
mod sample;

use evo_fit::{Observations, Product, Simplex, StochasticMatrix};
use evo_hmm::Hmm;
use evo_table::{Document, Table};
use evo_text::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::emissions::{Emissions, Variables};
use crate::model_file::ModelFile;
use crate::options::Layout;
use crate::timeline::{Arrangement, Step, Timeline};

pub use fit::{HmmFit, HmmOptions, fit_hmm};
pub use forecast::Outlook;
pub use infer::States;

/// The options of a [`Layout`] that apply.
const LAYOUT: &[&str] = &["time", "sequence", "step"];

const NOUN: &str = "state";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct HmmFile {
    initial: Simplex,
    /// Whether `initial` follows from the transitions, also in a fit that starts here.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    stationary: bool,
    transitions: StochasticMatrix,
    emissions: Emissions,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<Step>,
    fit: Option<Value>,
}

/// An HMM with the names of its columns.
#[derive(Clone)]
pub struct HmmModel {
    /// The library's model.
    pub hmm: Hmm<Product>,
    /// Its columns.
    pub variables: Variables,
    /// How the rows were arranged for the fit.
    pub arrangement: Arrangement,
    /// How the fit went: the file's key `fit`, which is a record and no input.
    pub fit: Option<Value>,
}

/// A table as a model sees it.
struct Series<'a> {
    timeline: Timeline<'a>,
    data: Observations,
}

impl ModelFile for HmmModel {
    const KIND: &str = "hmm";

    fn from_document(document: &Document) -> Result<Self> {
        let HmmFile { initial, stationary, transitions, emissions, sequence, time, step, fit } =
            document.parse()?;
        let key = match transitions.rows().len() {
            states if states != transitions.columns() => "transitions",
            states if states != initial.len() => "initial",
            _ => "emissions",
        };
        let hmm = Hmm::new(initial.to_vec(), transitions, emissions.family).and_then(|hmm| {
            match stationary {
                true => Hmm::stationary(hmm.transitions().clone(), hmm.family().clone()),
                false => Ok(hmm),
            }
        });
        Ok(Self {
            hmm: hmm.map_err(|error| document.error(key, error))?,
            variables: emissions.variables,
            arrangement: Arrangement { sequence, time, step },
            fit,
        })
    }

    fn keys(&self) -> impl Serialize {
        let Arrangement { sequence, time, step } = self.arrangement.clone();
        let (initial, transitions) = (self.hmm.initial().clone(), self.hmm.transitions().clone());
        HmmFile {
            initial,
            stationary: self.hmm.is_stationary(),
            transitions,
            emissions: self.emissions(),
            sequence,
            time,
            step,
            fit: self.fit.clone(),
        }
    }
}

impl HmmModel {
    fn emissions(&self) -> Emissions {
        Emissions::new(&self.variables, self.hmm.family())
    }

    fn states(&self) -> usize {
        self.hmm.initial().len()
    }

    /// Arranges the rows as the options say, or else as they were for the fit.
    fn read<'a>(&self, table: &'a Table, given: &Arrangement) -> Result<Series<'a>> {
        let timeline = Timeline::new(table, given, &self.arrangement)?;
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
    Arrangement { sequence: layout.sequence.clone(), time: layout.time.clone(), step: layout.step }
}

fn state_names(states: usize) -> impl Iterator<Item = String> {
    (0..states).map(|index| format!("{NOUN} {index}"))
}
