//! The command: hierarchy.
