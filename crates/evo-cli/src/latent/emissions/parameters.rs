//! The parameters of the types, as a table for people.

use anyhow::Result;
use evo_fit::{BuiltIn, Covariance, Family, Gaussian};

use super::{Emissions, Variable};
use crate::output::{Listing, readable};

const MOST_DESCRIBED_TYPES: usize = 5;

/// A block of more columns has too many correlations to read. The model file holds them.
const MOST_CORRELATED_COLUMNS: usize = 3;

/// A line of the table, with a value for each type.
pub struct Parameter {
    pub label: String,
    pub values: Vec<f64>,
    is_share: bool,
}

impl Parameter {
    pub fn new(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { label: label.into(), values: values.into_iter().collect(), is_share: false }
    }

    /// One that people see as a percentage.
    pub fn share(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { is_share: true, ..Self::new(label, values) }
    }
}

/// A line for each parameter, and a column for each type, headed "`noun` 0" and so on.
pub fn parameter_table(noun: &str, lines: impl IntoIterator<Item = Parameter>) -> Listing<'static> {
    let lines: Vec<Parameter> = lines.into_iter().collect();
    let types = 0..lines.first().map_or(0, |line| line.values.len());
    let header =
        ["parameter".into()].into_iter().chain(types.map(|index| format!("{noun} {index}")));
    Listing::new(header, lines.len(), move |index, row| {
        let Parameter { label, values, is_share } = &lines[index];
        row.text(label);
        for &value in values {
            if *is_share {
                row.percent(value)
            } else {
                row.number(value)
            };
        }
    })
}

impl Emissions {
    /// A sentence for each of a few types: its name, its typical first column, and `what` it does.
    pub fn findings(&self, noun: &str, what: impl Fn(usize) -> String) -> Vec<String> {
        let (first, types) = (&self.variables[0], self.types());
        let typical = |index: usize| {
            let cdf = |place: f64| self.family.cdf(index, 0, place);
            let shares =
                (0..first.symbols.len()).map(|place| cdf(place as f64) - cdf(place as f64 - 1.0));
            match shares.zip(&first.symbols).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, symbol)) => format!("{} most often {symbol}", first.name),
                None => format!("mean {} {}", first.name, readable(self.family.mean(index, 0))),
            }
        };
        let described = (0..types).filter(|_| (2..=MOST_DESCRIBED_TYPES).contains(&types));
        described
            .map(|index| format!("{noun} {index} ({}) {}.", typical(index), what(index)))
            .collect()
    }

    pub fn parameters(&self) -> Result<Vec<Parameter>> {
        let blocks = self.family.built_in()?;
        let blocks = blocks.iter().zip(self.variables_by_block());
        Ok(blocks.flat_map(|(block, variables)| of_block(block, variables)).collect())
    }
}

fn of_block(block: &BuiltIn, variables: &[Variable]) -> Vec<Parameter> {
    let name = &variables[0].name;
    let line =
        |what: &str, values: &[f64]| Parameter::new(format!("{name}: {what}"), values.to_vec());
    match block {
        BuiltIn::Gaussian(gaussian) => of_gaussian(gaussian, variables, ["mean", "sd"]),
        BuiltIn::StudentT(student) => {
            let mut lines = of_gaussian(student.core(), variables, ["centre", "scale"]);
            lines.push(Parameter::new("degrees of freedom", student.degrees().to_vec()));
            lines
        }
        BuiltIn::Gamma(gamma) => {
            let means: Vec<f64> =
                (0..gamma.shapes().len()).map(|index| gamma.mean(index, 0)).collect();
            vec![line("mean", &means), line("shape", gamma.shapes()), line("scale", gamma.scales())]
        }
        BuiltIn::Poisson(poisson) => vec![line("rate", poisson.rates())],
        BuiltIn::Categorical(categorical) => {
            let of_symbol = |(place, symbol): (usize, &String)| {
                let types = categorical.probabilities().rows().iter();
                Parameter::share(format!("{name} = {symbol}"), types.map(|shares| shares[place]))
            };
            variables[0].symbols.iter().enumerate().map(of_symbol).collect()
        }
    }
}

fn of_gaussian(gaussian: &Gaussian, variables: &[Variable], words: [&str; 2]) -> Vec<Parameter> {
    let deviations = gaussian.deviations();
    let mut lines = Vec::new();
    for (column, variable) in variables.iter().enumerate() {
        for (word, types) in words.iter().zip([gaussian.means(), &deviations]) {
            let values = types.iter().map(|values| values[column]);
            lines.push(Parameter::new(format!("{}: {word}", variable.name), values));
        }
    }
    let is_correlated = matches!(gaussian.shape(), Covariance::Full | Covariance::Tied);
    if is_correlated && variables.len() <= MOST_CORRELATED_COLUMNS {
        for (i, j) in (0..variables.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let label = format!("{}, {}: correlation", variables[i].name, variables[j].name);
            let types = (0..deviations.len()).flat_map(|index| gaussian.correlation(index, [i, j]));
            lines.push(Parameter::new(label, types));
        }
    }
    lines
}
