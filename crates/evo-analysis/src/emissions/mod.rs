//! The `emissions` of model and scenario files: families, with the names of their columns.

mod parameters;
mod spec;
mod stored;
mod terms;
mod variables;

use evo_fit::{Likelihood, Product};

pub use parameters::{Parameter, parameter_table};

pub use spec::{FamilySpec, Trials, argument_of};
pub use terms::{Role, Term};
pub use variables::{Variable, Variables, sorted_symbols, symbol_codes};

/// How likely each type makes a row of a table. In a file it is a list of blocks.
#[derive(Clone, serde::Deserialize)]
#[serde(try_from = "Vec<stored::Block>")]
pub struct Emissions {
    /// One for each column of the family, in its order.
    pub variables: Variables,
    /// A block for each family.
    pub family: Product,
}

impl Emissions {
    /// Names the columns of a family.
    pub fn new(variables: &Variables, family: &Product) -> Self {
        Self { variables: variables.clone(), family: family.clone() }
    }

    /// The number of types.
    pub fn types(&self) -> usize {
        self.family.types()
    }

    /// The variables of each block of the family.
    fn variables_by_block(&self) -> impl Iterator<Item = &[Variable]> {
        let mut rest = &self.variables[..];
        self.family.blocks().iter().filter_map(move |block| rest.split_off(..block.columns()))
    }
}
