//! `cargo xtask install-check`: the ways in which users get evo, tried from outside the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::layout::{LIBRARIES, UPPER};
use crate::{python, shell};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each model crate, with the example that a new project builds.
const EXAMPLES: [(&str, &str); 5] = [
    ("evo-selection", "hawk_dove"),
    ("evo-hmm", "regimes"),
    ("evo-adapt", "moving_optimum"),
    ("evo-ecology", "clusters"),
    ("evo-mls", "schools"),
];

#[derive(clap::Args)]
pub struct Options {
    /// Checks only this language's part
    language: Option<Language>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Language {
    Rust,
    Python,
}

pub fn run(options: &Options) -> Result<()> {
    let (root, outside) = (shell::root().canonicalize()?, tempfile::tempdir()?);
    if options.language != Some(Language::Python) {
        check_crates(&root, outside.path())?;
    }
    if options.language != Some(Language::Rust) {
        python::check(&root, tempfile::tempdir()?.path())?;
    }
    Ok(())
}

fn check_crates(root: &Path, outside: &Path) -> Result<()> {
    install(outside, "git", &["--git", &format!("file://{}", root.display()), "evo-cli"])?;
    unpack_packages(outside)?;
    install(outside, "packages", &["--path", &format!("evo-cli-{VERSION}")])?;
    for (name, example) in EXAMPLES {
        for default_features in [true, false] {
            check_dependant(outside, name, example, default_features)?;
        }
    }
    Ok(())
}

/// Cargo, away from the workspace. The builds share one folder, so that other people's crates compile once.
fn cargo_in(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = shell::cargo(arguments);
    command
        .arg("--quiet")
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", shell::target().join("install-check"));
    command
}

fn install(outside: &Path, source: &str, arguments: &[&str]) -> Result<()> {
    let (prefix, empty) = (outside.join(source), tempfile::tempdir()?);
    shell::run(cargo_in(outside, &[&["install"], arguments].concat()).arg("--root").arg(&prefix))?;
    let demo = shell::output(Command::new(prefix.join("bin/evo")).arg("demo").current_dir(&empty))?;
    ensure!(demo.contains("Bayes"), "the demo installed from {source} printed:\n{demo}");
    println!("install: from {source}, the demo runs in an empty folder");
    Ok(())
}

/// Unpacks what `cargo package` makes, and has the packages stand in for the published crates.
fn unpack_packages(outside: &Path) -> Result<()> {
    let package = ["package", "--workspace", "--no-verify", "--allow-dirty"];
    shell::run(cargo_in(&shell::root(), &package).args(["--exclude=xtask", "--exclude=evo-py"]))?;
    let mut patches = String::from("[patch.crates-io]\n");
    for name in LIBRARIES.iter().chain(&UPPER).map(|(name, _)| *name).chain(["evo-cli"]) {
        let archive = shell::target().join(format!("install-check/package/{name}-{VERSION}.crate"));
        // The files get today's date, or cargo would take an earlier run's build for current.
        shell::run(Command::new("tar").arg("-xmzf").arg(archive).current_dir(outside))?;
        patches += &format!("{name} = {{ path = \"{name}-{VERSION}\" }}\n");
    }
    fs::create_dir(outside.join(".cargo"))?;
    Ok(fs::write(outside.join(".cargo/config.toml"), patches)?)
}

fn check_dependant(
    outside: &Path,
    name: &str,
    example: &str,
    default_features: bool,
) -> Result<()> {
    let project = outside.join(format!("uses-{name}-{default_features}"));
    fs::create_dir_all(project.join("src"))?;
    let dependency =
        format!("{name} = {{ version = \"{VERSION}\", default-features = {default_features} }}");
    let package = format!("name = \"{example}\"\nedition = \"2024\"");
    fs::write(
        project.join("Cargo.toml"),
        format!("[package]\n{package}\n\n[dependencies]\n{dependency}\n"),
    )?;
    fs::copy(
        outside.join(format!("{name}-{VERSION}/examples/{example}.rs")),
        project.join("src/main.rs"),
    )?;
    let printed = shell::output(&mut cargo_in(&project, &["run", "--release"]))?;
    ensure!(!printed.is_empty(), "the example of {name} printed nothing");

    let tree =
        shell::output(&mut cargo_in(&project, &["tree", "--edges", "normal", "--prefix", "none"]))?;
    let (_, below) =
        LIBRARIES.iter().find(|(library, _)| *library == name).context("no such library")?;
    for pulled in tree.lines().filter_map(|line| line.split(' ').next()) {
        let is_sibling = pulled.starts_with("evo-") && pulled != name && !below.contains(&pulled);
        let is_unwanted = ["clap", "anyhow", "csv", "toml", "serde"].contains(&pulled)
            || (pulled == "rayon" && !default_features);
        ensure!(!is_sibling && !is_unwanted, "a project that uses {name} pulls in {pulled}");
    }
    println!(
        "install: {name} alone runs its example, with default features {}",
        if default_features { "on" } else { "off" }
    );
    Ok(())
}
