//! Runs the commands that the README and the manual show, so that they cannot go stale.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use xtask::shell;

/// A `$ evo` line of a `console` block, with the output shown below it.
struct Example {
    command: String,
    shown: Vec<String>,
}

pub fn check() -> Result<()> {
    let mut paths = vec![shell::target().join("debug")];
    ensure!(
        paths[0].join("evo").exists(),
        "the tests should have built evo in {}",
        paths[0].display()
    );
    paths.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    let search_path = std::env::join_paths(paths)?;
    let mut pages = vec![shell::root().join("README.md")];
    find_pages(&shell::root().join("docs"), &mut pages)?;
    let counts = pages.into_par_iter().map(|page| -> Result<usize> {
        let (examples, folder) = (examples(&std::fs::read_to_string(&page)?), tempfile::tempdir()?);
        for Example { command, shown } in &examples {
            let mut shell = Command::new("sh");
            let output = shell
                .args(["-c", command])
                .current_dir(&folder)
                .env("PATH", &search_path)
                .output()?;
            let printed = String::from_utf8([output.stderr, output.stdout].concat())?;
            ensure!(output.status.success(), "{}: `{command}` failed:\n{printed}", page.display());
            let lines: Vec<String> = printed.lines().map(squeezed).collect();
            let stale = shown.iter().find(|line| !lines.contains(line));
            ensure!(
                stale.is_none(),
                "{}: `{command}` does not print {stale:?}:\n{printed}",
                page.display()
            );
        }
        Ok(examples.len())
    });
    println!("manual: {} commands run as shown", counts.sum::<Result<usize>>()?);
    Ok(())
}

fn find_pages(folder: &Path, pages: &mut Vec<PathBuf>) -> Result<()> {
    for entry in std::fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => find_pages(&path, pages)?,
            path => pages.extend(Some(path).filter(|path| path.extension() == Some("md".as_ref()))),
        }
    }
    Ok(())
}

/// A line of `…` stands for output that is left out.
fn examples(page: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    let page = page.replace("\\\n", " ");
    for block in page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next()) {
        for line in block.lines().filter(|line| !["", "…"].contains(&line.trim())) {
            match (line.strip_prefix("$ "), examples.last_mut()) {
                (Some(command), _) => {
                    examples.push(Example { command: command.into(), shown: Vec::new() })
                }
                (None, Some(example)) => example.shown.push(squeezed(line)),
                (None, None) => {}
            }
        }
    }
    examples
}

fn squeezed(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}
