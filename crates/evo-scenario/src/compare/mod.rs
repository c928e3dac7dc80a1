//! Scenarios ranked by their evidence.

mod contender;

use contender::Contender;
use evo_analysis::{Describe, Outcome};
use evo_core::Simplex;
use evo_hmm::rank;
use evo_report::plot::{Axis, Figure, Mark, Panel, Scale};
use evo_report::{Listing, Report};
use evo_table::Document;
use evo_text::{Locate, Monitor, Result, count, ensure, error, option, percent, readable};
use serde::Serialize;

use crate::setting::{RunOptions, Setting};

/// How to rank scenarios.
#[derive(Clone, Default)]
pub struct CompareOptions {
    /// The weight of each scenario before the evidence. By default they are equal.
    pub prior: Option<Vec<f64>>,
    /// The seed of the random numbers.
    pub seed: u64,
}

/// Scenarios, from the best down.
#[derive(Serialize)]
pub struct Ranking {
    /// "evidence" if all have the same data or fitness, and else "growth".
    pub by: &'static str,
    /// The scenarios.
    pub ranking: Vec<Rank>,
}

/// One scenario of a [`Ranking`].
#[derive(Serialize)]
pub struct Rank {
    /// Its file's stem.
    pub name: String,
    /// The log of its population's growth.
    pub log_evidence: f64,
    /// Its posterior probability, in a ranking by evidence.
    pub probability: Option<f64>,
}

/// Ranks scenarios in the same environment, as `evo compare` does.
pub fn compare(
    documents: &[Document],
    options: &CompareOptions,
    monitor: &Monitor,
) -> Result<Outcome<Ranking>> {
    Outcome::of(None, monitor, |monitor| ranking(documents, options, monitor))
}

fn ranking(documents: &[Document], options: &CompareOptions, monitor: &Monitor) -> Result<Ranking> {
    let weights = options.prior.clone().unwrap_or(vec![1.0; documents.len()]);
    ensure!(
        weights.len() == documents.len(),
        Usage,
        "{} needs a weight for each scenario",
        option("prior")
    );
    let prior = Simplex::from_weights(weights)
        .map_err(|problem| error!(Usage, "in {}, {problem}", option("prior")))?;
    let run = RunOptions { seed: options.seed, ..RunOptions::default() };
    let load =
        |document| Contender::load(&Setting { document, options: run, monitor: monitor.clone() });
    let contenders = documents.iter().map(load).collect::<Result<Vec<_>>>()?;
    let has_probabilities = contender::share_evidence(&contenders)?;
    if options.prior.is_some() && !has_probabilities {
        monitor.note(format!(
            "a ranking by growth has no probabilities, so {} is not used",
            option("prior")
        ));
    }
    let task = monitor.task("Running");
    let measure = |(done, contender): (usize, &Contender)| {
        task.reach(done, contenders.len(), "").and_then(|()| contender.log_evidence())
    };
    let log_evidence = contenders.iter().enumerate().map(measure).collect::<Result<Vec<f64>>>()?;
    ensure!(
        log_evidence.iter().any(|log| log.is_finite()),
        Unsuitable,
        "the population dies out in every scenario"
    );
    let ranks = rank(&log_evidence, &prior).within("no scenario with a prior above 0 survives")?;
    let place = |rank: &evo_hmm::Rank| Rank {
        name: name(documents, rank.index),
        log_evidence: rank.log_evidence,
        probability: has_probabilities.then_some(rank.probability),
    };
    let by = if has_probabilities { "evidence" } else { "growth" };
    Ok(Ranking { by, ranking: ranks.iter().map(place).collect() })
}

/// A file's stem, or its path where stems are alike.
fn name(documents: &[Document], index: usize) -> String {
    let own = &documents[index];
    let is_namesake = |other: &Document| other.stem() == own.stem() && other.name() != own.name();
    if documents.iter().any(is_namesake) { own.name() } else { own.stem() }
}

impl Describe for Ranking {
    fn report(&self) -> Result<Report<'_>> {
        let best = &self.ranking[0];
        let lead = self.ranking.get(1).map(|next| match best.log_evidence - next.log_evidence {
            0.0 => format!("{} and {} are level in log {}.", best.name, next.name, self.by),
            f64::INFINITY => format!("Only the population of {} survives.", best.name),
            lead => format!(
                "{} leads {} by {} in log {}.",
                best.name,
                next.name,
                readable(lead),
                self.by
            ),
        });
        let meaning = match best.probability {
            Some(probability) => format!("The probability of {} is {}: its final share, if all lived in one population.", best.name, percent(probability)),
            None => "These are neither likelihoods of the same data nor one shared fitness, so there are no probabilities.".into(),
        };
        let header = ["name", "log_evidence", "behind", "probability"];
        let listing = Listing::new(header, self.ranking.len(), |index, row| {
            let place = &self.ranking[index];
            row.text(&place.name)
                .number(place.log_evidence)
                .number(best.log_evidence - place.log_evidence);
            row.number(place.probability.unwrap_or(f64::NAN));
        });
        Ok(Report::new(format!("{} ranked by {}", count(self.ranking.len(), "scenario"), self.by))
            .say_all(lead)
            .say(meaning)
            .table(listing.in_full())
            .json(self)
            .figure(|| Ok(self.figure())))
    }
}

impl Ranking {
    fn figure(&self) -> Figure {
        let alive = self.ranking.iter().filter(|place| place.log_evidence.is_finite());
        let names = Scale::Categories(alive.clone().map(|place| place.name.clone()).collect());
        let point = |(index, place): (usize, &Rank)| {
            [place.log_evidence - self.ranking[0].log_evidence, index as f64]
        };
        let panel = Panel::new(
            Axis::linear(format!("log {}, less the best", self.by)),
            Axis::new("scenario", names),
        )
        .layer(Mark::Points(alive.enumerate().map(point).collect()).of_type(0));
        Figure::new(format!("Scenarios ranked by {}", self.by), [panel])
            .caption("A difference of 3 is a factor of 20.")
    }
}
