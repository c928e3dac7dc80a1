//! Tables in every dialect read as the clean file does, or fail with the cause.

mod containers;
mod properties;
mod times;

use evo_table::{
    DateOrder, Decimal, EmptyRows, Kind, Monitor, Result, Table, TableOptions, TimeScale,
};

/// The options are written as in `decimal=comma where:g=a`.
fn read_with(text: impl AsRef<[u8]>, settings: &str) -> Result<Table> {
    let mut options = TableOptions::default();
    for setting in settings.split_whitespace() {
        match setting.split_once('=').unwrap_or((setting, "")) {
            ("missing", text) => options.missing.push(text.into()),
            ("sheet", name) => options.sheet = Some(name.into()),
            ("header", _) => options.header = true,
            ("no-header", _) => options.no_header = true,
            ("delimiter", "space") => options.delimiter = Some(b' '),
            ("delimiter", ",") => options.delimiter = Some(b','),
            ("decimal", "comma") => options.decimal = Some(Decimal::Comma),
            ("dates", "day-first") => options.dates = Some(DateOrder::DayFirst),
            ("dates", "month-first") => options.dates = Some(DateOrder::MonthFirst),
            ("empty-rows", "skip") => options.empty_rows = Some(EmptyRows::Skip),
            ("empty-rows", "missing") => options.empty_rows = Some(EmptyRows::Missing),
            (key, value) => {
                options.conditions.push((key.strip_prefix("where:").unwrap().into(), value.into()))
            }
        }
    }
    Table::parse("t.csv", text.as_ref(), &options, &Monitor::default())
}

#[track_caller]
fn read(text: impl AsRef<[u8]>) -> Table {
    read_with(text, "").unwrap()
}

fn numbers(text: &str, column: &str) -> Result<Vec<f64>> {
    read_with(text, "")?.column(column)?.numbers()
}

fn dates(cells: &[&str], arguments: &str) -> Result<Vec<String>> {
    let rows: String = cells.iter().map(|cell| format!("{cell}\t1\n")).collect();
    let times = read_with(format!("t\tx\n{rows}"), arguments)?.column("t")?.times()?;
    Ok(times.values.iter().map(|&time| times.scale.format(time)).collect())
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &[&str]) {
    let message = format!("{:#}", result.err().expect("it should be refused"));
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} not in: {message}");
}

#[test]
fn two_columns_in_every_layout() {
    for text in [
        "a,b\n1.5,20\n-2,7\n",
        "a,b\r\n1.5,20\r\n\r\n-2,7\r\n,\r\n",
        "a,b\r1.5,20\r-2,7",
        " A ; B \n1,5;20\n−2;7\n",
        "a\tb\t\n1.5\t20\t\n-2\t7\t\n",
        "a,\tb\n1.5,\t20\n-2,\t7\n",
        "a, b\n1.5, 20\n-2, 7\n",
        "a|b\n1.5|20\n-2|7\n",
        "   a    b\n 1.5   20\n  -2    7\n",
        "a b\n1,5 20\n-2 7\n",
        "\"a\", \"b\"\n\"1,5\", \"20\"\n\"-2\", \"7\"\n",
        "sep=;\na;b\n1,5;20\n-2;7\n",
        "Eruptions\n\na,b\n1.5,20\n-2,7\n",
        "Eruptions,\n,\na,b\n1.5,20\n-2,7\n",
        "Old Faithful geyser, Yellowstone\na,b\n1.5,20\n-2,7\n",
        "Exported,2024-01-31\nBy,lab\n\na,b\n1.5,20\n-2,7\n",
        "# made by hand, \"twice\na,b\n1.5,20\n# a pause\n-2,7\n",
        "# a b\n1.5e+00 2.0e+01\n-2.0e+00 7.0e+00\n",
        ",a,b\n0,1.5,20\n1,-2,7\n",
        "\"a\" \"b\"\n\"1\" 1.5 20\n\"2\" -2 7\n",
        "a\tb\nfirst\t1.5\t20\nsecond\t-2\t7\n",
        "Size,,Time\nname,a,b\nx,1.5,20\ny,-2,7\n",
        "name,a,b,remark\nx,1.5,20,\ny,-2,7,\nTotal,-0.5,27,\n",
    ] {
        let columns =
            ["a", "b"].map(|name| numbers(text, name).map_err(|error| format!("{error:#}")));
        assert_eq!(columns, [Ok(vec![1.5, -2.0]), Ok(vec![20.0, 7.0])], "{text:?}");
    }
}

#[test]
fn one_column_is_not_cut_up() {
    for text in [
        "x\n1,5\n7,25\n3\n",
        "Yearly flow\n\nx\n1.5\n7.25\n3\n",
        "\"x\"\n\"1\",1.5\n\"2\",7.25\n\"3\",3\n",
    ] {
        assert_eq!(numbers(text, "x").unwrap(), [1.5, 7.25, 3.0], "{text:?}");
    }
    assert_eq!(numbers("x\n1 234\n2 345\n", "x").unwrap(), [1234.0, 2345.0]);
    assert_eq!(read("weather\nlight rain\nheavy rain\nlight rain\n").header(), ["weather"]);
    assert_eq!(read("stage\nstage 1\nstage 2\nstage 1\n").header(), ["stage"]);
    assert_eq!(read("flow rate\n1.5\n2.5\n").header(), ["flow rate"]);
    assert_eq!(read_with("1,5\n7,25\n", "decimal=comma").unwrap().header(), ["x0"]);
}

#[test]
fn a_header_is_told_from_data() {
    for (text, first, rows) in [
        ("1.5,20\n2.5,7\n", "x0", 2),
        ("21,7,2\n35,71,34\n", "x0", 2),
        ("NA,20\n2.5,7\n", "x0", 2),
        (",20\n2.5,7\n", "x0", 2),
        ("bc1,2,7,9\nbc2,35,71,34\n", "x0", 2),
        ("Title\n\n1.5,20\n2.5,7\n", "x0", 2),
        ("a\nb\na\n", "x0", 3),
        ("0,1\n1.5,20\n2.5,7\n", "0", 2),
        ("barcode,0,7,14\nbc1,21,7,2\nbc2,35,71,34\n", "barcode", 2),
        ("type,2024-01-01,2024-01-08\na,1,2\nb,3,4\n", "type", 2),
        ("time,24A,24B\n0,1,2\n1,3,4\n", "time", 2),
        ("date,1,2\n2024-01-01,1,2\n2024-01-02,3,4\n", "date", 2),
        ("name,colour\nann,red\nbob,red\n", "name", 2),
    ] {
        let table = read(text);
        assert_eq!((&*table.header()[0], table.rows()), (first, rows), "{text:?}");
    }
    assert_eq!(read_with("400,500\n1,2\n", "header").unwrap().header(), ["400", "500"]);
    assert_eq!(read_with("a,b\nc,d\n", "no-header").unwrap().rows(), 2);
}

#[test]
fn a_typo_is_an_error_wherever_it_stands() {
    assert_refused(numbers("a,b\n1.5,6z\n2,7\n3,8\n", "b"), &["t.csv, line 2", "`b`", "`6z`"]);
    assert_refused(numbers("1.5,6z\n2,7\n3,8\n", "x1"), &["line 1", "`6z`"]);
    assert_refused(numbers("a\r\n1\r\n\r\n2\r\n-\r\n", "a"), &["line 5", "`-`"]);
    assert_refused(numbers("a;b\n1.5;1\n2,5;2\n3.5;3\n", "a"), &["line 3", "decimal mark"]);
    assert_refused(numbers("a\n1\n-Inf\n", "a"), &["line 3", "infinite"]);
    assert_refused(numbers("a\n1\n1e999\n", "a"), &["line 3", "infinite"]);
    assert_refused(numbers("a,b\nmin,s\n1,2\n3,4\n", "a"), &["line 2", "units"]);
    assert_eq!(read("a\n5\n6z\n").column("a").unwrap().kind(), Kind::Numbers);
}

#[test]
fn broken_tables_are_refused() {
    assert_refused(read_with("a,b\n1,2\n3\n4,5\n", ""), &["line 3", "1 cell"]);
    assert_refused(read_with("a,b\n1,2\n3,4,5\n4,5\n", ""), &["line 3", "3 cells"]);
    assert_refused(read_with("a,b\n3,6,79\n1,8,54\n3,3,74\n", ""), &["line 2", "3 cells"]);
    assert_refused(read_with("a,b,c\n1,2\n3,4\n", ""), &["line 2", "2 cells"]);
    assert_refused(read_with("a,b\n1,2\n3,\"x\n4,5\n", ""), &["line 3", "quote"]);
    assert_refused(read_with("a,b,a\n1,2,3\n", ""), &["1 and 3", "`a`"]);
    assert_refused(read_with("a,b\n", ""), &["t.csv", "no rows"]);
    assert_refused(read_with("", ""), &["t.csv", "no rows"]);
    assert_refused(read_with([0; 100], ""), &["not text"]);
    assert_refused(numbers("weight,b\n1,2\n", "wieght"), &["did you mean `weight`"]);
}

#[test]
fn thousands_are_told_from_decimals() {
    let counts = |text: &str, arguments| read_with(text, arguments)?.column("n")?.counts();
    for text in [
        "t,n\na,\"1,234\"\nb,5\n",
        "t\tn\na\t1,234\nb\t5\n",
        "t;n\na;1.234\nb;5\n",
        "t;n\na;1\u{a0}234\nb;5\n",
        "t;n\na;1'234\nb;5\n",
    ] {
        assert_eq!(counts(text, "").unwrap(), [1234.0, 5.0], "{text:?}");
    }
    assert_eq!(numbers("x;y\n1.234;0,5\n5;1,25\n", "x").unwrap(), [1234.0, 5.0]);
    assert_eq!(numbers("x;y\n1.234;0.5\n5;1.25\n", "x").unwrap(), [1.234, 5.0]);
    assert_refused(numbers("x\ty\n1,234\t1\n5\t2\n", "x"), &["line 2", "`decimal: point`"]);
    assert_refused(counts("t\tn\na\t1.234\nb\t5\n", ""), &["line 2", "`decimal: comma`"]);
    assert_eq!(counts("t\tn\na\t1.234\nb\t5\n", "decimal=comma").unwrap(), [1234.0, 5.0]);
    assert_refused(counts("t,n\na,1\nb,-5\n", ""), &["line 3", "negative"]);
}

#[test]
fn dates_in_every_form() {
    for cells in [
        ["2024-01-02", "2024-01-31"],
        ["2024/1/2", "2024/1/31"],
        ["02.01.2024", "31.01.2024"],
        ["1/2/24", "1/31/24"],
        ["2 Jan 2024", "31 January 2024"],
        ["02-JAN-24", "31-JAN-24"],
        ["Jan 2nd, 2024", "January 31, 2024"],
        ["20240102", "20240131"],
        ["2024-01-02 00:00:00", "2024-01-31T01:00:00.000+01:00"],
        ["1/2/2024 12:00 AM", "1/31/2024 0:00"],
    ] {
        assert_eq!(dates(&cells, "").unwrap(), ["2024-01-02", "2024-01-31"], "{cells:?}");
    }
    assert_eq!(dates(&["2020-W53", "2021W01"], "").unwrap(), ["2020-W53", "2021-W01"]);
    assert_eq!(dates(&["2024-01-02T13:45:10Z"], "").unwrap(), ["2024-01-02T13:45:10"]);
    assert_eq!(dates(&["2000Q1", "2000-Q4"], "").unwrap(), ["2000-01-01", "2000-10-01"]);
    assert_eq!(TimeScale::Week.parse("1970-W02").unwrap(), 4.0);
}

#[test]
fn dates_are_not_guessed_at() {
    let both = ["01/02/2024", "01/03/2024"];
    assert_refused(dates(&both, ""), &["line 2", "01/02/2024", "`dates: day-first`"]);
    assert_eq!(dates(&both, "dates=month-first").unwrap(), ["2024-01-02", "2024-01-03"]);
    assert_refused(dates(&["13/01/2024", "14/01/2024", "01/15/2024"], ""), &["line 4", "order"]);
    assert_refused(dates(&["2024-02-28", "2024-02-30"], ""), &["line 3", "2024-02-30"]);
    assert_refused(dates(&["24-01-15", "24-01-22"], ""), &["line 2", "year first"]);
    assert_eq!(dates(&["15/01/24", "22/01/24"], "").unwrap(), ["2024-01-15", "2024-01-22"]);
    assert_refused(dates(&["2024-02-28", ""], ""), &["line 3", "no time"]);
    assert_refused(dates(&["202352", "202401"], ""), &["line 3", "2024-W05"]);
}

#[test]
fn names_keep_apart_what_differs() {
    let table = read(b"t,n\nS\xe3o,1\nS\xe9o,2\nNA,3\n\" S\xe3o\",4\n5\" disk,5\n#1,6\n");
    let names = table.column("t").unwrap().names().unwrap();
    assert_eq!(names.labels, ["S\\xE3o", "S\\xE9o", "NA", "5\" disk", "#1"]);
    assert_eq!(names.codes, [0, 1, 2, 0, 3, 4]);
    assert!(table.column("t").unwrap().symbols().codes[2].is_nan());
    assert_eq!(read("t,n\né,1\ne\u{301},2\n").column("t").unwrap().names().unwrap().labels, ["é"]);
    assert_refused(read("t,n\na,1\n,2\n").column("t").unwrap().names(), &["line 3", "name"]);
}

#[test]
fn where_keeps_rows_and_their_lines() {
    let text = "g,k,x\na,1.0,1\nb,1,2\nc,2,3\nb,2,oops\n";
    let x = |arguments| read_with(text, arguments)?.column("x")?.numbers();
    assert_eq!(x("where:k=1").unwrap(), [1.0, 2.0]);
    assert_eq!(x("where:G=a where:g=c").unwrap(), [1.0, 3.0]);
    assert_refused(x("where:g=b where:k=2"), &["line 5", "oops"]);
    assert_refused(x("where:g=z"), &["`z`", "a, b, c"]);
}

#[test]
fn an_empty_row_inside_a_series_needs_a_meaning() {
    let steps = |text, arguments| read_with(text, arguments)?.missed_steps(|_| true);
    assert_refused(steps("x\n1\n\n2\n", ""), &["line 3", "`empty_rows: skip`"]);
    assert_refused(steps("x,y\n1,2\n,\n3,4\n", ""), &["line 3", "`empty_rows: missing`"]);
    assert_eq!(steps("x\n\n1\n\n\n2\n\n", "empty-rows=missing").unwrap(), [1, 1]);
    for (text, arguments) in [("x\n1\n\n2\n", "empty-rows=skip"), ("x,y\n1,2\n\n3,4\n,\n", "")] {
        assert!(steps(text, arguments).unwrap().is_empty());
    }
    assert!(read("x\n1\n\n2\n").missed_steps(|_| false).unwrap().is_empty());
    assert!(numbers("x\n1\n\"\"\n2\n", "x").unwrap()[1].is_nan());
}

#[test]
fn counters_are_told_from_measurements() {
    let counts_rows = |cells: &str| {
        read(format!("x\n{}", cells.replace(' ', "\n"))).column("x").unwrap().counts_rows()
    };
    for cells in [
        "1 2 3",
        "1 2 3 1 2 1 2 3 4",
        "1990 1991 1992 1995 1996 1997 1998 1999 2000",
        "2003 2002 2001 2000",
        "4 9 1 7 2 10 5 3 8 6",
    ] {
        assert!(counts_rows(cells), "{cells}");
    }
    for cells in ["13 14 8 10 16 26", "0 1 0 1 0 1 0", "0 0 1 2 1 2 3 3 4 5", "1.5 2.5 0.5"] {
        assert!(!counts_rows(cells), "{cells}");
    }
}

#[test]
fn a_quoted_line_break_may_straddle_the_runs_of_two_threads() {
    let row = format!("\"{}\",7\n", "1,2\n".repeat(5000).trim());
    let table = read(format!("t,n\n{}", row.repeat(60)));
    assert_eq!(table.column("n").unwrap().numbers().unwrap(), [7.0; 60]);
    assert_eq!(table.line(59), 2 + 59 * 5000);
}

#[test]
fn empty_lines_leave_no_holes_in_a_long_table() {
    let rows: String =
        (0..100_000).map(|row| format!("{row},0.25\n{}", "\n".repeat(row % 2))).collect();
    let values = numbers(&format!("a,b\n{rows}"), "a").unwrap();
    assert!(values.into_iter().eq((0..100_000).map(f64::from)));
}

#[test]
fn columns_in_memory_are_typed_as_a_file_is() {
    use evo_table::Cells;
    let columns = [
        ("day", Cells::text(["2024-01-31", "2024-02-01", "2024-02-02"])),
        ("size", Cells::Numbers(vec![0.1 + 0.2, f64::NAN, 1e300])),
        ("name", Cells::text(["a,b", "", "=1"])),
    ];
    let columns = columns.map(|(name, cells)| (name.into(), cells)).into();
    let table =
        Table::from_columns("frame", columns, &TableOptions::default(), &Monitor::default())
            .unwrap();
    assert_eq!(
        Vec::from_iter(table.columns().map(|column| column.kind())),
        [Kind::Dates, Kind::Numbers, Kind::Text]
    );
    let sizes = table.column("size").unwrap().numbers().unwrap();
    assert!(sizes[0] == 0.1 + 0.2 && sizes[1].is_nan() && sizes[2] == 1e300);
    assert_eq!(table.column("size").unwrap().symbols().labels, ["0.30000000000000004", "1e300"]);
    assert_eq!(table.column("name").unwrap().symbols().labels, ["a,b", "=1"]);
}

#[test]
fn more_spellings_of_missing_values_and_of_numbers() {
    let is_gap = |values: Vec<f64>| Vec::from_iter(values.iter().map(|value| value.is_nan()));
    assert_eq!(is_gap(numbers("x\n.\n1.5\n?\n2.5\n", "x").unwrap()), [true, false, true, false]);
    let coded = read_with("x,y\nND,1\n-999.0,2\n1.5,3\n", "missing=-999 missing=ND").unwrap();
    assert_eq!(is_gap(coded.column("x").unwrap().numbers().unwrap()), [true, true, false]);
    assert_eq!(numbers("x;y\n50,3 %;1\n7%;2\n0;3\n", "x").unwrap(), [50.3, 7.0, 0.0]);
    assert_refused(numbers("x\n50.3%\n0.4\n7.5%\n", "x"), &["line 3", "percent sign"]);
    let censored = "x,y\n<0.1,1\n<0.1,2\n<0.2,3\n0.7,4\n";
    assert_eq!(read(censored).column("x").unwrap().kind(), Kind::Numbers);
    assert_refused(numbers(censored, "x"), &["line 2", "is a bound"]);
    assert_eq!(
        read("x\n1\n1.0\n2.00\n1.10\n").column("x").unwrap().symbols().labels,
        ["1", "2", "1.10"]
    );
}

#[test]
fn the_dialects_of_r_and_pandas() {
    let notes = |text: &str| read(text).column("note").unwrap().names().unwrap().labels;
    assert_eq!(
        notes("\"y\" \"note\"\n\"1\" 2 \"a 5\\\" pot\"\n\"2\" 3 \"\\\"ok\\\"\"\n"),
        ["a 5\" pot", "\"ok\""]
    );
    assert_eq!(notes("y,note\n2,\"C:\\data\\\"\n3,ok\n"), ["C:\\data\\", "ok"]);
    for text in [
        "y\nfoo 1.5\nbar 2.5\n",
        "y z\n17 1.5 a\n4 2.5 b\n",
        "y\tz\n2024-01-02\t1.5\t1\n2024-01-01\t2.5\t1\n",
        "y,z\nMazda RX4,1.5,1\nValiant,2.5,1\n",
    ] {
        assert_eq!(numbers(text, "y").unwrap(), [1.5, 2.5], "{text}");
    }
    for (header, names) in [
        ("Price,Close,Open\nTicker,AB,AB\nDate,,", ["Date", "Close", "Open"]),
        ("Price,Close,Close\nTicker,AB,CD\nDate,,", ["Date", "AB", "CD"]),
        (",x,x\n,mean,std", ["row", "mean", "std"]),
        (",x,y\n,mean,std\nday,,", ["day", "x_mean", "y_std"]),
    ] {
        let table = read(format!("{header}\n2024-01-01,1.5,2\n2024-01-02,2.5,3\n"));
        assert_eq!((table.header(), table.rows()), (&names.map(String::from)[..], 2), "{header}");
    }
}
