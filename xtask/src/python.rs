//! The ways in which users get the Python package, tried on the last commit from outside the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use xtask::shell;

const PACKAGE: &str = "crates/evo-py";

const MAIN_JOB: &str = "
import evobayes
model = evobayes.fit_hmm(evobayes.example('nile'))
model.save('model.json')
print(len(model.to_dict()['initial']), 'states')";

pub fn check(root: &Path, outside: &Path) -> Result<()> {
    // Cargo goes by dates. This clone is older than pip's build of the same commit, so the wheel can reuse that.
    let clone = outside.join("clone");
    shell::run(Command::new("git").args(["clone", "--quiet"]).arg(root).arg(&clone))?;

    let url = format!("git+file://{}#subdirectory={PACKAGE}", root.display());
    let from_git = Environment::new(outside.join("git"))?;
    shell::run(from_git.pip("install").arg(url))?;
    from_git.run_the_main_job("a git URL")?;

    let wheels = outside.join("wheels");
    shell::run(
        from_git.pip("wheel").arg("--no-deps").arg(clone.join(PACKAGE)).arg("-w").arg(&wheels),
    )?;
    let wheel = std::fs::read_dir(wheels)?.next().context("no wheel was built")??.path();
    ensure!(wheel.to_string_lossy().contains("-cp310-abi3-"), "{} is not abi3", wheel.display());
    let from_wheel = Environment::new(outside.join("wheel"))?;
    shell::run(from_wheel.pip("install").arg(wheel))?;
    from_wheel.run_the_main_job("the wheel")?;

    let tests = clone.join(PACKAGE).join("tests");
    shell::run(from_wheel.pip("install").arg("-r").arg(tests.join("requirements.txt")))?;
    shell::run(from_wheel.program("pytest").arg("--quiet").arg(tests))?;
    shell::run(from_wheel.program("stubtest").arg("evobayes._native"))
}

/// A new virtual environment, which is also the folder that its programs run in.
struct Environment(PathBuf);

impl Environment {
    fn new(folder: PathBuf) -> Result<Self> {
        shell::run(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
        Ok(Self(folder))
    }

    fn program(&self, name: &str) -> Command {
        let mut command = Command::new(self.0.join("bin").join(name));
        command.current_dir(&self.0).env_remove("PYTHONPATH");
        command
    }

    fn pip(&self, verb: &str) -> Command {
        let mut command = self.program("pip");
        command.args([verb, "--quiet", "--disable-pip-version-check"]);
        command.env("CARGO_TARGET_DIR", shell::target().join("install-check"));
        command
    }

    /// With numpy alone, Python fits a model and the command forecasts from it.
    fn run_the_main_job(&self, source: &str) -> Result<()> {
        let fitted = shell::output(self.program("python").args(["-c", MAIN_JOB]))?;
        ensure!(fitted.trim() == "2 states", "from {source}, Python printed:\n{fitted}");
        let nile = shell::output(self.program("evo").args(["example", "nile"]))?;
        std::fs::write(self.0.join("nile.csv"), nile)?;
        let forecast = ["forecast", "model.json", "nile.csv", "--horizon", "3", "--format", "csv"];
        let rows = shell::output(self.program("evo").args(forecast))?;
        ensure!(rows.lines().count() == 4, "from {source}, the command printed:\n{rows}");
        println!("install: from {source}, Python fits a model and the command forecasts from it");
        Ok(())
    }
}
