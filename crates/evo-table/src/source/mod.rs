//! The bytes of a file or of standard input, decompressed and as UTF-8.

mod compression;
pub mod workbook;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use evo_core::parallel;
use evo_text::{Error, Result, ensure};
use positioned_io::ReadAt;

/// The largest table or model, once decompressed. Offsets into it fit in a `u32`.
pub const MAX_BYTES: usize = 1_000_000_000;

const BYTES_IN_A_RUN: usize = 1 << 21;

/// What messages call the file.
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// A file's text, or standard input's for `-`, decompressed as it is read. For files too large to hold.
pub fn stream(path: &Path) -> Result<impl BufRead + Send + use<>> {
    let text = open(path).and_then(|(source, _)| decoded(source)).map_err(cannot_read(path))?;
    Ok(BufReader::with_capacity(1 << 16, text))
}

pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    open(path).and_then(|(source, size)| read_all(source, size, limit)).map_err(cannot_read(path))
}

fn cannot_read(path: &Path) -> impl Fn(Error) -> Error {
    |error| error.reworded(|cause| format!("cannot read {}: {cause}", name(path)))
}

type Source = Box<dyn Read + Send>;

/// The bytes, and how many there are if that is known.
fn open(path: &Path) -> Result<(Source, usize)> {
    if path == "-" {
        return Ok((Box::new(io::stdin()), 0));
    }
    let file = File::open(path)?;
    Ok(match file.metadata()?.len().try_into().unwrap_or(usize::MAX) {
        size @ ..=BYTES_IN_A_RUN => (Box::new(file), size),
        size => (Box::new(LargeFile { file, unread: 0..size }), size),
    })
}

/// Bytes that are not UTF-8 pass through, so that two names that differ in them stay apart.
fn decoded(source: Source) -> Result<impl Read + Send> {
    let bytes = compression::unpack(source)?;
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

fn read_all(source: Source, size: usize, limit: usize) -> Result<Vec<u8>> {
    let too_large = || format!("it is larger than the limit of {} MB", limit / 1_000_000);
    ensure!(size <= limit, Limit, "{}", too_large());
    evo_core::Error::check_memory("the text", size)?;
    let mut text = decoded(source)?;

    // A stream is gathered in pieces, since one growing buffer would need twice the limit to find that it is passed.
    let (mut pieces, mut total, mut room) = (Vec::new(), 0, size + 1);
    loop {
        let piece = read_piece(&mut text, room)?;
        total += piece.len();
        ensure!(total <= limit, Limit, "{}", too_large());
        match piece.len() < room {
            true if pieces.is_empty() => return Ok(piece),
            true => return join(pieces.into_iter().chain([piece]), total),
            false => pieces.push(piece),
        }
        room = total.clamp(1 << 16, 1 << 24);
        evo_core::Error::check_memory("the text", total)?;
    }
}

/// Up to `room` bytes. `read_to_end` would ask for too few at a time to share them among threads.
fn read_piece(source: &mut impl Read, room: usize) -> io::Result<Vec<u8>> {
    let (mut piece, mut filled) = (vec![0; room], 0);
    while filled < room
        && let read @ 1.. = source.read(&mut piece[filled..])?
    {
        filled += read;
    }
    piece.truncate(filled);
    Ok(piece)
}

fn join(pieces: impl Iterator<Item = Vec<u8>>, total: usize) -> Result<Vec<u8>> {
    evo_core::Error::check_memory("the text", total)?;
    let mut bytes = Vec::with_capacity(total);
    pieces.for_each(|piece| bytes.extend(piece));
    Ok(bytes)
}

/// All threads share each read, since to fill fresh pages takes as long as to parse them.
struct LargeFile {
    file: File,
    unread: Range<usize>,
}

impl Read for LargeFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.unread.len());
        let starts = self.unread.clone().step_by(BYTES_IN_A_RUN);
        let runs = starts.zip(buffer[..length].chunks_mut(BYTES_IN_A_RUN));
        let results = parallel::map(runs, |(at, run)| self.file.read_exact_at(at as u64, run));
        results.into_iter().collect::<io::Result<()>>()?;
        self.unread.start += length;
        Ok(length)
    }
}

/// How many lines end in this part of a text, with LF, CRLF or CR.
pub fn line_ends(text: &[u8], part: Range<usize>) -> usize {
    let lone = |&at: &usize| text.get(part.start + at + 1) != Some(&b'\n');
    let find = |byte| memchr::memchr_iter(byte, &text[part.clone()]);
    find(b'\n').count() + find(b'\r').filter(lone).count()
}

/// The line, counted from 1, that holds this offset.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + line_ends(text, 0..offset.min(text.len()))
}
