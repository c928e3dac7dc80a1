//! The Python process that runs the peers of one area.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Timing;
use xtask::shell;

pub struct Peers {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Peers {
    pub fn start(area: &str) -> Result<Self> {
        let mut command = Command::new(installed_python(area)?);
        command.arg(shell::root().join("xtask/peers/harness.py")).arg(area);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(process.stdout.take().context("the peers have no output")?);
        Ok(Self { process, replies })
    }

    pub fn call(&mut self, function: &str, arguments: &Value) -> Result<Timing> {
        let requests = self.process.stdin.as_mut().context("the peers have no input")?;
        writeln!(requests, "{}", json!({ "function": function, "arguments": arguments }))?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        serde_json::from_str(&reply).with_context(|| format!("the peer `{function}` failed"))
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        // Waiting closes the input, which ends the process.
        let _ = self.process.wait();
    }
}

/// Builds `evobayes` into an area's environment.
pub fn install_evobayes(area: &str) -> Result<()> {
    let mut pip = Command::new(installed_python(area)?);
    pip.args(["-m", "pip", "install", "--quiet", "--force-reinstall", "--no-deps"]);
    shell::run(pip.arg(shell::root().join("crates/evo-py")))
}

/// An area may have requirements of its own, and then has an environment of its own.
fn installed_python(area: &str) -> Result<PathBuf> {
    let file = |name: &str| shell::root().join(format!("xtask/peers/{name}.txt"));
    let name = Some(format!("requirements-{area}"))
        .filter(|own| file(own).exists())
        .unwrap_or("requirements".into());
    let (environment, requirements) = (shell::target().join("peers").join(&name), file(&name));
    let (python, installed) = (environment.join("bin/python"), environment.join("installed.txt"));
    if std::fs::read(&installed).ok() != Some(std::fs::read(&requirements)?) {
        shell::run(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
        shell::run(
            Command::new(&python)
                .args(["-m", "pip", "install", "--quiet", "-r"])
                .arg(&requirements),
        )?;
        std::fs::copy(requirements, installed)?;
    }
    Ok(python)
}
