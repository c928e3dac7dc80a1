//! Runs the command in a scratch folder.

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Evo {
    folder: TempDir,
}

impl Evo {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Saves an embedded example under its file name, such as `nile.csv`.
    pub fn example(&self, file: &str) -> &Self {
        self.write(file, self.text(&format!("example {file}")))
    }

    /// Copies in a file of `tests/saved`.
    pub fn saved(&self, file: &str) -> &Self {
        let path = format!("{}/tests/saved/{file}", env!("CARGO_MANIFEST_DIR"));
        self.write(file, std::fs::read(path).unwrap())
    }

    /// The command with these arguments, split at spaces, for `insta_cmd::assert_cmd_snapshot!`.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_evo"));
        command.args(arguments.split_whitespace()).current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub fn text(&self, arguments: &str) -> String {
        let done = self.run(arguments);
        assert!(
            done.status.success(),
            "evo {arguments}: {}",
            String::from_utf8_lossy(&done.stderr)
        );
        String::from_utf8(done.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --format json"))).unwrap()
    }

    /// The standard error of a run that must succeed.
    #[track_caller]
    pub fn notes(&self, arguments: &str) -> String {
        let done = self.run(arguments);
        assert!(done.status.success(), "evo {arguments}: {done:?}");
        String::from_utf8(done.stderr).unwrap()
    }

    /// Asserts that the run fails with a message that holds all these words.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let done = self.run(arguments);
        let message = String::from_utf8_lossy(&done.stderr);
        assert!(matches!(done.status.code(), Some(1 | 2)), "evo {arguments}: {done:?}");
        for word in words {
            assert!(message.contains(word), "evo {arguments}: no `{word}` in: {message}");
        }
    }
}

/// Asserts that a number, or nested arrays of numbers, agree with those expected.
#[track_caller]
pub fn close(actual: &Value, expected: impl serde::Serialize, tolerance: f64) {
    fn agree(actual: &Value, expected: &Value, tolerance: f64) -> bool {
        match (actual, expected) {
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b, tolerance))
            }
            (a, b) => a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= tolerance),
        }
    }
    let expected = serde_json::to_value(expected).unwrap();
    assert!(agree(actual, &expected, tolerance), "got {actual}, expected {expected} ± {tolerance}");
}
