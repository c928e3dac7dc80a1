//! How a fit went: the `fit` key of a model file, and the same for people.

use evo_fit::{Ending, Fit, Model, Product, SizeChoice, Stop};
use evo_report::Report;
use evo_report::plot::{Axis, Figure, Mark, Panel, Point, Scale};
use evo_text::{Monitor, Result, count, option};
use serde::{Serialize, Serializer};

use super::alternatives::Alternatives;
use super::{Candidate, Comparison};
use crate::emissions::{Variable, Variables};

const MOST_NAMED_COLUMNS: usize = 12;

#[derive(Serialize)]
pub struct FitSummary {
    #[serde(flatten)]
    chosen: Tried,
    /// Every size that was tried, if there were several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    compared: Vec<Tried>,
    #[serde(skip_serializing_if = "Alternatives::is_empty")]
    alternatives: Alternatives,
    #[serde(skip_serializing_if = "is_complete")]
    ending: Ending,
    #[serde(skip)]
    noun: &'static str,
    #[serde(skip)]
    history: Vec<Point>,
    #[serde(skip)]
    comparison: Comparison,
}

#[derive(Clone, Serialize)]
struct Tried {
    size: usize,
    log_likelihood: f64,
    #[serde(serialize_with = "whole_if_possible")]
    observations: f64,
    parameters: usize,
    aic: f64,
    bic: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    icl: Option<f64>,
    iterations: usize,
    converged: bool,
    stop: Stop,
    dead: Vec<usize>,
    twins: Vec<usize>,
    spikes: Vec<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    overparameterized: bool,
}

fn is_complete(ending: &Ending) -> bool {
    *ending == Ending::Complete
}

fn whole_if_possible<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    let whole = *value as u64;
    if whole as f64 == *value { whole.serialize(serializer) } else { value.serialize(serializer) }
}

impl Tried {
    fn new<M>(fit: &Fit<M>, icl: Option<f64>) -> Self {
        Self {
            size: fit.sizes.len(),
            log_likelihood: fit.log_likelihood,
            observations: fit.observations,
            parameters: fit.parameters,
            aic: fit.aic(),
            bic: fit.bic(),
            icl,
            iterations: fit.iterations,
            converged: fit.converged(),
            stop: fit.stop,
            dead: fit.dead.clone(),
            twins: fit.twins.clone(),
            spikes: fit.spikes.clone(),
            overparameterized: fit.overparameterized,
        }
    }

    fn candidate(&self) -> Candidate {
        let Self { log_likelihood, parameters, stop, .. } = *self;
        Candidate {
            sizes: vec![self.size],
            log_likelihood,
            parameters,
            criteria: [self.aic, self.bic].into_iter().chain(self.icl).collect(),
            stop,
            has_spike: !self.spikes.is_empty(),
            overparameterized: self.overparameterized,
            unused: self.dead.len(),
        }
    }
}

impl FitSummary {
    /// `noun` is what a type is called. `icl` has an entry for each fit, or none.
    pub fn new<M: Model<Family = Product>>(
        noun: &'static str,
        selection: &SizeChoice<M>,
        icl: &[f64],
        monitor: &Monitor,
    ) -> Self {
        let outcome = |(index, fit)| Tried::new(fit, icl.get(index).copied());
        let mut compared: Vec<Tried> = selection.fits().iter().enumerate().map(outcome).collect();
        let chosen = compared[selection.chosen()].clone();
        let comparison = Comparison {
            nouns: vec![noun],
            criteria: ["AIC", "BIC"].into_iter().chain(chosen.icl.map(|_| "ICL")).collect(),
            candidates: compared.iter().map(Tried::candidate).collect(),
            chosen: selection.chosen(),
        };
        if compared.len() == 1 {
            compared.clear();
        }
        let history = selection.best().history.iter().map(|&(step, log)| [step as f64, log]);
        let (alternatives, ending) = (Alternatives::new(selection), selection.ending());
        let summary = Self {
            chosen,
            compared,
            alternatives,
            ending,
            noun,
            history: history.collect(),
            comparison,
        };
        summary.warn(monitor);
        summary
    }

    /// What the user must know before trusting the fit.
    fn warn(&self, monitor: &Monitor) {
        let Self { chosen, noun, .. } = self;
        for index in &chosen.spikes {
            monitor.note(format!(
                "{noun} {index} is a spike on tied values or on a few rows, so the likelihood \
                 means little; try fewer {noun}s, another family, or {}",
                option("prior").set_to("1")
            ));
        }
        for index in &chosen.dead {
            monitor
                .note(format!("{noun} {index} died: it explains no row, and keeps its parameters"));
        }
        for index in &chosen.twins {
            monitor.note(format!("{noun} {index} is the same as another; try fewer {noun}s"));
        }
        if chosen.overparameterized {
            monitor.note(format!(
                "the table of answers has too few cells to identify {} parameters, so other values would fit as well; try fewer {noun}s",
                chosen.parameters
            ));
        }
        if chosen.stop == Stop::IterationLimit {
            monitor.note(format!("the run has not converged; raise {}", option("max_iter")));
        }
        let is_next = |fit: &Tried| {
            fit.size == chosen.size + 1 && fit.bic < chosen.bic && !fit.spikes.is_empty()
        };
        if chosen.spikes.is_empty() && self.compared.iter().any(is_next) {
            monitor.note(format!(
                "one more {noun} only makes a spike, a sign of tied values or far outliers; \
                 try {}",
                option("family").set_to("student-t")
            ));
        }
        self.explain_ending(monitor);
    }

    fn explain_ending(&self, monitor: &Monitor) {
        let (noun, size) = (self.noun, self.chosen.size);
        let (sizes, larger) = (format!("{noun}s"), format!("{size}..{}", 2 * size));
        let further = option(&sizes).set_to(&larger);
        match self.ending {
            _ if self.ending == Ending::Cancelled || self.chosen.stop == Stop::Cancelled => {
                monitor.note("the search was interrupted, and this is the best fit so far");
            }
            Ending::Trend => monitor.note(format!(
                "the series trends or wanders, so the {noun}s only cut its range into levels and the search stopped at {size}; \
                 fit its changes from row to row, or try {}",
                option("lags").set_to("1")
            )),
            Ending::SmallGains => monitor.note(format!(
                "each further {noun} gains a little, so the search stopped at {size}: they are likely to describe skew or \
                 heavy tails, and not groups; try logs of skewed columns or {}, or go on with {further}",
                option("family").set_to("student-t")
            )),
            _ => self.comparison.note_sizes_at_the_edge(monitor),
        }
    }

    /// Adds the likelihood, why the run stopped and the sizes compared, with their figures.
    pub fn describe<'a>(&'a self, report: Report<'a>) -> Report<'a> {
        let Tried { log_likelihood, parameters, aic, bic, icl, iterations, stop, .. } = self.chosen;
        let icl = icl.map_or_else(String::new, |icl| format!(", ICL {icl:.2}"));
        let mut report = report
            .say(format!(
                "Log likelihood {log_likelihood:.2} with {}: AIC {aic:.2}, BIC {bic:.2}{icl}.",
                count(parameters, "parameter")
            ))
            .say(format!("The run {stop} after {}.", count(iterations, "EM step")));
        for (what, types) in [("Spikes", &self.chosen.spikes), ("Dead", &self.chosen.dead)] {
            let names: Vec<String> =
                types.iter().map(|index| format!("{} {index}", self.noun)).collect();
            report = report
                .say_all((!names.is_empty()).then(|| format!("{what}: {}.", names.join(", "))));
        }
        let report = match self.alternatives.winner() {
            None => self.comparison.describe(report),
            Some(_) if self.compared.is_empty() => self.alternatives.describe(self.noun, report),
            Some(winner) => self
                .alternatives
                .describe(self.noun, report)
                .table(self.comparison.listing(&format!("Sizes of {winner}")))
                .figure(|| Ok(self.alternatives.figure(self.noun, self.chosen.size))),
        };
        report.figure(|| Ok(self.climb_figure()))
    }

    fn climb_figure(&self) -> Figure {
        let panel = Panel::new(Axis::new("EM step", Scale::Whole), Axis::linear("log likelihood"));
        Figure::new("The climb of the likelihood", [panel.layer(Mark::Line(self.history.clone()))])
            .caption(format!("The winning run, which {}.", self.chosen.stop))
    }
}

/// "Columns: a, b (gaussian); n (poisson)."
pub fn describe_columns(variables: &Variables) -> String {
    let describe = |same: &[Variable]| {
        let names = list_briefly(same.iter().map(|variable| variable.name.clone()).collect());
        format!("{names} ({})", same[0].spec())
    };
    let families: Vec<String> =
        variables.chunk_by(|a, b| a.spec() == b.spec()).map(describe).collect();
    format!("Columns: {}.", families.join("; "))
}

/// Names with commas between them, and a count in place of the last of very many.
pub(super) fn list_briefly(mut names: Vec<String>) -> String {
    if names.len() > MOST_NAMED_COLUMNS {
        let more = format!("and {} more", names.len() - MOST_NAMED_COLUMNS);
        names.splice(MOST_NAMED_COLUMNS.., [more]);
    }
    names.join(", ")
}
