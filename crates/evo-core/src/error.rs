/// The result of anything in the workspace that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an input was refused or a computation could not go on. Every crate returns this type.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// Two sizes that must agree do not.
    #[error("{what}: expected {expected}, found {found}")]
    Shape { what: String, expected: usize, found: usize },
    /// There is nothing to work on.
    #[error("there are no {what}")]
    Empty { what: String },
    /// A number is outside its domain.
    #[error("{what} is {}, but must be {requirement}", short(*value))]
    Value { what: String, value: f64, requirement: String },
    /// A cell of the observations is outside its domain. Rows and columns count from 0.
    #[error("row {row}, column {column} is {}, but must be {requirement}", short(*value))]
    Cell { row: usize, column: usize, value: f64, requirement: String },
    /// A column of the observations cannot be fitted. Columns count from 0.
    #[error("column {column} {problem}")]
    Column { column: usize, problem: String },
    /// A size is past a stated limit.
    #[error("{} {what} are too many: the limit is {limit}", saturated(*found))]
    Limit { what: String, found: usize, limit: usize },
    /// The system will not give the memory that a job is known to need.
    #[error("there is not enough memory for {what}: {} MB are needed", bytes.div_ceil(1_000_000))]
    Memory { what: String, bytes: usize },
    /// Mean fitness is zero. Read as inference, the observation has probability zero.
    #[error("every type that is present has fitness 0{}", in_generation(*generation))]
    Extinction { generation: Option<usize> },
    /// A model gives a row of the observations probability zero. Rows count from 0.
    #[error("row {row} is impossible under the model")]
    Impossible { row: usize },
    /// The caller asked for the work to stop.
    #[error("cancelled")]
    Cancelled,
    /// The problem has no answer as posed.
    #[error("{}", .0.message)]
    Unsolvable(Explanation),
}

/// The kinds of [`Error::Unsolvable`], for a caller that must tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// A name or an entry is given twice.
    Duplicate,
    /// A name is not one of the data's or the model's.
    UnknownName,
    /// The parts of an input do not fit together.
    Malformed,
    /// The method does not allow this model, option or kind of data.
    Unsupported,
    /// There are too few rows, types, groups or times.
    TooLittleData,
    /// A variable is constant, or a combination of the others.
    Collinear,
    /// A covariance matrix is not symmetric, or not positive definite where it must be.
    InvalidCovariance,
    /// A chain has states that never reach each other, and so no single long run.
    Reducible,
    /// A step would make a level depend on more than its parents in the graph.
    NotFactorable,
    /// Fitness, or the likelihood, is zero or undefined at all that was tried.
    NoViableChoice,
    /// A number is too large or too small for a float.
    Overflow,
    /// An iteration does not settle.
    NoConvergence,
    /// A reason of the caller's own, from [`Error::unsolvable`].
    Other,
}

impl Reason {
    /// An [`Error::Unsolvable`] of this kind.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::Unsolvable(Explanation { reason: self, message: message.into() })
    }
}

/// What an [`Error::Unsolvable`] holds. It prints as its message.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Explanation {
    /// The kind of problem.
    pub reason: Reason,
    /// Why there is no answer, and what to try.
    pub message: String,
}

fn in_generation(generation: Option<usize>) -> String {
    generation.map_or_else(String::new, |number| {
        format!(": the population dies out in generation {number}")
    })
}

impl Error {
    /// An [`Error::Value`].
    pub fn value(what: impl Into<String>, value: f64, requirement: impl Into<String>) -> Self {
        Self::Value { what: what.into(), value, requirement: requirement.into() }
    }

    /// An [`Error::Empty`].
    pub fn empty(what: impl Into<String>) -> Self {
        Self::Empty { what: what.into() }
    }

    /// An [`Error::Unsolvable`] for [`Reason::Other`].
    pub fn unsolvable(message: impl Into<String>) -> Self {
        Reason::Other.error(message)
    }

    /// The kind of an [`Error::Unsolvable`].
    pub fn reason(&self) -> Option<Reason> {
        if let Self::Unsolvable(explanation) = self { Some(explanation.reason) } else { None }
    }

    /// Fails with [`Error::Value`] unless `index` is below `len`.
    pub fn check_index(what: &str, index: usize, len: usize) -> Result<()> {
        if index < len {
            Ok(())
        } else {
            Err(Self::value(what, index as f64, format!("below {len}")))
        }
    }

    /// Fails with [`Error::Shape`] unless the sizes agree.
    #[inline]
    pub fn check_shape(what: &str, expected: usize, found: usize) -> Result<()> {
        if expected == found {
            Ok(())
        } else {
            Err(Self::Shape { what: what.into(), expected, found })
        }
    }

    /// Fails with [`Error::Empty`] at 0, and with [`Error::Limit`] past the limit.
    #[inline]
    pub fn check_size(what: &str, found: usize, limit: usize) -> Result<()> {
        match found {
            0 => Err(Self::empty(what)),
            _ if found > limit => Err(Self::Limit { what: what.into(), found, limit }),
            _ => Ok(()),
        }
    }

    /// Fails with [`Error::Memory`] if the system would refuse this many bytes, where an allocation would abort.
    pub fn check_memory(what: &str, bytes: usize) -> Result<()> {
        const ALWAYS_THERE: usize = 1 << 24;
        let mut probe = Vec::<u8>::new();
        if bytes > ALWAYS_THERE && probe.try_reserve_exact(bytes).is_err() {
            return Err(Self::Memory { what: what.into(), bytes });
        }
        // An allocation that is never used may be optimized away.
        std::hint::black_box(probe);
        Ok(())
    }

    /// Fails with [`Error::Value`] at the first value that is NaN or infinite.
    pub fn check_finite(what: &str, values: &[f64]) -> Result<()> {
        Self::check_each(what, values, "finite", f64::is_finite)
    }

    /// Fails with [`Error::Value`] at the first value that is negative or not finite.
    pub fn check_non_negative(what: &str, values: &[f64]) -> Result<()> {
        Self::check_each(what, values, "finite and at least 0", |value| {
            value.is_finite() && value >= 0.0
        })
    }

    /// Fails with [`Error::Value`] at the first value that is not positive and finite.
    pub fn check_positive(what: &str, values: &[f64]) -> Result<()> {
        Self::check_each(what, values, "finite and above 0", |value| {
            value.is_finite() && value > 0.0
        })
    }

    /// Fails with [`Error::Value`] at the first value that is not `valid`.
    pub fn check_each(
        what: &str,
        values: &[f64],
        requirement: &str,
        valid: impl Fn(f64) -> bool,
    ) -> Result<()> {
        match values.iter().position(|&value| !valid(value)) {
            None => Ok(()),
            Some(_) if values.len() == 1 => Err(Self::value(what, values[0], requirement)),
            Some(index) => Err(Self::value(format!("{what} {index}"), values[index], requirement)),
        }
    }

    /// Names the generation, counted from 1, in which an extinction happened. Other errors pass through.
    pub fn in_generation(self, generation: usize) -> Self {
        match self {
            Self::Extinction { .. } => Self::Extinction { generation: Some(generation) },
            other => other,
        }
    }
}

fn saturated(count: usize) -> String {
    if count == usize::MAX { format!("over 10^{}", count.ilog10()) } else { count.to_string() }
}

fn short(value: f64) -> String {
    if value == 0.0 || (1e-16..1e21).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}
