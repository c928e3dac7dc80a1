//! What other columns say of the types: which are neutral, and which set each is in.

use evo_selection::counts::Counts;
use evo_table::{Column, Kind, Names, Table, TimeScale};
use evo_text::{Locate, Monitor, Result, bail, count, option, unknown};
use itertools::Itertools;

use super::reading::Sheet;
use super::summary::TYPES_OF_A_SCREEN;
use super::words::some_of;

/// In place of a column, this word stands for the names of the types themselves.
const TYPE: &str = "type";

/// What the wild type is called, or the column that marks it, and the marks.
const WILD_TYPE: [&str; 6] = ["wt", "_wt", "wildtype", "wild_type", "wild-type", "wild type"];
const MARKS: [&str; 3] = ["true", "t", "yes"];

/// The columns that the options `neutral` and `set` name, read before the table is let go.
pub struct Annotations {
    /// Each value that marks a control, with its column, or none for the types' names.
    neutral: Vec<(Option<Names>, String)>,
    sets: Option<Names>,
    wild_type: Option<Names>,
}

impl Annotations {
    pub fn read(table: &Table, neutral: &[(String, String)], set: Option<&str>) -> Result<Self> {
        let marker = |(column, value): &(String, String)| {
            let is_own_name = column == TYPE && table.find(&[TYPE]).is_none();
            let names =
                (!is_own_name).then(|| table.column(column)).transpose().at(option("neutral"))?;
            Ok((names.as_ref().map(Column::labels), value.clone()))
        };
        let sets = set.map(|name| table.column(name)).transpose().at(option("set"))?;
        Ok(Self {
            neutral: neutral.iter().map(marker).collect::<Result<_>>()?,
            sets: sets.as_ref().map(Column::labels),
            wild_type: table
                .find(&WILD_TYPE)
                .filter(|column| column.kind() == Kind::Text)
                .as_ref()
                .map(Column::labels),
        })
    }

    /// The names of the neutral types.
    pub fn neutral(&self, sheet: &Sheet, counts: &Counts) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for (column, value) in &self.neutral {
            let known = column.as_ref().map_or(counts.types(), |names| &names.labels);
            let Some(code) = known.iter().position(|label| label == value) else {
                return Err(unknown("value", value, known).at(option("neutral")));
            };
            match column {
                None => found.push(value.clone()),
                Some(names) => {
                    let marked =
                        described(sheet, names, "neutral")?.filter(|&(_, other)| other == code);
                    found.extend(marked.map(|(index, _)| counts.types()[index].clone()));
                }
            }
        }
        Ok(found)
    }

    /// The types of a library that the table calls wild. Most mutants may be harmful, and then their median is no zero.
    pub fn wild_types(&self, sheet: &Sheet, counts: &Counts, monitor: &Monitor) -> Vec<String> {
        if counts.types().len() < TYPES_OF_A_SCREEN || sheet.scale != TimeScale::Number {
            return Vec::new();
        }
        let is_among =
            |text: &str, words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let mut found =
            counts.types().iter().positions(|name| is_among(name, &WILD_TYPE)).collect_vec();
        if let Some(marks) = &self.wild_type {
            let rows = described(sheet, marks, "neutral").into_iter().flatten();
            let marked = rows.filter(|&(_, code)| is_among(&marks.labels[code], &MARKS));
            found.extend(marked.map(|(index, _)| index));
        }
        let is_seen = |&index: &usize| {
            let rows = counts.series().iter().flat_map(|series| series.rows());
            rows.filter(|(own, _)| *own == index)
                .any(|(_, counts)| counts.iter().any(|&count| count > 0.0))
        };
        let found = found
            .into_iter()
            .unique()
            .filter(is_seen)
            .map(|index| counts.types()[index].clone())
            .collect_vec();
        monitor.note_each((!found.is_empty()).then(|| {
            format!(
                "rates are relative to the wild type ({}); {} or {} names another zero",
                some_of(found.iter()),
                option("reference"),
                option("neutral")
            )
        }));
        found
    }

    /// The name of each type's set, or nothing.
    pub fn sets(&self, sheet: &Sheet, counts: &Counts, monitor: &Monitor) -> Result<Vec<String>> {
        let Some(names) = &self.sets else { return Ok(Vec::new()) };
        let (mut codes, mut conflicts) = (vec![None; counts.types().len()], 0);
        for (index, code) in described(sheet, names, "set")? {
            conflicts += usize::from(*codes[index].get_or_insert(code) != code);
        }
        if conflicts > 0 {
            monitor.note(format!(
                "a type stays in the first set that it is given; {} gave it another",
                count(conflicts, "row")
            ));
        }
        Ok(codes
            .into_iter()
            .map(|code| code.map_or_else(String::new, |code| names.labels[code].clone()))
            .collect())
    }
}

/// Each row's type, with the code of its cell in a column.
fn described(
    sheet: &Sheet,
    names: &Names,
    setting: &str,
) -> Result<impl Iterator<Item = (usize, usize)>> {
    let Some(types) = sheet.row_types() else {
        bail!(
            Usage,
            "{} needs rows that each belong to a type. With a column for each type, name a control as {}",
            option(setting),
            option("neutral").set_to("type=NAME")
        );
    };
    Ok(types.zip(&names.codes).filter_map(|(index, &code)| Some((index?, code))))
}
