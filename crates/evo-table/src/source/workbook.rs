//! A sheet of a spreadsheet, as the CSV that holds the same cells on the same lines.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};
use evo_text::{Error, Result, bail, ensure, error, option, push_csv, unknown};

use super::MAX_BYTES;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// Whether the bytes start as a zip archive or an old Office file does.
pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// The sheet that is named, or else the only visible one that holds anything.
pub fn as_csv(bytes: &[u8], sheet: Option<&str>) -> Result<Vec<u8>> {
    let Ok(mut book) = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)) else {
        bail!(
            Invalid,
            "it is a zip archive, or a damaged or encrypted spreadsheet; unpack it, or save the table as CSV"
        );
    };
    if let Some(wanted) = sheet {
        let names = book.sheet_names();
        let by_number = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let found = names
            .iter()
            .find(|name| name.to_lowercase() == wanted.to_lowercase())
            .or_else(by_number);
        return read(&mut book, found.ok_or_else(|| unknown("sheet", wanted, &names))?)?.into_csv();
    }
    let mut filled = Vec::new();
    for sheet in book.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let cells = read(&mut book, &sheet.name)?;
            filled.extend((!cells.ends.is_empty()).then_some((sheet.name, cells)));
        }
    }
    let names = Vec::from_iter(filled.iter().map(|(name, _)| format!("`{name}`"))).join(", ");
    ensure!(
        filled.len() < 2,
        Ambiguous,
        "it has the sheets {names}; name one with {}",
        option("sheet")
    );
    filled.pop().map_or(Ok(Vec::new()), |(_, cells)| cells.into_csv())
}

fn read(book: &mut Workbook, name: &str) -> Result<Cells> {
    let (mut cells, damaged) = (Cells::default(), |cause: calamine::Error| -> Error {
        error!(Invalid, "the sheet `{name}` is damaged ({cause})")
    });
    if let Sheets::Xlsx(book) = book {
        // Cell by cell, since a range would hold every empty one up to the farthest.
        let mut reader =
            book.worksheet_cells_reader(name).map_err(|cause| damaged(cause.into()))?;
        while let Some(cell) = reader.next_cell().map_err(|cause| damaged(cause.into()))? {
            cells.add(cell.get_position(), &cell.get_value().clone().into())?;
        }
    } else {
        let range = book.worksheet_range(name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            cells.add((top + row as u32, left + column as u32), value)?;
        }
    }
    Ok(cells)
}

/// The cells that hold anything, row by row.
#[derive(Default)]
struct Cells {
    text: Vec<u8>,
    /// The row and column of each, and where its text ends.
    ends: Vec<((u32, u32), usize)>,
}

impl Cells {
    fn add(&mut self, place: (u32, u32), value: &Data) -> Result<()> {
        let text = match value {
            Data::DateTime(time) if time.is_datetime() => {
                let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
                let clock = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
                let (date, clock) =
                    (format!("{year:04}-{month:02}-{day:02}"), clock.trim_end_matches(".000"));
                match time.as_f64() {
                    ..1.0 => clock.into(),
                    days if days.fract() == 0.0 => date,
                    _ => format!("{date}T{clock}"),
                }
            }
            Data::Float(number) if number.fract() != 0.0 => format!("{number:?}"),
            other => other.to_string(),
        };
        if !text.is_empty() {
            ensure!(
                self.ends.last().is_none_or(|&(last, _)| last < place),
                Invalid,
                "its cells are out of order; save it again"
            );
            push_csv(&text, &mut self.text);
            self.ends.push((place, self.text.len()));
        }
        check_size(self.text.len() + self.ends.len())
    }

    fn into_csv(self) -> Result<Vec<u8>> {
        let columns = || self.ends.iter().map(|&((_, column), _)| column);
        let (left, right) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
        let rows = self.ends.last().map_or(0, |&((row, _), _)| row + 1);
        check_size(self.text.len() + rows as usize * (right - left + 1) as usize)?;
        let (mut csv, mut start, mut cells) = (Vec::new(), 0, self.ends.iter().peekable());
        for row in 0..rows {
            for column in left..=right {
                if let Some(&(_, end)) = cells.next_if(|(place, _)| *place == (row, column)) {
                    csv.extend_from_slice(&self.text[std::mem::replace(&mut start, end)..end]);
                }
                csv.push(if column == right { b'\n' } else { b',' });
            }
        }
        Ok(csv)
    }
}

fn check_size(bytes: usize) -> Result<()> {
    ensure!(
        bytes <= MAX_BYTES,
        Limit,
        "as text, its sheet is larger than the limit of {} MB",
        MAX_BYTES / 1_000_000
    );
    Ok(())
}
