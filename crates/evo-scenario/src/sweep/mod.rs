//! One scenario, run at each of many values of one key or two.

mod axis;
mod figures;
mod table;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use evo_core::{Error as ModelError, parallel};
use evo_table::Document;
use evo_text::{Callbacks, Error, ErrorKind, Locate, Monitor, Note, Result, ensure, option};
use itertools::Itertools;
use serde::Deserialize;

use crate::keys;
use crate::setting::{RunOptions, Setting};
use axis::SweepSection;

pub use axis::Axis;

const MAX_POINTS: usize = 1_000_000;

/// The most numbers that a sweep keeps.
pub const MAX_CELLS: usize = 1 << 25;

#[derive(Deserialize)]
struct File {
    sweep: SweepSection,
}

/// A scenario's sweep. Its points go by the first axis, and then by the second.
pub struct Sweep<'a> {
    setting: &'a Setting<'a>,
    /// The scenario without its sweep.
    keys: toml::Table,
    pub axes: Vec<Axis>,
    pub outcomes: Vec<String>,
    /// Whether this is the sweep of a quasispecies that names no key, and so varies its mutation rate.
    pub is_of_rate: bool,
}

/// What a point may ask of the caller. Its progress is not shown, and its notes are gathered afterwards.
struct Quiet(Monitor);

impl Callbacks for Quiet {
    fn is_cancelled(&self) -> bool {
        self.0.callbacks().is_cancelled()
    }

    fn check_input(&self, path: &Path) -> Result<()> {
        self.0.callbacks().check_input(path)
    }
}

impl<'a> Sweep<'a> {
    /// Nothing if the scenario has none.
    pub fn of(setting: &'a Setting<'a>) -> Result<Option<Self>> {
        let document = setting.document;
        if !document.has_key("sweep") {
            return Ok(None);
        }
        ensure!(
            setting.options.every.is_none(),
            Usage,
            "{} does not apply to a sweep",
            option("every")
        );
        let File { sweep } = document.parse_toml()?;
        let is_of_rate = document.kind() == "quasispecies"
            && sweep.key.is_none()
            && sweep.by.is_none()
            && sweep.outcomes.is_empty();
        let mut axes = Vec::new();
        for (place, section) in [("sweep", Some(&sweep)), ("sweep.by", sweep.by.as_deref())] {
            let Some(section) = section else { continue };
            let rate = (document.kind() == "quasispecies" && axes.is_empty())
                .then(|| "mutation.rate".into());
            let key =
                section.key.clone().or(rate).ok_or("the key `key` is missing: name what to vary");
            axes.push(setting.at(place, section.axis(setting.at(place, key)?))?);
        }
        if let Some(second) = &sweep.by {
            setting.refuse("sweep.by.by", second.by.is_some(), "a sweep varies one key or two")?;
            setting.refuse(
                "sweep.by.outcomes",
                !second.outcomes.is_empty(),
                "they belong in [sweep]",
            )?;
            if axes[0].key == axes[1].key {
                return setting.at("sweep.by", Err("it must vary another key than the first"));
            }
        }
        let mut keys = document.keys()?;
        keys.remove("sweep");
        let sweep = Self { setting, keys, axes, outcomes: sweep.outcomes, is_of_rate };
        setting.at("sweep", ModelError::check_size("points", sweep.points(), MAX_POINTS))?;
        Ok(Some(sweep))
    }

    pub fn points(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// The scenario as it is written, without its sweep.
    pub fn base(&self) -> Result<Document> {
        self.setting.document.with_keys(self.keys.clone())
    }

    fn document(&self, point: usize) -> Result<Document> {
        let mut keys = self.keys.clone();
        for (axis, value) in self.axes.iter().zip(values_at(&self.axes, point)) {
            keys::set(&mut keys, &axis.key, value.clone())
                .at(self.setting.document.key("sweep"))?;
        }
        self.setting.document.with_keys(keys)
    }

    /// Runs every point, with the same seed and no more than `at_once` at a time. It fails only if all do.
    pub fn run<T: Send>(
        &mut self,
        at_once: usize,
        job: impl Fn(&Setting) -> Result<T> + Sync,
    ) -> Result<Vec<Result<T>>> {
        let mut results = self.run_all(at_once, &job)?;
        // A key that counts something refuses the fractions of a range as soon as they are read.
        for index in 0..self.axes.len() {
            let is_refused = |error: &Error| {
                let is_own =
                    error.place().key.as_ref().is_some_and(|key| *key == self.axes[index].key);
                is_own && *error.kind() == ErrorKind::Invalid
            };
            let has_fraction = |point| {
                values_at(&self.axes, point)
                    .nth(index)
                    .and_then(axis::number)
                    .is_some_and(|x| x.fract() != 0.0)
            };
            let mut fractions =
                results.iter().enumerate().filter(|(point, _)| has_fraction(*point));
            let needs_whole = fractions.all(|(_, result)| result.as_ref().is_err_and(is_refused));
            if let Some(rounded) = self.axes[index].rounded().filter(|_| needs_whole) {
                self.axes[index] = rounded;
                results = self.run_all(at_once, &job)?;
            }
        }
        match results.first() {
            Some(Err(error)) if results.iter().all(Result::is_err) => Err(error.clone()),
            _ => Ok(results),
        }
    }

    fn run_all<T: Send>(
        &self,
        at_once: usize,
        job: &(impl Fn(&Setting) -> Result<T> + Sync),
    ) -> Result<Vec<Result<T>>> {
        let monitor = &self.setting.monitor;
        let (steps, next) = (monitor.steps("Sweeping", self.points()), AtomicUsize::new(0));
        let options = RunOptions {
            every: Some(usize::MAX),
            seed: self.setting.options.seed,
            ..RunOptions::default()
        };
        let work = |_| -> Result<Vec<_>> {
            let (quiet, mut done) = (Monitor::new(Arc::new(Quiet(monitor.clone()))), Vec::new());
            loop {
                let point = next.fetch_add(1, Ordering::Relaxed);
                if point >= self.points() {
                    return Ok(done);
                }
                let monitor = quiet.fresh();
                let run = |document: Document| {
                    job(&Setting { document: &document, options, monitor: monitor.clone() })
                };
                done.push((point, self.document(point).and_then(run), monitor.notes()));
                steps.step()?;
            }
        };
        let workers = std::thread::available_parallelism().map_or(1, usize::from).clamp(1, at_once);
        let mut done: Vec<_> =
            parallel::map(0..workers, work).into_iter().flatten_ok().collect::<Result<_>>()?;
        done.sort_by_key(|(point, ..)| *point);
        /// Notes that hold a number can differ at every point.
        const MOST_NOTES: usize = 5;
        let mut notes: Vec<&Note> = Vec::new();
        for note in done.iter().flat_map(|(_, _, notes)| notes) {
            if notes.len() < MOST_NOTES && !notes.contains(&note) {
                monitor.add(note.clone());
                notes.push(note);
            }
        }
        Ok(done.into_iter().map(|(_, result, _)| result).collect())
    }
}

/// The value of each axis at a point.
fn values_at(axes: &[Axis], point: usize) -> impl Iterator<Item = &toml::Value> {
    axes.iter().enumerate().map(move |(index, axis)| {
        let stride: usize = axes[index + 1..].iter().map(|later| later.values.len()).product();
        &axis.values[point / stride % axis.values.len()]
    })
}
