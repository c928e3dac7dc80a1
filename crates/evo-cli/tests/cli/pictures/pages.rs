//! Reports in a real browser: `cargo test -p evo-cli --test cli pictures::pages -- --ignored`.

use super::browser::{Browser, Faults};
use super::plots::{hostile_scenario, scenarios};
use crate::support::Evo;

const PHONE: u32 = 360;
const DESKTOP: u32 = 1200;

#[test]
#[ignore = "needs chromium and the font Liberation Sans"]
fn reports_have_no_error_no_request_and_no_overflow() {
    let evo = Evo::new();
    evo.write("hostile.toml", hostile_scenario());
    let mut commands: Vec<String> = [
        "demo",
        "demo selection",
        "simulate hostile.toml",
        "fit hmm nile.csv -o nile.json",
        "infer nile.json nile.csv",
        "forecast nile.json nile.csv --horizon 10",
        "fit selection simulated-variants.csv",
        "price simulated-finches.csv --fitness chicks --traits beak,wing --quadratic",
        "fit mixture penguins.csv --components 2..3",
    ]
    .map(String::from)
    .into();
    commands.extend(scenarios(&evo).iter().map(|file| format!("simulate {file}")));
    let mut browser = Browser::start();
    for command in commands {
        evo.text(&format!("{command} --report page.html"));
        for width in [PHONE, DESKTOP] {
            let faults = browser.inspect(&evo.path("page.html"), width);
            assert_eq!(faults, Faults::default(), "evo {command}, at {width} px");
        }
    }
}

#[test]
#[ignore = "needs chromium"]
fn each_check_finds_its_fault() {
    let evo = Evo::new();
    evo.example("hawk-dove.toml")
        .text("simulate hawk-dove.toml --report page.html --plot plot.svg");
    let (page, mut browser) = (evo.read("page.html"), Browser::start());
    let mut spoilt = |part: &str, with: &str| {
        evo.write("spoilt.html", page.replace(part, with));
        let Faults { errors, requests, overflows } =
            browser.inspect(&evo.path("spoilt.html"), PHONE);
        [errors, requests, overflows].map(|faults| !faults.is_empty())
    };
    assert_eq!(spoilt("<main>", "<main>"), [false; 3]);
    assert_eq!(spoilt(" d=\"M", " d=\"MNaN"), [true, false, false]);
    assert_eq!(spoilt("<main>", "<main><img src=\"plot.svg\" width=\"9\">")[1..], [true, false]);
    assert_eq!(spoilt("<main>", "<main style=\"width: 400px\">"), [false, false, true]);
    let long_label = format!(">{}<", "generation ".repeat(9));
    assert_eq!(spoilt(">generation</text", &format!("{long_label}/text")), [false, false, true]);
}
