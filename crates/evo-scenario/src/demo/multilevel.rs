//! The demo of multilevel selection as hierarchical Bayes.

use evo_mls::fitness::Constant;
use evo_mls::{Factored, FitnessFactors, Graph, JointPopulation, Level, Levels, StochasticMatrix};
use evo_report::{Listing, Report};
use evo_text::{Result, percent};

use super::correspondence::{Correspondence, largest_difference};

pub const TITLE: &str = "Multilevel selection is hierarchical Bayes";

const GROUPS: [&str; 2] = ["cooperative", "exploited"];
const TYPES: [&str; 2] = ["altruist", "selfish"];
const COMPOSITIONS: [[f64; 2]; 2] = [[0.75, 0.25], [0.25, 0.75]];
const FITNESS: [f64; 4] = [0.4, 0.5, 0.1, 0.2];

pub fn run() -> Result<Correspondence> {
    let levels = Levels::new([Level::new("group", GROUPS), Level::new("individual", TYPES)])?;
    let fitness = FitnessFactors::new(&levels).times(&[0, 1], Constant::new(FITNESS)?)?;
    let before = JointPopulation::new(levels.clone(), COMPOSITIONS.as_flattened())?;
    let mut after = before.clone();
    after.select(&fitness, 0)?;
    let tables = [StochasticMatrix::new(&[[0.5, 0.5]])?, StochasticMatrix::new(&COMPOSITIONS)?];
    let mut network = Factored::new(levels, Graph::chain(2)?, &tables)?;
    network.select(&fitness, 0)?;

    let altruists = |population: &JointPopulation| -> Result<Vec<f64>> {
        let within = population.compositions(1, &[0])?.into_iter().flatten().map(|unit| unit[0]);
        Ok(population.abundances()?.iter().map(|level| level[0]).chain(within).collect())
    };
    let (start, end, posterior) =
        (altruists(&before)?, altruists(&after)?, altruists(&network.to_population()?)?);
    let difference = largest_difference(end.iter(), &posterior);
    let terms = before.price(&before.log_fitness(&fitness, 0)?, &[1.0, 0.0, 1.0, 0.0])?;
    let evolution =
        format!("altruists lose in each group, yet rise to {} overall", percent(end[1]));
    let inference =
        format!("h falls given each z, yet its marginal rises to {}", percent(posterior[1]));

    let cells = Listing::new(
        ["group z", "individual h", "share of the group", "fitness"],
        4,
        |cell, row| {
            row.text(GROUPS[cell / 2])
                .text(TYPES[cell % 2])
                .number(COMPOSITIONS[cell / 2][cell % 2])
                .number(FITNESS[cell]);
        },
    );
    let readings = [
        ["cooperative groups", "P(z = 0)"],
        ["altruists overall", "P(h = 0)"],
        ["altruists in cooperative groups", "P(h = 0 | z = 0)"],
        ["altruists in exploited groups", "P(h = 0 | z = 1)"],
    ];
    let header = ["abundance of", "before", "after", "probability", "posterior"];
    let sides = Listing::new(header, readings.len(), move |line, row| {
        let [abundance, probability] = readings[line];
        row.text(abundance)
            .fixed(start[line], 2)
            .fixed(end[line], 8)
            .text(probability)
            .fixed(posterior[line], 8);
    });
    let figure = evo_analysis::figures::nested(
        TITLE,
        [("before".into(), &before), ("after".into(), &after)],
    )?;
    let walk_through = Report::new(TITLE)
        .say("Individuals of type h live in groups of type z, and their fitness depends on both (Czégel et al., eq. 10).")
        .table(cells.titled("Two equally large groups, in each of which the selfish do better"))
        .say("Now read z and h as the latent variables of a hierarchical model, and fitness as the likelihood of the data.")
        .table(sides.titled("Selection on the joint table, against belief propagation from h up to z"))
        .say(format!(
            "The Price equation splits the altruists' gain: {:+.4} between groups, and {:+.4} within them.",
            terms[0], terms[1]
        ))
        .figure(move || Ok(figure));
    Ok(Correspondence { evolution, inference, difference, walk_through })
}
