//! The command: multilevel.
