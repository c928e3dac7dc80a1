//! `evo fit selection`, and the other verbs on its models.

use serde_json::Value;

use crate::support::{Evo, close};

const LATE: &str = "time,late,a,b\n0,0,100,900\n1,0,150,850\n2,30,200,770\n";

fn named<'a>(model: &'a Value, name: &str) -> &'a Value {
    model["types"].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap()
}

fn notes(evo: &Evo, arguments: &str) -> String {
    String::from_utf8(evo.run(arguments).stderr).unwrap()
}

#[test]
fn every_layout_gives_the_same_rate() {
    let individuals = [("0,a\n", 10), ("0,b\n", 90), ("14,a\n", 20), ("14,b\n", 80)];
    let individuals =
        "time,variant\n".to_owned() + &individuals.map(|(row, count)| row.repeat(count)).concat();
    for (table, options) in [
        ("time,type,count\n0,a,60\n0,a,40\n0,b,900\n14,a,200\n14,b,800\n", ""),
        (
            "Date,Variant,Sequences\n2024-01-15,a,2\n2024-01-15,b,8\n2024-01-01,a,1\n2024-01-01,b,9\n",
            "",
        ),
        (
            "when,clade,n\n2024-W01,a,1\n2024-W01,b,9\n2024-W03,a,2\n2024-W03,b,8\n",
            "--type clade --count n",
        ),
        ("time,a,b\n0,100,900\n7,NA,NA\n14,200,800\n", ""),
        ("time,a,total\n0,100,1000\n14,200,1000\n", ""),
        ("time,a,b\n-1,5,5\n0,100,900\n14,200,800\n20,9,1\n", "--from 0 --to 14"),
        ("barcode,start,end\na,100,200\nb,900,800\n", "--times 0,14"),
        ("guide,0,14\na,100,200\nb,900,800\n", "--times 0,14"),
        ("oligo,0,14,14\na,100,200,20\nb,900,800,80\n", "--times 0,14,14"),
        (
            "seq,WT,Nham,in1_count,in2_count,out1_count,out2_count\na,,1,10,1,20,2\nb,TRUE,0,90,9,80,8\n",
            "--times 0,0,14,14 --neutral WT=TRUE",
        ),
        ("name,w,x,y,z\na,10,2,1,20\nb,90,8,9,80\n", "--times 0,14,0,14 --groups p,q,q,p"),
        ("time,a,b\n114,100,900\n100,200,800\n", "--ago"),
        ("time,n_sequenced,total_cases,a\n0,1000,9000,100\n14,1000,7000,200\n", ""),
        ("time,a,a %,b,b %\n0,100,10,900,90\n14,200,20,800,80\n", ""),
        ("time,a,b,c\n0,100,900,0\n7,,500,0\n14,200,800,0\n", ""),
        ("time,a\n0,0.1\n14,0.2\n28,0.36\n", ""),
        (
            "region,rep,time,a,b\nX,1,0,10,90\nX,2,0,5,5\nX,1,14,20,80\nX,2,14,9,4\n",
            "--reference b",
        ),
        (
            "date,clade,location,count\n2024-01-01,a,,1\n2024-01-01,b,,9\n2024-01-15,a,,2\n2024-01-15,b,,8\n2024-01,a,,50\n2024-01-15,?,,9\n",
            "",
        ),
        (&individuals, ""),
    ] {
        let model =
            Evo::new().write("c.csv", table).json(&format!("fit selection c.csv {options}"));
        close(&named(&model, "a")["rate"], 2.25f64.ln() / 14.0, 1e-9);
    }
}

#[test]
fn regions_are_not_summed_and_a_sum_is_pointed_out() {
    let evo = Evo::new();
    let rows =
        "X,0,a,100\nX,0,b,900\nX,7,a,10\nX,7,b,90\nY,0,a,50\nY,0,b,50\nY,7,a,500\nY,7,b,500\n";
    evo.write("c.csv", format!("site,time,type,count\n{rows}"));
    close(&named(&evo.json("fit selection c.csv --group site"), "a")["rate"], 0.0, 1e-9);
    assert!(notes(&evo, "fit selection c.csv").contains("`site`"));
}

#[test]
fn a_late_type_gets_a_bound_and_no_forecast_under_a_constant_fitness() {
    let evo = Evo::new();
    assert!(evo.write("c.csv", LATE).text("fit selection c.csv -o m.json").contains("above"));
    let model: Value = serde_json::from_str(&evo.read("m.json")).unwrap();
    let late = named(&model, "late");
    assert!(
        late["rate"].is_null()
            && late["interval"][0].as_f64() > Some(0.0)
            && late["interval"][1].is_null()
    );
    let forecast = evo.json("forecast m.json --horizon 2 --constant-fitness");
    evo.refuses("forecast m.json --horizon 3000000", &["--horizon"]);
    assert_eq!(forecast["band"], "if fitness stays constant");
    assert_eq!(forecast["groups"][0]["newcomers"][0], "late");
    close(&evo.json("score m.json c.csv")["log_likelihood"], &model["fit"]["log_likelihood"], 1e-8);
    assert!(
        evo.text("infer m.json c.csv --format csv")
            .starts_with("time,late,a,b,late_frequency,a_frequency")
    );
}

#[test]
fn bad_tables_are_refused_by_their_cause() {
    for (table, options, words) in [
        ("time,a,b\n0,1,9\n1,-2,8\n", "", &["-2", "line 3"][..]),
        ("time,type,count\n0,a,1\n0,b,9\n1,a,2x\n1,b,8\n", "", &["2x", "line 4"]),
        ("time,a,b\n0,1,9\n1,NA,8\n", "", &["--empty-counts zero", "line 3"]),
        ("time,a,b\n0,1,9\n1,inf,8\n", "", &["infinite"]),
        ("time,a,b\n0,1,9\n", "", &["single date"]),
        ("time,a,b\n0,0.1,0.9\n1,0.2,0.8\n", "", &["shares"]),
        ("time,a,total\n0,1,9\n1,20,8\n", "", &["total", "line 3"]),
        ("time,type,seen\n0,a,1\n0,b,9\n1,a,2\n1,b,8\n", "", &["--count seen"]),
        ("time,morph,count\n0,a,1\n0,b,9\n1,a,2\n1,b,8\n", "", &["--type morph"]),
        ("time,batch,a,b\n0,1,10,90\n0,2,30,60\n1,1,20,80\n1,2,45,50\n", "", &["--group batch"]),
        ("gene,guide,x,y\nA,a,1,2\nA,b,9,8\nB,c,5,5\n", "--times 0,1", &["--type guide"]),
        (
            "guide,gene,x,y\na,A,1,2\nb,B,9,8\n",
            "--times 0,1 --neutral gene=C",
            &["--neutral", "`C`"],
        ),
        (LATE, "--group-rates", &["two groups"]),
        ("name,x,y\na,1,2\nb,9,8\n", "--times 0,1,2", &["--times"]),
        (LATE, "--reference 99Z", &["99Z"]),
        (LATE, "--population-size 100", &["two types"]),
        (LATE, "--backtest 2", &["--backtest"]),
    ] {
        Evo::new().write("c.csv", table).refuses(&format!("fit selection c.csv {options}"), words);
    }
}

#[test]
fn the_example_is_a_sample_of_known_rates_and_gives_them_back() {
    let evo = Evo::new();
    evo.saved("selection-by-hand-1.json").example("simulated-variants.csv");
    let drawn = evo.text("sample selection-by-hand-1.json --rows 14000 --tally --format csv");
    assert!(evo.read("simulated-variants.csv").ends_with(&drawn));
    let model = evo.json("fit selection simulated-variants.csv --backtest 21 --report r.html");
    for (name, rate) in [("fading", -0.03), ("challenger", 0.035), ("newcomer", 0.08)] {
        let estimate = named(&model, name);
        close(&estimate["rate"], rate, 3.0 * estimate["standard_error"].as_f64().unwrap());
    }
    let [ours, unchanged] =
        ["forecast", "no_change"].map(|key| model["backtest"][key]["error"].as_f64());
    assert!(ours < unchanged && evo.read("r.html").contains("<svg"));
}

#[test]
fn saved_models_open_and_their_samples_fit() {
    for file in ["selection-1.json", "selection-growth-1.json", "selection-drift-1.json"] {
        let evo = Evo::new();
        let forecast = evo.saved(file).json(&format!("forecast {file} --horizon 3"));
        let [lower, middle, upper] =
            ["lower", "frequencies", "upper"].map(|key| forecast["groups"][0][key][2][0].as_f64());
        assert!(lower < middle && middle < upper);
        evo.text(&format!("sample {file} --rows 5000 -o drawn.csv"));
        assert_eq!(evo.json("fit selection drawn.csv")["fit"]["observations"], 5000.0);
        assert!(evo.json(&format!("score {file} drawn.csv"))["log_likelihood"].is_f64());
    }
}

#[test]
fn what_is_no_type_is_not_fitted_as_one() {
    let evo = Evo::new();
    let long = "time,type,count\n0,a,10\n0,b,90\n0,NAME,100\n1,a,20\n1,b,80\n1,NAME,100\n";
    let types = |table: &str| {
        evo.write("c.csv", table).json("fit selection c.csv")["types"].as_array().unwrap().len()
    };
    assert_eq!(["Total", "everyone"].map(|name| types(&long.replace("NAME", name))), [2, 2]);
    evo.write("c.csv", long.replace("NAME,100", "Total,120"))
        .refuses("fit selection c.csv", &["Total"]);
    let nested = "time,delta,omicron,ba1,ba2\n0,900,310,300,10\n1,500,745,700,45\n2,90,1130,930,200\n3,9,1400,800,600\n";
    assert_eq!(types(nested), 3);
    evo.write("c.csv", "date,week,a,b,Sum\n2024-01-01,1,10,90,100\n2024-01-08,2,20,80,100\n");
    assert_eq!(evo.json("fit selection c.csv")["types"].as_array().unwrap().len(), 2);
    evo.write("c.csv", "id,first,last\n101,10,20\n102,90,80\n");
    evo.refuses("fit selection c.csv --times 0,1,2", &["2 columns"]);
    evo.write("c.csv", "time,type,sick\n0,a,4\n0,a,6\n0,b,90\n1,a,20\n1,b,80\n");
    evo.refuses("fit selection c.csv", &["--count sick"]);
    evo.refuses("fit selection c.csv --count sick -o model.json.gz", &[".gz"]);
}

#[test]
fn a_screen_has_sets_and_its_own_pictures() {
    let guide = |index: usize| {
        let (start, kept) = (400 + index * 37 % 200, if index < 8 { 10 } else { 1 });
        let ends = [3, 5, 7].map(|step| ((start + index * step * 13 % 90 - 45) / kept).to_string());
        format!("g{index}\tG{}\t{start}\t{}\n", index / 4, ends.join("\t"))
    };
    let evo = Evo::new();
    evo.write(
        "c.tsv",
        "sgRNA\tGene\tT0\tA\tB\tC\n".to_owned() + &(0..200).map(guide).collect::<String>(),
    );
    let model = evo.json("fit selection c.tsv --times 0,18,18,18 --set Gene --report r.html");
    let sets = model["sets"].as_array().unwrap().iter();
    let found: Vec<&Value> =
        sets.filter(|set| set["q_value"].as_f64() < Some(0.01)).map(|set| &set["name"]).collect();
    assert_eq!(found, ["G0", "G1"]);
    assert_eq!(model["zero"], "median");
    assert!(
        ["Volcano plot", "Agreement of replicates"]
            .iter()
            .all(|title| evo.read("r.html").contains(title))
    );
}

#[test]
fn a_forecast_with_drift_follows_the_seed() {
    let evo = Evo::new();
    evo.saved("selection-drift-1.json");
    let [first, again, other] = [1, 1, 2].map(|seed| {
        evo.json(&format!("forecast selection-drift-1.json --horizon 9 --seed {seed}"))
    });
    assert!(first == again && first != other);
}

#[test]
fn a_library_is_measured_against_its_wild_type() {
    let mutants: String =
        (1..30).map(|index| format!("m{index},,1000,{}\n", 100 + index)).collect();
    for (first, name) in [("WT,", "WT"), ("m0,TRUE", "m0")] {
        let evo = Evo::new();
        evo.write("c.csv", format!("variant,WT,before,after\n{first},1000,1000\n{mutants}"));
        let model = evo.json("fit selection c.csv --times 0,1");
        close(&named(&model, name)["rate"], 0.0, 1e-12);
        close(&named(&model, "m1")["rate"], 0.101f64.ln(), 1e-9);
        close(
            &named(&evo.json("fit selection c.csv --times 0,1 --reference m1"), "m1")["rate"],
            0.0,
            0.0,
        );
    }
}

#[test]
fn a_file_named_csv_gets_the_table_of_rates() {
    let evo = Evo::new();
    evo.write("c.csv", LATE).text("fit selection c.csv -o rates.csv");
    assert_eq!(evo.read("rates.csv"), evo.text("fit selection c.csv --format csv"));
}

#[test]
fn a_lone_series_that_drifts_shows_no_selection() {
    let counts = [500, 540, 590, 610, 600, 560, 500, 470, 480, 540, 620, 690, 720, 700, 660, 650];
    let rows = counts
        .iter()
        .enumerate()
        .map(|(time, a)| format!("{time},{},{}\n", 10 * a, 10 * (1000 - a)));
    let model = Evo::new()
        .write("c.csv", format!("time,a,b\n{}", String::from_iter(rows)))
        .json("fit selection c.csv --reference b");
    assert!(model["fit"]["bottleneck"].is_object(), "{model}");
    assert!(named(&model, "a")["p_value"].as_f64().unwrap() > 0.05);
}

#[test]
fn a_few_types_are_measured_against_the_most_counted_although_one_is_wild() {
    let model =
        Evo::new().write("c.csv", "time,WT,b\n0,100,900\n1,200,800\n").json("fit selection c.csv");
    assert_eq!(model["reference"], "b");
}

#[test]
fn a_type_in_two_sets_is_pointed_out() {
    let evo = Evo::new();
    evo.write("c.csv", "time,type,gene,count\n0,a,x,10\n0,b,y,90\n1,a,y,20\n1,b,y,80\n");
    assert!(evo.notes("fit selection c.csv --set gene").contains("1 row gave it another"));
}
