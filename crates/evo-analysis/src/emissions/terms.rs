//! The link between a table's columns and the library's numbered predictors.

use evo_fit::Predictor;
use evo_text::{Result, ensure};
use serde::{Deserialize, Serialize};

/// One predictor: a column of numbers, or one contrast of a column of text, perhaps some steps before.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    /// As the table's header has it.
    pub column: String,
    /// How many steps before the row.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lag: usize,
    /// For a contrast, the symbol at which it is 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub symbol: Option<String>,
    /// For a contrast, all symbols of the column.
    #[serde(default, skip_serializing_if = "is_default")]
    pub symbols: Vec<String>,
    /// The value at which the model's other parameters hold.
    #[serde(default)]
    pub centre: f64,
    /// How far from the centre it lay at the most.
    #[serde(default = "one")]
    pub reach: f64,
    /// Whether all types have the same coefficient.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared: bool,
    /// What depends on it. In a file, its place says that.
    #[serde(skip)]
    pub role: Role,
}

/// What depends on a [`Term`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// The means of the fitted columns.
    #[default]
    Columns,
    /// The transitions, or a mixture's weights.
    State,
    /// A binomial's number of trials.
    Trials,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one() -> f64 {
    1.0
}

impl Term {
    /// The most steps of a lag.
    pub const MAX_LAG: usize = 1000;

    pub(crate) fn new(column: &str, lag: usize, role: Role) -> Self {
        Self {
            column: column.into(),
            lag,
            symbol: None,
            symbols: Vec::new(),
            centre: 0.0,
            reach: 1.0,
            shared: false,
            role,
        }
    }

    /// Its column as users name it in an option: `x` or `lag(x)`.
    pub(crate) fn source(&self) -> String {
        match self.lag {
            0 => self.column.clone(),
            1 => format!("lag({})", self.column),
            lag => format!("lag({}, {lag})", self.column),
        }
    }

    /// Such as `lag(x)` or `sky = wet`.
    pub fn label(&self) -> String {
        self.symbol
            .as_ref()
            .map_or_else(|| self.source(), |symbol| format!("{} = {symbol}", self.source()))
    }

    pub(crate) fn predictor(&self, index: usize) -> Predictor {
        Predictor { index, centre: self.centre, reach: self.reach, shared: self.shared }
    }

    /// Finds a file's term among those that are known, or adds it.
    pub(crate) fn enlist(self, role: Role, known: &mut Vec<Self>) -> Result<Predictor> {
        let term = Self { role, ..self };
        ensure!(
            term.lag <= Self::MAX_LAG,
            Limit,
            "the `lag` of `{}` is over {}",
            term.column,
            Self::MAX_LAG
        );
        let is_listed = term
            .symbol
            .as_ref()
            .map_or(term.symbols.is_empty(), |symbol| term.symbols.contains(symbol));
        ensure!(
            is_listed,
            Invalid,
            "the predictor `{}` needs a `symbol` that is one of its `symbols`",
            term.column
        );
        let index = known.iter().position(|other| *other == term).unwrap_or(known.len());
        let predictor = term.predictor(index);
        known.extend((index == known.len()).then_some(term));
        Ok(predictor)
    }
}
