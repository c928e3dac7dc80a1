//! The command: mutation.
