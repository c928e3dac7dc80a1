//! The command: price.
