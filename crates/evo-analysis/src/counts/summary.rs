//! A fit in tables.

use evo_core::sorting::SortByNumber;
use evo_report::{Listing, Report, Row};
use evo_selection::counts::{Backtest, Counts, Estimate, FitnessModel, Zero};
use evo_table::TimeScale;
use evo_text::{Result, brief, count, readable, share};

use super::words;
use super::words::time_unit;

/// The false discovery rate at which findings are counted.
pub const FALSE_DISCOVERIES: f64 = 0.05;

/// With fewer dates, a current rate says little that the constant one does not.
const DATES_OF_A_COURSE: usize = 5;

/// From this many types on, counts without a course to show are presented as a screen.
pub const TYPES_OF_A_SCREEN: usize = 20;

/// Whether the reader will ask which types differ from the zero, and not where things are heading.
pub fn is_screen(model: &FitnessModel, counts: &Counts) -> bool {
    let is_designed = model.zero() == Zero::Neutral || !model.sets().is_empty();
    let has_course = shows_course(model, counts) && !counts.are_replicates();
    is_designed || (model.types().len() >= TYPES_OF_A_SCREEN && !has_course)
}

pub fn shows_course(model: &FitnessModel, counts: &Counts) -> bool {
    model.allows_change() && counts.times().len() >= DATES_OF_A_COURSE
}

fn signed_percent(value: f64) -> String {
    format!("{}{}%", if value > 0.0 { "+" } else { "" }, brief(100.0 * value))
}

fn or_dash(value: Option<f64>, show: fn(f64) -> String) -> String {
    value.map_or_else(|| "-".into(), show)
}

/// Adds a value and its interval.
fn with_interval(
    row: &mut Row,
    value: Option<f64>,
    ends: [Option<f64>; 2],
    show: fn(f64) -> String,
) {
    let interval = match ends.map(|end| end.map(show)) {
        _ if ends == [Some(0.0); 2] => "reference".into(),
        [Some(lower), Some(upper)] => format!("{lower} to {upper}"),
        [Some(lower), None] => format!("above {lower}"),
        [None, Some(upper)] => format!("below {upper}"),
        [None, None] => "unknown".into(),
    };
    row.text(or_dash(value, show)).text(interval);
}

pub fn describe<'a>(
    model: &'a FitnessModel,
    counts: &Counts,
    scale: TimeScale,
) -> Result<Report<'a>> {
    let (unit, ranking, shares) = (time_unit(scale), model.ranking(), model.current_shares()?);
    let mut report = Report::new(format!("Fitness relative to {}", words::zero(model)))
        .say(words::extent(model, counts, scale));
    if is_screen(model, counts) {
        report = report
            .say(format!("Rates are per {unit}."))
            .say_all(words::noise(model, counts, scale))
            .say(findings(model.types(), "type"))
            .table(tests("type", model.types()));
    } else {
        let (generation, has_course) = (model.generation_time(), shows_course(model, counts));
        report = report
            .say(format!(
                "Rates are per {unit}, and advantages per generation of {} {unit}{}, over the whole window. {} on the last date.",
                readable(generation),
                if generation == 1.0 { "" } else { "s" },
                if has_course { "Current rates and shares are" } else { "Shares are" }
            ))
            .say_all(words::noise(model, counts, scale))
            .table(outlook(model, ranking.clone(), shares.clone(), unit, has_course));
    }
    if !model.sets().is_empty() {
        report = report
            .heading("Sets")
            .say(findings(model.sets(), "set"))
            .table(tests("set", model.sets()));
    }
    let own: Vec<(&str, &Estimate)> = model
        .groups()
        .iter()
        .flat_map(|group| group.types.iter().map(|estimate| (group.name.as_str(), estimate)))
        .collect();
    if let Some(deviation) = model.group_deviation() {
        let mut others = own.clone();
        others.retain(|(_, estimate)| {
            model.zero() != Zero::Reference || estimate.name != model.reference()
        });
        let listing = Listing::new(
            ["group", "type", "rate", "95% interval"],
            others.len(),
            move |index, row| {
                let (group, estimate) = others[index];
                with_interval(
                    row.text(group).text(&estimate.name),
                    estimate.rate,
                    estimate.interval,
                    brief,
                );
            },
        );
        report = report
            .heading("Each group's own rates")
            .say(format!(
                "A type's rate varies between groups with a standard deviation of {}.",
                brief(deviation)
            ))
            .table(listing);
    }
    Ok(report.csv(for_machines(model, ranking, shares, own)))
}

fn is_finding(estimate: &Estimate) -> bool {
    estimate.q_value.is_some_and(|q| q < FALSE_DISCOVERIES)
}

fn findings(estimates: &[Estimate], noun: &str) -> String {
    let found = || estimates.iter().filter(|estimate| is_finding(estimate));
    let gaining = found().filter(|estimate| estimate.supported_rate() > 0.0).count();
    format!(
        "At a false discovery rate of {}, {gaining} of {} gain and {} lose.",
        share(FALSE_DISCOVERIES),
        count(estimates.len(), noun),
        found().count() - gaining
    )
}

/// The clearest gains first, and the clearest losses last. Among many, only the findings, if there are any.
fn tests<'a>(noun: &str, estimates: &'a [Estimate]) -> Listing<'a> {
    let mut order: Vec<(f64, usize)> =
        estimates.iter().map(Estimate::supported_rate).zip(0..).collect();
    if estimates.len() >= TYPES_OF_A_SCREEN && estimates.iter().any(is_finding) {
        order.retain(|&(_, index)| is_finding(&estimates[index]));
    }
    order.sort_by_number(|(rate, _)| -rate);
    Listing::new([noun, "rate", "95% interval", "p", "q"], order.len(), move |rank, row| {
        let estimate = &estimates[order[rank].1];
        with_interval(row.text(&estimate.name), estimate.rate, estimate.interval, brief);
        row.text(or_dash(estimate.p_value, brief)).text(or_dash(estimate.q_value, brief));
    })
}

fn outlook<'a>(
    model: &'a FitnessModel,
    ranking: Vec<usize>,
    shares: Vec<f64>,
    unit: &str,
    has_course: bool,
) -> Listing<'a> {
    let doubling = format!("odds double in, {unit}s");
    let current: &[&str] = if has_course { &["current rate", "95% interval"] } else { &[] };
    let header = [
        &["type", "rate", "95% interval"],
        current,
        &["advantage", "95% interval", "share", &doubling],
    ]
    .concat();
    Listing::new(header, ranking.len(), move |rank, row| {
        let estimate = &model.types()[ranking[rank]];
        with_interval(row.text(&estimate.name), estimate.rate, estimate.interval, brief);
        if has_course {
            with_interval(row, estimate.current_rate, estimate.current_interval, brief);
        }
        let (advantage, advantages) = estimate.advantage(model.generation_time());
        with_interval(row, advantage, advantages, signed_percent);
        let doubling =
            |time: f64| if time > 0.0 { brief(time) } else { format!("halve in {}", brief(-time)) };
        row.text(share(shares[ranking[rank]])).text(or_dash(estimate.doubling_time(), doubling));
    })
}

/// The common rates, then the groups' own, and then the sets'.
fn for_machines<'a>(
    model: &'a FitnessModel,
    ranking: Vec<usize>,
    shares: Vec<f64>,
    own: Vec<(&'a str, &'a Estimate)>,
) -> Listing<'a> {
    let (has_groups, sets) = (!own.is_empty(), model.sets());
    let header =
        ["type", "rate", "standard_error", "lower", "upper", "fitness", "doubling_time", "share"]
            .into_iter()
            .chain(has_groups.then_some("group"))
            .chain(["p_value", "q_value", "current_rate", "current_lower", "current_upper"])
            .chain((!sets.is_empty()).then_some("set"));
    let before_sets = ranking.len() + own.len();
    Listing::new(header, before_sets + sets.len(), move |index, row| {
        let is_set = index >= before_sets;
        let (group, estimate, share) = match ranking.get(index) {
            Some(&index) => ("", &model.types()[index], Some(shares[index])),
            None if is_set => ("", &sets[index - before_sets], None),
            None => (own[index - ranking.len()].0, own[index - ranking.len()].1, None),
        };
        let number = |number: Option<f64>| number.unwrap_or(f64::NAN);
        let Estimate { rate, standard_error, interval: [lower, upper], fitness, .. } = *estimate;
        row.text(if is_set { "" } else { &estimate.name }).numbers(
            &[rate, standard_error, lower, upper, fitness, estimate.doubling_time(), share]
                .map(number),
        );
        if has_groups {
            row.text(group);
        }
        let Estimate { p_value, q_value, current_rate, current_interval: [lower, upper], .. } =
            *estimate;
        row.numbers(&[p_value, q_value, current_rate, lower, upper].map(number));
        if !sets.is_empty() {
            row.text(if is_set { &estimate.name } else { "" });
        }
    })
}

pub fn with_backtest<'a>(report: Report<'a>, backtest: &Backtest, scale: TimeScale) -> Report<'a> {
    let rows = [("this model", backtest.forecast), ("nothing changes", backtest.no_change)];
    let header = ["forecast", "error", "Brier score", "within the 95% band", "its mean width"];
    report
        .heading("Backtest")
        .say(format!("Fitted up to {}, and tested on the {} after that.", scale.format(backtest.cut), count(backtest.cells, "count")))
        .say("The error is the share of a sample that would have to change type to match the forecast. A lower Brier score is better.")
        .table(Listing::new(header, rows.len(), move |index, row| {
            let (name, accuracy) = rows[index];
            let [brier, width] = [accuracy.brier, accuracy.width].map(|value| value.unwrap_or(f64::NAN));
            row.text(name).percent(accuracy.error).fixed(brier, 4).percent(accuracy.coverage).percent(width);
        }))
}
