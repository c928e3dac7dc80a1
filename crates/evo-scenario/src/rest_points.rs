//! What is said of a game's rest points, in one population or between two.

use evo_report::{Report, Row};
use evo_selection::nalgebra::Complex;
use evo_selection::{Simplex, Stability};
use evo_text::{option, readable};
use itertools::Itertools;
use serde::Serialize;

/// What becomes of populations near a rest point.
#[derive(Serialize)]
pub struct Verdict {
    /// Under the scenario's own dynamics.
    pub stability: Option<Stability>,
    continuous_stability: Stability,
    nash: bool,
    ess: bool,
    /// Real and imaginary parts.
    eigenvalues: Vec<[f64; 2]>,
}

impl Verdict {
    pub fn new(
        (continuous_stability, discrete): (Stability, Option<Stability>),
        [nash, ess]: [bool; 2],
        eigenvalues: &[Complex<f64>],
        in_steps: bool,
    ) -> Self {
        let stability = if in_steps { discrete } else { Some(continuous_stability) };
        let eigenvalues = eigenvalues.iter().map(|value| [value.re, value.im]).collect();
        Self { stability, continuous_stability, nash, ess, eigenvalues }
    }

    pub fn header(in_steps: bool) -> impl Iterator<Item = String> {
        let stabilities: &[&str] =
            if in_steps { &["in generations", "in continuous time"] } else { &["stability"] };
        stabilities.iter().chain(&["Nash", "ESS"]).map(|&title| title.into())
    }

    pub fn write(&self, in_steps: bool, cells: &mut Row) {
        if in_steps {
            cells.text(self.stability.map_or("-", Stability::name));
        }
        let answer = |is_so| if is_so { "yes" } else { "no" };
        cells.text(self.continuous_stability.name()).text(answer(self.nash)).text(answer(self.ess));
    }
}

#[derive(Serialize)]
pub struct Continuum {
    pub corners: Vec<Simplex>,
    nash_corners: Vec<Simplex>,
}

impl From<evo_selection::Continuum> for Continuum {
    fn from(set: evo_selection::Continuum) -> Self {
        Self { corners: set.corners, nash_corners: set.nash_corners }
    }
}

pub fn title(mutates: bool, is_finite: bool, populations: &str) -> String {
    match (mutates, is_finite) {
        (true, _) => format!("Rest points of {populations} without mutation"),
        (false, true) => format!("Rest points of {populations}"),
        (false, false) => "Rest points".into(),
    }
}

/// Says whether the game is degenerate, and describes its first continua. Each has a part for each population.
pub fn describe_ties<'a, 's>(
    degenerate: bool,
    continua: impl ExactSizeIterator<Item = &'s [Continuum]>,
    report: Report<'a>,
) -> Report<'a> {
    const MOST_SHOWN: usize = 10;
    let ties = "The game is degenerate: it has ties, so the slightest change to it can change its rest points.";
    let more = (continua.len() > MOST_SHOWN)
        .then(|| format!("{} lists more such sets.", option("format").set_to("json")));
    report
        .say_all(degenerate.then_some(ties))
        .say_all(continua.take(MOST_SHOWN).map(sentence))
        .say_all(more)
}

fn sentence(parts: &[Continuum]) -> String {
    let list = |corners: fn(&Continuum) -> &Vec<Simplex>| {
        let shares =
            |corner: &Simplex| format!("({})", corner.iter().copied().map(readable).join(", "));
        parts
            .iter()
            .map(|part| corners(part).iter().map(shares).join(", "))
            .join(" against those of ")
    };
    let nash = match parts.iter().any(|part| part.nash_corners.is_empty()) {
        true => "none is a Nash equilibrium".into(),
        false => format!("those of {} are Nash equilibria", list(|part| &part.nash_corners)),
    };
    format!("All mixtures of {} are at rest, and {nash}.", list(|part| &part.corners))
}
