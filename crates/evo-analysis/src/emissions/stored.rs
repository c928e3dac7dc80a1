//! Emission blocks as they stand in a file.

use std::fmt;
use std::sync::LazyLock;

use evo_fit::{
    BuiltIn, Covariance, FamilyName, KeyForm, PointMass, Product, Regression, StochasticMatrix,
    Support,
};
use evo_text::{Error, Result, bail, ensure};
use itertools::Itertools;
use serde::de::{Error as _, IntoDeserializer, MapAccess, Visitor};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::{Emissions, Role, Term, Trials, Variable, Variables};

#[derive(Deserialize)]
#[serde(try_from = "Keys")]
pub struct Block {
    variables: Vec<Variable>,
    family: BuiltIn,
    additions: Additions,
}

/// The keys that any family may have.
#[derive(Default)]
struct Additions {
    predictors: Option<Vec<Term>>,
    coefficients: Option<Vec<Vec<Vec<f64>>>>,
    mass_at: Option<ByMass<f64>>,
    masses: Option<ByMass<Vec<f64>>>,
    trials_column: Option<String>,
}

/// What a lone mass has stands without a list around it.
#[derive(Deserialize, Serialize)]
#[serde(
    untagged,
    expecting = "`mass_at` must be a number and `masses` a list of numbers, or each a list of those"
)]
enum ByMass<T> {
    One(T),
    Several(Vec<T>),
}

impl<T> ByMass<T> {
    fn new(all: Vec<T>) -> Self {
        <[T; 1]>::try_from(all).map_or_else(Self::Several, |[one]| Self::One(one))
    }

    fn into_list(self) -> Vec<T> {
        match self {
            Self::One(one) => vec![one],
            Self::Several(all) => all,
        }
    }
}

/// Each key is read as what its family says it holds, because a tagged enum loses the path of an error.
#[derive(Default)]
struct Keys {
    family: Option<FamilyName>,
    column: Option<String>,
    columns: Option<Vec<String>>,
    symbols: Option<Vec<Symbol>>,
    parameters: Map<String, Value>,
    additions: Additions,
}

fn parameter_keys() -> impl Iterator<Item = &'static (&'static str, KeyForm)> {
    FamilyName::ALL.iter().flat_map(|family| family.entry().keys)
}

static KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let parameters = parameter_keys().map(|&(key, _)| key).unique();
    let additions = ["trials_column", "predictors", "coefficients", "mass_at", "masses"];
    ["family", "column", "columns", "symbols"]
        .into_iter()
        .chain(parameters)
        .chain(additions)
        .collect()
});

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(file: D) -> Result<Self, D::Error> {
        file.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Keys {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a block with a `family`, its columns and its parameters")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        let mut seen = Vec::new();
        while let Some(Key(key)) = map.next_key()? {
            if seen.contains(&key) {
                return Err(M::Error::duplicate_field(key));
            }
            seen.push(key);
            match (key, parameter_keys().find(|(name, _)| *name == key)) {
                (_, Some(&(_, form))) => {
                    let given = parameter(form, &mut map)?;
                    self.parameters.extend((!given.is_null()).then(|| (key.into(), given)));
                }
                ("family", _) => self.family = Some(map.next_value::<Name>()?.0),
                ("column", _) => self.column = map.next_value()?,
                ("columns", _) => self.columns = map.next_value()?,
                ("predictors", _) => self.additions.predictors = map.next_value()?,
                ("coefficients", _) => self.additions.coefficients = map.next_value()?,
                ("mass_at", _) => self.additions.mass_at = map.next_value()?,
                ("masses", _) => self.additions.masses = map.next_value()?,
                ("trials_column", _) => self.additions.trials_column = map.next_value()?,
                _ => self.symbols = map.next_value()?,
            }
        }
        self.family.ok_or_else(|| M::Error::missing_field("family"))?;
        Ok(self)
    }
}

/// A family by its name in a file. The other names that users may type are answered with that one.
struct Name(FamilyName);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(file: D) -> Result<Self, D::Error> {
        let name = String::deserialize(file)?;
        match FamilyName::ALL.iter().find(|family| family.entry().names[1..].contains(&&*name)) {
            Some(family) => Err(D::Error::custom(format!("in a file, `{name}` is `{family}`"))),
            None => FamilyName::deserialize(name.into_deserializer()).map(Self),
        }
    }
}

struct Key(&'static str);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(file: D) -> Result<Self, D::Error> {
        let key = String::deserialize(file)?;
        let known = KEYS.iter().find(|known| **known == key);
        known.map(|known| Self(known)).ok_or_else(|| D::Error::unknown_field(&key, &KEYS))
    }
}

fn parameter<'de, M: MapAccess<'de>>(form: KeyForm, map: &mut M) -> Result<Value, M::Error> {
    Ok(match form {
        KeyForm::Numbers => json!(map.next_value::<Option<Vec<f64>>>()?),
        KeyForm::Rows => json!(map.next_value::<Option<Vec<Vec<f64>>>>()?),
        KeyForm::Distributions => json!(map.next_value::<Option<StochasticMatrix>>()?),
        KeyForm::Shape => json!(map.next_value::<Option<Covariance>>()?),
        KeyForm::Dependent => map.next_value()?,
    })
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

impl TryFrom<Keys> for Block {
    type Error = Error;

    fn try_from(mut keys: Keys) -> Result<Self> {
        let name = keys.family.ok_or("the key `family` is missing")?;
        let is_foreign = |key: &&String| name.entry().keys.iter().all(|(own, _)| own != key);
        let foreign = keys.parameters.keys().find(is_foreign).cloned();
        if keys.additions.trials_column.is_some() {
            ensure!(
                name == FamilyName::Binomial,
                Invalid,
                "the {name} family has no `trials_column`"
            );
            keys.parameters.entry("trials").or_insert(json!(1));
        }
        keys.parameters.insert("family".into(), json!(name));
        let family = BuiltIn::deserialize(keys.parameters).map_err(|error| error.to_string())?;
        if let Some(key) = foreign {
            bail!(Invalid, "the {name} family has no `{key}`");
        }
        let names = match (keys.column, keys.columns) {
            (Some(name), None) => vec![name],
            (None, Some(names)) => names,
            _ => bail!(Invalid, "a block needs either `column` or `columns`"),
        };
        let (named, needed) = (names.len(), family.family().columns());
        ensure!(
            named == needed,
            Invalid,
            "`columns` names {named}, but the parameters are for {needed}"
        );
        let symbols: Vec<String> = keys.symbols.into_iter().flatten().map(String::from).collect();
        match (family.family().support(0), symbols.len()) {
            (Support::Symbols(needed), named) => ensure!(
                named == needed,
                Invalid,
                "`symbols` names {named}, but each row of `probabilities` has {needed}"
            ),
            (_, named) => ensure!(named == 0, Invalid, "the {name} family has no `symbols`"),
        }
        if let Some(symbol) = symbols.iter().duplicates().next() {
            bail!(Invalid, "`symbols` has `{symbol}` twice");
        }
        let mut additions = keys.additions;
        let trials = match (&family, &additions.trials_column) {
            (_, Some(column)) => Some(Trials::Column(column.clone())),
            (BuiltIn::Binomial(binomial), _) => Some(Trials::Fixed(binomial.trials())),
            _ => None,
        };
        let mass_at =
            additions.mass_at.take().or(additions.masses.as_ref().map(|_| ByMass::One(0.0)));
        let masses = mass_at.map_or(Vec::new(), ByMass::into_list);
        let variable = |(index, column)| Variable {
            name: column,
            family: match name {
                FamilyName::Lognormal if !family.family().takes_logs(index) => FamilyName::Gaussian,
                name => name,
            },
            symbols: symbols.clone(),
            trials: trials.clone(),
            masses: masses.clone(),
        };
        Ok(Self {
            variables: names.into_iter().enumerate().map(variable).collect(),
            family,
            additions,
        })
    }
}

impl Block {
    /// The family with its trials, predictors and masses. Its predictors join those of the `variables`.
    fn whole(self, variables: &mut Variables) -> Result<BuiltIn> {
        let (Additions { predictors, coefficients, masses, .. }, first) =
            (self.additions, &self.variables[0]);
        let mut family = match (self.family, variables.trials_of(first)) {
            (BuiltIn::Binomial(binomial), Some(place)) => {
                variables.terms[place].centre = binomial.trials() as f64;
                binomial.with_trials_from(place).into()
            }
            (family, _) => family,
        };
        match (predictors, coefficients) {
            (Some(terms), Some(coefficients)) => {
                let predictors =
                    terms.into_iter().map(|term| term.enlist(Role::Columns, &mut variables.terms));
                family = Regression::new(family, predictors.collect::<Result<_>>()?, coefficients)?
                    .into();
            }
            (None, None) => {}
            _ => bail!(
                Invalid,
                "the block of `{}` needs both `predictors` and `coefficients`",
                first.name
            ),
        }
        let masses = masses.map_or(Vec::new(), ByMass::into_list);
        ensure!(
            masses.len() == first.masses.len(),
            Invalid,
            "the block of `{}` needs a list of `masses` for each value of `mass_at`",
            first.name
        );
        Ok(PointMass::several(family, &first.masses.iter().copied().zip(masses).collect_vec())?)
    }
}

impl TryFrom<Vec<Block>> for Emissions {
    type Error = Error;

    fn try_from(blocks: Vec<Block>) -> Result<Self> {
        let mut variables =
            Variables::from(blocks.iter().flat_map(|block| block.variables.clone()).collect_vec());
        let families: Vec<_> =
            blocks.into_iter().map(|block| block.whole(&mut variables)).collect::<Result<_>>()?;
        if let Some(name) = variables.names().duplicates().next() {
            bail!(Invalid, "the column `{name}` is named twice");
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
            let family = block.name();
            let is_joint = family.entry().is_joint;
            let names: Vec<&str> = variables.iter().map(|variable| &*variable.name).collect();
            let mut keys = present_keys(&json!({
                "family": family,
                "columns": is_joint.then_some(&names),
                "column": names.first().filter(|_| !is_joint),
                "symbols": variables.first().map(|only| &only.symbols).filter(|s| !s.is_empty()),
            }))?;
            keys.extend(present_keys(block.plain())?);
            if let Some(Trials::Column(name)) = &variables[0].trials {
                keys.shift_remove("trials_from");
                keys.insert("trials_column".into(), json!(name));
            }
            if let Some(coefficients) = block.regression().map(Regression::coefficients) {
                keys.insert(
                    "predictors".into(),
                    json!(self.variables.terms_of(coefficients.predictors())),
                );
                keys.insert("coefficients".into(), json!(coefficients.values()));
            }
            if let BuiltIn::PointMass(mass) = block {
                let (values, masses) = mass.all().into_iter().unzip();
                keys.insert("mass_at".into(), json!(ByMass::new(values)));
                keys.insert("masses".into(), json!(ByMass::new(masses)));
            }
            Ok(keys)
        };
        self.family.built_in()?.iter().zip(self.variables_by_block()).map(store).collect()
    }
}

fn present_keys(value: &impl Serialize) -> Result<Map<String, Value>> {
    let mut keys = match serde_json::to_value(value).map_err(|error| error.to_string())? {
        Value::Object(keys) => keys,
        _ => bail!(Invalid, "it has no keys"),
    };
    keys.retain(|_, value| !value.is_null());
    Ok(keys)
}
