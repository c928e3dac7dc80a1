//! What passes between a job and its caller while it runs.

use std::fmt::Display;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::Result;
use crate::message::Message;
use crate::number::count;

/// What a job calls, from any thread. By default nothing happens.
pub trait Callbacks: Send + Sync {
    /// Hears a note at once. The result holds it too.
    fn note(&self, _note: &Note) {}

    /// Hears how far a long task has come, and `None` at its end.
    fn progress(&self, _progress: Option<Progress>) {}

    /// Asked at each step of a long task.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// May refuse a file before it is read, such as one that an output would replace.
    fn check_input(&self, _path: &Path) -> Result<()> {
        Ok(())
    }
}

impl Callbacks for () {}

/// Something that a user should know beside the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The cause, and the remedy if there is one.
    pub message: Message,
    /// If not, it only records what was read.
    pub is_warning: bool,
}

/// How far a task has come.
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    /// Such as "Fitting".
    pub task: &'static str,
    /// The steps done, and all steps.
    pub steps: [u64; 2],
    /// What is going on. It may be empty.
    pub detail: &'a dyn Display,
}

/// Keeps a job's notes, and calls its [`Callbacks`]. Clones share the notes.
#[derive(Clone)]
pub struct Monitor {
    callbacks: Arc<dyn Callbacks>,
    notes: Arc<Mutex<Vec<Note>>>,
}

impl Default for Monitor {
    fn default() -> Self {
        Self::new(Arc::new(()))
    }
}

impl Monitor {
    /// One that has no notes yet.
    pub fn new(callbacks: Arc<dyn Callbacks>) -> Self {
        Self { callbacks, notes: Arc::default() }
    }

    /// One with the same callbacks, and notes of its own.
    pub fn fresh(&self) -> Self {
        Self::new(self.callbacks.clone())
    }

    /// The callbacks that it was made with.
    pub fn callbacks(&self) -> &dyn Callbacks {
        &*self.callbacks
    }

    /// Warns the user, once however often it is told.
    pub fn note(&self, message: impl Into<Message>) {
        self.add(Note { message: message.into(), is_warning: true });
    }

    /// Tells the first few notes of one kind, of which a wide table may have thousands.
    pub fn note_each(&self, messages: impl IntoIterator<Item = String>) {
        const MOST_NOTES: usize = 5;
        let mut messages = messages.into_iter();
        messages.by_ref().take(MOST_NOTES).for_each(|message| self.note(message));
        if let Some(next) = messages.next() {
            match messages.count() {
                0 => self.note(next),
                more => self.note(format!("{next} (and {} like this)", count(more, "more note"))),
            }
        }
    }

    /// Keeps a note, unless it is known.
    pub fn add(&self, note: Note) {
        let is_new = !self.record().contains(&note);
        if is_new {
            self.callbacks.note(&note);
            self.record().push(note);
        }
    }

    /// Keeps notes that the callbacks have heard already.
    pub fn adopt(&self, notes: Vec<Note>) {
        self.record().extend(notes);
    }

    /// The notes so far.
    pub fn notes(&self) -> Vec<Note> {
        self.record().clone()
    }

    fn record(&self) -> MutexGuard<'_, Vec<Note>> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts something long.
    pub fn task(&self, name: &'static str) -> Task {
        Task { name, callbacks: self.callbacks.clone() }
    }

    /// Starts something long that has this many steps.
    pub fn steps(&self, name: &'static str, all: usize) -> Steps {
        Steps { task: self.task(name), all, done: AtomicUsize::new(0), due: AtomicUsize::new(0) }
    }
}

/// Something long, which ends when this is dropped.
pub struct Task {
    name: &'static str,
    callbacks: Arc<dyn Callbacks>,
}

impl Task {
    /// Tells how many steps of all are done. It fails if the caller has cancelled.
    pub fn reach(&self, done: usize, all: usize, detail: impl Display) -> Result<()> {
        let steps = [done as u64, all as u64];
        self.callbacks.progress(Some(Progress { task: self.name, steps, detail: &detail }));
        crate::ensure!(!self.callbacks.is_cancelled(), Cancelled, "the job was cancelled");
        Ok(())
    }
}

/// A [`Task`] of a known number of steps, which may be so quick that only some are told.
pub struct Steps {
    task: Task,
    all: usize,
    done: AtomicUsize,
    /// The count at which the caller next hears.
    due: AtomicUsize,
}

impl Steps {
    /// Tells how many are done. Once the caller has cancelled it fails, with an error that a model crate can pass on.
    pub fn reach(&self, done: usize) -> evo_core::Result<()> {
        /// A bar shows no more than this.
        const MOST_REPORTS: usize = 1000;
        if done >= self.due.load(Ordering::Relaxed) {
            self.task
                .reach(done.min(self.all), self.all, "")
                .map_err(|_| evo_core::Error::Cancelled)?;
            self.due.store(done + self.all.div_ceil(MOST_REPORTS), Ordering::Relaxed);
        }
        Ok(())
    }

    /// Counts one more, for threads that take the steps in any order.
    pub fn step(&self) -> evo_core::Result<()> {
        self.reach(self.done.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.callbacks.progress(None);
    }
}
