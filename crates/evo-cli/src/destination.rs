//! Output files, which appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use evo_text::{Error, ErrorKind, Locate, Result, bail, ensure};

use crate::signals::Unfinished;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub struct Destination {
    /// As the user wrote it.
    path: PathBuf,
    target: Target,
}

#[derive(PartialEq)]
enum Target {
    /// The file behind any links, which is replaced.
    File(PathBuf),
    /// A device, a pipe or an open descriptor, which is written to in place.
    Stream,
    StandardOutput,
    StandardError,
}

/// A complete file that has not yet taken its place.
pub struct Staged<'a> {
    file: Option<(Unfinished, &'a Path)>,
    path: &'a Path,
}

impl Target {
    fn of(path: &Path) -> Result<Self> {
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(
            !path.is_dir() && !names_folder,
            Invalid,
            "it is a folder; give the name of a file"
        );
        let mut place = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let (folder, name) = place.parent().zip(place.file_name()).ok_or("it names no file")?;
            let folder = folder.canonicalize().within("its folder cannot be opened")?;
            if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
            {
                let is_ours = Path::new("/dev/fd").canonicalize().is_ok_and(|ours| ours == folder);
                return Ok(match name.to_str().filter(|_| is_ours) {
                    Some("1") => Self::StandardOutput,
                    Some("2") => Self::StandardError,
                    _ => Self::Stream,
                });
            }
            place = folder.join(name);
            match fs::symlink_metadata(&place) {
                Ok(old) if old.is_symlink() => place = folder.join(fs::read_link(&place)?),
                Ok(old) if !old.is_file() => return Ok(Self::Stream),
                Ok(old) if old.permissions().readonly() => bail!(Invalid, "it is read-only"),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                _ => return Unfinished::beside(&place).map(|_| Self::File(place)),
            }
        }
        bail!(Invalid, "its links run in a circle")
    }
}

impl Destination {
    /// Fails now if the file could not be written later.
    pub fn new(path: PathBuf) -> Result<Self> {
        Ok(Self { target: Target::of(&path).within(cannot_write(&path))?, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn extension(&self) -> Option<String> {
        Some(self.path.extension()?.to_str()?.to_lowercase())
    }

    pub fn is_stream(&self) -> bool {
        !matches!(self.target, Target::File(_))
    }

    /// Whether writing here would replace this file.
    pub fn replaces(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|file| self.target == Target::File(file))
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        !self.is_stream() && self.target == other.target
    }

    pub fn stage(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Staged<'_>> {
        let stage = || {
            let mut stream: Box<dyn Write> = match &self.target {
                Target::File(target) => {
                    let mut file = Unfinished::beside(target)?;
                    write(file.as_file_mut())?;
                    sync(file.as_file_mut())?;
                    return Ok(Some((file, &**target)));
                }
                Target::Stream => Box::new(File::options().append(true).open(&self.path)?),
                Target::StandardOutput => Box::new(io::stdout()),
                Target::StandardError => Box::new(io::stderr()),
            };
            unless_closed(write(&mut stream).and_then(|()| Ok(stream.flush()?))).map(|()| None)
        };
        match stage() {
            Ok(file) => Ok(Staged { file, path: &self.path }),
            Err(error) if matches!(error.kind(), ErrorKind::Io(_)) => {
                Err(error).within(cannot_write(&self.path))
            }
            Err(error) => Err(error),
        }
    }
}

impl Staged<'_> {
    pub fn commit(self) -> Result<()> {
        self.file
            .map_or(Ok(()), |(file, target)| file.rename(target))
            .within(cannot_write(self.path))
    }
}

/// Writes a file whole or not at all. Without `content`, it only checks that it could.
pub fn save(path: PathBuf, content: Option<&[u8]>) -> Result<()> {
    let file = Destination::new(path)?;
    content.map_or(Ok(()), |bytes| file.stage(|out| Ok(out.write_all(bytes)?))?.commit())
}

/// A reader that has gone, as `head` does, wants no more. That fails neither the run nor its other outputs.
pub fn unless_closed(written: Result<()>) -> Result<()> {
    let is_closed = |error: &Error| *error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe);
    written.or_else(|error| if is_closed(&error) { Ok(()) } else { Err(error) })
}

/// Some file systems report a full disk only now. Some network shares cannot be asked.
fn sync(file: &File) -> io::Result<()> {
    file.sync_data().or_else(|error| match error.kind() {
        io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput => Ok(()),
        _ => Err(error),
    })
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
