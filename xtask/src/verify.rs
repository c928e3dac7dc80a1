//! `cargo xtask verify`.

use anyhow::Result;

use crate::{layout, manual, shell};

#[derive(clap::Args)]
pub struct Options {
    /// Checks only the correspondences of this area
    area: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    // The tests of evo-py need Python, and run in the install check.
    let test =
        || shell::cargo(&["test", "--quiet", "--workspace", "--exclude=evo-py", "--all-features"]);
    if options.area.is_none() {
        // Without these flags cargo would also build the examples, which the install check runs.
        shell::run(test().arg("--tests").env("INSTA_UPDATE", "no"))?;
        shell::run(test().arg("--doc"))?;
        manual::check()?;
        layout::check()?;
    }
    shell::run(test().args(["--test", "equivalence", "--"]).args(&options.area))
}
