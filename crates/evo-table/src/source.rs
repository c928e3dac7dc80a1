//! The bytes of a file or of standard input, decompressed and as UTF-8.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use evo_core::parallel;
use evo_text::{Result, bail, ensure, error};
use flate2::read::MultiGzDecoder;
use positioned_io::ReadAt;

/// The largest table or model, once decompressed. Offsets into it fit in a `u32`.
pub const MAX_BYTES: usize = 1_000_000_000;

const BYTES_IN_A_RUN: usize = 1 << 21;

const GZIP: &[u8] = b"\x1f\x8b";
const SPREADSHEETS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

/// What messages call the file.
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// Bytes that are not UTF-8 pass through, so that two names that differ in them stay apart.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        if path == "-" {
            return read_all(io::stdin(), 0, limit);
        }
        let file = File::open(path)?;
        match file.metadata()?.len().try_into().unwrap_or(usize::MAX) {
            size @ ..=BYTES_IN_A_RUN => read_all(file, size, limit),
            size => read_all(LargeFile { file, unread: 0..size }, size, limit),
        }
    };
    read().map_err(|error| error.reworded(|cause| format!("cannot read {}: {cause}", name(path))))
}

fn read_all(mut source: impl Read, size: usize, limit: usize) -> Result<Vec<u8>> {
    let too_large = || format!("it is larger than the limit of {} MB", limit / 1_000_000);
    ensure!(size <= limit, Limit, "{}", too_large());
    let mut magic = Vec::new();
    source.by_ref().take(4).read_to_end(&mut magic)?;
    if SPREADSHEETS.contains(&&*magic) {
        bail!(Invalid, "it is a spreadsheet or a zip archive, not text; save the table as CSV");
    }
    let (is_gzip, source) = (magic.starts_with(GZIP), magic.chain(source));
    let source: Box<dyn Read> =
        if is_gzip { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
    let mut text =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);

    // A stream is gathered in pieces, since one growing buffer would need twice the limit to find that it is passed.
    let (mut pieces, mut total, mut room) = (Vec::new(), 0, size + 1);
    loop {
        let piece = match read_piece(&mut text, room) {
            Err(error) if is_gzip => {
                bail!(Invalid, "the gzip data are truncated or damaged ({error})")
            }
            piece => piece?,
        };
        total += piece.len();
        ensure!(total <= limit, Limit, "{}", too_large());
        match piece.len() < room {
            true if pieces.is_empty() => return Ok(piece),
            true => return join(pieces.into_iter().chain([piece]), total),
            false => pieces.push(piece),
        }
        room = total.clamp(1 << 16, 1 << 24);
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
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(total)
        .map_err(|_| error!(Limit, "there is not enough memory to hold it"))?;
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
