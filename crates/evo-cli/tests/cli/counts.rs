//! The command: counts.
