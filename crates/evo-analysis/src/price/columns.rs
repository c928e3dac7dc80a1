//! From the table's columns to a population of individuals.

use std::collections::HashMap;

use evo_adapt::{Individuals, Measurements};
use evo_core::parallel;
use evo_mls::Nesting;
use evo_table::{Column, Kind, Table};
use evo_text::{Error, Locate, Monitor, Result, bail, count, option, unknown};

use super::PriceOptions;

/// The complete rows of the table.
pub struct Sample {
    pub individuals: Individuals,
    /// The names of the grouping columns, and their units.
    pub levels: Option<(Vec<String>, Nesting)>,
    pub standardized: bool,
}

pub fn check_usage(options: &PriceOptions) -> Result<()> {
    let (traits, offspring) = (options.traits.len(), options.offspring.len());
    if offspring != 0 && offspring != traits {
        let (given, needed) = (count(offspring, "column"), count(traits, "trait"));
        bail!(
            Usage,
            "{} names {given} for {needed}; give one for each, in the same order",
            option("offspring")
        );
    }
    Ok(())
}

impl Sample {
    pub fn read(table: &Table, options: &PriceOptions, monitor: &Monitor) -> Result<Self> {
        let named = |names: &[String]| {
            names.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()
        };
        let (traits, offspring) = (named(&options.traits)?, named(&options.offspring)?);
        let (levels, weights) = (named(&options.levels)?, named(options.weights.as_slice())?);
        let (fitness_column, mut fitness) = fitness(table, &options.fitness, monitor)?;
        let units: Vec<_> = levels.iter().map(units).collect();
        for level in &units {
            fitness
                .iter_mut()
                .zip(level)
                .filter(|(_, unit)| unit.is_none())
                .for_each(|(fitness, _)| *fitness = f64::NAN);
        }
        let numbers = |columns: &[Column]| -> Result<Vec<Vec<f64>>> {
            Ok(parallel::map(table.numbers(columns)?.chunks(table.rows()), <[f64]>::to_vec))
        };
        let measurements = Measurements {
            fitness,
            traits: numbers(&traits)?,
            offspring: numbers(&offspring)?,
            weights: weights.first().map(Column::counts).transpose()?,
            names: traits.iter().map(|column| column.name().into()).collect(),
        };
        let mut individuals = Individuals::new(measurements).map_err(|error| match error {
            evo_adapt::Error::Cell { row, column: 0, .. } => fitness_column.error(
                row,
                "is a negative fitness; fitness must count survival or offspring, so use the values before any centring or log",
            ),
            error => Error::from(error).at(table),
        })?;
        if options.standardize {
            individuals = individuals.standardized().at(table)?;
        }
        note_rows(&individuals, monitor);
        let levels = (!levels.is_empty())
            .then(|| nesting(&levels, units, individuals.complete()))
            .transpose()?;
        Ok(Self { individuals, levels, standardized: options.standardize })
    }
}

fn fitness<'a>(table: &'a Table, given: &str, monitor: &Monitor) -> Result<(Column<'a>, Vec<f64>)> {
    let Some((name, value)) = given.split_once('=').filter(|_| table.find(&[given]).is_none())
    else {
        let column = table.column(given)?;
        if column.kind() == Kind::Text {
            let name = column.name();
            bail!(
                Unsuitable,
                "{}: column `{name}` holds text; name the value that is fit, as {}",
                table.name(),
                option("fitness").set_to(&format!("{name}=VALUE"))
            );
        }
        return Ok((column, column.numbers()?));
    };
    let (column, value) = (table.column(name)?, value.trim());
    if let (Kind::Numbers, Ok(fit)) = (column.kind(), value.parse::<f64>()) {
        let score = |number: f64| if number.is_nan() { number } else { f64::from(number == fit) };
        return Ok((column, column.numbers()?.into_iter().map(score).collect()));
    }
    let symbols = column.symbols();
    let fit = symbols
        .labels
        .iter()
        .position(|label| label == value)
        .ok_or_else(|| unknown("value", value, &symbols.labels).at(column))?;
    // Short values, such as the genotypes `Aa` and `AA`, differ by case on purpose.
    let plain = |text: &str| text.trim_end_matches('.').to_lowercase();
    let is_slip = |label: &&String| {
        *label != value && value.chars().count() > 2 && plain(label) == plain(value)
    };
    let slip = symbols.labels.iter().find(is_slip);
    if let Some(row) =
        slip.and_then(|slip| (0..table.rows()).find(|&row| column.cell(row) == **slip))
    {
        return Err(column.error(
            row,
            format!("would have fitness 0, though it looks like `{value}`; spell them alike"),
        ));
    }
    if symbols.labels.len() > 2 {
        let others: Vec<&str> =
            symbols.labels.iter().map(String::as_str).filter(|&label| label != value).collect();
        let (shown, more) =
            if others.len() > 8 { (&others[..8], ", …") } else { (&others[..], "") };
        monitor.note(format!(
            "fitness is 0 wherever `{}` is one of: {}{more}",
            column.name(),
            shown.join(", ")
        ));
    }
    let score = |code: f64| if code.is_nan() { code } else { f64::from(code == fit as f64) };
    Ok((column, symbols.codes.into_iter().map(score).collect()))
}

/// Each row's group. Only an empty cell has none: `NA` is a name here, though it is a missing symbol.
fn units(level: &Column) -> Vec<Option<u32>> {
    let (symbols, mut other_names) = (level.symbols(), HashMap::new());
    let unit = |(row, code): (usize, &f64)| {
        if !code.is_nan() {
            return Some(*code as u32);
        }
        let (name, next) = (level.cell(row), symbols.labels.len() + other_names.len());
        (!name.is_empty()).then(|| *other_names.entry(name).or_insert(next as u32))
    };
    symbols.codes.iter().enumerate().map(unit).collect()
}

fn nesting(
    levels: &[Column],
    units: Vec<Vec<Option<u32>>>,
    complete: &[bool],
) -> Result<(Vec<String>, Nesting)> {
    let kept = |units: Vec<Option<u32>>| -> Vec<u32> {
        units
            .into_iter()
            .zip(complete)
            .filter_map(|(unit, &is_kept)| unit.filter(|_| is_kept))
            .collect()
    };
    let names = levels.iter().map(|level| level.name().into()).collect();
    Ok((names, Nesting::new(&units.into_iter().map(kept).collect::<Vec<_>>())?))
}

fn note_rows(individuals: &Individuals, monitor: &Monitor) {
    let incomplete = individuals.complete().len() - individuals.population().len();
    if incomplete > 0 {
        monitor.note(format!("left out {} with a missing value", count(incomplete, "row")));
    }
    if !individuals.weights_are_counts() {
        monitor.note(format!(
            "the weights are not whole numbers, so only their ratios count: the effective sample size is {:.1}",
            individuals.sample_size()
        ));
    }
}
