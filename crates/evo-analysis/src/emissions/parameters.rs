//! The parameters of the types, as a table for people.

use evo_fit::{Bounds, BuiltIn, Estimate, Family, Scope};
use evo_report::Listing;
use evo_text::{Result, readable};

use super::{Emissions, Term, Variable};

const MOST_DESCRIBED_TYPES: usize = 5;

/// A line of the table, with a value for each type.
pub struct Parameter {
    /// Such as "length: mean".
    pub label: String,
    /// One for each type.
    pub values: Vec<f64>,
    /// The values that it can take. People see a share as a percentage.
    pub bounds: Bounds,
}

impl Parameter {
    /// One that people see as a number.
    pub fn new(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { label: label.into(), values: values.into_iter().collect(), bounds: Bounds::None }
    }

    /// One that people see as a percentage.
    pub fn share(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { bounds: Bounds::Share, ..Self::new(label, values) }
    }
}

/// A line for each parameter, and a column for each type, headed "`noun` 0" and so on.
pub fn parameter_table(noun: &str, lines: impl IntoIterator<Item = Parameter>) -> Listing<'static> {
    let lines: Vec<Parameter> = lines.into_iter().collect();
    let types = 0..lines.first().map_or(0, |line| line.values.len());
    let header =
        ["parameter".into()].into_iter().chain(types.map(|index| format!("{noun} {index}")));
    Listing::new(header, lines.len(), move |index, row| {
        let Parameter { label, values, bounds } = &lines[index];
        row.text(label);
        for &value in values {
            if *bounds == Bounds::Share {
                row.percent(value)
            } else {
                row.number(value)
            };
        }
    })
}

impl Emissions {
    /// A sentence for each of a few types: its name, its typical first column, and `what` it does.
    pub(crate) fn findings(&self, noun: &str, what: impl Fn(usize) -> String) -> Vec<String> {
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

    /// The parameters of every block, as people read them.
    pub fn parameters(&self) -> Result<Vec<Parameter>> {
        let blocks = self.family.built_in()?;
        let blocks = blocks.iter().zip(self.variables_by_block());
        Ok(blocks
            .flat_map(|(block, variables)| of_block(block, variables, &self.variables.terms))
            .collect())
    }
}

fn of_block(block: &BuiltIn, variables: &[Variable], terms: &[Term]) -> Vec<Parameter> {
    let column = |index: usize| &variables[index].name;
    let parameter = |Estimate { scope, name, values, bounds, predictor }| {
        let term = predictor.and_then(|index| terms.get(index));
        let name = term.map_or(name.into(), |term| format!("slope of {}", term.label()));
        let symbol = |place: usize| format!("{} = {}", column(0), variables[0].symbols[place]);
        let label = match scope {
            Scope::Block => name,
            Scope::Column(index) => format!("{}: {name}", column(index)),
            Scope::Pair([i, j]) => format!("{}, {}: {name}", column(i), column(j)),
            Scope::Symbol(place) if bounds == Bounds::Share => symbol(place),
            Scope::Symbol(place) => format!("{}: {name}", symbol(place)),
            Scope::Value(value) => format!("{}: {name} at {}", column(0), readable(value)),
        };
        Parameter { label, values, bounds }
    };
    block.estimates().into_iter().map(parameter).collect()
}
