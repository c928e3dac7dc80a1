use std::fmt::Write;

use roxmltree::Document;

use crate::support::Evo;

const ONE_STATE: &str = r#"{"format": 1, "kind": "hmm", "initial": [1], "transitions": [[1]], "emissions":
    [{"family": "gaussian", "columns": ["x"], "covariance": "diag", "means": [[0]], "covariances": [[1]]}]}"#;

pub fn parse(svg: &str) -> Document<'_> {
    let document = Document::parse(svg).unwrap();
    for attribute in document.descendants().flat_map(|node| node.attributes()) {
        let is_broken = ["NaN", "inf"].iter().any(|word| attribute.value().contains(word));
        assert!(attribute.name() == "aria-label" || !is_broken, "{attribute:?}");
    }
    document
}

pub fn lettering<'a>(svg: &'a Document) -> Vec<&'a str> {
    svg.descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text())
        .collect()
}

/// Saves every example, as a scenario may read another, and gives the scenarios' names.
pub fn scenarios(evo: &Evo) -> Vec<String> {
    let mut scenarios = Vec::new();
    for line in evo.text("example").lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [name, "data", ..] => {
                evo.write(&format!("{name}.csv"), evo.text(&format!("example {name}")));
            }
            [name, "scenario", ..] => scenarios.push(format!("{name}.toml")),
            _ => {}
        }
    }
    scenarios.iter().fold(evo, |evo, file| evo.example(file));
    scenarios
}

pub fn hostile_scenario() -> String {
    let (wide, foreign) = ("W".repeat(300), "変異株".repeat(40));
    format!(
        r#"kind = "population"
        types = ["</text></svg><script>alert(1)</script>", "a&b \"c\" $x_1$ \u001b[31m\uffff", "{wide}", "{foreign}"]
        generations = 20
        fitness.constant = [1, 1.1, 1.2, 1.3]"#
    )
}

/// The plot of a series under a model with one state.
fn plot_of(series: &str) -> String {
    let evo = Evo::new();
    evo.write("model.json", ONE_STATE).write("series.csv", series);
    evo.text("infer model.json series.csv --plot plot.svg");
    evo.read("plot.svg")
}

#[test]
fn every_scenario_has_a_sound_picture() {
    let evo = Evo::new();
    let files = scenarios(&evo);
    assert!((1..=6).all(|number| files.contains(&format!("figure-{number}.toml"))));
    for file in files {
        evo.text(&format!("simulate {file} --plot plot.svg"));
        assert!(lettering(&parse(&evo.read("plot.svg"))).len() > 3, "{file}");
    }
}

#[test]
fn names_stay_text_and_are_shortened() {
    let evo = Evo::new();
    evo.write("s.toml", hostile_scenario())
        .text("simulate s.toml --plot plot.svg --report page.html");
    let text = evo.read("plot.svg");
    let svg = parse(&text);
    let labels = lettering(&svg);
    for start in ["</text></svg>", "a&b \"c\" $x_1$", "WWW", "変異株"] {
        let label = labels.iter().find(|label| label.starts_with(start));
        assert!(label.is_some_and(|label| label.chars().count() < 50), "{labels:?}");
    }
    let page = evo.read("page.html");
    assert!(!page.contains("<script") && !page.contains('\u{1b}'));
}

#[test]
fn ten_thousand_types_make_a_small_report_that_names_the_winner() {
    let evo = Evo::new();
    let fitness: Vec<f64> =
        (0..10_000).map(|index| if index == 7777 { 3.0 } else { 1.0 }).collect();
    evo.write(
        "s.toml",
        format!("kind = \"population\"\ngenerations = 20\nfitness.constant = {fitness:?}"),
    );
    evo.text("simulate s.toml --plot plot.svg --report page.html");
    assert!(evo.read("page.html").len() < 500_000);
    assert!(lettering(&parse(&evo.read("plot.svg"))).contains(&"7777"));
}

#[test]
fn thinning_keeps_a_lone_extreme() {
    let mut series = String::from("x\n");
    for row in 0..60_000 {
        let value = if row == 31_337 { 50.0 } else { f64::from(row).sin() };
        writeln!(series, "{value:.3}").unwrap();
    }
    let text = plot_of(&series);
    assert!(text.len() < 200_000, "{}", text.len());
    let svg = parse(&text);
    let dots = svg.descendants().filter(|node| node.attribute("stroke") == Some("#0072b2"));
    let places =
        dots.filter_map(|node| node.attribute("d")).flat_map(|path| path.split(['M', 'L']));
    let heights = places.filter_map(|place| place.trim_end_matches("h0").split_once(' '));
    let near_the_top = heights.filter(|(_, y)| y.parse::<f64>().is_ok_and(|y| y < 20.0));
    assert_eq!(near_the_top.count(), 1);
}

#[test]
fn dates_read_as_dates() {
    let daily: String = (1..=28).map(|day| format!("2024-02-{day:02},{}\n", day % 3)).collect();
    let monthly: String =
        (1..=12).map(|month| format!("2023-{month:02}-01,{}\n", month % 3)).collect();
    for (rows, label) in [(daily, "12 Feb 2024"), (monthly, "Jul 2023")] {
        let text = plot_of(&format!("date,x\n{rows}"));
        assert!(lettering(&parse(&text)).contains(&label), "{:?}", lettering(&parse(&text)));
    }
}

#[test]
fn ticks_differ_at_any_scale() {
    for (values, label) in [
        ("1e-12\n2e-12\n3e-12", "2.0e-12"),
        ("1000000001\n1000000003\n1000000005", "1,000,000,002"),
        ("-0.1\n-0.3\nNA\n-0.5", "−0.2"),
        ("7\n7", "7.0"),
    ] {
        let text = plot_of(&format!("x\n{values}\n"));
        assert!(lettering(&parse(&text)).contains(&label), "{:?}", lettering(&parse(&text)));
    }
}

#[test]
fn the_types_beyond_ten_share_one_grey_band() {
    let evo = Evo::new();
    let scenario = "kind = 'population'\ngenerations = 5\nmutation = { mechanism = 'sites', sites = 4, rate = 0.2 }
        fitness.landscape = { shape = 'single-peak', master = 2 }";
    for analysis in ["", "analysis.ancestry = {}", "analysis.nested = {}"] {
        evo.write("s.toml", format!("{scenario}\n{analysis}")).text("simulate s.toml --plot s.svg");
        let text = evo.read("s.svg");
        let svg = parse(&text);
        assert!(lettering(&svg).contains(&"all others"), "{analysis}");
        let stack =
            svg.descendants().rfind(|node| node.attribute("fill-opacity") == Some("0.88")).unwrap();
        let bands: Vec<_> = stack.children().filter_map(|band| band.attribute("fill")).collect();
        assert_eq!((bands.len(), bands.last()), (11, Some(&"#c5cad1")), "{analysis}");
    }
}
