//! What `evo simulate` says about a multilevel run.

use evo_mls::{Level, Levels, State};
use evo_report::{Listing, Report};
use evo_text::{Result, count, readable};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::figures;
use super::nested::History;
use super::record::{Answer, FEW_CELLS, Record};
use super::scenario::{Question, Scenario};
use super::transition::Transition;

pub fn report<'a>(scenario: &'a Scenario, record: &'a Record) -> Report<'a> {
    let (levels, generations) = (scenario.levels(), count(scenario.generations, "generation"));
    let mut report = Report::new(format!(
        "Multilevel selection: {}, {generations}",
        count(levels.len(), "level")
    ))
    .say_all(scenario.transition.iter().flat_map(Transition::sentences))
    .say_all(graph_sentence(scenario, record))
    .table(abundances(levels, record));
    if let Some(price) = &record.price {
        report = report.table(price_table(scenario, price));
    }
    let frozen = scenario.frozen.iter().zip(&record.frozen);
    let report = report
        .say_all(frozen.map(|(question, answer)| frozen_sentence(question, answer)))
        .say(format!("Log evidence (the log of the growth) {}.", readable(record.log_evidence)))
        .appendix(history(levels, record).titled("Every generation"))
        .csv(history(levels, record))
        .json_with(|| Ok(Json::new(scenario, record)));
    figures::all(scenario, record).into_iter().fold(report, |report, draw| report.figure(draw))
}

fn graph_sentence(scenario: &Scenario, record: &Record) -> Option<String> {
    matches!(scenario.start, State::Factored(_)).then(|| match record.thawed {
        None => "The graph of the levels is preserved, so only their compositions were evolved.".into(),
        Some(generation) => format!("The graph of the levels is not preserved in generation {generation}; from there the joint table was evolved."),
    })
}

fn frozen_sentence(question: &Question, answer: &Answer) -> String {
    let [levels, across, given] =
        [&question.names.levels, &question.names.across, &question.names.given]
            .map(|names| names.join(", "));
    let within = if given.is_empty() { String::new() } else { format!(" within {given}") };
    let [start, end] = [0, 1].map(|index| match answer.equal_across[index] {
        true => "equal".into(),
        false => format!("unequal ({} nats)", readable(answer.information[index])),
    });
    let change = if answer.constant_under_selection { "leaves it as it is" } else { "changes it" };
    format!(
        "The make-up by {levels}{within} is {start} across {across} at the start, and {end} at the end. Selection {change}."
    )
}

/// Each type of each level, as two indices.
fn all_types(levels: &Levels) -> Vec<(usize, usize)> {
    levels
        .sizes()
        .iter()
        .enumerate()
        .flat_map(|(level, &size)| (0..size).map(move |own| (level, own)))
        .collect()
}

fn abundances<'a>(levels: &'a Levels, record: &'a Record) -> Listing<'a> {
    let (types, end) = (all_types(levels), record.generations.len() - 1);
    let listing =
        Listing::new(["level", "type", "start", "end", ""], types.len(), move |index, row| {
            let (level, own) = types[index];
            row.text(&levels[level].name).text(&levels[level].types[own]);
            row.numbers(&[0, end].map(|kept| record.abundances[level].row(kept)[own]));
            row.text(if record.fittest[level] == own { "fittest" } else { "" });
        });
    listing.titled("Abundances")
}

/// What each term of the Price equation measures.
pub fn price_terms(levels: &[Level]) -> Vec<String> {
    let term = |(index, level): (usize, &Level)| match index {
        0 => format!("selection on {}", level.name),
        _ => format!("selection on {} within {}", level.name, levels[index - 1].name),
    };
    levels.iter().enumerate().map(term).chain(["mutation".into()]).collect()
}

pub fn trait_name(scenario: &Scenario) -> String {
    match (&scenario.values, scenario.levels().last()) {
        (None, Some(individuals)) => format!("the share of {}", individuals.types[0]),
        _ => "the mean trait".into(),
    }
}

fn price_table(scenario: &Scenario, price: &History) -> Listing<'static> {
    let total = |(term, name)| (name, price.column(term).iter().sum::<f64>());
    let shown = scenario.levels().len() + usize::from(scenario.has_mutation());
    let mut lines: Vec<_> =
        price_terms(scenario.levels()).into_iter().enumerate().take(shown).map(total).collect();
    lines.push(("total".into(), lines.iter().map(|(_, change)| change).sum()));
    let listing = Listing::new(["cause", "change"], lines.len(), move |index, row| {
        row.text(&lines[index].0).number(lines[index].1);
    });
    listing.titled(format!("The Price equation for {}", trait_name(scenario)))
}

fn history<'a>(levels: &'a Levels, record: &'a Record) -> Listing<'a> {
    let mut header = vec!["generation".to_owned(), "log_mean_fitness".into()];
    header.extend(
        all_types(levels)
            .into_iter()
            .map(|(level, own)| format!("{}:{}", levels[level].name, levels[level].types[own])),
    );
    if record.price.is_some() {
        header.extend(levels.iter().map(|level| format!("selection_{}", level.name)));
        header.push("transmission".into());
    }
    let cells =
        record.frequencies.as_ref().filter(|cells| levels.len() > 1 && cells.width() <= FEW_CELLS);
    if cells.is_some() {
        let extend = |cells: Vec<String>, level: &Level| {
            cells
                .iter()
                .flat_map(|outer| level.types.iter().map(move |own| format!("{outer}/{own}")))
                .collect()
        };
        header.extend(levels[1..].iter().fold(levels[0].types.clone(), extend));
    }
    let before_the_start = vec![f64::NAN; levels.len() + 1];
    Listing::new(header, record.generations.len(), move |index, row| {
        let step = index.checked_sub(1);
        row.integer(record.generations[index])
            .number(step.map_or(f64::NAN, |step| record.log_mean_fitness[step]));
        record.abundances.iter().for_each(|level| _ = row.numbers(level.row(index)));
        if let Some(price) = &record.price {
            row.numbers(step.map_or(&before_the_start, |step| price.row(step)));
        }
        cells.into_iter().for_each(|cells| _ = row.numbers(cells.row(index)));
    })
}

#[derive(Serialize)]
struct Json<'a> {
    levels: Vec<Value>,
    generations: &'a [usize],
    frequencies: &'a Option<History>,
    marginals: ByLevel<'a, &'a History>,
    compositions: ByLevel<'a, &'a History>,
    effective_fitness: ByLevel<'a, &'a History>,
    fittest: ByLevel<'a, &'a str>,
    price: Option<Price<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    graph: Option<Value>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    frozen: &'a [Answer],
    #[serde(skip_serializing_if = "Option::is_none")]
    transition: Option<&'a Transition>,
    log_mean_fitness: &'a [f64],
    log_evidence: f64,
}

#[derive(Serialize)]
struct Price<'a> {
    selection: ByLevel<'a, Vec<f64>>,
    transmission: Vec<f64>,
    change: Vec<f64>,
}

/// An object with the name of each level as a key.
struct ByLevel<'a, T>(&'a Levels, Vec<T>);

impl<T: Serialize> Serialize for ByLevel<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|level| &level.name).zip(&self.1))
    }
}

impl<'a> Json<'a> {
    fn new(scenario: &'a Scenario, record: &'a Record) -> Self {
        let levels = scenario.levels();
        let histories = |histories: &'a [History]| ByLevel(levels, histories.iter().collect());
        let describe = |(level, parents): (&Level, &Vec<usize>)| {
            let parents = Vec::from_iter(parents.iter().map(|&parent| &levels[parent].name));
            json!({ "name": level.name, "types": level.types, "parents": parents })
        };
        let price = |price: &History| Price {
            selection: ByLevel(
                levels,
                (0..levels.len()).map(|level| price.column(level)).collect(),
            ),
            transmission: price.column(levels.len()),
            change: price.rows().map(|terms| terms.iter().sum()).collect(),
        };
        let fittest = levels.iter().zip(&record.fittest).map(|(level, &own)| &*level.types[own]);
        Self {
            levels: levels.iter().zip(&record.parents).map(describe).collect(),
            generations: &record.generations,
            frequencies: &record.frequencies,
            marginals: histories(&record.abundances),
            compositions: histories(&record.compositions),
            effective_fitness: histories(&record.effective_fitness),
            fittest: ByLevel(levels, fittest.collect()),
            price: record.price.as_ref().map(price),
            graph: matches!(scenario.start, State::Factored(_)).then(
                || json!({ "preserved": record.thawed.is_none(), "broken_in": record.thawed }),
            ),
            frozen: &record.frozen,
            transition: scenario.transition.as_ref(),
            log_mean_fitness: &record.log_mean_fitness,
            log_evidence: record.log_evidence,
        }
    }
}
