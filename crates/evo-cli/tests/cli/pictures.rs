//! The command: pictures.
