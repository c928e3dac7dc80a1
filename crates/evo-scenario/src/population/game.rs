//! A game's rest points, as a part of the results.

use evo_report::{Listing, Report};
use evo_selection::cost::Potential;
use evo_selection::{Equilibria, Process, RestPoint, Simplex, Stability};
use evo_text::{option, readable};
use serde::Serialize;

use super::scenario::{Dynamics, Population};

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
    /// Under the scenario's own dynamics.
    pub stability: Option<Stability>,
    continuous_stability: Stability,
    nash: bool,
    ess: bool,
    /// Real and imaginary parts.
    eigenvalues: Vec<[f64; 2]>,
}

#[derive(Serialize)]
pub struct Continuum {
    pub corners: Vec<Simplex>,
    nash_corners: Vec<Simplex>,
}

impl Game {
    /// Nothing if the fitness is no game, or one too large to search.
    pub fn of(population: &Population) -> Option<Self> {
        let payoff = population.environment.fitness().game()?;
        let found = Equilibria::of(payoff)
            .inspect_err(|error| {
                population.setting.monitor.note(format!("the rest points are left out: {error}"))
            })
            .ok()?;
        let in_steps = takes_steps(population);
        let point = |point: RestPoint| Point {
            stability: if in_steps { point.discrete_stability } else { Some(point.stability) },
            continuous_stability: point.stability,
            eigenvalues: point.eigenvalues.iter().map(|value| [value.re, value.im]).collect(),
            frequencies: point.frequencies,
            payoff: point.payoff,
            nash: point.nash,
            ess: point.ess,
        };
        let continuum = |set: evo_selection::Continuum| Continuum {
            corners: set.corners,
            nash_corners: set.nash_corners,
        };
        Some(Self {
            rest_points: found.rest_points.into_iter().map(point).collect(),
            continua: found.continua.into_iter().map(continuum).collect(),
            degenerate: found.degenerate,
            has_potential: Potential::of(payoff).is_some(),
        })
    }

    pub fn describe<'a>(&'a self, population: &Population, report: Report<'a>) -> Report<'a> {
        let in_steps = takes_steps(population);
        let stabilities: &[&str] =
            if in_steps { &["in generations", "in continuous time"] } else { &["stability"] };
        let others = [&["payoff"], stabilities, &["Nash", "ESS"]].concat();
        let header = population.names.iter().chain(others.into_iter().map(String::from));
        let listing = Listing::new(header, self.rest_points.len(), move |index, cells| {
            let point = &self.rest_points[index];
            cells.numbers(&point.frequencies).number(point.payoff);
            if in_steps {
                cells.text(point.stability.map_or("-", Stability::name));
            }
            let answer = |is_so| if is_so { "yes" } else { "no" };
            cells
                .text(point.continuous_stability.name())
                .text(answer(point.nash))
                .text(answer(point.ess));
        });
        let title = match (&population.mutation, population.dynamics) {
            (Some(_), _) => "Rest points of an infinite population without mutation",
            (None, Dynamics::Drift(_)) => "Rest points of an infinite population",
            (None, _) => "Rest points",
        };
        let degenerate = "The game is degenerate: it has ties, so the slightest change to it can change its rest points.";
        let potential = "The game has a potential, which selection climbs in continuous time.";
        report
            .table(listing.titled(title))
            .say_all(self.degenerate.then_some(degenerate))
            .say_all(self.continua.iter().take(10).map(Continuum::sentence))
            .say_all(
                (self.continua.len() > 10).then_some(format!(
                    "{} lists more such sets.",
                    option("format").set_to("json")
                )),
            )
            .say_all(self.has_potential.then_some(potential))
    }
}

impl Continuum {
    fn sentence(&self) -> String {
        let list = |corners: &[Simplex]| {
            let shares = |corner: &Simplex| {
                corner.iter().copied().map(readable).collect::<Vec<_>>().join(", ")
            };
            corners
                .iter()
                .map(|corner| format!("({})", shares(corner)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let nash = match &self.nash_corners[..] {
            [] => "none is a Nash equilibrium".into(),
            corners => format!("those of {} are Nash equilibria", list(corners)),
        };
        format!("All mixtures of {} are at rest, and {nash}.", list(&self.corners))
    }
}

/// Whether a whole generation changes at once, and so can overshoot.
pub fn takes_steps(population: &Population) -> bool {
    match population.dynamics {
        Dynamics::Discrete => true,
        Dynamics::Continuous { .. } => false,
        Dynamics::Drift(section) => section.drift().process == Process::WrightFisher,
    }
}
