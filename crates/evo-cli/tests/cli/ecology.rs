//! The command: ecology.
