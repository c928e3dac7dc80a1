//! The demo's variant sweep.

use anyhow::{Context, Result};
use evo_core::Simplex;
use evo_selection::counts::{Counts, FitnessModel, Options, Record};

use super::{VARIANTS, figures, summary};
use crate::area::{Correspondence, largest_difference};
use crate::input::{DataTable, Times};
use crate::output::{Listing, Output, percent};

pub fn sweep() -> Result<Correspondence> {
    let table = DataTable::embedded(VARIANTS.file, VARIANTS.text)?;
    let (groups, types) = (table.column("group")?.names()?, table.column("type")?.names()?);
    let (Times { values: times, scale }, values) =
        (table.column("date")?.times()?, table.column("count")?.counts()?);
    let record = |row: usize| Record {
        group: groups.codes[row],
        time: times[row],
        type_index: types.codes[row],
        count: values[row],
    };
    let counts = Counts::from_records(types.labels, groups.labels, (0..table.rows()).map(record))?;
    let model = FitnessModel::fit(&counts, &Options::default())?;

    let rates = model
        .types()
        .iter()
        .map(|estimate| estimate.rate)
        .collect::<Option<Vec<f64>>>()
        .context("a type has no rate")?;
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
        row.text(scale.format(time)).text(summary::share(selected)).text(summary::share(fitted));
    });
    let walk_through = Output::new("A variant sweep is logistic regression")
        .say("The counts were simulated by evo (evo example simulated-variants).")
        .say("Each day, selection multiplies a type's share by its fitness (Czégel et al., eq. 2).")
        .say("So its log odds move along a line, and a regression of type on date finds the slope.")
        .say(format!("Here {name} gains {advantage} a day on {}.", model.reference()))
        .table(fortnightly.titled(format!("The share of {name} in {}", counts.groups()[0])));
    Ok(Correspondence {
        evolution: format!("In simulated counts, {name} gains {advantage} a day"),
        inference: format!("Regression on date gives its log odds a slope of {:.3}", rates[winner]),
        difference,
        walk_through: walk_through.figure(move || {
            figures::shares(&model, Some(&counts), scale, Some((to + 21.0, figures::LEVEL)))
        }),
    })
}
