//! `score` and `infer` on an HMM.

use std::ops::Range;

use anyhow::{Context, Result};
use evo_fit::{Distributions, Error};
use evo_hmm::{Hmm, Lineage};
use serde::Serialize;

use super::{Model, NOUN, Series, arrangement, figures};
use crate::input::{Column, Document};
use crate::latent::options::Probabilities;
use crate::latent::rows::annotate;
use crate::latent::score::Score;
use crate::latent::timeline::Timeline;
use crate::model_verbs::{InferArgs, ScoreArgs};
use crate::output::{Each, Listing, Output, Row, count, readable};
use crate::session::{Format, Session};

pub fn score(model: &Document, args: &ScoreArgs, session: &Session) -> Result<()> {
    let (given, model) = (arrangement(&args.layout), Model::open(model)?);
    let table = args.data.read(session)?;
    let series = model.read(&table, &given)?;
    let logs = model.apply(&series, Hmm::sequence_log_likelihoods)?;
    let score = Score::new(&series.timeline.names, &logs, &series.data);
    let output = score
        .output(series.timeline.describe())
        .figure(|| figures::regimes(&model, &series))
        .figure(|| figures::residuals(&model, &series));
    session.emit(output)
}

pub fn infer(model: &Document, args: &InferArgs, session: &Session) -> Result<()> {
    let (given, model) = (arrangement(&args.layout), Model::open(model)?);
    let table = args.data.read(session)?;
    let series = model.read(&table, &given)?;
    // The most probable path takes long and has no limit of its own, so the others are met first.
    let entries = series.data.rows().saturating_mul(model.states());
    Error::check_size("probabilities (rows × states)", entries, Distributions::MAX_ENTRIES)
        .context(table.name().to_owned())?;
    let draw =
        |paths| model.apply(&series, |hmm, data| hmm.sample_paths(data, paths, session.seed));
    let paths = args.latent.paths.map(draw).transpose()?.unwrap_or_default();
    let lineage = model.apply(&series, Hmm::viterbi)?;
    let labels = series.timeline.label_column();
    let inferred = Inferred { model: &model, series: &series, labels, lineage, paths };

    let output = Output::new("The state at each row")
        .say(series.timeline.describe())
        .say(format!(
            "The most probable path has log probability {}, jointly with the data.",
            readable(inferred.lineage.log_probability)
        ))
        .figure(|| figures::regimes(&model, &series))
        .figure(|| figures::residuals(&model, &series));
    if session.format() == Format::Json {
        let posterior = model.apply(&series, Hmm::posterior)?;
        let views = [&posterior.predicted, &posterior.filtered, &posterior.smoothed];
        return session.emit(output.json(inferred.json(views)));
    }
    let (name, probabilities) = match args.latent.probabilities.unwrap_or_default() {
        Probabilities::Predicted => ("predicted", model.apply(&series, Hmm::predicted)?),
        Probabilities::Filtered => ("filtered", model.apply(&series, Hmm::filtered)?),
        Probabilities::Smoothed => ("smoothed", model.apply(&series, Hmm::smoothed)?),
    };
    let output = inferred.rows(output, name, &probabilities);
    let is_for_people = session.format() == Format::Table || session.wants_figures();
    session.emit(if is_for_people { output.table(inferred.stretches()) } else { output })
}

struct Inferred<'a> {
    model: &'a Model,
    series: &'a Series<'a>,
    /// What people know the rows by.
    labels: Option<Column<'a>>,
    lineage: Lineage,
    paths: Vec<Vec<usize>>,
}

/// Every array has an entry for each row of the input, in its order.
#[derive(Serialize)]
struct Json<'a> {
    predicted: Each<'a, &'a [f64]>,
    filtered: Each<'a, &'a [f64]>,
    smoothed: Each<'a, &'a [f64]>,
    path: Each<'a, usize>,
    path_log_probability: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sampled_paths: Vec<Each<'a, usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Each<'a, usize>>,
}

fn by_row<'a, T>(timeline: &'a Timeline, at_step: impl Fn(usize) -> T + Sync + 'a) -> Each<'a, T> {
    Each(timeline.table.rows(), Box::new(move |row| at_step(timeline.step_of(row))))
}

impl Inferred<'_> {
    fn json<'a>(&'a self, views: [&'a Distributions; 3]) -> Json<'a> {
        let timeline = &self.series.timeline;
        let [predicted, filtered, smoothed] =
            views.map(|view| by_row(timeline, |step| &view[step]));
        let path = |states: &'a Vec<usize>| by_row(timeline, |step| states[step]);
        Json {
            predicted,
            filtered,
            smoothed,
            path: path(&self.lineage.states),
            path_log_probability: self.lineage.log_probability,
            sampled_paths: self.paths.iter().map(path).collect(),
            steps: (!timeline.is_file_order()).then(|| by_row(timeline, |step| step)),
        }
    }

    fn rows<'a>(
        &'a self,
        output: Output<'a>,
        name: &str,
        probabilities: &'a Distributions,
    ) -> Output<'a> {
        let timeline = &self.series.timeline;
        let added = [NOUN.into()]
            .into_iter()
            .chain((0..probabilities.types()).map(|index| format!("{name}_{index}")))
            .chain((0..self.paths.len()).map(|index| format!("path_{index}")));
        let fitted = self.model.variables.names().filter_map(|name| timeline.table.find(&[name]));
        let fill = move |row: usize, cells: &mut Row| {
            let step = timeline.step_of(row);
            cells.integer(self.lineage.states[step]);
            for &probability in &probabilities[step] {
                cells.fixed(probability, 3);
            }
            self.paths.iter().fold(cells, |cells, path| cells.integer(path[step]));
        };
        let shown = timeline.keys.sequence.into_iter().chain(self.labels).chain(fitted).collect();
        annotate(output, timeline.table, shown, added.collect(), fill)
    }

    /// The runs of one state along the most probable path.
    fn stretches(&self) -> Listing<'_> {
        let (timeline, states) = (&self.series.timeline, &self.lineage.states);
        let mut stretches: Vec<(usize, Range<usize>)> = Vec::new();
        for (sequence, steps) in timeline.sequences().enumerate() {
            let mut start = steps.start;
            for run in states[steps].chunk_by(|a, b| a == b) {
                stretches.push((sequence, start..start + run.len()));
                start += run.len();
            }
        }
        let label = move |row: Option<usize>| match (row, self.labels) {
            (None, _) => "-".into(),
            (Some(row), Some(column)) => column.cell(row).into_owned(),
            (Some(row), None) => format!("line {}", timeline.table.line(row)),
        };
        let header = timeline.keys.sequence.map(|column| column.name());
        let header = header.into_iter().chain(["from", "to", "steps", NOUN]);
        let title = format!("The most probable path has {}", count(stretches.len(), "stay"));
        let listing = Listing::new(header, stretches.len(), move |index, cells| {
            let (sequence, steps) = &stretches[index];
            if timeline.keys.sequence.is_some() {
                cells.text(&timeline.names[*sequence]);
            }
            let mut rows = steps.clone().filter_map(|step| timeline.row_of(step));
            cells.text(label(rows.clone().next())).text(label(rows.next_back()));
            cells.integer(steps.len()).integer(states[steps.start]);
        });
        listing.titled(title)
    }
}
