//! The command: files.
