//! `[analysis.forgetting]`.

use evo_analysis::Describe;
use evo_core::Simplex;
use evo_hmm::{Forgetting, Guarantee};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Scale};
use evo_report::{Listing, Report};
use evo_text::{Result, readable};
use serde::{Deserialize, Serialize};

use super::Subject;
use crate::charts::points;
use crate::measures::{Measure, Measured};
use crate::thinning::Thinning;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    other: Option<Vec<f64>>,
    tolerance: Option<f64>,
}

#[derive(Serialize)]
pub struct Distances {
    contraction: f64,
    guarantee: Guarantee,
    tolerance: f64,
    horizon: Option<f64>,
    generations: Vec<usize>,
    distance: Vec<f64>,
    projective_distance: Vec<f64>,
    bound: Option<Vec<f64>>,
    #[serde(skip)]
    sentences: Vec<String>,
}

impl Options {
    pub(super) fn run(&self, subject: Subject, thinning: Thinning) -> Result<Distances> {
        let (mutation, initial) = (subject.mutation()?, &subject.population.initial);
        let rarest = (0..initial.len()).rfold(initial.len() - 1, |rarest, own| {
            if initial[own] < initial[rarest] { own } else { rarest }
        });
        let other = match &self.other {
            Some(weights) => Simplex::from_weights(&**weights)
                .map_err(subject.blame("analysis.forgetting.other"))?,
            None => Simplex::pure(initial.len(), rarest)?,
        };
        let tolerance = self.tolerance.unwrap_or(0.01);
        let found = subject.evolution(&mutation).forgetting(&other, tolerance);
        let found = found.map_err(subject.blame("analysis.forgetting"))?;
        let (last, observed) = (found.distance.len() - 1, observed(&found, tolerance));
        let second = self
            .other
            .is_none()
            .then(|| format!("The second start is all of type {}.", subject.names().get(rarest)));
        Ok(Distances {
            contraction: found.contraction.coefficient(),
            guarantee: found.guarantee,
            tolerance,
            horizon: found.horizon,
            generations: thinning.generations(0, last),
            distance: thinning.keep(0, found.distance),
            projective_distance: thinning.keep(0, found.projective_distance),
            bound: found.bound.map(|bound| thinning.keep(0, bound)),
            sentences: second.into_iter().chain([observed]).collect(),
        })
    }
}

impl Describe for Distances {
    fn report(&self) -> Result<Report<'_>> {
        let report = Report::new("How fast the population forgets its start")
            .say(format!(
                "Contraction coefficient of one mutation: {}.",
                readable(self.contraction)
            ))
            .say(self.verdict())
            .say_all(&self.sentences)
            .table(self.listing());
        Ok(report.json(self).figure(|| Ok(self.figure())))
    }
}

fn observed(found: &Forgetting, tolerance: f64) -> String {
    match found.within_from(tolerance) {
        Some(generation) => format!(
            "These two starts are within {tolerance} from generation {generation} on, in total variation."
        ),
        None => {
            let last = found.distance.last().copied().unwrap_or(f64::NAN);
            format!("These two starts end {} apart, in total variation.", readable(last))
        }
    }
}

impl Distances {
    fn verdict(&self) -> String {
        let horizon = self.horizon.map_or(
            "The run ends before the bound reaches the tolerance".into(),
            |horizon| {
                format!(
                    "Memory horizon: any two starts are within {} from generation {} on",
                    self.tolerance,
                    readable(horizon)
                )
            },
        );
        let none = |reason: &str| format!("There is no guarantee of forgetting: {reason}.");
        match self.guarantee {
            Guarantee::EveryGeneration => format!("{horizon}, in any environment."),
            Guarantee::Blocks => format!(
                "{horizon}. The bound is over blocks of generations, in this environment only."
            ),
            Guarantee::FrequencyDependent => none("fitness depends on the frequencies"),
            Guarantee::Unmixed => none("in this run, mutation does not mix all the types"),
            Guarantee::TooManyTypes => none(&format!(
                "one mutation does not reach every type, and blocks of generations are examined only up to {} types",
                Forgetting::MAX_BLOCK_TYPES
            )),
        }
    }

    fn listing(&self) -> Listing<'_> {
        let header = ["generation", "distance", "bound", "projective_distance"];
        Listing::new(header, self.generations.len(), |index, row| {
            let bound = self.bound.as_ref().map_or(f64::NAN, |bound| bound[index]);
            row.integer(self.generations[index]).numbers(&[
                self.distance[index],
                bound,
                self.projective_distance[index],
            ]);
        })
    }

    fn figure(&self) -> Figure {
        // Below this, a distance is rounding.
        const FLOOR: f64 = 1e-15;
        let shown =
            |values: &[f64]| points(&self.generations, values.iter().map(|value| value.max(FLOOR)));
        let bound = self
            .bound
            .as_ref()
            .map(|bound| Mark::Dashed(shown(bound)).coloured(Colour::Ink).labelled("bound"));
        let panel = Panel::over_generations(Axis::new("total variation", Scale::Log))
            .layer(Mark::Line(shown(&self.distance)).of_type(0).labelled("measured"))
            .layers(bound);
        Figure::new("The distance between two starts", [panel]).caption(self.verdict())
    }
}

impl Measured for Distances {
    fn measures(&self) -> Vec<Measure> {
        vec![
            Measure::single("distance", self.distance.last().copied().unwrap_or(f64::NAN)),
            Measure::single("contraction", self.contraction),
            Measure::single("horizon", self.horizon.unwrap_or(f64::NAN)),
        ]
    }
}
