//! The demo's variant sweep.

use evo_analysis::{ForecastOptions, SelectionOptions, fit_selection};
use evo_core::Simplex;
use evo_report::{Listing, Report};
use evo_text::{Monitor, Result, percent, share};

use super::correspondence::{Correspondence, largest_difference, picture};
use crate::examples::Example;

pub fn run() -> Result<Correspondence> {
    let (table, monitor) = (Example::named("simulated-variants")?.table()?, Monitor::default());
    let saved = fit_selection(&table, &SelectionOptions::default(), &monitor)?.value.model;
    let three_weeks = ForecastOptions { horizon: 21, ..ForecastOptions::default() };
    let figure = picture(&*saved.forecast(Some(&table), &three_weeks, &monitor)?)?;
    let (model, scale) = (saved.model.with_constant_fitness(), saved.scale);

    let rates = model
        .types()
        .iter()
        .map(|estimate| estimate.rate)
        .collect::<Option<Vec<f64>>>()
        .ok_or("a type has no rate")?;
    let ([from, to], winner) = (model.window(), model.ranking()[0]);
    let mut population = Simplex::new(model.frequencies(0, from)?)?.to_log();
    let mut days = Vec::new();
    for day in 0..=(to - from) as usize {
        let time = from + day as f64;
        days.push([time, population[winner].exp(), model.frequencies(0, time)?[winner]]);
        population.reweight(&rates)?;
    }
    let difference = largest_difference(
        days.iter().map(|[_, selected, _]| selected),
        days.iter().map(|[.., fitted]| fitted),
    );
    let estimate = &model.types()[winner];
    let (name, advantage) =
        (&estimate.name, percent(estimate.advantage(1.0).0.unwrap_or(f64::NAN)));
    let header = ["date", "by daily selection", "by the regression"];
    let fortnightly = Listing::new(header, days.len().div_ceil(14), move |index, row| {
        let [time, selected, fitted] = days[14 * index];
        row.text(scale.format(time)).text(share(selected)).text(share(fitted));
    });
    let walk_through = Report::new("A variant sweep is logistic regression")
        .say("The counts were simulated by evo (evo example simulated-variants).")
        .say("Each day, selection multiplies a type's share by its fitness (Czégel et al., eq. 2).")
        .say("So its log odds move along a line, and a regression of type on date finds the slope.")
        .say(format!("Here {name} gains {advantage} a day on {}.", model.reference()))
        .table(fortnightly.titled(format!("The share of {name} in {}", model.groups()[0].name)));
    Ok(Correspondence {
        evolution: format!("In simulated counts, {name} gains {advantage} a day"),
        inference: format!("Regression on date gives its log odds a slope of {:.3}", rates[winner]),
        difference,
        walk_through: walk_through.figure(|| Ok(figure)),
    })
}
