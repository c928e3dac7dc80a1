//! Sweeps and games of N players against egttools, and two populations against nashpy.

use std::process::Command;

use anyhow::{Context, Result};
use evo_selection::{
    Bimatrix, Equilibria, FinitePopulation, Flow, FlowOptions, Forces, GroupGame, Order,
    PairEquilibria, Simplex,
};
use serde_json::{Value, json};

use super::dynamics::{MUTATION_RATE, imitating, random_rows, uniform_mutation};
use super::{Bench, Case, Timing};
use xtask::shell;

const POINTS: usize = 50;

pub fn run(bench: &mut Bench) -> Result<()> {
    sweep(
        bench,
        "a game of 2 players",
        "payoff = [[3, 0], [5, 1]]",
        "payoff[1][0]",
        "egttools_matrix_sweep",
    )?;
    let goods = "public_goods = { players = 6, multiplier = 5, threshold = 3 }";
    sweep(
        bench,
        "public goods of 6 players",
        goods,
        "public_goods.multiplier",
        "egttools_goods_sweep",
    )?;
    group_game(bench, 3, 5, 30)?;
    two_populations(bench, [5, 6])
}

/// The whole command, from its file to its JSON.
fn sweep(bench: &mut Bench, game: &str, fitness: &str, key: &str, peer: &str) -> Result<()> {
    const SIZE: usize = 100;
    let name = &format!(
        "Sweep of a stationary distribution, {POINTS} × {POINTS}, {game}, {SIZE} individuals"
    );
    if !bench.wants(name) {
        return Ok(());
    }
    let path = bench.path("sweep.toml");
    let scenario = format!(
        "kind = 'population'\ngenerations = 1\n[fitness]\n{fitness}\n[mutation]\nmechanism = 'uniform'\n\
         rate = {MUTATION_RATE}\n[drift]\nsize = {SIZE}\nprocess = 'imitation'\nstationary = true"
    );
    std::fs::write(&path, scenario)?;
    let mut command = Command::new(bench.evo()?);
    command.arg("simulate").arg(&path).args(["--format", "json"]);
    command.args(["--sweep", &format!("fitness.{key}=2:8:{POINTS}")]);
    command.args(["--sweep", &format!("fitness.intensity=0.001:0.1:{POINTS}:log")]);
    let run =
        || serde_json::from_str(&shell::output(&mut command)?).context("the sweep printed no JSON");
    let first_type = |swept: Value| {
        serde_json::from_value(swept["outcomes"][0]["values"].clone()).unwrap_or_default()
    };
    let ours = Timing::of(run, first_type)?;
    let arguments = json!({ "points": POINTS, "size": SIZE, "rate": MUTATION_RATE });
    let peers = &[(peer, "egttools with SuperLU")];
    bench.compare(&Case { name, target: 10.0, tolerance: 1e-7, peers, arguments }, &ours).map(drop)
}

/// The stationary means, the long run under rare mutation, and the gradient at one population and at each rest point.
fn group_game(bench: &mut Bench, types: usize, players: usize, size: usize) -> Result<()> {
    let name = &format!(
        "A game of {players} players, {types} types, {size} individuals: its long run and gradient"
    );
    if !bench.wants(name) {
        return Ok(());
    }
    let columns = GroupGame::from_fn(types, players, |_, _| 0.0)?.groups().len();
    let rows = random_rows(types, columns);
    let (game, mutation) = (GroupGame::new(players, &rows)?, uniform_mutation(types)?);
    let mut points = vec![Simplex::from_weights(random_rows(1, types).concat())?];
    points.extend(
        Equilibria::of_group_game(&game)?.rest_points.into_iter().map(|point| point.frequencies),
    );
    let model = Forces::new(&game).with_mutation(&mutation, Order::SelectFirst);
    let population = FinitePopulation::new(model, types, imitating(size))?;
    let work = || {
        let long_run = [population.stationary()?.mean()?, population.rare_mutation()?.to_simplex()];
        let gradient = Flow::group_game(&game).velocity(&points[0])?;
        Ok([long_run.map(Vec::from).concat(), gradient, vec![0.0; types * (points.len() - 1)]]
            .concat())
    };
    let ours = Timing::of(work, |answer| answer)?;
    let arguments = json!({ "payoff": rows, "players": players, "size": size, "rate": MUTATION_RATE, "points": points });
    let peers = &[("egttools_group_game", "egttools with SuperLU")];
    bench.compare(&Case { name, target: 10.0, tolerance: 1e-7, peers, arguments }, &ours).map(drop)
}

fn two_populations(bench: &mut Bench, types: [usize; 2]) -> Result<()> {
    const DURATION: f64 = 20.0;
    let name = &format!(
        "Two populations, {} × {} types: Nash equilibria and a trajectory",
        types[0], types[1]
    );
    if !bench.wants(name) {
        return Ok(());
    }
    let first = random_rows(types[0], types[1]);
    let second = random_rows(2 * types[1], types[0]).split_off(types[1]);
    let game = Bimatrix::new(&first, &second)?;
    let initial = [Simplex::uniform(types[0])?, Simplex::uniform(types[1])?];
    let work = || {
        let found = PairEquilibria::of(&game)?;
        let mut answer: Vec<Vec<f64>> =
            found.nash().map(|point| point.frequencies.clone().map(Vec::from).concat()).collect();
        answer.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        game.follow(
            &initial,
            &FlowOptions { duration: DURATION, ..FlowOptions::default() },
            |_, shares| {
                answer.push(shares.map(Vec::from).concat());
                anyhow::Ok(())
            },
        )?;
        Ok(answer)
    };
    let ours = Timing::of(work, |answer| answer.concat())?;
    let arguments = json!({ "first": first, "second": second, "duration": DURATION });
    let peers = &[("nashpy_two_populations", "nashpy")];
    bench.compare(&Case { name, target: 10.0, tolerance: 1e-5, peers, arguments }, &ours).map(drop)
}
