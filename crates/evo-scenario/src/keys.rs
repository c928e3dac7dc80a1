//! A scenario with some of its keys changed.

use evo_table::Document;
use evo_text::{Locate, Result, bail, error, option};
use toml::{Table, Value};

/// What to change in a scenario, in the words of `evo simulate`.
#[derive(Clone, Default)]
pub struct Changes {
    /// Each is `KEY=VALUE`, such as `drift.size=200` or `fitness.payoff[0][1]=2`. The value is TOML, or a bare word.
    pub set: Vec<String>,
    /// One or two of `KEY=FROM:TO[:POINTS][:log]` and `KEY=A,B,C`. They replace the scenario's own sweep.
    pub sweep: Vec<String>,
    /// What a sweep measures, in place of its usual outcomes.
    pub outcome: Vec<String>,
}

impl Changes {
    /// The scenario with these changes.
    pub fn apply(&self, document: Document) -> Result<Document> {
        if self.set.is_empty() && self.sweep.is_empty() && self.outcome.is_empty() {
            return Ok(document);
        }
        let mut keys = document.keys()?;
        let axes = self.sweep.iter().map(|text| axis(text).at(option("sweep")));
        match axes.collect::<Result<Vec<Table>>>()?.as_slice() {
            [] => {}
            [only] => set(&mut keys, "sweep", only.clone().into())?,
            [first, second] => {
                set(&mut keys, "sweep", first.clone().into())?;
                set(&mut keys, "sweep.by", second.clone().into())?;
            }
            _ => bail!(Usage, "{} can vary one key or two", option("sweep")),
        }
        for text in &self.set {
            let change = assignment(text).and_then(|(key, text)| set(&mut keys, key, value(text)?));
            change.at(option("set"))?;
        }
        if !self.outcome.is_empty() {
            if !keys.contains_key("sweep") {
                bail!(Usage, "{} needs {}", option("outcome"), option("sweep"));
            }
            set(&mut keys, "sweep.outcomes", self.outcome.clone().into())?;
        }
        document.with_keys(keys)
    }
}

fn assignment(text: &str) -> Result<(&str, &str)> {
    let parts = text.split_once('=').map(|(key, value)| (key.trim(), value.trim()));
    parts
        .filter(|(key, value)| !key.is_empty() && !value.is_empty())
        .ok_or_else(|| error!(Usage, "`{text}` must be a key, `=` and a value"))
}

/// Also takes numbers as people type them, such as `.5`.
fn value(text: &str) -> Result<Value> {
    match (text.parse::<Value>(), text.parse::<f64>()) {
        (Ok(Value::Datetime(_)), _) => Ok(text.into()),
        (Ok(value), _) => Ok(value),
        (_, Ok(number)) => Ok(number.into()),
        (Err(problem), _) if text.starts_with(['[', '{', '"']) => {
            Err(error!(Usage, "`{text}` is not TOML: {}", problem.message()))
        }
        _ => Ok(text.into()),
    }
}

/// The keys of `[sweep]` that a range or a list stands for.
fn axis(text: &str) -> Result<Table> {
    let (key, range) = assignment(text)?;
    let mut axis = Table::from_iter([("key".into(), key.into())]);
    if range.contains(',') {
        let values = range.split(',').map(|text| value(text.trim())).collect::<Result<Vec<_>>>()?;
        axis.insert("values".into(), values.into());
        return Ok(axis);
    }
    let linear = range.strip_suffix(":log");
    axis.extend(linear.map(|_| ("scale".into(), "log".into())));
    let numbers: Option<Vec<f64>> =
        linear.unwrap_or(range).split(':').map(|text| text.trim().parse().ok()).collect();
    let is_range = |numbers: &Vec<f64>| match numbers[..] {
        [_, _, points] => points >= 2.0,
        _ => numbers.len() == 2,
    };
    let Some(numbers) = numbers.filter(is_range) else {
        bail!(
            Usage,
            "`{range}` must be FROM:TO or FROM:TO:POINTS, perhaps with :log after it, or else a list such as 1,2,5"
        );
    };
    axis.extend(
        ["from", "to", "points"]
            .into_iter()
            .zip(numbers)
            .map(|(key, number)| (key.into(), number.into())),
    );
    Ok(axis)
}

/// Sets a parameter, or a key such as `fitness.payoff[0][1]`. Missing tables are made, and an entry of a list must be there.
pub fn set(keys: &mut Table, path: &str, value: Value) -> Result<()> {
    if let Some(parameter) = keys.get_mut("parameters").and_then(|known| known.get_mut(path)) {
        *parameter = value;
        return Ok(());
    }
    let mut steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
    let mut walked = steps.next().ok_or_else(|| error!(Usage, "`{path}` is no key"))?.to_owned();
    let mut place = keys.entry(&walked).or_insert(Table::new().into());
    for step in steps {
        place = match (place, step.parse::<usize>()) {
            (Value::Table(table), Ok(_)) if !table.contains_key(step) => {
                bail!(Unknown, "the scenario has no list `{walked}`, so set it whole")
            }
            (Value::Table(table), _) => table.entry(step).or_insert(Table::new().into()),
            (Value::Array(list), index) => {
                let length = list.len();
                let entry = index.ok().and_then(|index| list.get_mut(index));
                entry.ok_or_else(|| error!(Unknown, "`{walked}` is a list of {length}, counted from 0, so it has no entry `{step}`"))?
            }
            _ => bail!(Unknown, "`{walked}` is a single value, so it has no `{step}`"),
        };
        walked = format!("{walked}.{step}");
    }
    *place = value;
    Ok(())
}
