//! How a fit went: the `fit` key of a model file, and the same for people.

use evo_fit::{Fit, SizeChoice, Stop};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::latent::emissions::{Variable, Variables};
use crate::output::{Listing, Output, count};
use crate::plot::{Axis, Colour, Figure, Mark, Panel, Point, Scale};
use crate::session::Session;

const MOST_NAMED_COLUMNS: usize = 12;

#[derive(Clone, Serialize)]
pub struct FitSummary {
    #[serde(flatten)]
    chosen: Outcome,
    /// Every size that was tried, if there were several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    compared: Vec<Outcome>,
    #[serde(skip)]
    noun: &'static str,
    #[serde(skip)]
    history: Vec<Point>,
}

#[derive(Clone, Serialize)]
struct Outcome {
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
}

fn whole_if_possible<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    let whole = *value as u64;
    if whole as f64 == *value { whole.serialize(serializer) } else { value.serialize(serializer) }
}

impl Outcome {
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
        }
    }

    fn remark(&self) -> String {
        match self.stop {
            _ if !self.spikes.is_empty() => "has a spike".into(),
            Stop::Converged if self.dead.is_empty() => String::new(),
            Stop::Converged => format!("{} unused", self.dead.len()),
            stop => stop.to_string(),
        }
    }
}

impl FitSummary {
    /// `noun` is what a type is called. `icl` has an entry for each fit, or none.
    pub fn new<M>(noun: &'static str, selection: &SizeChoice<M>, icl: &[f64]) -> Self {
        let outcome = |(index, fit)| Outcome::new(fit, icl.get(index).copied());
        let mut compared: Vec<Outcome> = selection.fits().iter().enumerate().map(outcome).collect();
        let chosen = compared[selection.chosen()].clone();
        if compared.len() == 1 {
            compared.clear();
        }
        let history = selection.best().history.iter().map(|&(step, log)| [step as f64, log]);
        Self { chosen, compared, noun, history: history.collect() }
    }

    /// Reads the `fit` key of a file, which is a record and no input.
    pub fn ignore<'de, D: Deserializer<'de>>(file: D) -> Result<Option<Self>, D::Error> {
        IgnoredAny::deserialize(file).map(|_| None)
    }

    /// What the user must know before trusting the fit.
    fn warnings(&self) -> Vec<String> {
        let (Self { chosen, noun, .. }, mut warnings) = (self, Vec::new());
        for index in &chosen.spikes {
            warnings.push(format!(
                "{noun} {index} is a spike on tied values or on a few rows, so the likelihood \
                 means little; try fewer {noun}s, another family, or --prior 1"
            ));
        }
        for index in &chosen.dead {
            warnings
                .push(format!("{noun} {index} died: it explains no row, and keeps its parameters"));
        }
        for index in &chosen.twins {
            warnings.push(format!("{noun} {index} is the same as another; try fewer {noun}s"));
        }
        if chosen.stop == Stop::IterationLimit {
            warnings.push("the run has not converged; raise --max-iter".into());
        }
        let is_next = |fit: &Outcome| fit.size == chosen.size + 1 && fit.bic < chosen.bic;
        if chosen.spikes.is_empty() && self.compared.iter().any(is_next) {
            warnings.push(format!(
                "one more {noun} only makes a spike, a sign of tied values or far outliers; \
                 try --family student-t"
            ));
        }
        if self.compared.last().is_some_and(|largest| largest.size == chosen.size) {
            warnings
                .push(format!("the largest size tried won; more --{noun}s may be better still"));
        }
        warnings
    }

    /// Adds the likelihood, why the run stopped and the sizes compared, with their figures.
    pub fn describe<'a>(&self, output: Output<'a>, session: &Session) -> Output<'a> {
        let Outcome { log_likelihood, parameters, aic, bic, icl, iterations, stop, .. } =
            self.chosen;
        let icl = icl.map_or_else(String::new, |icl| format!(", ICL {icl:.2}"));
        let mut output = output
            .say(format!(
                "Log likelihood {log_likelihood:.2} with {}: AIC {aic:.2}, BIC {bic:.2}{icl}.",
                count(parameters, "parameter")
            ))
            .say(format!("The run {stop} after {}.", count(iterations, "EM step")));
        for (what, types) in [("Spikes", &self.chosen.spikes), ("Dead", &self.chosen.dead)] {
            let names: Vec<String> =
                types.iter().map(|index| format!("{} {index}", self.noun)).collect();
            output = output
                .say_all((!names.is_empty()).then(|| format!("{what}: {}.", names.join(", "))));
        }
        self.warnings().into_iter().for_each(|warning| session.note(warning));
        if !self.compared.is_empty() {
            let figure = self.criteria_figure();
            output = output.table(self.comparison()).figure(|| Ok(figure));
        }
        let figure = self.climb_figure();
        output.figure(|| Ok(figure))
    }

    fn comparison(&self) -> Listing<'static> {
        let (compared, chosen) = (self.compared.clone(), self.chosen.size);
        let sizes = format!("{}s", self.noun);
        let header = [&*sizes, "log likelihood", "parameters", "AIC", "BIC"].into_iter();
        let header = header.chain(self.chosen.icl.map(|_| "ICL")).chain([""]);
        let listing = Listing::new(header, compared.len(), move |index, row| {
            let fit = &compared[index];
            row.integer(fit.size).fixed(fit.log_likelihood, 2).integer(fit.parameters);
            for criterion in [fit.aic, fit.bic].into_iter().chain(fit.icl) {
                row.fixed(criterion, 2);
            }
            row.text(if fit.size == chosen { "chosen".into() } else { fit.remark() });
        });
        listing.titled("Sizes compared (the lowest BIC without a spike wins)")
    }

    fn criteria_figure(&self) -> Figure {
        let point = |fit: &Outcome| [fit.size as f64, fit.bic];
        let sound = self.compared.iter().filter(|fit| fit.spikes.is_empty());
        let sound: Vec<Point> = sound.map(point).collect();
        let panel =
            Panel::new(Axis::new(format!("{}s", self.noun), Scale::Whole), Axis::linear("BIC"))
                .layers([Mark::Line(sound.clone()), Mark::Points(sound)])
                .layer(Mark::Vertical(self.chosen.size as f64).coloured(Colour::Muted));
        let chosen = count(self.chosen.size, self.noun);
        Figure::new("BIC against size", [panel])
            .caption(format!("Lower is better, and {chosen} won. Fits with a spike are left out."))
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
        let mut names: Vec<&str> = same.iter().map(|variable| &*variable.name).collect();
        let more = format!("and {} more", same.len().saturating_sub(MOST_NAMED_COLUMNS));
        if same.len() > MOST_NAMED_COLUMNS {
            names.splice(MOST_NAMED_COLUMNS.., [&*more]);
        }
        format!("{} ({})", names.join(", "), same[0].family)
    };
    let families: Vec<String> =
        variables.chunk_by(|a, b| a.family == b.family).map(describe).collect();
    format!("Columns: {}.", families.join("; "))
}
