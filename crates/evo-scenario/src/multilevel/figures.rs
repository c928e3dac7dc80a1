//! Pictures of nested populations and of their runs.

use evo_mls::{JointPopulation, Level};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Point, Scale};
use evo_text::Result;

use super::nested::History;
use super::record::Record;
use super::results::{price_terms, trait_name};
use super::scenario::Scenario;
use super::transition::Transition;
use crate::charts::graphs;

const MOST_PANELS: usize = 6;

type Draw<'a> = Box<dyn FnOnce() -> Result<Figure> + 'a>;

/// The figures that suit the run, the most telling first.
pub fn all<'a>(scenario: &'a Scenario, record: &'a Record) -> Vec<Draw<'a>> {
    let (levels, mut figures) = (scenario.levels(), Vec::<Draw>::new());
    if let Some(transition) = &scenario.transition {
        figures.push(Box::new(|| Ok(contest(transition))));
    }
    if let Some(make_up) = &record.make_up {
        let titled = |(generation, table): &'a (usize, JointPopulation)| {
            (format!("generation {generation}"), table)
        };
        figures.push(Box::new(move || {
            let figure = evo_analysis::figures::nested(
                "Nested populations",
                record.snapshots.iter().map(titled),
            )?;
            let is_inference = scenario.data().is_some() && levels.len() == 2;
            Ok(if is_inference { figure.beside(&graphs::MULTILEVEL) } else { figure })
        }));
        figures.push(Box::new(|| Ok(compositions(levels, record, make_up))));
    }
    for level in [levels.len() - 1, 0].into_iter().take(levels.len()) {
        figures.push(Box::new(move || {
            Ok(abundances(&levels[level], record, &record.abundances[level]))
        }));
    }
    if let Some(terms) = record.price.as_ref().filter(|terms| !terms.is_empty()) {
        figures.push(Box::new(|| Ok(price(scenario, record, terms))));
    }
    figures
}

fn stack(record: &Record, history: &History, columns: std::ops::Range<usize>) -> Mark {
    let x: Vec<f64> = record.generations.iter().map(|&generation| generation as f64).collect();
    Mark::stack(&x, columns.len(), |row, own| history.row(row)[columns.start + own])
}

fn abundances(level: &Level, record: &Record, history: &History) -> Figure {
    let panel = Panel::over_generations(Axis::new("abundance", Scale::Percent)).layer(stack(
        record,
        history,
        0..history.width(),
    ));
    Figure::new(format!("Abundances at the level {}", level.name), [panel])
        .types(&level.types)
        .caption(
            "Each band is a type's share of all individuals, which is its marginal probability.",
        )
}

fn compositions(levels: &[Level], record: &Record, make_up: &History) -> Figure {
    let (outer, individuals) = (&levels[0], &levels[levels.len() - 1].types);
    let panel = |(index, name): (usize, &String)| {
        let columns = index * individuals.len()..(index + 1) * individuals.len();
        let panel = Panel::over_generations(Axis::new("share of the collective", Scale::Percent));
        panel.titled(format!("{} {name}", outer.name)).layer(stack(record, make_up, columns))
    };
    let shown = if outer.types.len() > MOST_PANELS {
        format!("the first {MOST_PANELS}")
    } else {
        "the".into()
    };
    Figure::new("Compositions", outer.types.iter().enumerate().take(MOST_PANELS).map(panel))
        .columns(outer.types.len().min(2))
        .types(individuals)
        .caption(format!(
            "The make-up of {shown} outermost collectives: the probabilities given each."
        ))
}

fn price(scenario: &Scenario, record: &Record, terms: &History) -> Figure {
    let mut names = price_terms(scenario.levels());
    names.truncate(scenario.levels().len() + usize::from(scenario.has_mutation()));
    let line = |term: usize| {
        let sums = terms.column(term).into_iter().scan(0.0, |sum, change| {
            *sum += change;
            Some(*sum)
        });
        let points = record.generations.iter().zip([0.0].into_iter().chain(sums));
        Mark::Line(points.map(|(&generation, sum)| [generation as f64, sum]).collect())
            .of_type(term)
    };
    let panel = Panel::over_generations(Axis::linear("change so far"))
        .layer(Mark::Horizontal(0.0).coloured(Colour::Muted))
        .layers((0..names.len()).map(line));
    Figure::new("The Price equation", [panel])
        .types(names)
        .caption(format!("The lines add up to the change in {}.", trait_name(scenario)))
}

fn contest(transition: &Transition) -> Figure {
    let line = |values: &[f64]| {
        Mark::Line((0u32..).zip(values).map(|(x, &y)| [x.into(), y]).collect::<Vec<Point>>())
    };
    let share = Panel::over_generations(Axis::new("grouped share", Scale::Percent).range(0.0, 1.0))
        .layer(line(&transition.grouped_share));
    let factor = Panel::over_generations(Axis::linear("log Bayes factor"))
        .layer(Mark::Horizontal(0.0).coloured(Colour::Muted))
        .layer(line(&transition.log_bayes_factor));
    Figure::new("Collectives against free types", [share, factor])
        .caption("The new level spreads while its Bayes factor rises. Its share is its posterior probability.")
}
