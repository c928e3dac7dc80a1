//! From the table's columns to a population of individuals.

use evo_adapt::{Errors, Individuals, Measurements};
use evo_core::parallel;
use evo_table::{Column, Kind, Table};
use evo_text::{Error, Locate, Monitor, Result, bail, count, ensure, option, unknown};

use super::PriceOptions;
use super::groups::{Groups, covariates};

/// The complete rows of the table.
pub struct Sample {
    pub individuals: Individuals,
    pub fitness: String,
    /// The name of each period, by its label.
    pub periods: Vec<String>,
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
    ensure!(
        options.cluster.is_none() || options.errors == Errors::Robust,
        Usage,
        "least squares takes all rows to be independent, so {} needs {}",
        option("cluster"),
        option("errors").set_to("robust")
    );
    Ok(())
}

impl Sample {
    pub fn read(table: &Table, options: &PriceOptions, monitor: &Monitor) -> Result<Self> {
        let named = |names: &[String]| {
            names.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()
        };
        let (traits, offspring) = (named(&options.traits)?, named(&options.offspring)?);
        let (levels, weights) = (named(&options.levels)?, named(options.weights.as_slice())?);
        let (fitness_column, fitness) = fitness(table, &options.fitness, monitor)?;
        let grouping =
            |name: &Option<String>| name.as_ref().map(|name| table.column(name)).transpose();
        let periods = grouping(&options.by)?.map(|column| Groups::of(&column).sorted());
        let (periods, period_names) = periods.map(|groups| (groups.variable, groups.names)).unzip();
        let [covariates, categories] = covariates(table, &options.covariates)?;
        for held in covariates.iter().chain(&categories).map(|variable| &variable.name) {
            ensure!(
                traits.iter().chain([&fitness_column]).all(|column| column.name() != held),
                Usage,
                "`{held}` is fitness or a trait, so it cannot also be among the {}",
                option("covariates")
            );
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
            covariates,
            categories,
            levels: levels.iter().map(|level| Groups::of(level).variable).collect(),
            cluster: grouping(&options.cluster)?.map(|column| Groups::of(&column).variable),
            periods,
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
        let fitness = if table.find(&[&options.fitness]).is_some() {
            fitness_column.name()
        } else {
            &options.fitness
        };
        Ok(Self { individuals, fitness: fitness.into(), periods: period_names.unwrap_or_default() })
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
