//! The Nile's regimes, as a hidden Markov model and as a population that lives through its years.

use evo_analysis::{Arrangement, HmmModel, Layout, Variables};
use evo_fit::{Covariance, Family, FitOptions, Gaussian, Likelihood, Product};
use evo_hmm::{Hmm, Initial, ReplicatorMutator};
use evo_report::{Listing, Report};
use evo_text::{Monitor, Result};

use super::correspondence::{Correspondence, largest_difference, picture};
use crate::examples::Example;

pub fn run() -> Result<Correspondence> {
    let table = Example::named("nile")?.table()?;
    let (variables, arrangement) = (Variables::gaussian(&["volume"]), Arrangement::default());
    let data = variables.read(&table)?;
    let family = Product::new(vec![Box::new(Gaussian::standard(1, Covariance::Full)?)])?;
    let hmm = Hmm::fit(&data, &family, 2, Initial::Free, &FitOptions::default())?.model;
    let (predicted, log_likelihood) = (hmm.predicted(&data)?, hmm.log_likelihood(&data)?);

    let mut population = ReplicatorMutator::new(hmm.initial(), hmm.transitions().clone())?;
    let mut frequencies = Vec::new();
    for log_fitness in hmm.family().log_likelihoods(&data)?.row_iter() {
        frequencies.extend_from_slice(&population.frequencies());
        population.observe(log_fitness.transpose().as_slice())?;
    }
    let log_growth = population.log_evidence();
    let difference = largest_difference(
        frequencies.iter().chain([&log_growth]),
        predicted.as_slice().iter().chain([&log_likelihood]),
    );

    let path = hmm.viterbi(&data)?.states;
    let change =
        path.iter().position(|&state| state != path[0]).ok_or("the Nile has one regime")?;
    let (years, flows) = (table.column("year")?.numbers()?, data.column(0).to_vec());
    let year = years[change];
    let header = ["year", "flow", "frequency of type 0", "prediction of state 0"];
    let around_the_change = Listing::new(header, 8, move |index, cells| {
        let row = change + index - 2;
        cells.number(years[row]).number(flows[row]);
        cells.fixed(frequencies[2 * row], 8).fixed(predicted[row][0], 8);
    });
    let [low, high] = [0, 1].map(|state| hmm.family().mean(state, 0));
    let rate = hmm.transitions()[1][0];

    let model = HmmModel { hmm, variables, arrangement, fit: None };
    let figure = picture(&*model.score(&table, &Layout::default(), &Monitor::default())?)?;
    let walk_through = Report::new("Mutation makes a hidden Markov model")
        .say("The data are the Nile's yearly flow at Aswan, 1871 to 1970 (Cobb 1978).")
        .heading("As inference (Czégel et al., eq. 4)")
        .say(format!("A hidden state sets the mean flow: {low:.0} in state 0, and {high:.0} in state 1."))
        .say(format!("State 1 passes to state 0 with probability {rate:.3} a year."))
        .say("Each year's prediction is weighted by the likelihood of the flow, then moved by the transitions.")
        .say(format!("The log likelihood is {log_likelihood:.6}."))
        .heading("As evolution (Czégel et al., eq. 3)")
        .say(format!("Type 0 is fittest at a flow of {low:.0}, and type 1 at {high:.0}."))
        .say(format!("An offspring of type 1 is of type 0 with probability {rate:.3}."))
        .say("Each year the flow selects among the types, and then they mutate.")
        .say(format!("The log of the population's growth is {log_growth:.6}."))
        .table(around_the_change.titled(format!("The most probable path, or lineage, changes in {year}")))
        .say("To fit it yourself: evo example nile > nile.csv; evo fit hmm nile.csv")
        .figure(|| Ok(figure));
    Ok(Correspondence {
        evolution: format!("a low-water mutant takes over in {year}; log growth {log_growth:.3}"),
        inference: format!("the Nile changes regime in {year}; log likelihood {log_likelihood:.3}"),
        difference,
        walk_through,
    })
}
