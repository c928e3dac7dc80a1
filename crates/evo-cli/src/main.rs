//! The `evo` command.

fn main() {}
