//! What a fit found the noise to be, and what its reader must be told.

use evo_selection::counts::{BlindSpot, Bottleneck, Counts, FitnessModel, Options, Outlier, Zero};
use evo_table::TimeScale;
use evo_text::{brief, count, option, readable, shortened};

/// With fewer degrees of freedom, doubt about the dispersion is much of an interval's width.
const ENOUGH_FREEDOM: f64 = 2.5;

/// "a, b, c and 7 more".
pub fn some_of(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 3;
    let names: Vec<_> = names.collect();
    let shown = if names.len() > SHOWN + 1 { SHOWN } else { names.len() };
    let listed: Vec<_> = names[..shown].iter().map(|name| shortened(name.as_ref())).collect();
    match names.len() - shown {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}

/// What the rates are relative to.
pub fn zero(model: &FitnessModel) -> &str {
    match model.zero() {
        Zero::Reference => model.reference(),
        Zero::Median => "the median type",
        Zero::Neutral => "the neutral types",
    }
}

/// What a reader of the JSON or CSV must be told too.
pub fn warnings(
    model: &FitnessModel,
    counts: &Counts,
    options: &Options,
    scale: TimeScale,
) -> Vec<String> {
    let (fit, mut warnings) = (model.summary(), Vec::new());
    if !fit.converged {
        warnings.push("the fit did not converge, so do not rely on these rates".into());
    }
    if !fit.set_aside.is_empty() {
        let outlier =
            |Outlier { name, time, .. }: &Outlier| format!("{name} on {}", scale.format(*time));
        warnings.push(format!(
            "set aside, as they are dated far from all others: {} of the counts ({}). The JSON lists them under `set_aside`. Check their dates",
            readable(fit.set_aside.iter().map(|outlier| outlier.count).sum()),
            some_of(fit.set_aside.iter().map(outlier))
        ));
    }
    if let Some(dates) = fit.merged_dates {
        warnings.push(format!(
            "there are so many times that neighbouring ones were merged, into {dates}"
        ));
    }
    let most_counted = &counts.types()[counts.most_counted(1)[0]];
    if options.reference.is_none()
        && model.zero() == Zero::Reference
        && model.reference() != most_counted
    {
        warnings.push(format!(
            "the reference is {}, as no type has a finite rate relative to {most_counted}",
            model.reference()
        ));
    }
    let unrated = || model.types().iter().filter(|estimate| estimate.rate.is_none());
    if unrated().next().is_some() {
        warnings.push(format!(
            "there is no finite rate for {}. Each was seen only before or only after the types that can be compared \
             with {}, or never beside them. The interval gives the bound that the counts do set",
            some_of(unrated().map(|estimate| &estimate.name)),
            zero(model)
        ));
    }
    if fit.blind_spot == Some(BlindSpot::AllNoise) {
        warnings.push(format!(
            "there are too few dates and replicates to measure overdispersion or drift. If there is any, the intervals are too narrow. \
             A replicate, a third date or controls ({}) would show it",
            option("neutral")
        ));
    } else if fit.blind_spot == Some(BlindSpot::Residuals) {
        warnings.push(format!(
            "two samples cannot show their noise, so the scatter of the typical types is taken for it. If most types are not neutral, \
             the intervals are too wide. A replicate, a third date or controls ({}) would narrow them",
            option("neutral")
        ));
    } else if fit.degrees_of_freedom > 0.0 && fit.degrees_of_freedom < ENOUGH_FREEDOM {
        warnings.push("there are too few dates or replicates to measure the noise well, and the intervals allow for that doubt. More would narrow them".into());
    }
    warnings
}

/// What the intervals allow for, and what the design cannot show.
pub fn noise(model: &FitnessModel, counts: &Counts, scale: TimeScale) -> Vec<String> {
    let (fit, mut sentences) = (model.summary(), vec![passing_noise(model, counts)]);
    if let Some(Bottleneck { size, every }) = fit.bottleneck {
        let every = format!(
            "{} {}{}",
            readable(every),
            time_unit(scale),
            if every == 1.0 { "" } else { "s" }
        );
        sentences.push(format!(
            "They also allow for drift, or changes of fitness, as large as from a bottleneck of {} individuals every {every}.",
            brief(size)
        ));
    }
    if let Some(scatter) = fit.scatter {
        sentences.push(format!("They also allow for a rate to scatter between groups, with a standard deviation of {}.", brief(scatter)));
    }
    sentences.extend(fit.blind_spot.map(|blind_spot| match blind_spot {
        BlindSpot::AllNoise => "This design cannot show drift or any other noise, so findings may be false.".into(),
        BlindSpot::Residuals => "This design has no replicates, so its noise is read from the scatter of the rates.".into(),
        BlindSpot::Bottleneck => "This design cannot tell drift from the noise of reading, so it cannot give the size of a bottleneck.".into(),
        BlindSpot::KindOfNoise => "This design cannot tell drift from the noise of reading. The intervals are the widest that the rates' own scatter allows.".into(),
        BlindSpot::LastingNoise => format!(
            "Fitness differs between times or groups, or there is drift. A rate's interval is that of an average over them; {} adds the scatter between groups.",
            option("group_rates")
        ),
    }));
    sentences
}

fn passing_noise(model: &FitnessModel, counts: &Counts) -> String {
    let fit = model.summary();
    if let Some(size) = model.population_size() {
        format!("The interval is the profile likelihood's, with drift among {size} gene copies.")
    } else if counts.are_shares() {
        "The intervals allow for the noise that the residuals show.".into()
    } else if let Some(growth) = fit.growth {
        let rows = counts.series().iter().flat_map(|series| series.rows());
        let largest = rows.flat_map(|(_, counts)| counts).copied().fold(10.0, f64::max);
        let large = 10f64.powf(largest.log10().floor());
        format!(
            "Counts vary {} times as much as sampling explains near 1, and {} times near {}. The intervals allow for that.",
            brief(growth.dispersion(1.0)),
            brief(growth.dispersion(large)),
            readable(large)
        )
    } else if brief(fit.dispersion) != "1" {
        format!(
            "The counts vary {} times as much as sampling explains, and the intervals allow for that.",
            brief(fit.dispersion)
        )
    } else if fit.degrees_of_freedom > 0.0 && fit.bottleneck.is_none() && fit.scatter.is_none() {
        "The counts vary no more than sampling explains.".into()
    } else if fit.degrees_of_freedom > 0.0 {
        "The intervals allow for sampling.".into()
    } else {
        "The intervals allow for sampling alone.".into()
    }
}

/// What was fitted.
pub fn extent(model: &FitnessModel, counts: &Counts, scale: TimeScale) -> String {
    let ([from, to], groups) = (model.window(), counts.series().len());
    let amount = if counts.are_shares() {
        "Shares".into()
    } else {
        format!("{} counts", readable(model.summary().observations.round()))
    };
    let groups = match groups {
        1 => String::new(),
        _ if counts.has_shared_start() => format!(" in {groups} replicates with one start"),
        _ => format!(" in {groups} groups"),
    };
    let dates = counts.times().iter().filter(|time| (from..=to).contains(time)).count();
    format!(
        "{amount} of {}{groups}, on {} from {} to {}.",
        count(model.types().len(), "type"),
        count(dates, "date"),
        scale.format(from),
        scale.format(to)
    )
}

/// What a forecast's bands allow for.
pub fn band_label(model: &FitnessModel) -> &'static str {
    match (model.allows_change(), model.population_size()) {
        (true, _) => "which allow for fitness to change",
        (false, Some(_)) => "with drift, if fitness stays constant",
        (false, None) => "if fitness stays constant",
    }
}

/// The unit that rates are in.
pub fn time_unit(scale: TimeScale) -> &'static str {
    if scale == TimeScale::Number { "time unit" } else { "day" }
}
