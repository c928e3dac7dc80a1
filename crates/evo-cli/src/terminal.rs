//! What a person sees on standard error while a job runs.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};

use evo_text::{Message, Progress, Setting, printable};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// An option as a flag: `--time none`.
pub fn flag(Setting { name, value }: Setting) -> String {
    let value = value.map(|value| format!(" {value}")).unwrap_or_default();
    format!("--{}{value}", name.replace('_', "-"))
}

/// Writes a line such as "note: MESSAGE".
pub fn tell(label: &str, message: &Message) {
    let _ = writeln!(io::stderr(), "{label}: {}", printable(&message.spelt(flag)));
}

/// A bar that shows only on a terminal, and clears itself when its task ends.
pub struct Bar(Option<Mutex<Option<ProgressBar>>>);

impl Bar {
    pub fn new(is_wanted: bool) -> Self {
        Self((is_wanted && io::stderr().is_terminal()).then(Mutex::default))
    }

    pub fn show(&self, progress: Option<Progress>) {
        let Some(bar) = &self.0 else { return };
        let mut bar = bar.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Progress { task, steps: [done, all], detail }) = progress else {
            return *bar = None;
        };
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{prefix} {bar:30} {percent:>3}% {msg}");
            ProgressBar::new(all)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_prefix(task)
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_length(all);
        bar.set_position(done);
        bar.set_message(detail.to_string());
    }
}
