//! The `[sweep]` section: which keys vary, and over what.

use evo_core::Error as ModelError;
use evo_text::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use toml::Value;

const DEFAULT_POINTS: usize = 41;
const MAX_POINTS: usize = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SweepSection {
    pub key: Option<String>,
    from: Option<f64>,
    to: Option<f64>,
    points: Option<usize>,
    scale: Option<Spacing>,
    values: Option<Vec<Value>>,
    /// A second key.
    pub by: Option<Box<Self>>,
    #[serde(default)]
    pub outcomes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Spacing {
    Linear,
    Log,
}

/// A key with its values. Numbers rise.
#[derive(Clone, Serialize)]
pub struct Axis {
    pub key: String,
    pub values: Vec<Value>,
    #[serde(skip)]
    pub is_log: bool,
    #[serde(skip)]
    pub is_range: bool,
}

impl SweepSection {
    pub fn axis(&self, key: String) -> Result<Axis> {
        let is_log = self.scale == Some(Spacing::Log);
        let values = match (&self.values, self.from, self.to, self.points) {
            (Some(values), None, None, None) => values.clone(),
            (None, Some(from), Some(to), points) => {
                range([from, to], points.unwrap_or(DEFAULT_POINTS), is_log)?
            }
            _ => bail!(Invalid, "give either `from` and `to`, perhaps with `points`, or `values`"),
        };
        ModelError::check_size("values", values.len(), MAX_POINTS)?;
        let mut axis = Axis { key, values, is_log, is_range: self.values.is_none() };
        if let Some(numbers) = axis.numbers() {
            ModelError::check_finite("value", &numbers)?;
            axis.values.sort_by(|a, b| {
                number(a).partial_cmp(&number(b)).unwrap_or(std::cmp::Ordering::Equal)
            });
        }
        Ok(axis)
    }
}

fn range([from, to]: [f64; 2], points: usize, is_log: bool) -> Result<Vec<Value>> {
    ModelError::check_finite("end", &[from, to])?;
    ensure!(from != to, Invalid, "`from` and `to` must differ");
    ensure!(!is_log || from.min(to) > 0.0, Invalid, "a log scale needs ends above 0");
    ensure!(points >= 2, Invalid, "a range needs at least 2 points");
    ModelError::check_size("points", points, MAX_POINTS)?;
    let at = |point: usize| {
        let share = point as f64 / (points - 1) as f64;
        let value = match is_log {
            true => 10f64.powf(from.log10() * (1.0 - share) + to.log10() * share),
            false => from * (1.0 - share) + to * share,
        };
        // So that the value is 0.3, as a person would write it, and not 0.30000000000000004.
        let size = if is_log { value } else { from.abs().max(to.abs()) };
        let decimals = (13.0 - size.log10().floor()).max(0.0) as usize;
        Value::Float(format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0)
    };
    Ok((0..points).map(at).collect())
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// A value as it is shown: a word has no quotes.
pub fn label(value: &Value) -> String {
    match (value.as_str(), number(value)) {
        (Some(word), _) => word.into(),
        (_, Some(number)) => evo_text::readable(number),
        _ => value.to_string(),
    }
}

impl Axis {
    /// Nothing unless all its values are numbers.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        self.values.iter().map(number).collect()
    }

    /// The nearest whole numbers, each once, for a range that has others.
    pub fn rounded(&self) -> Option<Self> {
        let numbers = self
            .numbers()
            .filter(|numbers| self.is_range && numbers.iter().any(|x| x.fract() != 0.0))?;
        let mut values: Vec<Value> = numbers.iter().map(|number| number.round().into()).collect();
        values.dedup();
        Some(Self { values, ..self.clone() })
    }
}
