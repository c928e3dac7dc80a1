//! Users' files read right, and nothing is lost.

use std::io::{Read, Write};
use std::process::Stdio;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::{Evo, close};

const MODEL: &str = r#"{"format": 1, "kind": "mixture", "weights": [1], "emissions": [
  {"family": "gaussian", "columns": ["x"], "covariance": "diag", "means": [[0]], "covariances": [[1]]}]}"#;
const TABLE: &str = "name,x\na,0.5\nb,-1.5\n";
const SCENARIO: &str = "kind = \"population\"\ngenerations = 1\n[fitness]\nconstant = [1, 3]\n";

fn with_files() -> Evo {
    let evo = Evo::new();
    evo.write("m.json", MODEL).write("t.csv", TABLE).write("s.toml", SCENARIO);
    evo
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[test]
fn encodings_and_compression_change_nothing() {
    let evo = with_files();
    let (top, bottom) = TABLE.as_bytes().split_at(9);
    let expected = -1.25 - std::f64::consts::TAU.ln();
    for bytes in [
        windows(TABLE).into_bytes(),
        utf16(&TABLE.replace(',', "\t")),
        gzip(&utf16(TABLE)),
        [gzip(top), gzip(bottom)].concat(),
        b"name,x\nS\xe3o,0.5\nb,-1.5\n".to_vec(),
    ] {
        close(
            &evo.write("t.csv", bytes).json("score m.json t.csv")["log_likelihood"],
            expected,
            1e-12,
        );
    }
}

#[test]
fn standard_input_reads_as_a_file() {
    let evo = with_files();
    let input = std::fs::File::open(evo.path("t.csv")).unwrap();
    let piped = evo.command("infer m.json - --format csv").stdin(input).output().unwrap();
    assert_eq!(piped.stdout, evo.text("infer m.json t.csv --format csv").as_bytes());
}

#[test]
fn files_that_are_not_whole_text_are_refused() {
    let (evo, whole) = (with_files(), gzip(TABLE.as_bytes()));
    evo.write("t.gz", &whole[..whole.len() - 3])
        .refuses("score m.json t.gz", &["t.gz", "truncated"]);
    evo.write("t.xlsx", b"PK\x03\x04\x14\0").refuses("score m.json t.xlsx", &["t.xlsx", "CSV"]);
    evo.refuses("score m.json absent.csv", &["absent.csv"]);
    evo.refuses("score t.csv m.json", &["t.csv is not a model"]);
}

#[test]
fn sizes_past_a_limit_are_refused() {
    let evo = with_files();
    std::fs::File::create(evo.path("huge.csv")).unwrap().set_len(1_000_000_001).unwrap();
    evo.refuses("score m.json huge.csv", &["limit of 1000 MB"]);
    evo.write("s.gz", gzip(&[b' '; 100_000]).repeat(161))
        .refuses("simulate s.gz", &["limit of 16 MB"]);
    let nested = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    evo.write("m.json", MODEL.replace("[[0]]", &nested)).refuses("score m.json t.csv", &["m.json"]);
    evo.write("s.toml", SCENARIO.replace("[1, 3]", &nested))
        .refuses("simulate s.toml", &["s.toml"]);
}

#[test]
fn models_and_scenarios_may_come_from_windows() {
    let evo = with_files();
    let expected = [evo.text("score m.json t.csv"), evo.text("simulate s.toml")];
    evo.write("m.json", windows(MODEL)).write("s.toml", utf16(&SCENARIO.replace('\n', "\r\n")));
    assert_eq!([evo.text("score m.json t.csv"), evo.text("simulate s.toml")], expected);
}

#[test]
fn an_error_in_a_document_gives_the_line_and_the_key() {
    let evo = with_files();
    let scenario = |from, to, words: &[&str]| {
        evo.write("s.toml", SCENARIO.replace(from, to)).refuses("simulate s.toml", words);
    };
    scenario("3]", "\"3\"]", &["s.toml, line 4", "fitness.constant[1]", "expected a number"]);
    scenario("generations", "generatoins", &["`generatoins`", "did you mean `generations`"]);
    scenario("population", "popullation", &["did you mean `population`"]);
    scenario("= 1\n", "= \n", &["s.toml, line 2"]);
    scenario("kind", "format = 2\nkind", &["later version"]);
    let model = |from, to, words: &[&str]| {
        evo.write("m.json", MODEL.replace(from, to)).refuses("score m.json t.csv", words);
    };
    model("[[0]]", "[[true]]", &["m.json, line 2", "emissions[0]"]);
    model(
        "\"format\": 1, \"kind\": \"mixture\"",
        "\"format\": 2, \"kind\": {}",
        &["format 2", "later"],
    );
    model("[1],", "[1], \"weights\": [1],", &["`weights` is given twice"]);
}

#[test]
fn a_failed_run_leaves_the_old_file_and_no_other() {
    let evo = with_files();
    evo.write("old.json", "precious").write("t.csv", "x\n");
    evo.refuses("fit mixture t.csv -o old.json --plot p.svg", &["t.csv"]);
    assert_eq!(evo.read("old.json"), "precious");
    assert_eq!(std::fs::read_dir(evo.path("")).unwrap().count(), 4);
}

#[test]
fn an_input_is_not_written_over_unless_it_is_the_starting_model() {
    let evo = with_files();
    for arguments in [
        "infer m.json t.csv -o ./t.csv",
        "sample m.json --rows 1 -o m.json",
        "simulate s.toml -o s.toml",
    ] {
        evo.refuses(arguments, &["both an input and an output"]);
    }
    evo.refuses("simulate s.toml -o a.svg --plot ./a.svg", &["two outputs"]);
    assert_eq!([evo.read("t.csv"), evo.read("m.json")], [TABLE, MODEL]);
    evo.text("fit mixture t.csv --init m.json -o m.json");
    assert!(evo.read("m.json").contains("log_likelihood"));
}

#[test]
fn an_unwritable_path_fails_before_the_input_is_read() {
    let evo = Evo::new();
    evo.refuses("fit hmm absent.csv -o nowhere/m.json", &["cannot write nowhere/m.json"]);
    evo.refuses("fit hmm absent.csv -o .", &["folder"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let evo = with_files();
    let done = evo.command("simulate s.toml --plot p.svg").stdout(full).output().unwrap();
    assert_eq!((done.status.code(), evo.path("p.svg").exists()), (Some(1), false));
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let evo = with_files();
    let mode = |name| evo.path(name).metadata().unwrap().permissions().mode();
    evo.write("real.csv", "old");
    std::fs::set_permissions(evo.path("real.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.csv", evo.path("link.csv")).unwrap();
    evo.text("simulate s.toml -o link.csv --plot new.svg");
    assert_eq!(evo.read("real.csv"), evo.text("simulate s.toml --format csv"));
    assert_eq!([mode("real.csv") & 0o777, mode("new.svg")], [0o640, mode("t.csv")]);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let evo = with_files();
    for format in ["csv", "json"] {
        let mut command = evo.command(&format!("sample m.json --rows 100000 --format {format}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let done = child.wait_with_output().unwrap();
        assert_eq!((done.status.code(), done.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn names_stay_text_and_numbers_stay_numbers() {
    let evo = with_files();
    evo.write("t.csv", "name;x\n=1+1;-0,5\n\u{1b}[31m<b>;1,5\n");
    let csv = evo.text("infer m.json t.csv --format csv");
    assert!(csv.contains("\n'=1+1,-0.5,") && csv.contains("\n\\u{1b}[31m<b>,1.5,"), "{csv}");
    let symbols = |file: &str| {
        let fit = format!("fit mixture {file} --columns name --components 1 --report r.html");
        assert!(!evo.text(&fit).contains('\u{1b}') && !evo.read("r.html").contains("[31m<b>"));
        evo.json(&fit)["emissions"][0]["symbols"].clone()
    };
    evo.write("again.csv", csv);
    assert_eq!(symbols("again.csv"), symbols("t.csv"));
}

#[test]
fn wrong_usage_has_status_two_and_bad_input_one() {
    let evo = with_files();
    let runs = [
        "score m.json",
        "score m.json t.csv --sequence name",
        "simulate s.toml --plot p.png",
        "score m.json s.toml",
    ];
    assert_eq!(runs.map(|arguments| evo.run(arguments).status.code()), [2, 2, 2, 1].map(Some));
}

#[test]
fn the_command_describes_itself() {
    let evo = Evo::new();
    assert_eq!(evo.text("--version"), format!("evo {}\n", env!("CARGO_PKG_VERSION")));
    assert!(evo.text("completions zsh").contains("--horizon"));
    assert!(evo.text("example").contains("nile"));
    evo.refuses("example nil", &["did you mean `nile`"]);
}

#[test]
fn a_link_to_an_open_stream_is_written_in_place() {
    let evo = with_files();
    std::os::unix::fs::symlink("/dev/fd/1", evo.path("out")).unwrap();
    evo.example("nile.csv").write("log", "earlier\n").text("fit hmm nile.csv -k 1 -o one.json");
    let log = std::fs::File::options().append(true).open(evo.path("log")).unwrap();
    assert!(evo.command("score one.json nile.csv -o out").stdout(log).status().unwrap().success());
    assert!(evo.read("log").starts_with("earlier\nsequence,log_likelihood\n"));

    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    let fit = evo.command("fit hmm nile.csv -k 1 -o kept.json --plot out").stdout(closed).status();
    assert!(fit.unwrap().success() && evo.path("kept.json").exists());
}

#[test]
fn a_link_to_a_new_file_is_followed() {
    let evo = Evo::new();
    std::fs::create_dir(evo.path("store")).unwrap();
    std::os::unix::fs::symlink("store/m.json", evo.path("link.json")).unwrap();
    evo.example("nile.csv").text("fit hmm nile.csv -k 1 -o link.json");
    assert!(evo.path("link.json").is_symlink() && evo.read("store/m.json").contains("hmm"));
}

#[test]
fn a_signal_leaves_no_file_behind() {
    for signal in ["INT", "TERM"] {
        let evo = Evo::new();
        evo.write(
            "s.toml",
            "kind = 'population'\ngenerations = 1e9\nfitness.payoff = [[1, 3], [2, 1]]",
        );
        let mut run = evo.command("simulate s.toml -o o.csv").spawn().unwrap();
        let files = || std::fs::read_dir(evo.path("")).unwrap().flatten();
        while !files().any(|file| file.metadata().is_ok_and(|file| file.len() > 1000)) {
            assert!(run.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", run.id())])
            .status()
            .unwrap();
        assert!(!run.wait().unwrap().success());
        assert_eq!(files().count(), 1);
    }
}

#[test]
fn a_stationary_fit_stays_stationary_as_a_start() {
    let evo = Evo::new();
    let first =
        evo.example("nile.csv").json("fit hmm nile.csv -k 2 --initial stationary -o m.json");
    let again = |options: &str| {
        evo.json(&format!("fit hmm nile.csv --init m.json {options}"))["fit"]["parameters"].as_u64()
    };
    assert_eq!(
        (first["fit"]["parameters"].as_u64(), again(""), again("--initial free")),
        (Some(6), Some(6), Some(7))
    );
}
