//! `evo compare`.

mod contender;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use contender::Contender;
use evo_core::Simplex;
use evo_hmm::rank;
use serde::Serialize;

use crate::cli::Usage;
use crate::input::Document;
use crate::output::{Listing, Output, count, percent, readable};
use crate::plot::{Axis, Figure, Mark, Panel, Scale};
use crate::session::Session;

/// Rank scenarios by their evidence in the same environment
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo example weather > weather.csv
  evo example rare-mutation > rare.toml
  evo example frequent-mutation > frequent.toml
  evo compare rare.toml frequent.toml")]
pub struct CompareArgs {
    /// TOML files of the kind population, multilevel or gaussian
    #[arg(required = true)]
    scenarios: Vec<PathBuf>,
    /// The weight of each scenario before the evidence [default: equal]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    prior: Option<Vec<f64>>,
}

#[derive(Serialize)]
struct Ranking {
    by: &'static str,
    ranking: Vec<Place>,
}

#[derive(Serialize)]
struct Place {
    name: String,
    log_evidence: f64,
    probability: Option<f64>,
}

pub fn run(args: &CompareArgs, session: &Session) -> Result<()> {
    let weights = args.prior.clone().unwrap_or(vec![1.0; args.scenarios.len()]);
    ensure!(
        weights.len() == args.scenarios.len(),
        Usage("--prior needs a weight for each scenario".into())
    );
    let prior =
        Simplex::from_weights(weights).map_err(|error| Usage(format!("in --prior, {error}")))?;
    let documents = args
        .scenarios
        .iter()
        .map(|path| Document::scenario(path, session))
        .collect::<Result<Vec<_>>>()?;
    let contenders = documents
        .iter()
        .map(|document| Contender::load(document, session))
        .collect::<Result<Vec<_>>>()?;
    let has_probabilities = contender::share_evidence(&contenders)?;
    if args.prior.is_some() && !has_probabilities {
        session.note("a ranking by growth has no probabilities, so --prior is not used");
    }
    let progress = session.progress("Running", contenders.len() as u64);
    let measure =
        |contender: &Contender| contender.log_evidence(session).inspect(|_| progress.inc(1));
    let log_evidence = contenders.iter().map(measure).collect::<Result<Vec<f64>>>()?;
    drop(progress);
    ensure!(
        log_evidence.iter().any(|log| log.is_finite()),
        "the population dies out in every scenario"
    );
    let ranks = rank(&log_evidence, &prior).context("no scenario with a prior above 0 survives")?;
    let place = |rank: &evo_hmm::Rank| Place {
        name: name(&documents, rank.index),
        log_evidence: rank.log_evidence,
        probability: has_probabilities.then_some(rank.probability),
    };
    let by = if has_probabilities { "evidence" } else { "growth" };
    session.emit(Ranking { by, ranking: ranks.iter().map(place).collect() }.output())
}

/// A file's stem, or its path where stems are alike.
fn name(documents: &[Document], index: usize) -> String {
    let own = &documents[index];
    let is_namesake = |other: &Document| other.stem() == own.stem() && other.name() != own.name();
    if documents.iter().any(is_namesake) { own.name() } else { own.stem() }
}

impl Ranking {
    fn output(&self) -> Output<'_> {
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
        Output::new(format!("{} ranked by {}", count(self.ranking.len(), "scenario"), self.by))
            .say_all(lead)
            .say(meaning)
            .table(listing.in_full())
            .json(self)
            .figure(|| Ok(self.figure()))
    }

    fn figure(&self) -> Figure {
        let alive = self.ranking.iter().filter(|place| place.log_evidence.is_finite());
        let names = Scale::Categories(alive.clone().map(|place| place.name.clone()).collect());
        let point = |(index, place): (usize, &Place)| {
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
