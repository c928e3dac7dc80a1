//! `cargo xtask verify`.

use anyhow::Result;

use crate::{equivalence, layout, manual, shell};

#[derive(clap::Args)]
pub struct Options {
    /// Checks only the correspondences of this area
    area: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    if options.area.is_none() {
        // The tests of evo-py need Python, and run in the install check.
        let test = ["test", "--quiet", "--workspace", "--exclude", "evo-py", "--all-features"];
        shell::run(shell::cargo(&test).env("INSTA_UPDATE", "no"))?;
        manual::check()?;
        layout::check()?;
    }
    equivalence::check(options.area.as_deref())
}
