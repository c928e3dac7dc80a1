//! Emission blocks as they stand in a file.

use std::fmt;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use evo_fit::{BuiltIn, Covariance, Product, StochasticMatrix, Support};
use itertools::Itertools;
use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::{Emissions, Variable, Variables};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum FamilyName {
    /// Measurements
    #[value(alias = "normal")]
    Gaussian,
    /// Measurements with outliers
    #[value(alias = "t")]
    StudentT,
    /// Positive, skewed measurements
    Gamma,
    /// Counts
    Poisson,
    /// Symbols in no order
    Categorical,
}

impl FamilyName {
    pub fn of(block: &BuiltIn) -> Self {
        match block {
            BuiltIn::Gaussian(_) => Self::Gaussian,
            BuiltIn::StudentT(_) => Self::StudentT,
            BuiltIn::Gamma(_) => Self::Gamma,
            BuiltIn::Poisson(_) => Self::Poisson,
            BuiltIn::Categorical(_) => Self::Categorical,
        }
    }

    /// Whether one block of this family takes several columns.
    pub fn is_joint(self) -> bool {
        matches!(self, Self::Gaussian | Self::StudentT)
    }
}

impl fmt::Display for FamilyName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| formatter.write_str(value.get_name()))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Keys")]
pub struct Block {
    variables: Vec<Variable>,
    family: BuiltIn,
}

/// The keys of every family in one flat struct, because a tagged enum loses the path of an error.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a block with a `family`, its columns and its parameters")]
struct Keys {
    family: FamilyName,
    #[serde(skip_serializing)]
    column: Option<String>,
    #[serde(skip_serializing)]
    columns: Option<Vec<String>>,
    #[serde(skip_serializing)]
    symbols: Option<Vec<Symbol>>,
    covariance: Option<Covariance>,
    means: Option<Vec<Vec<f64>>>,
    covariances: Option<Value>,
    degrees: Option<Vec<f64>>,
    shapes: Option<Vec<f64>>,
    scales: Option<Vec<f64>>,
    rates: Option<Vec<f64>>,
    probabilities: Option<StochasticMatrix>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a symbol must be a string")]
enum Symbol {
    Text(String),
    Whole(i64),
}

impl From<Symbol> for String {
    fn from(symbol: Symbol) -> Self {
        match symbol {
            Symbol::Text(text) => text,
            Symbol::Whole(number) => number.to_string(),
        }
    }
}

impl Keys {
    /// The covariances are most of a large file, so they are moved and never copied.
    fn take_family(&mut self) -> Result<BuiltIn> {
        let covariances = self.covariances.take().map(|numbers| ("covariances".into(), numbers));
        let mut given = present_keys(self)?;
        given.extend(covariances);
        let names: Vec<String> = given.keys().cloned().collect();
        let family = BuiltIn::deserialize(given)?;
        let known = present_keys(&family)?;
        match names.iter().find(|key| !known.contains_key(*key)) {
            Some(key) => bail!("the {} family has no `{key}`", self.family),
            None => Ok(family),
        }
    }
}

impl TryFrom<Keys> for Block {
    type Error = anyhow::Error;

    fn try_from(mut keys: Keys) -> Result<Self> {
        let family = keys.take_family()?;
        let names = match (keys.column, keys.columns) {
            (Some(name), None) => vec![name],
            (None, Some(names)) => names,
            _ => bail!("a block needs either `column` or `columns`"),
        };
        let (named, needed) = (names.len(), family.family().columns());
        ensure!(named == needed, "`columns` names {named}, but the parameters are for {needed}");
        let symbols: Vec<String> = keys.symbols.into_iter().flatten().map(String::from).collect();
        match (family.family().support(0), symbols.len()) {
            (Support::Symbols(needed), named) => ensure!(
                named == needed,
                "`symbols` names {named}, but each row of `probabilities` has {needed}"
            ),
            (_, named) => ensure!(named == 0, "the {} family has no `symbols`", keys.family),
        }
        if let Some(symbol) = symbols.iter().duplicates().next() {
            bail!("`symbols` has `{symbol}` twice");
        }
        let variable = |name| Variable { name, family: keys.family, symbols: symbols.clone() };
        Ok(Self { variables: names.into_iter().map(variable).collect(), family })
    }
}

impl TryFrom<Vec<Block>> for Emissions {
    type Error = anyhow::Error;

    fn try_from(blocks: Vec<Block>) -> Result<Self> {
        let (variables, families): (Vec<_>, Vec<_>) =
            blocks.into_iter().map(|block| (block.variables, block.family)).unzip();
        let variables = Variables(variables.concat());
        if let Some(name) = variables.names().duplicates().next() {
            bail!("the column `{name}` is named twice");
        }
        Ok(Self { variables, family: Product::try_from(families)? })
    }
}

impl Serialize for Emissions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.stored_blocks().map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl Emissions {
    fn stored_blocks(&self) -> Result<Vec<Map<String, Value>>> {
        let store = |(block, variables): (&BuiltIn, &[Variable])| {
            let family = FamilyName::of(block);
            let names: Vec<&str> = variables.iter().map(|variable| &*variable.name).collect();
            let mut keys = present_keys(&json!({
                "family": family,
                "columns": family.is_joint().then_some(&names),
                "column": names.first().filter(|_| !family.is_joint()),
                "symbols": variables.first().map(|only| &only.symbols).filter(|s| !s.is_empty()),
            }))?;
            keys.extend(present_keys(block)?);
            Ok(keys)
        };
        self.family.built_in()?.iter().zip(self.variables_by_block()).map(store).collect()
    }
}

fn present_keys(value: &impl Serialize) -> Result<Map<String, Value>> {
    let Value::Object(mut keys) = serde_json::to_value(value)? else { bail!("it has no keys") };
    keys.retain(|_, value| !value.is_null());
    Ok(keys)
}
