//! The result of an adaptation scenario, for people and as JSON.

use std::sync::Arc;

use evo_adapt::{CmaStop, Response};
use evo_analysis::Describe;
use evo_report::{Listing, Report};
use evo_text::{Result, count, readable};
use serde_json::{Value, json};

use super::figures;
use super::run::{Record, Run};
use super::scenario::Method;

impl Describe for Run {
    fn report(&self) -> Result<Report<'_>> {
        let (labels, values) = readable_traits(self)?;
        let values = Arc::new(values);
        let mut report = Report::new("Adaptation")
            .say(summary(self))
            .table(course(self, &labels, values.clone()))
            .figure(|| figures::course(self));
        if let Some(covariance) = &self.last().covariance {
            let header = [&[String::new()], &self.names[..]].concat();
            let listing = Listing::new(header, self.names.len(), |index, row| {
                row.text(&self.names[index]).numbers(covariance.column(index).as_slice());
            });
            report = report.table(listing.titled("The variation G at the end"));
        }
        if !self.shrinking.is_empty() {
            report = report
                .table(shrinking(&self.names, self.shrinking.clone()))
                .figure(|| Ok(figures::shrinking(&self.shrinking)));
        }
        Ok(report.json_with(move || json(self, &labels, &values)))
    }
}

fn summary(run: &Run) -> String {
    let method = match run.method {
        Method::Gradient => "by G × the gradient",
        Method::Cloud => "by selection among mutants",
        Method::CmaEs => "with an evolving G (CMA-ES)",
    };
    let ending = match run.stop {
        None => "",
        Some(CmaStop::Converged) => " The run ended there, having converged.",
        Some(CmaStop::Diverged) => {
            " The run ended there, because fitness or G grows without bound."
        }
        Some(CmaStop::Singular) => " The run ended there, because G has become singular.",
        Some(_) => " The run ended there, because fitness had stopped rising.",
    };
    format!(
        "In {} of adaptation {method}, the log fitness of the mean traits went from {} to {}.{ending}",
        count(run.last().generation, "generation"),
        readable(run.records[0].log_fitness),
        readable(run.last().log_fitness)
    )
}

/// The names of the traits, and their values in each record. A niche's are its parameters, not their logs.
fn readable_traits(run: &Run) -> Result<(Vec<String>, Vec<Vec<f64>>)> {
    let Some(niche) = run.fitness.niche() else {
        return Ok((
            run.names.clone(),
            run.records.iter().map(|record| record.traits.clone()).collect(),
        ));
    };
    let values = |record: &Record| {
        Ok(niche
            .with_traits(&record.traits)?
            .parameters()?
            .iter()
            .map(|line| line.values[0])
            .collect())
    };
    let labels = niche.emissions.parameters()?.into_iter().map(|line| line.label).collect();
    Ok((labels, run.records.iter().map(values).collect::<Result<_>>()?))
}

fn course<'a>(run: &'a Run, labels: &[String], values: Arc<Vec<Vec<f64>>>) -> Listing<'a> {
    let tracks_optimum = run.fitness.changes() && run.last().optima.len() == 1;
    let mut header = [&["generation".into()], labels].concat();
    header.extend(labels.iter().filter(|_| tracks_optimum).map(|name| format!("optimal {name}")));
    header.push("log fitness".into());
    header.extend((run.method == Method::Cloud).then(|| "error of G × gradient".into()));
    Listing::new(header, run.records.len(), move |index, row| {
        let record = &run.records[index];
        row.integer(record.generation).numbers(&values[index]);
        if tracks_optimum {
            row.numbers(&record.optima[0]);
        }
        row.number(record.log_fitness);
        if run.method == Method::Cloud {
            row.percent(
                record.response.as_ref().map_or(f64::NAN, |response| response.relative_error),
            );
        }
    })
}

pub fn shrinking(names: &[String], clouds: Vec<(f64, Response)>) -> Listing<'static> {
    let both = names.iter().flat_map(|name| [format!("{name}: Price"), "predicted".into()]);
    let header = ["width".into(), "relative error".into()].into_iter().chain(both);
    let listing = Listing::new(header, clouds.len(), move |index, row| {
        let (width, response) = &clouds[index];
        row.number(*width).number(response.relative_error);
        for (&change, &predicted) in response.change.iter().zip(&response.predicted) {
            row.number(change).number(predicted);
        }
    });
    listing.titled("The first generation's change, beside G × gradient, as the cloud shrinks")
}

fn json(run: &Run, labels: &[String], values: &[Vec<f64>]) -> Result<Value> {
    let each = |value: &dyn Fn(&Record) -> Value| run.records.iter().map(value).collect::<Value>();
    let response = |of: &Response| json!({"change": of.change, "predicted": of.predicted, "relative_error": of.relative_error});
    let mut result = json!({
        "traits": labels,
        "generations": each(&|record| json!(record.generation)),
        "means": values,
        "log_fitness": each(&|record| json!(record.log_fitness)),
    });
    match run.fitness.niche() {
        Some(niche) => {
            result["coordinates"] = json!(run.names);
            result["emissions"] = json!(niche.with_traits(&run.last().traits)?);
        }
        None => result["optima"] = each(&|record| json!(record.optima)),
    }
    match run.method {
        Method::Gradient => result["backtracks"] = json!(run.backtracks),
        Method::Cloud => {
            result["responses"] = each(&|record| record.response.as_ref().map(response).into());
            let cloud =
                |(width, of): &(f64, Response)| json!({"width": width, "response": response(of)});
            result["shrinking"] = run.shrinking.iter().map(cloud).collect();
        }
        Method::CmaEs => {
            let rows = |record: &Record| {
                json!(
                    record
                        .covariance
                        .iter()
                        .flat_map(|g| g.as_slice().chunks(g.nrows()))
                        .collect::<Vec<_>>()
                )
            };
            result["variation"] = each(&rows);
            result["stop"] = json!(run.stop);
        }
    }
    Ok(result)
}
