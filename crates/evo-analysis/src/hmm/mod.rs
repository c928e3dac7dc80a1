//! Hidden Markov models: their model file, and the verbs on them.

mod checks;
mod figures;
mod fit;
mod forecast;
mod infer;
mod parameters;
mod sample;

use evo_fit::{Observations, Product, Simplex, StochasticMatrix};
use evo_hmm::{Hmm, Initial};
use evo_table::{Document, Table};
use evo_text::{Locate, Result, count, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::emissions::{Emissions, Role, Term, Variables};
use crate::model_file::ModelFile;
use crate::options::Layout;
use crate::predictors::{Rows, Tails};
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
    #[serde(skip_serializing_if = "Option::is_none")]
    state_predictors: Option<Vec<Term>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transition_coefficients: Option<Vec<Vec<Vec<f64>>>>,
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
    tails: Tails,
}

impl<'a> Series<'a> {
    /// Gives the arranged data their predictors, and drops the steps that only serve as lags.
    fn new(mut timeline: Timeline<'a>, data: Observations, variables: &Variables) -> Result<Self> {
        let rows =
            Rows { table: timeline.table, row_of: &|step| timeline.row_of(step), are_steps: true };
        let attached = rows.attach(variables, data)?;
        let (mut data, mut tails) = (attached.data, attached.tails);
        if let lags @ 1.. = variables.lags() {
            let runs: Vec<_>;
            let kept = timeline.condition_on(lags).into_iter().zip(tails);
            (runs, tails) = kept.filter(|(steps, _)| !steps.is_empty()).unzip();
            ensure!(
                !runs.is_empty(),
                Unsuitable,
                "{}: no sequence is longer than the {}",
                timeline.table.name(),
                count(lags, "lag")
            );
            if let short @ 1.. = data.ends().len() - runs.len() {
                timeline
                    .table
                    .note(format!("left out {} no longer than the lags", count(short, "sequence")));
            }
            data = data.subsample(&runs)?;
        }
        Ok(Self { timeline, data, tails })
    }
}

impl ModelFile for HmmModel {
    const KIND: &str = "hmm";

    fn from_document(document: &Document) -> Result<Self> {
        let HmmFile {
            initial,
            stationary,
            transitions,
            state_predictors,
            transition_coefficients,
            mut emissions,
            sequence,
            time,
            step,
            fit,
        } = document.parse_json()?;
        let key = match transitions.rows().len() {
            states if states != transitions.columns() => "transitions",
            states if states != initial.len() => "initial",
            _ => "emissions",
        };
        let mut hmm =
            Hmm::new(initial.to_vec(), transitions, emissions.family).at(document.key(key))?;
        if stationary {
            hmm = hmm.starting(Initial::Stationary).at(document.key("stationary"))?;
        }
        if state_predictors.is_some() || transition_coefficients.is_some() {
            let terms = state_predictors
                .into_iter()
                .flatten()
                .map(|term| term.enlist(Role::State, &mut emissions.variables.terms));
            let predictors = terms.collect::<Result<_>>().at(document.key("state_predictors"))?;
            hmm = hmm
                .with_predictors(predictors, transition_coefficients.unwrap_or_default())
                .at(document.key("transition_coefficients"))?;
        }
        Ok(Self {
            hmm,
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
            state_predictors: self
                .hmm
                .coefficients()
                .map(|all| self.variables.terms_of(all.predictors())),
            transition_coefficients: self.hmm.coefficients().map(|all| all.values().to_vec()),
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
        let data = timeline.arrange(self.variables.read(table)?)?;
        Series::new(timeline, data, &self.variables)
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
