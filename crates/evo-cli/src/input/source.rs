//! The bytes of a file or of standard input, decompressed and as UTF-8.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use evo_core::parallel;
use flate2::read::MultiGzDecoder;

/// The largest table or model, once decompressed. Offsets into it fit in a `u32`.
pub const MAX_BYTES: usize = 1_000_000_000;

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
        let size = file.metadata()?.len();
        read_all(file, size.try_into()?, limit)
    };
    read().with_context(|| format!("cannot read {}", name(path)))
}

fn read_all(mut source: impl Read, size: usize, limit: usize) -> Result<Vec<u8>> {
    let too_large = || format!("it is larger than the limit of {} MB", limit / 1_000_000);
    ensure!(size <= limit, too_large());
    let mut magic = Vec::new();
    source.by_ref().take(4).read_to_end(&mut magic)?;
    if SPREADSHEETS.contains(&&*magic) {
        bail!("it is a spreadsheet or a zip archive, not text; save the table as CSV");
    }
    let (is_gzip, source) = (magic.starts_with(GZIP), magic.chain(source));
    let source: Box<dyn Read> =
        if is_gzip { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
    let mut text =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);

    // `read_to_end` alone would double the buffer to twice the limit.
    let (mut bytes, mut room) = (warm_buffer(size + 1), size + 1);
    loop {
        bytes.try_reserve_exact(room)?;
        match text.by_ref().take(room as u64).read_to_end(&mut bytes) {
            Err(error) if is_gzip => bail!("the gzip data are truncated or damaged ({error})"),
            Err(error) => bail!(error),
            Ok(_) if bytes.len() > limit => bail!(too_large()),
            Ok(read) if read < room => return Ok(bytes),
            Ok(_) => room = bytes.len().max(1 << 16).min(limit + 1 - bytes.len()),
        }
    }
}

/// An empty buffer whose pages all threads have touched, which takes longer than to fill them.
fn warm_buffer(capacity: usize) -> Vec<u8> {
    let mut bytes = vec![0; capacity];
    parallel::for_each(bytes.chunks_mut(1 << 22), |run| {
        run.iter_mut().step_by(4096).for_each(|byte| *byte = 1)
    });
    bytes.clear();
    bytes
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
