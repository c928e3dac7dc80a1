//! The demo of selection as Bayes' rule.

use evo_core::{Likelihood, LogSimplex, Observations, Simplex};
use evo_fit::Categorical;
use evo_report::plot::{Axis, Figure, Mark, Panel, Scale};
use evo_report::{Listing, Report};
use evo_selection::{Replicator, Series};
use evo_text::{Result, percent, readable};

use super::correspondence::{Correspondence, largest_difference};

const TYPES: [&str; 3] = ["dry-adapted", "generalist", "wet-adapted"];

/// Each type's fitness in a wet year and in a dry one.
const FITNESS: [[f64; 2]; 3] = [[0.2, 0.8], [0.5, 0.5], [0.8, 0.2]];

const YEARS: &str = "WDWWDWWWDWWW";

pub fn run() -> Result<Correspondence> {
    let years: Vec<f64> = YEARS.chars().map(|year| f64::from(year == 'D')).collect();
    let (likelihood, data) = (Categorical::new(&FITNESS)?, Observations::from_series(years)?);
    let prior = Simplex::uniform(TYPES.len())?;
    let run =
        Replicator::new(&Series::from_likelihood(&likelihood, &data)?, &prior)?.run(data.rows())?;
    let of_all_years = likelihood.log_likelihoods(&data)?.row_sum();
    let posterior = LogSimplex::from_log_weights(of_all_years.as_slice())?.to_simplex();
    let difference = largest_difference(run.last().iter(), posterior.iter());
    let (winner, years) = (posterior.mode(), data.rows());
    let (name, share, belief) =
        (TYPES[winner], percent(run.last()[winner]), percent(posterior[winner]));

    let x: Vec<f64> = (0..=years).map(|year| year as f64).collect();
    let shares =
        (0..TYPES.len()).map(|own| run.frequencies().map(|row| row[own]).collect()).collect();
    let panel = Panel::new(
        Axis::new("year", Scale::Whole),
        Axis::new("frequency = probability", Scale::Percent),
    );
    let figure = Figure::new("Selection is Bayes' rule", [panel.layer(Mark::Stack { x, shares })])
        .caption("Each band is a type's frequency, and the probability of its hypothesis.")
        .types(TYPES);
    let evidence = readable(run.log_evidence().exp());
    let (rows, last) =
        (run.frequencies().map(<[f64]>::to_vec).collect::<Vec<_>>(), run.last().to_vec());
    let history = Listing::new(
        ["year", "weather"].into_iter().chain(TYPES),
        rows.len(),
        move |year, cells| {
            let weather = year.checked_sub(1).map(|index| YEARS.as_bytes()[index] == b'W');
            cells
                .integer(year)
                .text(weather.map_or("", |is_wet| if is_wet { "wet" } else { "dry" }));
            rows[year].iter().fold(cells, |cells, &share| cells.fixed(share, 4));
        },
    );
    let header = ["type = hypothesis", "fitness if wet", "if dry", "final frequency", "posterior"];
    let sides = Listing::new(header, TYPES.len(), move |own, cells| {
        cells
            .text(TYPES[own])
            .numbers(&FITNESS[own])
            .fixed(last[own], 10)
            .fixed(posterior[own], 10);
    });
    let walk_through = Report::new("Selection is Bayes' rule")
        .say("The replicator equation multiplies each frequency by its fitness, and divides by the mean fitness.")
        .say("Bayes' rule multiplies each probability by its likelihood, and divides by the evidence.")
        .say("The two are Czégel et al., eqs. 2 and 1, and Akyıldız, eqs. 1 and 2.")
        .table(history.titled("Three types live through wet and dry years"))
        .say("Now read each type as a hypothesis about the climate, and its fitness as its probability for the weather.")
        .table(sides.titled("One generation after another, against Bayes' rule on all the years at once"))
        .say(format!("The population grew by a factor of {evidence}, which is the probability of these years."))
        .figure(move || Ok(figure));
    Ok(Correspondence {
        evolution: format!("after {years} years, the {name} type has frequency {share}"),
        inference: format!("after {years} observations, its hypothesis has probability {belief}"),
        difference,
        walk_through,
    })
}
