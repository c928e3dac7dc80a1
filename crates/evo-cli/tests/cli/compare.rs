//! The command: compare.
