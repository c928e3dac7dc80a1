//! Output files, which appear whole or not at all.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use evo_text::{Error, ErrorKind, Locate, Result, ensure};
use tempfile::NamedTempFile;

pub struct Destination {
    /// As the user wrote it.
    path: PathBuf,
    /// The file itself, behind any links.
    target: PathBuf,
    /// A device or a pipe, which is written to and never replaced.
    is_stream: bool,
}

/// A complete file that has not yet taken its place.
pub struct Staged<'a> {
    file: Option<NamedTempFile>,
    destination: &'a Destination,
}

impl Destination {
    /// Fails now if the file could not be written later.
    pub fn new(path: PathBuf) -> Result<Self> {
        Self::checked(&path).within(cannot_write(&path))
    }

    fn checked(path: &Path) -> Result<Self> {
        let old = fs::metadata(path).ok();
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(
            !path.is_dir() && !names_folder,
            Invalid,
            "it is a folder; give the name of a file"
        );
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self { path: path.into(), target: path.into(), is_stream: true });
        }
        ensure!(!old.is_some_and(|old| old.permissions().readonly()), Invalid, "it is read-only");
        let target = path.canonicalize().or_else(|_| {
            let path = std::path::absolute(path)?;
            let (folder, name) = path.parent().zip(path.file_name()).ok_or("it names no file")?;
            Ok::<_, Error>(folder.canonicalize().within("its folder cannot be opened")?.join(name))
        })?;
        // A name that is too long shows only when it is used.
        target.try_exists()?;
        let destination = Self { path: path.into(), target, is_stream: false };
        destination.temporary()?;
        Ok(destination)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn extension(&self) -> Option<String> {
        Some(self.path.extension()?.to_str()?.to_lowercase())
    }

    /// Whether writing here would replace this file.
    pub fn replaces(&self, file: &Path) -> bool {
        !self.is_stream && file.canonicalize().is_ok_and(|file| file == self.target)
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        !self.is_stream && self.target == other.target
    }

    /// A file beside the target, with the permissions of the old one or else the usual ones.
    fn temporary(&self) -> Result<NamedTempFile> {
        let folder = self.target.parent().ok_or("it names no file")?;
        let file = tempfile::Builder::new()
            .prefix(".evo-")
            .make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = fs::metadata(&self.target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(file)
    }

    pub fn stage(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Staged<'_>> {
        let stage = || {
            if self.is_stream {
                return write(&mut File::options().write(true).open(&self.target)?).map(|()| None);
            }
            let mut file = self.temporary()?;
            write(file.as_file_mut())?;
            // Some file systems report a full disk only now.
            file.as_file().sync_data()?;
            Ok(Some(file))
        };
        match stage() {
            Ok(file) => Ok(Staged { file, destination: self }),
            Err(error) if matches!(error.kind(), ErrorKind::Io(_)) => {
                Err(error).within(cannot_write(&self.path))
            }
            Err(error) => Err(error),
        }
    }
}

impl Staged<'_> {
    pub fn commit(self) -> Result<()> {
        let Destination { path, target, .. } = self.destination;
        self.file
            .map(|file| file.persist(target).map_err(|error| error.error))
            .transpose()
            .within(cannot_write(path))?;
        Ok(())
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
