//! Scenarios of the kind `bimatrix`: a game between two populations.

mod fates;
mod figures;
mod scenario;

use evo_analysis::Describe;
use evo_report::{Listing, Report};
use evo_selection::{PairEquilibria, PairRestPoint, Simplex, Trajectory};
use evo_text::{Result, count, readable};
use serde::Serialize;
use serde_json::json;

use crate::measures::{Measure, Summary};
use crate::rest_points::{self, Continuum, Verdict};
use crate::setting::Setting;
use crate::thinning::{Bulk, Thinning};
use fates::Fates;
use scenario::{Row, Scenario};

pub struct Run<'a> {
    scenario: Scenario<'a>,
    rows: Vec<Row>,
    game: Option<Game>,
    fates: Fates,
}

#[derive(Serialize)]
struct Game {
    rest_points: Vec<Point>,
    continua: Vec<[Continuum; 2]>,
    degenerate: bool,
}

#[derive(Serialize)]
struct Point {
    frequencies: [Simplex; 2],
    payoffs: [f64; 2],
    #[serde(flatten)]
    verdict: Verdict,
}

#[derive(Serialize)]
struct Json<'a> {
    times: Vec<f64>,
    populations: [Side<'a>; 2],
    #[serde(flatten)]
    game: Option<&'a Game>,
    #[serde(flatten)]
    fates: &'a Fates,
}

#[derive(Serialize)]
struct Side<'a> {
    name: &'a str,
    types: &'a [String],
    frequencies: Vec<&'a [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    drift: Option<serde_json::Value>,
}

impl<'a> Run<'a> {
    pub fn of(setting: &Setting<'a>) -> Result<Self> {
        let scenario = Scenario::load(setting)?;
        let types = scenario.all_types().count();
        let width = if scenario.drift.is_some() { 6 * types + 100 } else { types + 12 };
        let bulk =
            Bulk { generations: scenario.generations, width, limit: Trajectory::MAX_FREQUENCIES };
        let Thinning(every) = Thinning::of_run(bulk, setting)?;
        let fates = Fates::of(&scenario)?;
        Ok(Self { rows: scenario.run(every)?, game: Game::of(&scenario), fates, scenario })
    }

    fn frequencies(&self) -> Listing<'_> {
        let time = if self.scenario.span.is_some() { "time" } else { "generation" };
        Listing::new(
            [time.into()].into_iter().chain(self.scenario.all_types()),
            self.rows.len(),
            |index, cells| {
                let Row { time, frequencies: [first, second], .. } = &self.rows[index];
                cells.number(*time).numbers(first).numbers(second);
            },
        )
    }

    fn title(&self) -> String {
        let [first, second] = &self.scenario.names;
        let generations = count(self.scenario.generations, "generation");
        let length = match (self.scenario.span, self.scenario.drift) {
            (Some(span), _) => format!("to time {}", readable(span.duration)),
            (_, Some(drift)) => {
                format!("over {generations} of the {} process", drift.process_name())
            }
            _ => format!("over {generations}"),
        };
        format!("Two populations, {first} and {second}, {length}")
    }

    fn json(&self) -> Json<'_> {
        let side = |own: usize| {
            let censuses =
                || self.rows.iter().filter_map(move |row| Some(&row.censuses.as_ref()?[own]));
            let quantile =
                |index: usize| Vec::from_iter(censuses().map(|census| &census.quantiles[index]));
            let drift = self.scenario.drift.zip(censuses().next_back()).map(|(drift, last)| {
                json!({
                    "size": drift.size.each()[own], "process": drift.process, "replicates": drift.replicates(),
                    "low": quantile(0), "median": quantile(1), "high": quantile(2), "fixed": last.fixed,
                })
            });
            let frequencies = self.rows.iter().map(|row| &row.frequencies[own][..]).collect();
            Side {
                name: &self.scenario.names[own],
                types: &self.scenario.types[own],
                frequencies,
                drift,
            }
        };
        let times = self.rows.iter().map(|row| row.time).collect();
        Json { times, populations: [0, 1].map(side), game: self.game.as_ref(), fates: &self.fates }
    }
}

impl Describe for Run<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let replicates = self.scenario.drift.map(|drift| count(drift.replicates(), "replicate"));
        let title =
            replicates.map_or("Frequencies".into(), |all| format!("Mean frequencies of {all}"));
        let mut report = Report::new(self.title()).table(self.frequencies().titled(title));
        if let Some(game) = &self.game {
            report = game.describe(&self.scenario, report);
        }
        let report = self.fates.describe(&self.scenario, report).json_with(|| Ok(self.json()));
        Ok(figures::add(self, report))
    }
}

impl Game {
    /// Nothing if it is too large to search.
    fn of(scenario: &Scenario) -> Option<Self> {
        let note = |error: &_| {
            scenario.setting.monitor.note(format!("the rest points are left out: {error}"))
        };
        let found = PairEquilibria::of(&scenario.game).inspect_err(note).ok()?;
        let point = |point: PairRestPoint| Point {
            verdict: Verdict::new(
                (point.stability, point.discrete_stability),
                [point.nash, point.ess],
                &point.eigenvalues,
                scenario.takes_steps(),
            ),
            frequencies: point.frequencies,
            payoffs: point.payoffs,
        };
        Some(Self {
            rest_points: found.rest_points.into_iter().map(point).collect(),
            continua: found.continua.into_iter().map(|parts| parts.map(Into::into)).collect(),
            degenerate: found.degenerate,
        })
    }

    fn describe<'a>(&'a self, scenario: &Scenario, report: Report<'a>) -> Report<'a> {
        let in_steps = scenario.takes_steps();
        let header = scenario.all_types().chain(Verdict::header(in_steps));
        let listing = Listing::new(header, self.rest_points.len(), move |index, cells| {
            let Point { frequencies: [first, second], verdict, .. } = &self.rest_points[index];
            verdict.write(in_steps, cells.numbers(first).numbers(second));
        });
        let mutates = scenario.game.mutation() != [0.0; 2];
        let title = rest_points::title(mutates, scenario.drift.is_some(), "infinite populations");
        let continua = self.continua.iter().map(|parts| &parts[..]);
        rest_points::describe_ties(self.degenerate, continua, report.table(listing.titled(title)))
    }
}

/// What a sweep keeps. Only what is wanted is computed.
pub fn summary(setting: &Setting, wanted: &[String]) -> Result<Summary> {
    let scenario = Scenario::load(setting)?;
    let mut offered = vec!["frequency"];
    offered.extend(scenario.drift.iter().flat_map(|_| ["fixation", "rare_mutation", "stationary"]));
    let usual = if scenario.drift.is_some_and(|drift| drift.stationary) {
        "stationary"
    } else {
        "frequency"
    };
    Summary::of(offered, &[usual], wanted, |outcome| {
        let of_types = |first: &[f64], second: &[f64]| {
            Measure::shares(outcome, scenario.all_types(), &[first, second].concat())
        };
        Ok(match outcome {
            "frequency" => {
                let rows = scenario.run(usize::MAX)?;
                let [first, second] = &rows[rows.len() - 1].frequencies;
                of_types(first, second)
            }
            "stationary" => {
                let [first, second] = fates::stationary(&scenario)?;
                of_types(&first.mean, &second.mean)
            }
            "fixation" => Fates::paired(&scenario)?.measure(),
            _ => {
                let states = fates::states(&scenario);
                let shares = Fates::paired(&scenario)?
                    .rare_mutation
                    .map_or(vec![f64::NAN; states.len()], Vec::from);
                Measure::shares(outcome, states, &shares)
            }
        })
    })
}
