//! A game's rest points, as a part of the results.

use evo_report::{Listing, Report};
use evo_selection::cost::Potential;
use evo_selection::{Equilibria, Process, RestPoint, Simplex};
use evo_text::count;
use serde::Serialize;

use super::scenario::{Dynamics, Population};
use crate::rest_points::{self, Continuum, Verdict};
use crate::sections::Form;

#[derive(Serialize)]
pub struct Game {
    pub rest_points: Vec<Point>,
    pub continua: Vec<Continuum>,
    degenerate: bool,
    has_potential: bool,
}

#[derive(Serialize)]
pub struct Point {
    pub frequencies: Simplex,
    payoff: f64,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Game {
    /// Nothing if the fitness is no game, or one too large to search.
    pub fn of(population: &Population) -> Option<Self> {
        let (found, has_potential) = match &population.environment.form {
            Form::Game(payoff) => (Equilibria::of(payoff), Potential::of(payoff).is_some()),
            Form::Group(game) => (Equilibria::of_group_game(game), false),
            Form::Constant(_) | Form::Series(_) => return None,
        };
        let note = |error: &_| {
            population.setting.monitor.note(format!("the rest points are left out: {error}"))
        };
        let found = found.inspect_err(note).ok()?;
        let point = |point: RestPoint| Point {
            verdict: Verdict::new(
                (point.stability, point.discrete_stability),
                [point.nash, point.ess],
                &point.eigenvalues,
                takes_steps(population),
            ),
            frequencies: point.frequencies,
            payoff: point.payoff,
        };
        Some(Self {
            rest_points: found.rest_points.into_iter().map(point).collect(),
            continua: found.continua.into_iter().map(Into::into).collect(),
            degenerate: found.degenerate,
            has_potential,
        })
    }

    pub fn describe<'a>(&'a self, population: &Population, report: Report<'a>) -> Report<'a> {
        let (in_steps, is_diploid) = (takes_steps(population), population.environment.is_diploid());
        let mut header = Vec::from_iter(population.names.iter());
        match is_diploid {
            true => header.extend(["mean fitness".into(), "stability".into()]),
            false => header.extend(["payoff".into()].into_iter().chain(Verdict::header(in_steps))),
        }
        let listing = Listing::new(header, self.rest_points.len(), move |index, cells| {
            let point = &self.rest_points[index];
            cells.numbers(&point.frequencies).number(point.payoff);
            if is_diploid {
                cells.text(point.verdict.stability.map_or("-", |stability| stability.name()));
            } else {
                point.verdict.write(in_steps, cells);
            }
        });
        let is_finite = matches!(population.dynamics, Dynamics::Drift(_));
        let title =
            rest_points::title(population.mutation.is_some(), is_finite, "an infinite population");
        let report = report.table(listing.titled(title));
        let potential = "The game has a potential, which selection climbs in continuous time.";
        rest_points::describe_ties(
            self.degenerate && !is_diploid,
            self.continua.iter().map(std::slice::from_ref),
            report,
        )
        .say_all((self.has_potential && !is_diploid).then_some(potential))
        .say_all(group_sentences(population))
    }
}

fn group_sentences(population: &Population) -> Vec<String> {
    let Form::Group(game) = &population.environment.form else { return Vec::new() };
    let names = &population.names;
    let columns = (population.environment.key == "fitness.payoff").then(|| {
        let (others, last) = (count(game.players() - 1, "co-player"), names.get(names.len() - 1));
        format!("The first column of `payoff` is for {others} of type {}, and the last for as many of type {last}.", names.get(0))
    });
    let search = (game.types() > 2).then(|| {
        "Rest points with three types or more come from a search, which can miss some.".into()
    });
    columns.into_iter().chain(search).collect()
}

/// Whether a whole generation changes at once, and so can overshoot.
pub fn takes_steps(population: &Population) -> bool {
    match population.dynamics {
        Dynamics::Discrete => true,
        Dynamics::Continuous { .. } => false,
        Dynamics::Drift(section) => section.process == Process::WrightFisher,
    }
}
