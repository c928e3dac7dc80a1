//! The model file: the library's model, with how its times and columns were written.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use evo_selection::counts::{Backtest, Counts, FitnessModel};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::sheet::Sheet;
use crate::input::{DataTable, Document, TimeScale, unknown};
use crate::model_verbs::Layout;
use crate::session::Session;

/// The file's keys. Its two parts are parsed apart, so that an error keeps its path, and neither knows the other's keys.
const KEYS: [&str; 13] = [
    "time_unit",
    "time_scale",
    "columns",
    "backtest",
    "reference",
    "generation_time",
    "types",
    "fit",
    "wander",
    "groups",
    "group_deviation",
    "drift",
    "trajectories",
];

/// The options that say where a table holds what.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Columns {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub type_column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub types: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub times: Vec<String>,
}

#[derive(Serialize)]
pub struct File<'a> {
    pub time_unit: &'static str,
    pub time_scale: TimeScale,
    pub columns: &'a Columns,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backtest: Option<&'a Backtest>,
    #[serde(flatten)]
    pub model: &'a FitnessModel,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Source {
    time_scale: TimeScale,
    columns: Columns,
}

/// A model that was read from its file.
pub struct Saved {
    pub model: FitnessModel,
    pub scale: TimeScale,
    columns: Columns,
}

impl Saved {
    pub fn open(document: &Document) -> Result<Self> {
        let keys = document.parse::<BTreeMap<String, IgnoredAny>>()?;
        if let Some(key) = keys.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(document.error(key, unknown("key", key, KEYS)));
        }
        let Source { time_scale, columns } = document.parse()?;
        Ok(Self { model: document.parse()?, scale: time_scale, columns })
    }

    /// Reads a table by the options that are given, and else as the model's own was read, as far as it has those columns.
    pub fn read(
        &self,
        table: &DataTable,
        layout: &Layout,
        session: &Session,
    ) -> Result<(Sheet, Counts)> {
        let (mut wanted, own) = (layout.counts.columns(&layout.time, &layout.group), &self.columns);
        let has = |name: &String| table.find(&[name]).is_some();
        for (wanted, own) in [
            (&mut wanted.time, &own.time),
            (&mut wanted.type_column, &own.type_column),
            (&mut wanted.count, &own.count),
            (&mut wanted.group, &own.group),
        ] {
            *wanted = wanted.take().or_else(|| own.clone().filter(has));
        }
        if wanted.types.is_empty() && wanted.type_column.is_none() && own.types.iter().all(has) {
            wanted.types = own.types.clone();
        }
        if wanted.times.is_empty()
            && wanted.time.is_none()
            && table.find(&["date", "time"]).is_none()
        {
            wanted.times = own.times.clone();
        }
        let mut sheet = Sheet::read(table, &wanted, session)?;
        let [theirs, ours] = [sheet.scale, self.scale]
            .map(|scale| if scale == TimeScale::Number { "numbers" } else { "dates" });
        ensure!(
            theirs == ours,
            "the times of {} are {theirs}, but the model's are {ours}",
            table.name()
        );
        let counts = sheet
            .take_counts([f64::MIN, f64::MAX], session)
            .with_context(|| table.name().to_owned())?;
        Ok((sheet, counts))
    }
}

/// The unit that rates are in.
pub fn time_unit(scale: TimeScale) -> &'static str {
    if scale == TimeScale::Number { "time unit" } else { "day" }
}
