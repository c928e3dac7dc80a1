//! Hidden Markov models as populations under selection and mutation.

mod evolution;

pub use evolution::*;
