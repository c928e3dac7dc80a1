//! Standard errors and intervals: in the keys of the model file, and as a table for people.

use evo_fit::{Bounds, Fit, Inferred, Model, Observations, Uncertainty};
use evo_report::{Listing, Report};
use evo_text::{Monitor, Result, option};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::SearchOptions;
use crate::emissions::Parameter;

const LEVEL: f64 = 0.95;

/// Errors take an E step for each parameter. Up to this many, that is a small part of a search.
const FEW_PARAMETERS: usize = 100;

/// With more, they are computed unasked up to this many rows × parameters², and parameters: about a second.
const CHEAP_WORK: f64 = 2e9;
const CHEAP_PARAMETERS: usize = 400;

const MOST_NAMED: usize = 8;

/// When a fit computes standard errors.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum StandardErrors {
    /// If it converged without a spike, and they cost less than the fit.
    #[default]
    Auto,
    /// Whatever they cost, and wherever the run stopped.
    Always,
    /// Never.
    Never,
}

/// How a kind of model shows its parameters.
pub trait Parametric: Sync {
    type Inner: Model;

    /// The keys of its file with these parameters, and any quantities that follow from them.
    fn keys_with(&self, inner: &Self::Inner) -> Value;

    /// The same as people read them, each line with what its values belong to.
    fn lines_with(&self, inner: &Self::Inner) -> Result<Vec<(&'static str, Parameter)>>;
}

/// What the data leave open about a fit. It is empty if that was not computed.
pub struct Errors<M> {
    pub uncertainty: Option<Uncertainty<M>>,
    lines: Vec<Line>,
    record: Map<String, Value>,
}

struct Line {
    label: String,
    of: String,
    inferred: Inferred,
    bounds: Bounds,
}

impl Line {
    /// The estimate, less what EM has left of a probability that is on its way to 0.
    fn shown(&self) -> f64 {
        const TRACE: f64 = 1e-6;
        match (self.inferred.error, self.bounds, self.inferred.value) {
            (None, Bounds::Share, ..TRACE) => 0.0,
            (None, Bounds::AboveOne, stay) if stay * TRACE > 1.0 => f64::INFINITY,
            (.., value) => value,
        }
    }
}

/// The key `fit.uncertainty`, from which forecasts draw parameters.
#[derive(Serialize, Deserialize)]
struct Stored {
    /// The numbers of the model that the axes belong to.
    at: Vec<Option<f64>>,
    axes: Vec<Vec<f64>>,
}

impl<M: Model> Errors<M> {
    pub fn new(
        model: &impl Parametric<Inner = M>,
        fit: &Fit<M>,
        data: &Observations,
        options: &SearchOptions,
        monitor: &Monitor,
    ) -> Self {
        let identified = json!(fit.overparameterized.then_some(false));
        let record = [("identified", identified), ("standard_errors", Value::Null)]
            .map(|(key, value)| (key.into(), value))
            .into_iter()
            .collect();
        let none = Self { uncertainty: None, lines: Vec::new(), record };
        let work = data.rows() as f64 * (fit.parameters as f64).powi(2);
        let is_cheap = fit.parameters <= FEW_PARAMETERS
            || (fit.parameters <= CHEAP_PARAMETERS && work <= CHEAP_WORK);
        match options.standard_errors {
            StandardErrors::Never => return none,
            StandardErrors::Auto if !fit.converged() || !fit.is_sound() => return none,
            StandardErrors::Auto if !is_cheap => {
                monitor.note(format!("standard errors of {} parameters could take longer than the fit; {} gives them", fit.parameters, option("standard_errors").set_to("always")));
                return none;
            }
            _ => {}
        }
        let errors = Self::compute(model, fit, data, options).unwrap_or_else(|error| {
            monitor.note(format!("there are no standard errors: {error}"));
            none
        });
        if errors.lines.iter().any(|line| !line.inferred.is_identified) {
            let mut names = errors.unidentified();
            let more = names
                .len()
                .checked_sub(MOST_NAMED + 1)
                .map(|more| format!("and {} more", more + 1));
            names.truncate(MOST_NAMED);
            monitor.note(format!("the model is not identified: other values would fit as well for {}; try a smaller size, or fewer predictors", names.into_iter().chain(more).join("; ")));
        }
        errors
    }

    fn compute(
        model: &impl Parametric<Inner = M>,
        fit: &Fit<M>,
        data: &Observations,
        options: &SearchOptions,
    ) -> Result<Self> {
        let uncertainty = Uncertainty::new(&fit.model, data, &options.for_errors())?;
        let quantities = |inner: &M| {
            let lines = model
                .lines_with(inner)
                .map_err(|error| evo_fit::Error::unsolvable(error.to_string()))?;
            let shown = lines.into_iter().flat_map(|(_, line)| {
                line.values.into_iter().map(move |value| (value, line.bounds))
            });
            Ok(numbers(model.keys_with(inner)).into_iter().chain(shown).collect())
        };
        let mut all = uncertainty.infer(quantities)?;
        let keys = model.keys_with(&fit.model);
        let mut shown = all.split_off(numbers(keys.clone()).len()).into_iter();
        let mut lines = Vec::new();
        for (noun, Parameter { label, values, bounds }) in model.lines_with(&fit.model)? {
            let line = |(index, inferred)| Line {
                label: label.clone(),
                of: format!("{noun} {index}"),
                inferred,
                bounds,
            };
            lines.extend(shown.by_ref().take(values.len()).enumerate().map(line));
        }
        // Staying, and the first component, have no coefficients of their own.
        lines.retain(|line| !line.inferred.value.is_nan());
        let in_shape = |show: fn(&Inferred) -> Value| {
            let (mut shaped, mut all) = (keys.clone(), all.iter());
            visit(&mut shaped, &Place::default(), &mut |number, _| {
                *number = all.next().map_or(Value::Null, show)
            });
            shaped
        };
        let mut errors = Self { uncertainty: None, lines, record: Map::new() };
        let is_identified =
            uncertainty.is_identified() && fit.dead.is_empty() && !fit.overparameterized;
        let mut record = vec![("identified", json!(is_identified))];
        record.extend((!is_identified).then(|| ("unidentified", json!(errors.unidentified()))));
        record.push(("standard_errors", in_shape(|own| json!(own.error))));
        record.push(("intervals", in_shape(|own| json!(own.interval(LEVEL)))));
        if fit.parameters <= FEW_PARAMETERS {
            let rounded = |entry: &f64| format!("{entry:.5e}").parse().unwrap_or(*entry);
            let axes =
                uncertainty.axes().iter().map(|axis| axis.iter().map(rounded).collect()).collect();
            record.push((
                "uncertainty",
                json!(Stored { at: all.iter().map(|own| Some(own.value)).collect(), axes }),
            ));
        }
        errors.record = record.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Ok(Self { uncertainty: Some(uncertainty), ..errors })
    }

    fn unidentified(&self) -> Vec<String> {
        let affected = self.lines.iter().filter(|line| !line.inferred.is_identified);
        affected.map(|line| format!("{} of {}", line.label, line.of)).collect()
    }

    /// The file's key `fit`: the keys of the `summary`, and then these.
    pub fn record(&self, summary: &impl Serialize) -> Value {
        let mut record = json!(summary);
        record.as_object_mut().into_iter().for_each(|keys| keys.extend(self.record.clone()));
        record
    }

    /// Adds the table, if there is one.
    pub fn describe<'a>(&'a self, report: Report<'a>) -> Report<'a> {
        if self.lines.is_empty() {
            return report;
        }
        let header = ["parameter", "of", "estimate", "error", "from", "to", ""];
        let listing = Listing::new(header, self.lines.len(), |index, row| {
            let line @ Line { label, of, inferred, .. } = &self.lines[index];
            row.text(label).text(of).number(line.shown());
            match inferred.error.zip(inferred.interval(LEVEL)) {
                Some((error, ends)) => row.number(error).numbers(&ends).text(""),
                None => row.text("").text("").text("").text(if inferred.is_identified {
                    "fixed, or on its bound"
                } else {
                    "not identified"
                }),
            };
        });
        report.table(listing.titled("Standard errors and 95% intervals"))
    }
}

/// Draws of the parameters from what the file's `fit` holds. There are none if the model was changed since.
pub fn plausible<P: Parametric>(
    model: &P,
    inner: &P::Inner,
    fit: Option<&Value>,
    pairs: usize,
    seed: u64,
) -> Vec<P::Inner> {
    let draw = || {
        let Stored { at, axes } = Stored::deserialize(fit?.get("uncertainty")?).ok()?;
        let now = numbers(model.keys_with(inner));
        let is_same = |(then, (now, _)): (&Option<f64>, &(f64, Bounds))| {
            then.is_none_or(|then| (then - now).abs() <= 1e-9 * then.abs())
        };
        let is_unchanged = at.len() == now.len() && at.iter().zip(&now).all(is_same);
        is_unchanged
            .then(|| Uncertainty::from_axes(inner, axes).ok())?
            .map(|uncertainty| uncertainty.draw(pairs, seed))
    };
    draw().unwrap_or_default()
}

/// Where a number stands in a model file.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    key: &'a str,
    /// Whether its block has no correlations.
    is_uncorrelated: bool,
    /// Its place in the innermost list, and that list's place.
    indices: [usize; 2],
}

impl Place<'_> {
    fn bounds(&self) -> Bounds {
        match self.key {
            "initial" | "transitions" | "weights" | "compositions" | "probabilities"
            | "chances" | "masses" | "long_run" => Bounds::Share,
            "rates" | "shapes" | "scales" | "degrees" | "dispersions" | "alphas" | "betas"
            | "concentrations" => Bounds::Positive,
            "covariances" if self.is_uncorrelated || self.indices[0] == self.indices[1] => {
                Bounds::Positive
            }
            "directions" => Bounds::Angle,
            "mean_stays" => Bounds::AboveOne,
            _ => Bounds::None,
        }
    }
}

/// Shows each number of the parameters, and drops the keys that hold none.
fn visit(value: &mut Value, place: &Place, show: &mut impl FnMut(&mut Value, Bounds)) {
    const NO_PARAMETERS: [&str; 8] =
        ["fit", "predictors", "state_predictors", "step", "time", "sequence", "trials", "mass_at"];
    match value {
        Value::Number(_) | Value::Null => show(value, place.bounds()),
        Value::Array(entries) => {
            for (index, entry) in entries.iter_mut().enumerate() {
                visit(entry, &Place { indices: [index, place.indices[0]], ..*place }, show);
            }
        }
        Value::Object(keys) => {
            keys.retain(|key, _| !NO_PARAMETERS.contains(&key.as_str()));
            let shape = keys.get("covariance").and_then(Value::as_str);
            let is_uncorrelated =
                shape.is_some_and(|shape| shape.ends_with("diag") || shape == "spherical");
            keys.iter_mut().for_each(|(key, entry)| {
                visit(entry, &Place { key, is_uncorrelated, indices: [0; 2] }, show)
            });
        }
        _ => {}
    }
}

fn numbers(mut keys: Value) -> Vec<(f64, Bounds)> {
    let mut all = Vec::new();
    visit(&mut keys, &Place::default(), &mut |number, bounds| {
        all.push((number.as_f64().unwrap_or(f64::NAN), bounds))
    });
    all
}
