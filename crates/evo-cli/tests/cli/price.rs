//! The command: price.

use crate::support::{Evo, close};

#[test]
fn selection_and_transmission_add_up() {
    let evo = Evo::new();
    evo.write("p.csv", "w,z,child\n1,0,0.1\n3,1,0.8\n");
    let result = &evo.json("price p.csv --fitness w --traits z --offspring child")["traits"][0];
    for (key, expected) in [("selection", 0.25), ("transmission", -0.125), ("change", 0.125)] {
        close(&result[key], expected, 1e-12);
    }
    assert!(result["gradient_standard_error"].is_null());
}

#[test]
fn levels_split_selection_and_incomplete_rows_are_counted() {
    let evo = Evo::new();
    evo.write("p.csv", "group,z,n,w\nA,1,3,4\nA,0,1,5\n,1,9,9\nNA,1,1,1\nNA,NA,1,1\nNA,0,3,2\n");
    let result = evo.json("price p.csv --fitness w --traits z --weights n --levels group");
    let levels = &result["traits"][0]["levels"];
    close(&levels[0]["selection"], 5.0 / 48.0, 1e-12);
    close(&levels[1]["selection"], -1.0 / 16.0, 1e-12);
    assert_eq!([&levels[0]["name"], &levels[1]["name"]], ["group", "within"]);
    assert_eq!(
        [&result["rows"], &result["incomplete_rows"], &result["sample_size"]].map(|n| n.as_f64()),
        [4.0, 2.0, 8.0].map(Some)
    );
}

#[test]
fn a_missing_fate_is_not_death() {
    let evo = Evo::new();
    evo.write("p.csv", "fate,code,z\nalive,1.0,1\ndead,2,0\nNA,NA,5\nalive,1,2\n");
    for fitness in ["fate=alive", "code=1"] {
        let result = evo.json(&format!("price p.csv --fitness {fitness} --traits z"));
        close(&result["mean_fitness"], 2.0 / 3.0, 1e-15);
    }
}

#[test]
fn the_example_shows_the_selection_that_was_simulated() {
    let evo = Evo::new();
    let command = "price simulated-finches.csv --fitness fate=survived --traits beak,wing,mass --standardize \
                   --quadratic --bootstrap 200 --plot g.svg";
    let result = evo.example("simulated-finches.csv").json(command);
    let ends = |term: &serde_json::Value| {
        [0, 1].map(|end| term["gradient_interval"][end].as_f64().unwrap() > 0.0)
    };
    assert_eq!(ends(&result["traits"][0]), [true, true]);
    assert_eq!(ends(&result["traits"][1]), [false, true]);
    assert_eq!(ends(&result["quadratic"][5]), [false, false]);
    assert!(evo.text(command).contains("mass²"));
    assert_eq!(evo.text(&format!("{command} --format csv")).lines().count(), 10);
}

#[test]
fn errors_name_their_cause() {
    let evo = Evo::new();
    evo.write("p.csv", "w,bad,none,fate,a,b,sum\n1,1,0,up,1,5,6\n2,-1,0,down,2,3,5\n0,1,0,up,4,4,8\n1,1,0,up,0,1,1\n");
    evo.refuses(
        "price p.csv --fitness w --traits a,b,sum",
        &["`sum` is collinear with `a` and `b`"],
    );
    evo.refuses("price p.csv --fitness bad --traits a", &["line 3", "`bad`", "negative fitness"]);
    evo.refuses("price p.csv --fitness none --traits a", &["mean fitness is 0"]);
    evo.refuses("price p.csv --fitness w --traits none", &["`none` is the same"]);
    evo.refuses("price p.csv --fitness fate --traits a", &["fate=VALUE"]);
    evo.refuses("price p.csv --fitness fate=dwon --traits a", &["`down`"]);
    evo.refuses("price p.csv --fitness w --traits a,b --offspring sum", &["--offspring"]);
}

#[test]
fn a_slip_in_the_fit_value_does_not_count_as_death() {
    let evo = Evo::new();
    evo.write("p.csv", "fate,genotype,z\nalive,AA,1\ndead,Aa,2\nAlive,aa,4\n");
    evo.refuses("price p.csv --fitness fate=alive --traits z", &["line 4", "`Alive`", "`alive`"]);
    close(
        &evo.json("price p.csv --fitness genotype=AA --traits z")["mean_fitness"],
        1.0 / 3.0,
        1e-12,
    );
}

#[test]
fn what_is_held_constant_is_said_and_each_year_has_its_gradient() {
    let evo = Evo::new();
    evo.write("p.csv", "year,mass,w\n10,30,1\n10,31,2\n10,32,3\n9,10,5\n9,11,6\n9,12,7\n");
    for option in ["--levels year", "--covariates year", "--covariates factor(year)", "--by year"] {
        let command = format!("price p.csv --fitness w --traits mass {option} --report r.html");
        close(&evo.json(&command)["traits"][0]["gradient"], 0.25, 1e-12);
        assert!(
            evo.text(&command).contains("Held constant: ")
                && evo.read("r.html").contains("a log link")
        );
    }
    let first = &evo.json("price p.csv --fitness w --traits mass --by year")["by"]["groups"][0];
    assert_eq!(first["name"], "9");
    close(&first["gradients"][0]["gradient"], 1.0 / 6.0, 1e-12);
    evo.refuses(
        "price p.csv --fitness w --traits mass --covariates mass",
        &["`mass` is fitness or a trait"],
    );
    evo.refuses(
        "price p.csv --fitness w --traits mass --cluster year --errors least-squares",
        &["--cluster"],
    );
}
