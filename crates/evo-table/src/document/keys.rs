//! The keys of a document in TOML.

use serde_path_to_error::{Path, Segment};
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::body::HEADING;
use super::whole::as_whole;
use crate::source;

pub fn heading(keys: &Table) -> Table {
    HEADING.into_iter().filter_map(|key| Some((key.into(), keys.get(key)?.clone()))).collect()
}

/// The other keys, with every whole number as an integer. What expects a decimal takes that too.
pub fn body(mut keys: Table) -> Table {
    keys.retain(|key, _| !HEADING.contains(&key));
    keys.iter_mut().for_each(|(_, value)| make_whole(value));
    keys
}

fn make_whole(value: &mut Value) {
    match value {
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| make_whole(value)),
        Value::Array(list) => list.iter_mut().for_each(make_whole),
        &mut Value::Float(number) => *value = as_whole(number).map_or(number.into(), Value::from),
        _ => {}
    }
}

/// The line of the value at a path, or of the last one on the way there.
pub fn line_of(path: &Path, text: &str) -> Option<usize> {
    let top = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let (mut value, mut start) = (&top, None);
    for segment in path {
        let inner = match segment {
            Segment::Seq { index } => value.get(*index),
            Segment::Map { key } | Segment::Enum { variant: key } => value.get(key.as_str()),
            Segment::Unknown => None,
        };
        let Some(inner) = inner else { break };
        (value, start) = (inner.get_ref(), Some(inner.span().start));
    }
    start.map(|start| source::line_at(text.as_bytes(), start))
}
