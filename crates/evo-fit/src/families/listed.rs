//! What a family tells of itself, so that files, options and tables of results need not know it.

use super::{Covariance, Gaussian};
use crate::{Bounds, Result, Support};

/// A family in the list of built-in ones.
pub(super) trait Listed: Sized {
    const ENTRY: Entry;

    fn template(block: BlockShape) -> Result<Self>;

    fn estimates(&self) -> Vec<Estimate>;

    fn gaussian(&self) -> Option<&Gaussian> {
        None
    }
}

/// The facts about a built-in family.
pub struct Entry {
    /// Its name in a file, and then others that users may type.
    pub names: &'static [&'static str],
    /// The data that it suits.
    pub about: &'static str,
    /// The kind of value in its columns. The number of symbols is left at 0.
    pub support: Support,
    /// Whether one block takes several columns.
    pub is_joint: bool,
    /// The keys that it is stored under.
    pub keys: &'static [(&'static str, KeyForm)],
}

/// What a stored key holds.
#[derive(Clone, Copy)]
pub enum KeyForm {
    /// A number for each type.
    Numbers,
    /// A list of numbers for each type.
    Rows,
    /// A distribution for each type.
    Distributions,
    /// A [`Covariance`].
    Shape,
    /// Something that depends on the other keys.
    Dependent,
}

/// The columns of a block that has no parameters yet. A family takes what applies to it.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct BlockShape {
    pub columns: usize,
    pub covariance: Covariance,
    pub symbols: usize,
}

/// A parameter as people read it, such as a standard deviation in place of a variance.
pub struct Estimate {
    /// What it is a parameter of.
    pub scope: Scope,
    /// Such as "mean".
    pub name: &'static str,
    /// One for each type.
    pub values: Vec<f64>,
    /// The values that it can take.
    pub bounds: Bounds,
    /// For a coefficient, its place among the observations' predictors.
    pub predictor: Option<usize>,
}

impl Estimate {
    pub(super) fn within(self, bounds: Bounds) -> Self {
        Self { bounds, ..self }
    }
}

/// The part of a block that a parameter describes. Columns count from the block's first.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Scope {
    Block,
    Column(usize),
    Pair([usize; 2]),
    Symbol(usize),
    /// One value of the only column.
    Value(f64),
}

impl Scope {
    pub(super) fn has(self, name: &'static str, values: impl IntoIterator<Item = f64>) -> Estimate {
        let values = values.into_iter().collect();
        Estimate { scope: self, name, values, bounds: Bounds::None, predictor: None }
    }
}
