//! Tables as nested lists, outermost level first: read from scenarios, and written to JSON.

use evo_mls::{Levels, Simplex};
use evo_table::Document;
use evo_text::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// The numbers of a table over some levels. An error names the key and the level.
pub fn flatten(
    value: &Value,
    levels: &Levels,
    over: &[usize],
    key: &str,
    document: &Document,
) -> Result<Vec<f64>> {
    let mut numbers = Vec::new();
    read(value, levels, over, &mut numbers)
        .map_err(|(path, problem)| document.error(&format!("{key}{path}"), problem))?;
    Ok(numbers)
}

fn read(
    value: &Value,
    levels: &Levels,
    over: &[usize],
    numbers: &mut Vec<f64>,
) -> Result<(), (String, String)> {
    let found = || match value {
        Value::Array(entries) => format!("a list of {}", entries.len()),
        Value::Null => "a value that is not finite".into(),
        other => format!("`{other}`"),
    };
    let Some((&level, inner)) = over.split_first() else {
        let problem = || {
            (
                String::new(),
                format!("expected a number, as no level is left, but found {}", found()),
            )
        };
        numbers.push(value.as_f64().ok_or_else(problem)?);
        return Ok(());
    };
    let (name, types) = (&levels[level].name, levels.sizes()[level]);
    let Some(entries) = value.as_array().filter(|entries| entries.len() == types) else {
        let expected = format!("a list of {types}, with an entry for each type of level `{name}`");
        return Err((String::new(), format!("expected {expected}, but found {}", found())));
    };
    entries.iter().enumerate().try_for_each(|(index, entry)| {
        read(entry, levels, inner, numbers)
            .map_err(|(path, problem)| (format!("[{index}]{path}"), problem))
    })
}

/// One table of a fixed shape for each row of a run.
#[derive(Default)]
pub struct History {
    shape: Vec<usize>,
    values: Vec<f64>,
}

impl History {
    pub fn new(shape: impl Into<Vec<usize>>) -> Self {
        Self { shape: shape.into(), values: Vec::new() }
    }

    pub fn width(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn push(&mut self, values: impl IntoIterator<Item = f64>) {
        self.values.extend(values);
    }

    /// An empty unit has no composition, which is written as `null`.
    pub fn push_compositions(&mut self, units: &[Option<Simplex>]) {
        let types = self.width() / units.len();
        for unit in units {
            self.push(
                (0..types).map(|index| unit.as_ref().map_or(f64::NAN, |shares| shares[index])),
            );
        }
    }

    pub fn rows(&self) -> std::slice::Chunks<'_, f64> {
        self.values.chunks(self.width())
    }

    pub fn row(&self, index: usize) -> &[f64] {
        self.rows().nth(index).unwrap_or_default()
    }

    pub fn column(&self, index: usize) -> Vec<f64> {
        self.rows().map(|row| row[index]).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }
}

impl Serialize for History {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows().map(|values| Nested { shape: &self.shape, values }))
    }
}

struct Nested<'a> {
    shape: &'a [usize],
    values: &'a [f64],
}

impl Serialize for Nested<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.shape {
            [] => self.values[0].serialize(serializer),
            [_] if self.values.iter().all(|value| value.is_nan()) => serializer.serialize_none(),
            [size, shape @ ..] => {
                let parts = self.values.chunks(self.values.len() / size);
                serializer.collect_seq(parts.map(|values| Nested { shape, values }))
            }
        }
    }
}
