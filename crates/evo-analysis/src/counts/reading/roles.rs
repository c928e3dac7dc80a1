//! Which columns hold the times, the types and the groups.

use evo_table::{Column, Kind, Names, Table, TimeScale, Times};
use evo_text::{Monitor, Result, count, error, has_word, option};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::EmptyCounts;
use crate::options::Layout;

pub const TIME: &[&str] = &["date", "time", "week", "day", "generation", "year"];
const TYPE: &[&str] = &[
    "variant",
    "type",
    "clade",
    "nextstrain_clade",
    "clade_nextstrain",
    "clade_membership",
    "lineage",
    "pango_lineage",
];
const PLACE: &[&str] = &["location", "group", "region"];
const REPLICATE: &[&str] = &["replicate", "rep"];

/// The value of the option `group` that turns the guess off.
const NO_GROUP: &str = "none";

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ago: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub empty_counts: Option<EmptyCounts>,
    /// Whether a model's times are plain numbers, so that a week or a month stays apart from its year.
    #[serde(skip)]
    pub has_plain_times: bool,
}

impl From<&Layout> for Columns {
    fn from(layout: &Layout) -> Self {
        let Layout {
            time, type_column, count, group, types, times, groups, ago, empty_counts, ..
        } = layout.clone();
        Self {
            time,
            type_column,
            count,
            group,
            types,
            times,
            groups,
            ago,
            empty_counts,
            has_plain_times: false,
        }
    }
}

impl Columns {
    /// Takes what is not given from the way in which a model's own table was read, as far as this table has those columns.
    pub fn or(mut self, own: &Self, table: &Table) -> Self {
        let has = |name: &String| name == NO_GROUP || listed(table, name).is_ok();
        for (wanted, own) in [
            (&mut self.time, &own.time),
            (&mut self.type_column, &own.type_column),
            (&mut self.count, &own.count),
            (&mut self.group, &own.group),
        ] {
            *wanted = wanted.take().or_else(|| own.clone().filter(has));
        }
        if self.types.is_empty() && self.type_column.is_none() && own.types.iter().all(has) {
            self.types = own.types.clone();
        }
        if self.times.is_empty() && self.time.is_none() && table.find(&["date", "time"]).is_none() {
            (self.times, self.groups) = (own.times.clone(), own.groups.clone());
        }
        Self {
            ago: self.ago || own.ago,
            empty_counts: self.empty_counts.or(own.empty_counts),
            ..self
        }
    }
}

/// The column of this name, or else those that it lists with commas.
pub fn listed<'a>(table: &'a Table, names: &str) -> Result<Vec<Column<'a>>> {
    match table.find(&[names]) {
        Some(column) => Ok(vec![column]),
        None => names.split(',').map(|name| table.column(name.trim())).collect(),
    }
}

/// Whether a cell gives no name. `NA` is one, as for Namibia or neuraminidase.
pub fn is_blank(name: &str) -> bool {
    matches!(name, "" | "?" | ".")
}

pub fn joined(outer: &str, inner: &str) -> String {
    format!("{outer}/{inner}")
}

/// Whether the columns of groups tell repeats of an experiment apart.
pub fn names_replicates(columns: &str) -> bool {
    has_word(columns, REPLICATE)
}

/// The time of each row, and the columns that it is read from.
pub struct Time<'a> {
    pub columns: Vec<Column<'a>>,
    pub times: Times,
}

impl Time<'_> {
    /// As the option `time` would say it.
    pub fn spelt(&self) -> Option<String> {
        self.columns.first().map(|column| column.name().into())
    }
}

pub fn time<'a>(table: &'a Table, wanted: &Columns, monitor: &Monitor) -> Result<Time<'a>> {
    let finest = |column: Column<'a>| {
        table.find(&["month"]).filter(|_| column.is_named(&["year"])).unwrap_or(column)
    };
    let dates = || table.columns().find(|column| column.kind() == Kind::Dates);
    let column = match &wanted.time {
        Some(name) => table.column(name)?,
        None => table.find(TIME).map(finest).or_else(dates).ok_or_else(|| {
            error!(
                Unknown,
                "{} has no column of times: name it with {}, or, if each row is a type, give the times of the columns with {}",
                table.name(),
                option("time"),
                option("times").set_to("0,1,2")
            )
        })?,
    };
    let is_plain = wanted.has_plain_times && column.time_parts().is_some();
    let times = if is_plain { column.plain_times()? } else { column.times_where_known()? };
    let unknown = times.values.iter().filter(|time| time.is_nan()).count();
    if unknown > 0 {
        monitor.note(format!(
            "left out: {} whose `{}` is missing or has no day",
            count(unknown, "row"),
            column.name()
        ));
    }
    let is_in_parts = times.scale != TimeScale::Number && column.kind() != Kind::Dates;
    let parts =
        column.time_parts().filter(|_| is_in_parts).into_iter().flat_map(|(parts, _)| parts);
    let parts = parts.filter(|other| *other != column);
    Ok(Time { columns: [column].into_iter().chain(parts).collect(), times })
}

/// The column that names the types of a long table.
pub fn type_column<'a>(table: &'a Table, wanted: &Columns) -> Result<Option<Column<'a>>> {
    match &wanted.type_column {
        Some(name) => table.column(name).map(Some),
        None => Ok(table.find(TYPE).filter(|_| wanted.types.is_empty())),
    }
}

/// The columns that tell groups apart, and the group of each row.
pub struct Grouping<'a> {
    pub columns: Vec<Column<'a>>,
    pub names: Option<Names>,
    /// Whether the user said that there are no groups.
    pub is_off: bool,
}

impl<'a> Grouping<'a> {
    pub fn find(table: &'a Table, wanted: &Columns, monitor: &Monitor) -> Result<Self> {
        let is_off = wanted.group.as_deref() == Some(NO_GROUP) && table.find(&[NO_GROUP]).is_none();
        let found: Vec<(Column, Names)> = match &wanted.group {
            _ if is_off => Vec::new(),
            Some(names) => {
                listed(table, names)?.into_iter().map(|column| (column, column.labels())).collect()
            }
            None => {
                [PLACE, REPLICATE].into_iter().filter_map(|names| guess(table, names)).collect()
            }
        };
        for (column, names) in &found {
            let blanks = blanks(names);
            if blanks > 0 {
                monitor.note(format!(
                    "`{}` is blank in {}, which are a group of their own",
                    column.name(),
                    count(blanks, "row")
                ));
            }
        }
        let (columns, names): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        Ok(Self { columns, names: names.into_iter().map(name_blanks).reduce(cross), is_off })
    }

    pub fn code(&self, row: usize) -> usize {
        self.names.as_ref().map_or(0, |names| names.codes[row])
    }

    /// As the option `group` would say it.
    pub fn spelt(&self, wanted: &Columns) -> Option<String> {
        let names: Vec<&str> = self.columns.iter().map(Column::name).collect();
        if names.is_empty() { wanted.group.clone() } else { Some(names.join(",")) }
    }
}

/// The first column of these names that is filled in for most rows.
fn guess<'a>(table: &'a Table, names: &[&str]) -> Option<(Column<'a>, Names)> {
    let columns = names.iter().filter_map(|name| table.find(&[name]));
    columns
        .map(|column| (column, column.labels()))
        .find(|(_, names)| 2 * blanks(names) < table.rows())
}

fn blanks(names: &Names) -> usize {
    let is_blank: Vec<bool> = names.labels.iter().map(|label| is_blank(label)).collect();
    names.codes.iter().filter(|&&code| is_blank[code]).count()
}

/// Gives all blank cells one name.
fn name_blanks(names: Names) -> Names {
    if !names.labels.iter().any(|label| is_blank(label)) {
        return names;
    }
    let label = |code: usize| Some(&names.labels[code]).filter(|label| !is_blank(label));
    encode(names.codes.iter().map(|&code| label(code)), |label| {
        label.map_or("?".into(), String::clone)
    })
}

fn cross(outer: Names, inner: Names) -> Names {
    encode(outer.codes.iter().zip(&inner.codes), |(&a, &b)| {
        joined(&outer.labels[a], &inner.labels[b])
    })
}

/// Numbers the keys in the order in which they first appear.
pub fn encode<K: Copy + Eq + std::hash::Hash>(
    keys: impl Iterator<Item = K>,
    label: impl Fn(K) -> String,
) -> Names {
    let (mut known, mut labels) = (HashMap::default(), Vec::new());
    let code = |key: K| {
        *known.entry(key).or_insert_with(|| {
            labels.push(label(key));
            labels.len() - 1
        })
    };
    Names { codes: keys.map(code).collect(), labels }
}

/// How many rows have the key of an earlier one.
pub fn repeats<K: Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> usize {
    let mut seen = foldhash::HashSet::default();
    keys.map(|key| seen.insert(key)).filter(|is_new| !is_new).count()
}
