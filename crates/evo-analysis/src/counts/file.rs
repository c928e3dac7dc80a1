//! The model file: the library's model, with how its times and columns were written.

use std::collections::BTreeMap;

use evo_selection::counts::{Counts, FitnessModel};
use evo_table::{Document, Table, TimeScale};
use evo_text::{Locate, Monitor, Result, ensure, unknown};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::reading::{Columns, Sheet};
use super::words::time_unit;
use crate::model_file::ModelFile;
use crate::options::Layout;

/// The file's keys. Its two parts are parsed apart, so that an error keeps its path, and neither knows the other's keys.
const KEYS: [&str; 16] = [
    "time_unit",
    "time_scale",
    "columns",
    "backtest",
    "reference",
    "zero",
    "generation_time",
    "types",
    "sets",
    "fit",
    "wander",
    "groups",
    "group_deviation",
    "drift",
    "course",
    "trajectories",
];

#[derive(Serialize)]
struct File<'a> {
    time_unit: &'static str,
    time_scale: TimeScale,
    columns: &'a Columns,
    #[serde(skip_serializing_if = "Option::is_none")]
    backtest: Option<&'a Value>,
    #[serde(flatten)]
    model: &'a FitnessModel,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Source {
    time_scale: TimeScale,
    columns: Columns,
    backtest: Option<Value>,
}

/// A model of selection, with how its table was written.
pub struct SelectionModel {
    /// The library's model.
    pub model: FitnessModel,
    /// How its times are written.
    pub scale: TimeScale,
    /// What messages call it.
    pub name: String,
    pub(super) columns: Columns,
    /// A record, and no input.
    pub(super) backtest: Option<Value>,
}

impl ModelFile for SelectionModel {
    const KIND: &str = "selection";

    fn from_document(document: &Document) -> Result<Self> {
        let keys = document.parse_json::<BTreeMap<String, IgnoredAny>>()?;
        if let Some(key) = keys.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(document.error(key, unknown("key", key, KEYS)));
        }
        let Source { time_scale, columns, backtest } = document.parse_json()?;
        Ok(Self {
            model: document.parse_json()?,
            scale: time_scale,
            name: document.name(),
            columns,
            backtest,
        })
    }

    fn keys(&self) -> impl Serialize {
        let Self { model, scale, columns, backtest, .. } = self;
        File {
            time_unit: time_unit(*scale),
            time_scale: *scale,
            columns,
            backtest: backtest.as_ref(),
            model,
        }
    }
}

impl SelectionModel {
    /// Reads a table by the options that are given, and else as the model's own was read, as far as it has those columns.
    pub(super) fn read(
        &self,
        table: &Table,
        layout: &Layout,
        monitor: &Monitor,
    ) -> Result<(Sheet, Counts)> {
        let has_plain_times = self.scale == TimeScale::Number;
        let wanted = Columns { has_plain_times, ..Columns::from(layout).or(&self.columns, table) };
        let mut sheet = Sheet::read(table, &wanted, &[], monitor)?;
        let [theirs, ours] = [sheet.scale, self.scale]
            .map(|scale| if scale == TimeScale::Number { "numbers" } else { "dates" });
        ensure!(
            theirs == ours,
            Unsuitable,
            "the times of {} are {theirs}, but the model's are {ours}",
            table.name()
        );
        let counts = sheet.take_counts([f64::MIN, f64::MAX], monitor).at(table)?;
        Ok((sheet, counts))
    }
}
