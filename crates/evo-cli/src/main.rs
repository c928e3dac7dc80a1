//! The `evo` command.

use std::process::ExitCode;

/// It asks for huge pages, without which page faults are a third of the time to read a large table.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    evo_cli::main(std::env::args_os().collect()).into()
}
