//! The workspace's own checks and benchmarks: `cargo xtask --help`.

mod imports;
mod install;
mod layout;
mod manual;
mod python;
mod verify;

use clap::Parser;
use xtask::shell;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Runs every test and snapshot, the manual's commands, each correspondence against the oracle, and the layout check
    Verify(verify::Options),
    /// Times evo beside its peers, after checking that their answers agree
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true)]
        options: Vec<String>,
    },
    /// Installs the last commit, the packages and the wheel outside the checkout, and builds a project on each model crate
    InstallCheck(install::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Verify(options) => verify::run(&options),
        Task::Bench { options } => {
            let bench = ["bench", "--quiet", "--package", "xtask", "--bench", "peers", "--"];
            shell::run(shell::cargo(&bench).args(options))
        }
        Task::InstallCheck(options) => install::run(&options),
    }
}
