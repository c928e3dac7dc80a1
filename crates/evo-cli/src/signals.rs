//! Ctrl-C and SIGTERM. They end the run and leave no file behind, but a search may first give its best fit so far.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use evo_text::Result;
use tempfile::NamedTempFile;

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static IS_SEARCHING: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While it is true, the first Ctrl-C only asks the job to stop.
pub fn set_searching(is_searching: bool) {
    IS_SEARCHING.store(is_searching, Ordering::Relaxed);
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

#[cfg(unix)]
pub fn listen() -> Result<()> {
    use std::io::IsTerminal;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // Under `nohup` standard error is no terminal, and a hangup must stay ignored.
    let hangup = io::stderr().is_terminal().then_some(SIGHUP);
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    std::thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            let can_stop = signal == SIGINT && IS_SEARCHING.load(Ordering::Relaxed);
            if !can_stop || IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
                // The lock is held to the end, so that no other file is begun.
                let paths = unfinished();
                paths.iter().for_each(|path| _ = fs::remove_file(path));
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub fn listen() -> Result<()> {
    Ok(())
}

/// A hidden file that is removed unless it is renamed, also when a signal ends the run.
pub struct Unfinished(NamedTempFile);

impl Unfinished {
    /// It has the permissions of the target, or else the usual ones.
    pub fn beside(target: &Path) -> Result<Self> {
        let (folder, mut paths) = (target.parent().ok_or("it names no file")?, unfinished());
        let file = tempfile::Builder::new()
            .prefix(".evo-")
            .make_in(folder, |path| File::create_new(path))?;
        paths.push(file.path().into());
        let own = file.as_file().metadata()?.permissions();
        if let Some(old) = fs::metadata(target).ok().filter(|old| old.permissions() != own) {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self(file))
    }

    pub fn as_file_mut(&mut self) -> &mut File {
        self.0.as_file_mut()
    }

    pub fn rename(self, target: &Path) -> io::Result<()> {
        self.0.persist(target).map(drop).map_err(|failure| failure.error)
    }
}
