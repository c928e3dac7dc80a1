//! The workspace's own checks and benchmarks: `cargo xtask --help`.

mod bench;
mod equivalence;
mod imports;
mod install;
mod layout;
mod manual;
mod oracle;
mod python;
mod shell;
mod verify;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Runs every test and snapshot, the manual's commands, each correspondence against the oracle, and the layout check
    Verify(verify::Options),
    /// Times evo beside its peers, after checking that their answers agree
    Bench(bench::Options),
    /// Installs the last commit, the packages and the wheel outside the checkout, and builds a project on each model crate
    InstallCheck(install::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Verify(options) => verify::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::InstallCheck(options) => install::run(&options),
    }
}
