//! The demos of prediction beside filtering, and of the ranking of mechanisms.

use evo_core::fitness::Series;
use evo_core::{Observations, Order, Simplex, StochasticMatrix};
use evo_fit::Categorical;
use evo_hmm::mechanism::{Uniform, dense};
use evo_hmm::{Evolution, Hmm, MutatorReplicator, ReplicatorMutator, rank};
use evo_report::plot::{Axis, Figure, Mark, Panel, Scale};
use evo_report::{Listing, Report};
use evo_text::{Result, percent};

use super::correspondence::{Correspondence, largest_difference};
use crate::charts::points;

pub const FILTERING: &str = "Mutating first is filtering";
pub const RANKING: &str = "Growth ranks mechanisms by evidence";

const YEARS: &str = "WWWWDWWWWWDDDDDDWDDDDDWWWWWWWDDD";

/// The fitness of a wet-adapted and a dry-adapted type, in a wet year and in a dry one.
const FITNESS: [[f64; 2]; 2] = [[0.85, 0.15], [0.15, 0.85]];

fn weather() -> Result<(Categorical, Observations, Series)> {
    let years: Vec<f64> = YEARS.chars().map(|year| f64::from(year == 'D')).collect();
    let (likelihood, data) = (Categorical::new(&FITNESS)?, Observations::from_series(years)?);
    let fitness = Series::from_likelihood(&likelihood, &data)?;
    Ok((likelihood, data, fitness))
}

pub fn filtering() -> Result<Correspondence> {
    let (likelihood, data, fitness) = weather()?;
    let mutation = StochasticMatrix::new(&[[0.9, 0.1], [0.2, 0.8]])?;
    // Mutation leaves this start unchanged, so it serves both orders.
    let start = mutation.stationary()?;
    let posterior = Hmm::new(start.clone(), mutation.clone(), likelihood)?.posterior(&data)?;
    let mut predictor = ReplicatorMutator::new(&start, &mutation)?;
    let mut filter = MutatorReplicator::new(&start, &mutation)?;
    let mut rows = Vec::new();
    for year in 0..data.rows() {
        let before = predictor.frequencies()[0];
        predictor.step(&fitness)?;
        filter.step(&fitness)?;
        rows.push([
            before,
            posterior.predicted[year][0],
            filter.frequencies()[0],
            posterior.filtered[year][0],
        ]);
    }
    let difference = largest_difference(
        rows.iter().flat_map(|[a, _, c, _]| [a, c]),
        rows.iter().flat_map(|[_, b, _, d]| [b, d]),
    );
    let [before, predicted, after, filtered] = rows[rows.len() - 1].map(percent);
    let years = Vec::from_iter(1..=rows.len());
    let line = |column: usize| {
        Mark::Line(points(&years, rows.iter().map(|row| row[column]))).of_type(column / 2)
    };
    let panel =
        Panel::over_generations(Axis::new("wet-adapted type = wet climate", Scale::Percent))
            .layers([line(0), line(2)]);
    let figure = Figure::new("Prediction beside filtering", [panel])
        .types(["replicator-mutator = predicted", "mutator-replicator = filtered"])
        .caption("One trajectory, seen before each year's selection and after it.");
    let header = ["year", "weather", "select first", "predicted", "mutate first", "filtered"];
    let listing = Listing::new(header, rows.len(), move |year, cells| {
        cells.integer(year + 1).text(if YEARS.as_bytes()[year] == b'W' { "wet" } else { "dry" });
        rows[year].iter().fold(cells, |cells, &share| cells.fixed(share, 6));
    });
    let walk_through = Report::new(FILTERING)
        .say("A population that is selected and then mutates follows the replicator-mutator equation (Akyıldız, eq. 3).")
        .say("It is a hidden Markov model's prediction of this year's state, from the years before (eq. 4).")
        .say("If it mutates first, it follows the mutator-replicator equation (eq. 6).")
        .say("Then it is the filtered state, which has seen this year too (eq. 5).")
        .table(listing.titled("The wet-adapted type's frequency, and the probability of a wet climate"))
        .figure(move || Ok(figure));
    Ok(Correspondence {
        evolution: format!("a type is at {before} before selection, and {after} after it"),
        inference: format!("its state is predicted at {predicted}, and filtered at {filtered}"),
        difference,
        walk_through,
    })
}

pub fn ranking() -> Result<Correspondence> {
    const RATES: [f64; 5] = [0.0, 0.01, 0.1, 0.3, 0.5];
    let (likelihood, data, fitness) = weather()?;
    let initial = &Simplex::uniform(2)?;
    let measure = |&rate: &f64| {
        let mutation = &Uniform::new(2, rate)?;
        let run = Evolution {
            initial,
            fitness: &fitness,
            mutation,
            order: Order::SelectFirst,
            generations: data.rows(),
        };
        let hmm = Hmm::new(initial.clone(), dense(mutation)?, likelihood.clone())?;
        Ok((run.log_evidence()?, hmm.log_likelihood(&data)?))
    };
    let (growth, evidence): (Vec<f64>, Vec<f64>) =
        RATES.iter().map(measure).collect::<Result<_>>()?;
    let difference = largest_difference(&growth, &evidence);
    let equal = Simplex::uniform(RATES.len())?;
    let (by_growth, by_evidence) = (rank(&growth, &equal)?, rank(&evidence, &equal)?);
    let (winner, best) = (by_growth[0], by_evidence[0]);
    let tops = by_growth.iter().map(|rank| [rank.index as f64, rank.probability]).collect();
    let rates =
        Axis::new("mutation rate", Scale::Categories(RATES.map(|rate| rate.to_string()).into()));
    let panel = Panel::new(rates, Axis::new("final share = probability", Scale::Percent));
    let figure = Figure::new(RANKING, [panel.layer(Mark::Bars { tops, width: 0.7 }.of_type(0))])
        .caption("The lineages that mutate about as often as the climate changes take over.");
    let header = ["mutation rate", "log growth", "log likelihood", "share = probability"];
    let listing = Listing::new(header, RATES.len(), move |place, cells| {
        let rank = by_growth[place];
        cells
            .number(RATES[rank.index])
            .fixed(rank.log_evidence, 8)
            .fixed(evidence[rank.index], 8)
            .percent(rank.probability);
    });
    let walk_through = Report::new(RANKING)
        .say(format!("Five populations that differ in mutation rate meet the same wet and dry years: {YEARS}."))
        .say("Each grows by the product of its mean fitness over the years (the denominator of Akyıldız, eq. 3).")
        .say("That product is the likelihood of a hidden Markov model with the mutation as its transitions.")
        .say("Akyıldız proposes this ranking, but adds the mean fitnesses. A sum can reverse the order.")
        .table(listing)
        .figure(move || Ok(figure));
    Ok(Correspondence {
        evolution: format!(
            "of five mutation rates, {} grows to a share of {}",
            RATES[winner.index],
            percent(winner.probability)
        ),
        inference: format!(
            "of five models, switching at {} has probability {}",
            RATES[best.index],
            percent(best.probability)
        ),
        difference,
        walk_through,
    })
}
