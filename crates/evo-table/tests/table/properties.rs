//! Random tables, written by the `csv` crate or by the command itself, and random bytes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{read, read_with};
use evo_report::{Format, Listing, Report};

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::with_cases(200)
    }
}

fn made_of(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(pieces), 1..most).prop_map(|pieces| pieces.concat())
}

fn name() -> impl Strategy<Value = String> {
    let pieces =
        &["a", "É", "1", " ", ",", ";", "\t", "\"", "\n", "'", "=", "-", "#", "\\", "\u{1b}"];
    (made_of(pieces, 6), select(&["", "n"][..]))
        .prop_map(|(name, start)| format!("{start}{}z", name.trim()))
}

/// A name, a measurement and a count.
fn rows() -> impl Strategy<Value = Vec<(String, f64, u32)>> {
    let measurement = (-1_000_000..1_000_000).prop_map(|n: i32| f64::from(2 * n + 1) / 16.0);
    vec((name(), measurement, 0..5_000_000u32), 2..12)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_dialect_reads_back_equal(
        rows in rows(),
        delimiter in select(&b",;\t "[..]),
        ending in select(&["\n", "\r\n", "\r"][..]),
        title in select(&["", "Results", "# made, by hand"][..]),
        [quote_all, decimal_comma, grouped, numbered, padded, trailing] in any::<[bool; 6]>(),
    ) {
        let is_spaces = delimiter == b' ';
        // Between runs of spaces, a bare tab or comma could as well be the delimiter.
        let quote_all = quote_all || (is_spaces && rows.iter().any(|row| row.0.contains(['\t', ',', ';'])));
        let style = if quote_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let line = |number: String, cells: [String; 3]| {
            let mut writer = csv::WriterBuilder::new().delimiter(delimiter).quote_style(style).from_writer(Vec::new());
            let cells = cells.map(|cell| if padded && !is_spaces { format!(" {cell} ") } else { cell });
            let first = Some(number).filter(|number| numbered && !(is_spaces && number.is_empty()));
            let last = (trailing && !is_spaces).then(String::new);
            writer.write_record(first.into_iter().chain(cells).chain(last)).unwrap();
            let line = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            line.strip_suffix('\n').unwrap().to_owned() + ending
        };
        let mut text = if title.is_empty() { String::new() } else { format!("{title}{ending}{ending}") };
        text += &line(String::new(), ["Name", "Size", "Count"].map(String::from));
        for (index, (name, size, count)) in rows.iter().enumerate() {
            let (mark, separator) = if decimal_comma { (",", '.') } else { (".", ',') };
            let mut count = count.to_string();
            for place in (1..count.len()).rev().skip(2).step_by(3).filter(|_| grouped) {
                count.insert(place, separator);
            }
            text += &line((index + 1).to_string(), [name.clone(), size.to_string().replace('.', mark), count]);
        }

        let found = read_with(&text, "").and_then(|table| {
            let (names, sizes) = (table.column("name")?.names()?, table.column("size")?.numbers()?);
            let counts = table.column("count")?.counts()?;
            let row = |row: usize| (names.labels[names.codes[row]].clone(), sizes[row], counts[row] as u32);
            Ok((0..table.rows()).map(row).collect::<Vec<_>>())
        });
        // An apostrophe before a formula is the guard that our own CSV has.
        prop_assume!(!rows.iter().any(|row| row.0.starts_with('\'')));
        prop_assert_eq!(found.map_err(|error| format!("{error:#}")), Ok(rows), "{:?}", text);
    }

    #[test]
    fn our_own_csv_holds_no_formula_or_code_and_reads_back(rows in rows(), heading in name(), scale in any::<f64>()) {
        prop_assume!(rows.iter().all(|row| (row.1 * scale).is_finite()));
        let listing = Listing::new([&heading, "size"], rows.len(), |index, row| {
            row.text(&rows[index].0).number(rows[index].1 * scale);
        });
        let mut bytes = Vec::new();
        Report::new("").csv(listing).write(Format::Csv, &mut bytes).unwrap();

        prop_assert!(!bytes.contains(&0x1b));
        for record in csv::ReaderBuilder::new().has_headers(false).from_reader(&bytes[..]).records() {
            prop_assert!(!record.unwrap()[0].starts_with(['=', '+', '-', '@']));
        }
        let table = read(&bytes);
        prop_assert_eq!(table.header(), [&heading, "size"]);
        let (names, sizes) = (table.column(&heading).unwrap(), table.column("size").unwrap().numbers().unwrap());
        for (index, (name, size, _)) in rows.iter().enumerate() {
            prop_assert_eq!((&*names.cell(index), sizes[index]), (&**name, size * scale));
        }
    }

    #[test]
    fn no_bytes_panic_the_reader(
        texts in vec(prop_oneof![
            1 => vec(any::<u8>(), 0..60),
            9 => made_of(&["\n", "\n", "\r", ",", ",", ";", " ", "\t", "\"", "#", "1", "0", "2024", ".", "-", ":", "W", "a", "é", "NA", "Total"], 40).prop_map(String::into_bytes),
        ], 10),
        arguments in select(&["", "", "header", "no-header", "delimiter=space", "delimiter=,", "where:x0=1"][..]),
    ) {
        for table in texts.iter().filter_map(|text| read_with(text, arguments).ok()) {
            let _ = table.missed_steps(|_| true);
            for column in table.columns() {
                let _ = (column.counts(), column.times(), column.names(), column.counts_rows(), column.portable(0));
                prop_assert_eq!(column.symbols().codes.len(), table.rows());
            }
        }
    }
}
