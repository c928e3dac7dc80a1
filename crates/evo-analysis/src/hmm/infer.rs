//! `score` and `infer` on an HMM.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use evo_fit::Distributions;
use evo_hmm::{Hmm, Lineage};
use evo_report::{Each, Listing, Report, Row};
use evo_table::{Column, Table};
use evo_text::{Error, Locate, Monitor, Result, count, readable};
use serde::Serialize;

use super::{HmmModel, LAYOUT, NOUN, Series, arrangement, figures};
use crate::figures::{Draw, Pictures};
use crate::model_file::ModelFile;
use crate::options::{ByKind, InferOptions, Layout, Probabilities};
use crate::outcome::{Describe, Outcome};
use crate::rows::{Residuals, ResidualsJson, annotate};
use crate::score::Score;
use crate::timeline::Timeline;

/// The hidden states behind a table. Its steps are the rows, sorted by sequence and time, and the missed ones.
pub struct States<'a> {
    /// The most probable path.
    pub lineage: Lineage,
    /// Paths drawn from the posterior.
    pub paths: Vec<Vec<usize>>,
    /// The probabilities that were asked for, at each step.
    pub probabilities: Distributions,
    /// Each step's residuals, if they were asked for.
    pub residuals: Option<Residuals>,
    asked_for: &'static str,
    model: &'a HmmModel,
    series: Series<'a>,
    /// What people know the rows by.
    labels: Option<Column<'a>>,
}

impl HmmModel {
    /// The log likelihood of each sequence of a table.
    pub fn score<'a>(
        &'a self,
        table: &'a Table,
        layout: &Layout,
        monitor: &Monitor,
    ) -> Result<Outcome<Score<'a>>> {
        layout.allow(LAYOUT, Self::KIND)?;
        Outcome::of(table, monitor, |_| {
            let series = Arc::new(self.read(table, &arrangement(layout))?);
            let logs = self.apply(&series, Hmm::sequence_log_likelihoods)?;
            let subject = (series.timeline.describe(), series.data.sample_size());
            let draws: [Draw<Self, Series<'a>>; 2] =
                [figures::regimes as _, Self::residuals_figure as _];
            let pictures = Pictures::new(self, series.clone(), &draws);
            Ok(Score::new(series.timeline.names.clone(), &logs, Some(subject), pictures))
        })
    }

    /// The state at each row of a table.
    pub fn infer<'a>(
        &'a self,
        table: &'a Table,
        options: &InferOptions,
        monitor: &Monitor,
    ) -> Result<Outcome<States<'a>>> {
        options.allow(&[LAYOUT, &["probabilities", "paths", "residuals"]].concat(), Self::KIND)?;
        Outcome::of(table, monitor, |_| {
            let series = self.read(table, &arrangement(&options.layout))?;
            // The most probable path takes long and has no limit of its own, so the others are met first.
            let entries = series.data.rows().saturating_mul(self.states());
            evo_fit::Error::check_size(
                "probabilities (rows × states)",
                entries,
                Distributions::MAX_ENTRIES,
            )
            .at(table)?;
            evo_fit::Error::check_memory("the probabilities", 3 * size_of::<f64>() * entries)
                .at(table)?;
            let draw = |paths| {
                self.apply(&series, |hmm, data| hmm.sample_paths(data, paths, options.seed))
            };
            let paths = options.paths.map(draw).transpose()?.unwrap_or_default();
            let lineage = self.apply(&series, Hmm::viterbi)?;
            let (asked_for, probabilities) = match options.probabilities.unwrap_or_default() {
                Probabilities::Predicted => ("predicted", self.apply(&series, Hmm::predicted)?),
                Probabilities::Filtered => ("filtered", self.apply(&series, Hmm::filtered)?),
                Probabilities::Smoothed => ("smoothed", self.apply(&series, Hmm::smoothed)?),
            };
            let labels = series.timeline.label_column();
            let residuals = options.residuals.then(|| {
                let log_likelihoods = self.apply(&series, Hmm::row_log_likelihoods)?;
                Ok::<_, Error>(Residuals {
                    scores: self.residuals(&series, usize::MAX, options.seed)?,
                    log_likelihoods,
                })
            });
            let residuals = residuals.transpose()?;
            Ok(States {
                lineage,
                paths,
                probabilities,
                residuals,
                asked_for,
                model: self,
                series,
                labels,
            })
        })
    }
}

impl Describe for States<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let report = Report::new("The state at each row")
            .say(self.series.timeline.describe())
            .say(format!(
                "The most probable path has log probability {}, jointly with the data.",
                readable(self.lineage.log_probability)
            ))
            .figure(|| figures::regimes(self.model, &self.series))
            .figure(|| self.model.residuals_figure(&self.series))
            .json_with(|| self.json());
        Ok(self.rows(report).table(self.stretches()))
    }
}

/// Every array has an entry for each row of the input, in its order. One that only serves as a lag has `null`.
#[derive(Serialize)]
struct Json<'a> {
    predicted: ByRow<'a>,
    filtered: ByRow<'a>,
    smoothed: ByRow<'a>,
    path: Each<'a, Option<usize>>,
    path_log_probability: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sampled_paths: Vec<Each<'a, Option<usize>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Each<'a, Option<usize>>>,
    #[serde(flatten)]
    residuals: Option<ResidualsJson<'a>>,
}

struct ByRow<'a>(&'a Timeline<'a>, Cow<'a, Distributions>);

impl Serialize for ByRow<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        by_row(self.0, |step| &self.1[step]).serialize(serializer)
    }
}

fn by_row<'a, T>(
    timeline: &'a Timeline,
    at_step: impl Fn(usize) -> T + Sync + 'a,
) -> Each<'a, Option<T>> {
    Each(timeline.table.rows(), Box::new(move |row| timeline.step_of(row).map(&at_step)))
}

impl States<'_> {
    fn json<'a>(&'a self) -> Result<Json<'a>> {
        let timeline = &self.series.timeline;
        let view = |name: &str, compute: fn(&_, &_) -> _| {
            let view = match name == self.asked_for {
                true => Cow::Borrowed(&self.probabilities),
                false => Cow::Owned(self.model.apply(&self.series, compute)?),
            };
            Ok::<_, Error>(ByRow(timeline, view))
        };
        let path = |states: &'a Vec<usize>| by_row(timeline, |step| states[step]);
        Ok(Json {
            predicted: view("predicted", Hmm::predicted)?,
            filtered: view("filtered", Hmm::filtered)?,
            smoothed: view("smoothed", Hmm::smoothed)?,
            path: path(&self.lineage.states),
            path_log_probability: self.lineage.log_probability,
            sampled_paths: self.paths.iter().map(path).collect(),
            steps: (!timeline.is_file_order()).then(|| by_row(timeline, |step| step)),
            residuals: self
                .residuals
                .as_ref()
                .map(|all| all.json(timeline.table.rows(), |row| timeline.step_of(row))),
        })
    }

    fn rows<'a>(&'a self, report: Report<'a>) -> Report<'a> {
        let Self { asked_for: name, probabilities, .. } = self;
        let timeline = &self.series.timeline;
        let added = [NOUN.into()]
            .into_iter()
            .chain((0..probabilities.types()).map(|index| format!("{name}_{index}")))
            .chain((0..self.paths.len()).map(|index| format!("path_{index}")))
            .chain(Residuals::header(&self.model.variables).filter(|_| self.residuals.is_some()));
        let added: Vec<String> = added.collect();
        let width = added.len();
        let fitted = self.model.variables.names().filter_map(|name| timeline.table.find(&[name]));
        let fill = move |row: usize, cells: &mut Row| {
            let Some(step) = timeline.step_of(row) else {
                return (0..width).for_each(|_| _ = cells.text(""));
            };
            cells.integer(self.lineage.states[step]);
            for &probability in &probabilities[step] {
                cells.fixed(probability, 3);
            }
            let cells = self.paths.iter().fold(cells, |cells, path| cells.integer(path[step]));
            self.residuals.iter().for_each(|all| all.write(Some(step), cells));
        };
        let shown = timeline.keys.sequence.into_iter().chain(self.labels).chain(fitted).collect();
        annotate(report, timeline.table, shown, added, fill)
    }

    /// The runs of one state along the most probable path.
    fn stretches(&self) -> Listing<'_> {
        let (timeline, states) = (&self.series.timeline, &self.lineage.states);
        let runs = |steps: Range<usize>| states[steps].chunk_by(|a, b| a == b);
        let stays = timeline.sequences().map(|steps| runs(steps).count()).sum();
        // CSV and JSON never look at them, and there may be as many as rows.
        let stretches = LazyLock::new(move || {
            let mut stretches: Vec<(usize, Range<usize>)> = Vec::with_capacity(stays);
            for (sequence, steps) in timeline.sequences().enumerate() {
                for run in runs(steps) {
                    let start = stretches.last().map_or(0, |(_, steps)| steps.end);
                    stretches.push((sequence, start..start + run.len()));
                }
            }
            stretches
        });
        let label = move |row: Option<usize>| match (row, self.labels) {
            (None, _) => "-".into(),
            (Some(row), Some(column)) => column.cell(row).into_owned(),
            (Some(row), None) => format!("line {}", timeline.table.line(row)),
        };
        let header = timeline.keys.sequence.map(|column| column.name());
        let header = header.into_iter().chain(["from", "to", "steps", NOUN]);
        let title = format!("The most probable path has {}", count(stays, "stay"));
        let listing = Listing::new(header, stays, move |index, cells| {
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
