use super::plots::{lettering, parse};
use crate::support::Evo;

#[test]
fn the_demo_fits_two_screens_and_both_readings_agree() {
    let evo = Evo::new();
    let text = evo.text("demo");
    assert!(text.lines().count() <= 48, "{text}");
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    let readings = evo.json("demo");
    assert!(readings.as_array().unwrap().len() >= 6);
    for reading in readings.as_array().unwrap() {
        assert!(reading["difference"].as_f64().unwrap() < 1e-6, "{reading}");
        for side in ["evolution", "inference"] {
            assert!(text.contains(reading[side].as_str().unwrap()), "{reading}");
        }
    }
}

#[test]
fn a_topic_is_walked_through_with_equation_numbers() {
    let evo = Evo::new();
    for topic in ["selection", "hmm", "adaptation", "ecology"] {
        let text = evo.text(&format!("demo {topic}"));
        assert!(text.contains(" eq") && text.contains("The two readings"), "{text}");
    }
    evo.refuses("demo selction", &["selction", "selection"]);
}

#[test]
fn the_report_has_six_figures_and_five_dictionaries() {
    let evo = Evo::new();
    evo.text("demo --report");
    let page = evo.read("report.html");
    assert!((1..=6).all(|number| page.contains(&format!("<h2>Figure {number}. "))));
    assert_eq!(page.matches(">Inference</text>").count(), 2 * 5);
    assert!(page.contains("<code>evo demo --report</code>"));
}

#[test]
fn the_shades_of_figure_2_are_the_posterior() {
    let evo = Evo::new();
    evo.example("figure-2.toml");
    let run = evo.json("simulate figure-2.toml --plot plot.svg");
    let text = evo.read("plot.svg");
    let svg = parse(&text);
    assert!(lettering(&svg).contains(&"generation 10"));
    let fills = svg.descendants().filter(|node| node.attribute("fill") == Some("#009e73"));
    let shades: Vec<f64> =
        fills.filter_map(|node| node.parent()?.attribute("fill-opacity")?.parse().ok()).collect();
    assert_eq!(shades.len(), 6);
    for (panel, shade) in shades.iter().enumerate() {
        let posterior = run["frequencies"][2 * panel][2].as_f64().unwrap();
        assert!((shade - 0.6 * posterior).abs() <= 0.005, "{shades:?}");
    }
}

#[test]
fn a_saved_scenario_of_two_timescales_opens() {
    let evo = Evo::new();
    let changes = evo.saved("timescales-1.toml").json("simulate timescales-1.toml");
    let (selected, adapted) = (&changes[2], &changes[3]);
    assert_eq!(selected["centre"][0], selected["centre"][1]);
    assert!(selected["abundance"][1].as_f64() > selected["abundance"][0].as_f64());
    assert!(adapted["centre"][1][0].as_f64() > adapted["centre"][0][0].as_f64());
    evo.write("bad.toml", "kind = \"timescales\"\nadaptation = {}\n[selection]\ngenerations = 1\nfitness.constant = [1, 2]");
    evo.refuses("simulate bad.toml", &["selection.fitness", "Gaussian"]);
}
