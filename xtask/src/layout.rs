//! The dependency graph, and the oracle's independence.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::shell;

/// Each library, with the workspace crates that it may depend on.
pub const LIBRARIES: [(&str, &[&str]); 7] = [
    ("evo-core", &[]),
    ("evo-fit", &["evo-core"]),
    ("evo-selection", &["evo-core"]),
    ("evo-hmm", &["evo-core", "evo-fit"]),
    ("evo-ecology", &["evo-core", "evo-fit"]),
    ("evo-adapt", &["evo-core", "evo-fit"]),
    ("evo-mls", &["evo-core", "evo-fit"]),
];

/// All that a library may take from outside. Nothing for files, arguments or terminals is among it.
const FROM_OUTSIDE: [&str; 10] = [
    "fearless_simd",
    "fearless_simd_macros",
    "foldhash",
    "nalgebra",
    "rand",
    "rand_distr",
    "rayon",
    "serde",
    "statrs",
    "thiserror",
];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    kind: Option<String>,
}

pub fn check() -> Result<()> {
    let metadata =
        shell::output(&mut shell::cargo(&["metadata", "--format-version", "1", "--no-deps"]))?;
    let metadata: Metadata = serde_json::from_str(&metadata)?;
    for package in
        metadata.packages.iter().filter(|package| !["evo-cli", "xtask"].contains(&&*package.name))
    {
        let known = LIBRARIES.iter().find(|(name, _)| *name == package.name);
        let (_, below) =
            known.with_context(|| format!("{} has no place in the layout", package.name))?;
        for Dependency { name, kind } in &package.dependencies {
            let for_tests = kind.as_deref() == Some("dev") && !name.starts_with("evo-");
            let allowed = for_tests || below.contains(&&**name) || FROM_OUTSIDE.contains(&&**name);
            ensure!(allowed, "{} must not depend on {name}", package.name);
        }
    }
    for file in std::fs::read_dir(shell::root().join("xtask/src/oracle"))? {
        let path = file?.path();
        let source = std::fs::read_to_string(&path)?;
        ensure!(
            !source.contains("evo_") && !source.contains("crate::"),
            "{} is not independent",
            path.display()
        );
    }
    println!("layout: the libraries depend only downwards, and the oracle on none of them");
    Ok(())
}
