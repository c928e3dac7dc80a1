//! The dependency graph, and the oracle's independence.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{imports, shell};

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

/// The crates above those, each of which may depend on the ones that it lists and on any library.
pub const UPPER: [(&str, &[&str]); 5] = [
    ("evo-text", &[]),
    ("evo-table", &["evo-text"]),
    ("evo-report", &["evo-text"]),
    ("evo-analysis", &["evo-text", "evo-table", "evo-report"]),
    ("evo-scenario", &["evo-text", "evo-table", "evo-report", "evo-analysis"]),
];

/// They know nothing of models, so of the libraries they may use only the core.
const WITHOUT_MODELS: [&str; 3] = ["evo-text", "evo-table", "evo-report"];

/// What only a front may use.
const FOR_FRONTS: [&str; 5] = ["anyhow", "clap", "indicatif", "crossterm", "pyo3"];
const FRONTS: [&str; 3] = ["evo-cli", "evo-py", "xtask"];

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
    for package in metadata.packages.iter().filter(|package| !FRONTS.contains(&&*package.name)) {
        for dependency in &package.dependencies {
            ensure!(
                may_use(&package.name, dependency)?,
                "{} must not depend on {}",
                package.name,
                dependency.name
            );
        }
    }
    for entry in std::fs::read_dir(shell::root().join("crates"))? {
        imports::check(&entry?.path().join("src"))?;
    }
    for file in std::fs::read_dir(shell::root().join("xtask/tests/equivalence/oracle"))? {
        let path = file?.path();
        let source = std::fs::read_to_string(&path)?;
        ensure!(
            !source.contains("evo_") && !source.contains("crate::"),
            "{} is not independent",
            path.display()
        );
    }
    println!("layout: crates and folders depend only downwards, and the oracle on none of them");
    Ok(())
}

fn may_use(package: &str, Dependency { name, kind }: &Dependency) -> Result<bool> {
    let (name, is_ours) = (&**name, name.starts_with("evo-"));
    let is_for_tests = kind.as_deref() == Some("dev");
    if let Some((_, below)) = LIBRARIES.iter().find(|(library, _)| *library == package) {
        return Ok(below.contains(&name)
            || FROM_OUTSIDE.contains(&name)
            || (is_for_tests && !is_ours));
    }
    let known = UPPER.iter().find(|(upper, _)| *upper == package);
    let (_, below) = known.with_context(|| format!("{package} has no place in the layout"))?;
    let is_library = LIBRARIES.iter().any(|(library, _)| *library == name);
    let is_its_library = name == "evo-core" || (is_library && !WITHOUT_MODELS.contains(&package));
    Ok(is_for_tests
        || is_its_library
        || below.contains(&name)
        || !(is_ours || FOR_FRONTS.contains(&name)))
}
