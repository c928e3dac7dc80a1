//! `[analysis.fit_rate]`.

use evo_analysis::Describe;
use evo_hmm::{RateFit, RateRange};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Scale};
use evo_report::{Listing, Report};
use evo_text::{Result, readable};
use serde::Deserialize;
use serde_json::json;

use super::Subject;
use crate::measures::{Measure, Measured};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    from: Option<f64>,
    to: Option<f64>,
}

pub struct BestRate {
    fit: RateFit,
    interval: Option<[Option<f64>; 2]>,
    /// The scenario's own rate, and its log evidence.
    baseline: Option<(f64, f64)>,
}

impl Options {
    pub(super) fn run(&self, subject: Subject) -> Result<BestRate> {
        let (family, blame) = (subject.family()?, subject.blame("analysis.fit_rate"));
        let range =
            RateRange::new(self.from.unwrap_or(1e-9), self.to.unwrap_or(1.0)).map_err(&blame)?;
        let given =
            family(subject.section.rate().unwrap_or(0.0)).map_err(subject.blame("mutation"))?;
        let run = subject.evolution(&given);
        let fit = run.fit_rate(range, &family).map_err(&blame)?;
        // The interval rests on the evidence being a likelihood.
        let interval = subject.population.environment.data.as_ref().map(|_| fit.interval);
        let baseline = subject.section.rate().map(|rate| run.log_evidence().map(|log| (rate, log)));
        Ok(BestRate { fit, interval, baseline: baseline.transpose()? })
    }
}

impl Describe for BestRate {
    fn report(&self) -> Result<Report<'_>> {
        let Self { ref fit, interval, baseline } = *self;
        let baseline = baseline.map(|(rate, log)| {
            format!("At the scenario's own rate, {rate}, it is {}.", readable(log))
        });
        let profile = || {
            Listing::new(["rate", "log_evidence"], fit.profile.len(), |index, row| {
                row.number(fit.profile[index].0).number(fit.profile[index].1);
            })
        };
        let (title, quantity) = match interval {
            Some(_) => ("The mutation rate with the highest evidence", "evidence"),
            None => ("The mutation rate with the fastest growth", "growth"),
        };
        let report = Report::new(title)
            .say(format!(
                "The best rate is {}, with log {quantity} {}.",
                readable(fit.rate),
                readable(fit.log_evidence)
            ))
            .say_all(baseline)
            .say_all(interval.map(describe))
            .say_all(
                fit.at_end
                    .then_some("That is an end of the range searched, which `from` and `to` set."),
            )
            .appendix(profile().titled("Every rate that was tried"))
            .csv(profile())
            .json(json!({
                "rate": fit.rate,
                "log_evidence": fit.log_evidence,
                "interval": interval,
                "at_end": fit.at_end,
                "profile": fit.profile,
            }));
        Ok(report.figure(move || Ok(figure(title, quantity, fit, interval))))
    }
}

fn describe(interval: [Option<f64>; 2]) -> String {
    match interval.map(|side| side.map(readable)) {
        [Some(low), Some(high)] => format!("95% interval: {low} to {high}."),
        [Some(low), None] => format!("95% interval: {low} and above."),
        [None, Some(high)] => format!("95% interval: up to {high}."),
        [None, None] => "The data rule out neither end of the range.".into(),
    }
}

fn figure(
    title: &str,
    quantity: &str,
    fit: &RateFit,
    interval: Option<[Option<f64>; 2]>,
) -> Figure {
    let alive = fit.profile.iter().filter(|point| point.1.is_finite());
    let sides = interval.into_iter().flatten().flatten();
    let panel =
        Panel::new(Axis::new("mutation rate", Scale::Log), Axis::linear(format!("log {quantity}")))
            .layers(
                sides.map(|rate| {
                    Mark::Vertical(rate).coloured(Colour::Muted).labelled("95% interval")
                }),
            )
            .layer(Mark::Line(alive.map(|&point| point.into()).collect()).of_type(0))
            .layer(Mark::Points(vec![[fit.rate, fit.log_evidence]]));
    Figure::new(title, [panel]).caption("Too little mutation cannot follow the environment, and too much loses what selection gained.")
}

impl Measured for BestRate {
    fn measures(&self) -> Vec<Measure> {
        vec![
            Measure::single("rate", self.fit.rate),
            Measure::single("log_evidence", self.fit.log_evidence),
        ]
    }
}
