//! Every correspondence, or one in detail.

mod adaptation;
mod correspondence;
mod ecology;
mod multilevel;
mod mutation;
mod nile;
mod penguins;
mod selection;
mod sweep;

use correspondence::{Correspondence, picture};
use evo_report::plot::Figure;
use evo_report::{Listing, Report};
use evo_text::{Monitor, Result, option, unknown};
use serde::Serialize;

use crate::examples::Example;
use crate::setting::RunOptions;
use crate::simulate::simulate;

/// A topic, its claim, and what runs it.
type Demo = (&'static str, &'static str, fn() -> Result<Correspondence>);

const DEMOS: [Demo; 9] = [
    ("selection", "Selection is Bayes' rule", selection::run),
    ("sweep", "A variant sweep is logistic regression", sweep::run),
    ("hmm", "Mutation makes a hidden Markov model", nile::run),
    ("mixture", "Competition is EM in a mixture", penguins::run),
    ("filtering", mutation::FILTERING, mutation::filtering),
    ("ranking", mutation::RANKING, mutation::ranking),
    ("adaptation", "Adaptation is gradient ascent", adaptation::run),
    ("ecology", "Evolving niches settle where EM does", ecology::run),
    ("multilevel", multilevel::TITLE, multilevel::run),
];

/// The figures of Czégel and colleagues. The examples `figure-1` and so on draw them.
const FIGURES: [&str; 6] = [
    "Selection and adaptation",
    "Selection is Bayes' rule",
    "Selection with mutation is a hidden Markov model",
    "Adaptation is gradient ascent",
    "Competition fits a mixture",
    "Multilevel selection is hierarchical inference",
];

#[derive(Clone, Serialize)]
struct Reading {
    topic: &'static str,
    title: &'static str,
    evolution: String,
    inference: String,
    difference: f64,
}

/// Runs the correspondence of one topic in detail, or else all. With `figures`, the pictures take the place of the list.
pub fn demo(topic: Option<&str>, figures: bool) -> Result<Report<'static>> {
    let Some(topic) = topic else {
        let readings = DEMOS.iter().map(|demo| Ok(Reading::of(demo)?.0));
        return Ok(overview(&readings.collect::<Result<Vec<_>>>()?, figures));
    };
    let demo = DEMOS.iter().find(|demo| demo.0 == topic);
    let demo = demo.ok_or_else(|| unknown("topic", topic, DEMOS.map(|demo| demo.0)))?;
    let (reading, walk_through) = Reading::of(demo)?;
    let report = walk_through.heading("The two readings").say_all(reading.lines());
    Ok(report.say(format!("difference {}", reading.gap())).json(reading))
}

fn figure(number: usize, title: &str) -> Result<Figure> {
    let scenario = Example::named(&format!("figure-{number}"))?.scenario()?;
    let run = simulate(
        &scenario,
        &RunOptions { figures: true, ..RunOptions::default() },
        &Monitor::default(),
    )?;
    Ok(Figure { title: format!("Figure {number}. {title}"), ..picture(&**run)? })
}

fn overview(readings: &[Reading], figures: bool) -> Report<'static> {
    let report = Report::new("Evolution is inference")
        .say("Each result is computed twice: by evolving a population, and by inference.")
        .json(readings.to_vec())
        .csv(listing(readings.to_vec()));
    if figures {
        let plot = option("plot").set_to("f.svg");
        let report = report
            .say("The figures are those of Czégel and colleagues (2019), redrawn from runs.")
            .say(format!("To change one, save it with `evo example figure-2 > f.toml`, and run `evo simulate f.toml {plot}`."))
            .appendix(listing(readings.to_vec()).titled("The correspondences, as measured in this run"));
        return (1..)
            .zip(FIGURES)
            .fold(report, |report, (number, title)| report.figure(move || figure(number, title)));
    }
    let lines = readings.iter().flat_map(|reading| {
        let claim = format!("{} [{}]", reading.title, reading.topic);
        let claim = format!("{claim:<62} differ by {}", reading.gap());
        [claim].into_iter().chain(reading.lines().map(|line| format!("  {line}")))
    });
    report.say("").say_all(lines).heading(format!(
        "`evo demo selection` walks through one, and `evo demo {}` draws pictures.",
        option("report")
    ))
}

fn listing(readings: Vec<Reading>) -> Listing<'static> {
    let header = ["topic", "claim", "evolution", "inference", "difference"];
    Listing::new(header, readings.len(), move |index, row| {
        let Reading { topic, title, evolution, inference, difference } = &readings[index];
        row.text(topic).text(title).text(evolution).text(inference).number(*difference);
    })
}

impl Reading {
    /// Runs a demo, for its reading and its walk-through.
    fn of(&(topic, title, run): &Demo) -> Result<(Self, Report<'static>)> {
        let Correspondence { evolution, inference, difference, walk_through } = run()?;
        Ok((Self { topic, title, evolution, inference, difference }, walk_through))
    }

    fn lines(&self) -> [String; 2] {
        [format!("evolution  {}", self.evolution), format!("inference  {}", self.inference)]
    }

    fn gap(&self) -> String {
        if self.difference == 0.0 { "0".into() } else { format!("{:.0e}", self.difference) }
    }
}
