//! The command: adaptation.
