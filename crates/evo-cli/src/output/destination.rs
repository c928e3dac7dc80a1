//! Output files, which appear whole or not at all.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

pub struct Destination {
    path: PathBuf,
}

/// A complete file that has not yet taken its place.
pub struct Staged<'a> {
    file: NamedTempFile,
    destination: &'a Destination,
}

impl Destination {
    pub fn new(path: PathBuf) -> Result<Self> {
        let destination = Self { path };
        destination.stage(|_| Ok(()))?;
        Ok(destination)
    }

    pub fn extension(&self) -> Option<String> {
        Some(self.path.extension()?.to_str()?.to_lowercase())
    }

    pub fn is(&self, other: &Path) -> bool {
        matches!((self.path.canonicalize(), other.canonicalize()), (Ok(a), Ok(b)) if a == b)
    }

    pub fn stage(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Staged<'_>> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        let mut file = NamedTempFile::new_in(folder)
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        write(&mut file)?;
        Ok(Staged { file, destination: self })
    }
}

impl Staged<'_> {
    pub fn commit(self) -> Result<()> {
        self.file.persist(&self.destination.path)?;
        Ok(())
    }
}
