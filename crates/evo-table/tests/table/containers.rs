//! Compressed files and spreadsheets.

use std::io::Write;

use evo_table::{Result, Table};
use flate2::{Compression, GzBuilder};

use super::{assert_refused, read_with};

fn opened(bytes: &[u8]) -> Result<Vec<f64>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    Table::open(&file)?.column("x")?.numbers()
}

fn member(text: &str, builder: GzBuilder) -> Vec<u8> {
    let mut encoder = builder.write(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_compressed_file_is_read_whole_or_refused() {
    let parts = ["x\n1\n", "2\n"];
    let padded =
        [parts.map(|part| member(part, GzBuilder::new())).concat(), vec![0; 70_000]].concat();
    let block = |text| member(text, GzBuilder::new().extra(*b"BC\x02\0\0\0"));
    let frames = parts.map(|part| zstd::encode_all(part.as_bytes(), 1).unwrap()).concat();
    for whole in [&padded, &frames, &[parts.map(block).concat(), block("")].concat()] {
        assert_eq!(opened(whole).unwrap(), [1.0, 2.0]);
    }
    assert_refused(opened(&parts.map(block).concat()), &["truncated", "bgzip"]);
    assert_refused(opened(&frames[..frames.len() - 2]), &["zstd", "truncated"]);
    assert_refused(opened(b"BZh41AY&SY"), &["bzip2"]);
    assert_refused(opened(b"\xfd7zXZ\0\0"), &["xz"]);
}

#[test]
fn a_spreadsheet_reads_as_its_csv() {
    for bytes in
        [&include_bytes!("../sheets/plots.xlsx")[..], include_bytes!("../sheets/plots.ods")]
    {
        assert_refused(read_with(bytes, ""), &["`Notes`, `Plots`", "`sheet`"]);
        let table = read_with(bytes, "sheet=plots").unwrap();
        assert_eq!(
            (table.header(), table.line(0)),
            (&["day", "mass", "site"].map(String::from)[..], 4)
        );
        let times = table.column("day").unwrap().times().unwrap();
        assert_eq!(
            Vec::from_iter(times.values.iter().map(|&time| times.scale.format(time))),
            ["2024-01-02", "2024-01-03T13:45:00"]
        );
        assert_eq!(table.column("mass").unwrap().numbers().unwrap(), [1.234, 2.0]);
        assert_eq!(table.column("site").unwrap().names().unwrap().labels, ["a, b", "-c"]);
    }
}
