//! `evo demo`: every correspondence, or one in detail.

mod figures;
mod niches;
mod timescales;

pub use figures::AREA;
pub use niches::{has_niches, niches};

use anyhow::Result;
use serde::Serialize;

use crate::area::{AREAS, Correspondence, Demo};
use crate::input::unknown;
use crate::output::{Listing, Output};
use crate::session::Session;

/// Run every correspondence between evolution and inference, or one in detail
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  evo demo\n  evo demo selection\n  evo demo --report demo.html"
)]
pub struct DemoArgs {
    /// The correspondence to walk through; `evo demo` names them all
    topic: Option<String>,
}

#[derive(Serialize)]
struct Reading {
    topic: &'static str,
    title: &'static str,
    evolution: String,
    inference: String,
    difference: f64,
}

pub fn run(args: &DemoArgs, session: &Session) -> Result<()> {
    let demos = || AREAS.iter().flat_map(|area| area.demos);
    let Some(topic) = &args.topic else {
        let readings = demos().map(|demo| Ok(Reading::of(demo)?.0)).collect::<Result<Vec<_>>>()?;
        return session.emit(overview(&readings, session));
    };
    let demo = demos().find(|demo| demo.topic == topic);
    let demo = demo.ok_or_else(|| unknown("topic", topic, demos().map(|demo| demo.topic)))?;
    let (reading, walk_through) = Reading::of(demo)?;
    let output = walk_through.heading("The two readings").say_all(reading.lines());
    session.emit(output.say(format!("difference {}", reading.gap())).json(&reading))
}

fn overview<'a>(readings: &'a [Reading], session: &'a Session) -> Output<'a> {
    let output = Output::new("Evolution is inference")
        .say("Each result is computed twice: by evolving a population, and by inference.")
        .json(readings)
        .csv(listing(readings));
    if session.wants_figures() {
        let output = output
            .say("The figures are those of Czégel and colleagues (2019), redrawn from runs.")
            .say("To change one, save it with `evo example figure-2 > f.toml`, and run `evo simulate f.toml --plot f.svg`.")
            .appendix(listing(readings).titled("The correspondences, as measured in this run"));
        return figures::add(output, session);
    }
    let lines = readings.iter().flat_map(|reading| {
        let claim = format!("{} [{}]", reading.title, reading.topic);
        let claim = format!("{claim:<62} differ by {}", reading.gap());
        [claim].into_iter().chain(reading.lines().map(|line| format!("  {line}")))
    });
    output
        .say("")
        .say_all(lines)
        .heading("`evo demo selection` walks through one, and `evo demo --report` draws pictures.")
}

fn listing(readings: &[Reading]) -> Listing<'_> {
    let header = ["topic", "claim", "evolution", "inference", "difference"];
    Listing::new(header, readings.len(), |index, row| {
        let Reading { topic, title, evolution, inference, difference } = &readings[index];
        row.text(topic).text(title).text(evolution).text(inference).number(*difference);
    })
}

impl Reading {
    /// Runs a demo, for its reading and its walk-through.
    fn of(demo: &Demo) -> Result<(Self, Output<'static>)> {
        let Correspondence { evolution, inference, difference, walk_through } = (demo.run)()?;
        let Demo { topic, title, .. } = *demo;
        Ok((Self { topic, title, evolution, inference, difference }, walk_through))
    }

    fn lines(&self) -> [String; 2] {
        [format!("evolution  {}", self.evolution), format!("inference  {}", self.inference)]
    }

    fn gap(&self) -> String {
        if self.difference == 0.0 { "0".into() } else { format!("{:.0e}", self.difference) }
    }
}
