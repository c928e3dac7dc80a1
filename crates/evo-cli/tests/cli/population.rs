//! The command: population.
