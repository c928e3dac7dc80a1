//! `evo fit mixture`.

use anyhow::Result;
use evo_ecology::Mixture;
use evo_fit::{Observations, Product, SizeChoice};

use super::verbs::{weight_column, weighted};
use super::{MixtureFile, NOUN, figures};
use crate::input::{Column, DataArgs, DataTable};
use crate::latent::{
    ColumnArgs, Emissions, FitArgs, FitSummary, Parameter, Sizes, Variables, describe_columns,
    parameter_table, residuals,
};
use crate::output::{Output, count, percent, readable};
use crate::session::Session;

/// Find clusters: fit a mixture, which is a community of competing species
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo example penguins > penguins.csv
  evo fit mixture penguins.csv --plot clusters.svg
  evo fit mixture penguins.csv --components 3 --columns bill_length_mm,body_mass_g,island -o model.json
  evo fit mixture counts.csv --columns deaths:poisson --weights days --components 1..4")]
pub struct FitMixtureArgs {
    /// The number of components, or a range A..B in which the lowest BIC wins [default: 1, 2, 3
    /// and so on, until three in a row bring no gain]
    #[arg(long, short = 'k', value_name = "K")]
    components: Option<Sizes>,
    /// The column that says how many times each row counts
    #[arg(long, value_name = "COL")]
    weights: Option<String>,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    fit: FitArgs,
    #[command(flatten)]
    data: DataArgs,
}

struct Fitted<'a> {
    variables: Variables,
    weights: Option<Column<'a>>,
    data: Observations,
    selection: SizeChoice<Mixture<Product>>,
}

pub fn fit(args: &FitMixtureArgs, session: &Session) -> Result<()> {
    let start = args.fit.starting_model("mixture", session)?;
    let start = start.as_ref().map(MixtureFile::open).transpose()?;
    let table = args.data.read(session)?;
    let Fitted { variables, weights, data, selection } = match start {
        Some((file, mixture)) => climb(file, &mixture, &table, args, session)?,
        None => search(&table, args, session)?,
    };
    let icl = selection.fits().iter().map(|fit| Mixture::icl(fit, &data));
    let summary = FitSummary::new(NOUN, &selection, &icl.collect::<Result<Vec<_>, _>>()?);
    let mixture = &selection.best().model;
    let file = MixtureFile {
        weights: mixture.weights().clone(),
        emissions: Emissions::new(&variables, mixture.family()),
        row_weights: weights.map(|column| column.name().into()),
        fit: Some(summary.clone()),
    };

    let weighted = weights.map_or_else(String::new, |column| {
        format!(
            ", which count as {} by `{}`",
            readable(selection.best().observations),
            column.name()
        )
    });
    let shares = Parameter::share("weight", mixture.weights().to_vec());
    let output = Output::new(format!("Mixture of {}", count(mixture.weights().len(), NOUN)))
        .say(format!("{}{weighted}.", count(table.rows(), "row")))
        .say(describe_columns(&variables))
        .say_all(file.emissions.findings("Component", |index| {
            format!("holds {} of the data", percent(mixture.weights()[index]))
        }))
        .table(parameter_table(NOUN, [shares].into_iter().chain(file.emissions.parameters()?)))
        .figure(|| figures::components(&variables, mixture, &data));
    let output = summary
        .describe(output, session)
        .figure(|| residuals::figure(&file.emissions, &data, |_| mixture.weights()));
    session.emit(output.model("mixture", &file))
}

fn search<'a>(
    table: &'a DataTable,
    args: &FitMixtureArgs,
    session: &Session,
) -> Result<Fitted<'a>> {
    let weights = weight_column(table, args.weights.as_deref(), None, session)?;
    let mut subject = args.columns.choose(table, weights.as_slice(), session)?;
    subject.data = weighted(subject.data, weights, table)?;
    let options = args.fit.options(NOUN, args.components.as_ref(), session);
    let sizes = || args.components.clone().map(|sizes| sizes.0);
    let selection = subject
        .search(session, |data, family| Mixture::select(data, family, sizes(), &options))
        .map_err(|error| subject.variables.explain(error, table))?;
    Ok(Fitted { variables: subject.variables, weights, data: subject.data, selection })
}

fn climb<'a>(
    file: MixtureFile,
    start: &Mixture<Product>,
    table: &'a DataTable,
    args: &FitMixtureArgs,
    session: &Session,
) -> Result<Fitted<'a>> {
    args.columns.check_against(&file.emissions, table)?;
    let options = args.fit.climb_options(NOUN, args.components.as_ref(), start, session)?;
    let weights =
        weight_column(table, args.weights.as_deref(), file.row_weights.as_deref(), session)?;
    let variables = file.emissions.variables;
    let data = weighted(variables.read(table)?, weights, table)?;
    let fit = start.climb(&data, &options).map_err(|error| variables.explain(error, table))?;
    Ok(Fitted { variables, weights, data, selection: SizeChoice::new(vec![fit])? })
}
