//! What a person sees on standard error while a job runs.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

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

/// A run that is shorter shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

const WITH_TASK: &str = "{prefix} {bar:30} {percent:>3}% {msg}";
const WITHOUT_TASK: &str = "Working {spinner} {elapsed}";

/// A line of progress, only on a terminal. It has a bar while a job reports a task, and else a spinner.
pub struct Bar(Option<Arc<Shown>>);

struct Shown {
    bar: ProgressBar,
    /// Whether the last step has been drawn, so that a new one is worth formatting.
    wants_step: AtomicBool,
    step: Mutex<Option<(&'static str, [u64; 2], String)>>,
}

impl Bar {
    pub fn new(is_wanted: bool) -> Self {
        Self((is_wanted && io::stderr().is_terminal()).then(|| {
            let bar = ProgressBar::new(1).with_finish(ProgressFinish::AndClear);
            let shown = Arc::new(Shown { bar, wants_step: true.into(), step: Mutex::default() });
            let (ticking, start) = (shown.clone(), Instant::now());
            // Without a thread to spare, the run goes on unseen.
            let _ = std::thread::Builder::new().spawn(move || {
                while !ticking.bar.is_finished() {
                    std::thread::sleep(TICK);
                    if start.elapsed() > PATIENCE {
                        ticking.draw();
                    }
                }
            });
            shown
        }))
    }

    pub fn show(&self, progress: Option<Progress>) {
        let Some(shown) = &self.0 else { return };
        if progress.is_none() || shown.wants_step.swap(false, Ordering::Relaxed) {
            *shown.step() = progress.map(|now| (now.task, now.steps, now.detail.to_string()));
        }
    }

    /// Writes a note above the line.
    pub fn tell(&self, message: &Message) {
        match self.0.as_ref().filter(|shown| !shown.bar.is_finished()) {
            Some(shown) => shown.bar.suspend(|| tell("note", message)),
            None => tell("note", message),
        }
    }

    /// Takes the line away for good.
    pub fn clear(&self) {
        if let Some(shown) = &self.0 {
            let _drawing = shown.step();
            shown.bar.finish_and_clear();
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Shown {
    fn step(&self) -> MutexGuard<'_, Option<(&'static str, [u64; 2], String)>> {
        self.step.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn draw(&self) {
        let step = self.step();
        if self.bar.is_finished() {
            return;
        }
        let style =
            ProgressStyle::with_template(if step.is_some() { WITH_TASK } else { WITHOUT_TASK });
        self.bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        if let Some((task, [done, all], detail)) = step.clone() {
            self.bar.set_length(all);
            self.bar.set_position(done);
            self.bar.set_prefix(task);
            self.bar.set_message(detail);
        }
        self.bar.tick();
        self.wants_step.store(true, Ordering::Relaxed);
    }
}
