//! Work runs on threads of its own, while the caller's thread waits without the lock and hears Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use evo_text::{Callbacks, Monitor, Note, Progress, Result, error};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::raised;

/// How long the caller waits between two looks at signals and progress.
const POLL: Duration = Duration::from_millis(50);
/// As much as the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// The threads of the last call. It is locked only under Python's lock, so never during a fork.
static IDLE: Mutex<Option<Threads>> = Mutex::new(None);

/// The threads of one call. Rayon's global pool is never started, since a forked child would wait for it for ever.
pub struct Threads {
    pool: ThreadPool,
    asked: Option<usize>,
    process: u32,
}

impl Threads {
    /// So many threads, or one for each core.
    pub fn take(_: Python, asked: Option<usize>) -> PyResult<Self> {
        let process = std::process::id();
        match locked(&IDLE).take() {
            // These threads stayed behind in the parent, and cannot be told to stop.
            Some(idle) if idle.process != process => std::mem::forget(idle),
            Some(idle) if idle.asked == asked => return Ok(idle),
            _ => {}
        }
        let pool = ThreadPoolBuilder::new().num_threads(asked.unwrap_or(0)).stack_size(STACK_BYTES);
        let pool = pool.build().map_err(|cause| error!(Limit, "cannot start the threads: {cause}"));
        Ok(Self { pool: pool.map_err(raised)?, asked, process })
    }

    /// Runs something short, which may borrow from Python.
    pub fn briefly<T: Send>(self, py: Python, job: impl FnOnce() -> T + Send) -> T {
        let result = py.detach(|| self.pool.install(job));
        *locked(&IDLE) = Some(self);
        result
    }

    /// Runs a job, and calls `show` with its progress. After Ctrl-C the job is left to find out by itself.
    pub fn run<T: Send + 'static>(
        self,
        py: Python,
        show: Option<&Bound<PyAny>>,
        job: impl FnOnce(&Arc<Listener>) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (listener, (sender, mut receiver)) = (Arc::new(Listener::default()), channel());
        let shared = listener.clone();
        self.pool.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(|| job(&shared)))));
        let result = loop {
            let receiver = &mut receiver;
            match py.detach(move || receiver.recv_timeout(POLL)) {
                Err(RecvTimeoutError::Timeout) => listener.attend(py, show)?,
                result => break result,
            }
        };
        *locked(&IDLE) = Some(self);
        let Ok(Ok(result)) = result else {
            return Err(PyRuntimeError::new_err(
                "evo has a fault; please report it with its input",
            ));
        };
        result.map_err(raised)
    }
}

/// What passes between a job and the thread that waits for it.
#[derive(Default)]
pub struct Listener {
    is_cancelled: AtomicBool,
    /// Progress is worded only when the last has been shown.
    wants_progress: AtomicBool,
    progress: Mutex<Option<(&'static str, f64, String)>>,
    notes: Mutex<Vec<Note>>,
}

impl Listener {
    pub fn monitor(self: &Arc<Self>) -> Monitor {
        Monitor::new(self.clone())
    }

    pub fn notes(&self) -> Vec<Note> {
        locked(&self.notes).clone()
    }

    fn attend(&self, py: Python, show: Option<&Bound<PyAny>>) -> PyResult<()> {
        let progress = locked(&self.progress).take();
        self.wants_progress.store(true, Ordering::Relaxed);
        let outcome = py.check_signals().and_then(|()| match show.zip(progress) {
            Some((show, progress)) => show.call1(progress).map(drop),
            None => Ok(()),
        });
        outcome.inspect_err(|_| self.is_cancelled.store(true, Ordering::Relaxed))
    }
}

impl Callbacks for Listener {
    fn note(&self, note: &Note) {
        let mut notes = locked(&self.notes);
        if !notes.contains(note) {
            notes.push(note.clone());
        }
    }

    fn progress(&self, progress: Option<Progress>) {
        if let Some(Progress { task, steps: [done, all], detail }) = progress
            && self.wants_progress.swap(false, Ordering::Relaxed)
        {
            let share = done as f64 / all.max(1) as f64;
            *locked(&self.progress) = Some((task, share, detail.to_string()));
        }
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
