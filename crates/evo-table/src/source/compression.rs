//! Compressed files, known by their first bytes.

use std::io::{self, BufRead, BufReader, Read};

use evo_text::{Result, bail};
use flate2::bufread::GzDecoder;

const GZIP: &[u8] = b"\x1f\x8b";

/// Those that are not read, and what to do with each.
const OTHERS: [(&[u8], &str); 7] = [
    (b"\xfd7zXZ\0", "compressed with xz; unpack it with `xz -d`"),
    (b"BZh91AY", "compressed with bzip2; unpack it with `bunzip2`"),
    (b"\x04\x22\x4d\x18", "compressed with lz4; unpack it with `lz4 -d`"),
    (b"\x1f\x9d", "compressed with compress; unpack it with `uncompress`"),
    (b"7z\xbc\xaf", "a 7z archive; unpack it"),
    (b"PAR1\x15", "a Parquet file; save the table as CSV"),
    (b"ARROW1", "an Arrow or Feather file; save the table as CSV"),
];

/// What `zstd --long=31` needs.
const LARGEST_WINDOW_LOG: u32 = 31;

/// The bytes inside gzip or zstd data, and any others as they are.
pub fn unpack<'a>(mut source: impl Read + Send + 'a) -> Result<Box<dyn Read + Send + 'a>> {
    let mut start = Vec::new();
    source.by_ref().take(8).read_to_end(&mut start)?;
    let mut magic = start.clone();
    // The fourth byte of bzip2 is its level.
    if let [b'B', b'Z', b'h', level, ..] = &mut magic[..] {
        *level = b'9';
    }
    if let Some((_, what)) = OTHERS.iter().find(|(known, _)| magic.starts_with(known)) {
        bail!(Invalid, "it is {what}");
    }
    let source = io::Cursor::new(start).chain(source);
    Ok(match magic[..] {
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut frames = zstd::Decoder::new(source)?;
            frames.window_log_max(LARGEST_WINDOW_LOG)?;
            Box::new(Named("zstd", frames))
        }
        _ if magic.starts_with(GZIP) => {
            let member = Some(GzDecoder::new(BufReader::with_capacity(1 << 16, source)));
            Box::new(Named("gzip", Members { member, has_data: false }))
        }
        _ => Box::new(source),
    })
}

/// Says in which format an error arose.
struct Named<R>(&'static str, R);

impl<R: Read> Read for Named<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let explain = |cause| format!("the {} data are truncated or damaged ({cause})", self.0);
        self.1.read(buffer).map_err(|cause| io::Error::new(cause.kind(), explain(cause)))
    }
}

/// Gzip members end to end. flate2's own reader refuses the zeros that tapes and tar add, and does not know bgzip's end.
struct Members<R> {
    member: Option<GzDecoder<R>>,
    has_data: bool,
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !buffer.is_empty()) {
            if let read @ 1.. = member.read(buffer)? {
                self.has_data = true;
                return Ok(read);
            }
            let extra = member.header().and_then(|header| header.extra());
            let needs_more = self.has_data && extra.is_some_and(|extra| extra.starts_with(b"BC"));
            match skip_zeros(member.get_mut())? {
                true => {
                    self.member = self.member.take().map(|done| GzDecoder::new(done.into_inner()))
                }
                false if needs_more => {
                    return Err(io::Error::other("bgzip's end marker is missing"));
                }
                false => self.member = None,
            }
            self.has_data = false;
        }
        Ok(0)
    }
}

/// Returns whether anything follows them.
fn skip_zeros(source: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = source.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => source.consume(zeros),
        }
    }
}
