use crate::support::{Evo, close};

fn scenario(data: &str, fitness: &str, rate: f64) -> String {
    let emissions = format!(
        "[{{ family = 'categorical', column = 'y', symbols = ['0', '1'], probabilities = {fitness} }}]"
    );
    format!(
        "kind = 'population'\nfitness = {{ data = '{data}', emissions = {emissions} }}\nmutation = {{ mechanism = 'uniform', rate = {rate} }}"
    )
}

fn contenders() -> Evo {
    let (evo, fitness) = (Evo::new(), "[[0.75, 0.25], [0.25, 0.75]]");
    evo.write("y.csv", "y\n0\n0\n0\n1\n").write("z.csv", "y\n0\n0\n1\n1\n");
    evo.write("faithful.toml", scenario("y.csv", fitness, 0.0))
        .write("random.toml", scenario("y.csv", fitness, 0.5));
    evo.write("elsewhere.toml", scenario("z.csv", fitness, 0.5))
        .write("doomed.toml", scenario("y.csv", "[[1, 0], [0, 1]]", 0.0));
    evo
}

#[test]
fn b4_mechanisms_are_ranked_by_the_product_of_mean_fitness() {
    let evo = contenders();
    let ranking = &evo.json("compare doomed.toml faithful.toml random.toml")["ranking"];
    assert_eq!([0, 1, 2].map(|place| &ranking[place]["name"]), ["random", "faithful", "doomed"]);
    close(&ranking[0]["probability"], 16.0 / 31.0, 1e-12);
    assert!(ranking[2]["log_evidence"].is_null() && ranking[2]["probability"] == 0.0);
    close(
        &evo.json("compare faithful.toml random.toml --prior 1,2")["ranking"][0]["probability"],
        32.0 / 47.0,
        1e-12,
    );
}

#[test]
fn different_environments_are_refused() {
    let evo = contenders();
    evo.refuses("compare random.toml elsewhere.toml", &["environments", "elsewhere.toml"]);
    evo.write("short.toml", format!("generations = 3\n{}", evo.read("random.toml")));
    evo.refuses("compare random.toml short.toml", &["4 generations", "3 generations"]);
}

#[test]
fn only_a_shared_fitness_table_gives_probabilities() {
    let evo = Evo::new();
    for (name, initial, fitness) in
        [("a", "[1, 1]", "[1, 2]"), ("b", "[1, 0]", "[1, 2]"), ("doubled", "[1, 1]", "[2, 4]")]
    {
        evo.write(&format!("{name}.toml"), format!("kind = 'population'\ngenerations = 1\ninitial = {initial}\nfitness.constant = {fitness}"));
    }
    close(&evo.json("compare a.toml b.toml")["ranking"][0]["probability"], 0.6, 1e-12);
    let by_growth = evo.json("compare a.toml doubled.toml");
    assert!(by_growth["by"] == "growth" && by_growth["ranking"][0]["probability"].is_null());
}

#[test]
fn a_gaussian_and_a_multilevel_population_meet_the_same_data() {
    let evo = Evo::new();
    evo.saved("gaussian-1.toml").write("y.csv", "t,y\n1,2\n2,1\n");
    evo.write(
        "groups.toml",
        "kind = 'multilevel'\nlevels = [{ name = 'group', types = ['a'] }, { name = 'member', types = ['b'] }]\n\
         [fitness]\ndata = 'y.csv'\n\
         emissions = [{ family = 'gaussian', columns = ['y'], covariance = 'diag', means = [[0]], covariances = [[2]] }]",
    );
    let best = &evo.json("compare groups.toml gaussian-1.toml")["ranking"][0];
    assert_eq!(best["name"], "gaussian-1");
    close(&best["probability"], 1.0 / (1.0 + (-0.25f64).exp()), 1e-12);
}

#[test]
fn the_verdict_on_a_tie_says_whose_probability_it_gives() {
    let evo = contenders();
    let tie = evo.write("twin.toml", evo.read("random.toml")).text("compare random.toml twin.toml");
    assert!(
        tie.contains("are level") && tie.contains("The probability of random is 50.0%"),
        "{tie}"
    );
}
