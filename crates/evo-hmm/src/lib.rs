//! Hidden Markov models as populations under selection and mutation.
